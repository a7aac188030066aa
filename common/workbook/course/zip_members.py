"""Opens a member of a zip so that a read unpacks little more than it asks for.

zipfile does that for deflate alone. With bzip2 or LZMA it unpacks all that it has fetched, and a
kilobyte can hold gigabytes.
"""

import bz2
import copy
import lzma
import struct
import zipfile
from typing import IO, Any, cast

# Two versions, the length of the rest, three small numbers in one byte, and the dictionary's size.
LZMA_HEADER = struct.Struct("<BBHBI")
# LZMA looks back only over what has been read, and no read is as long as this.
LARGEST_DICTIONARY = 128 << 20


def opened(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return archive.open(info)
    if info.compress_type not in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        raise NotImplementedError("That compression method is not supported")
    packed = archive.open(_as_stored(info, info.compress_size, checksum=None))
    is_bzip2 = info.compress_type == zipfile.ZIP_BZIP2
    unpacked: Any = bz2.BZ2File(packed) if is_bzip2 else _from_lzma(packed, info.file_size)
    # This stops at the declared size, and there tries the checksum.
    checked = zipfile.ZipExtFile(unpacked, "r", _as_stored(info, info.file_size, info.CRC))
    return cast(IO[bytes], checked)


def _as_stored(info: zipfile.ZipInfo, size: int, checksum: Any) -> zipfile.ZipInfo:
    stored = copy.copy(info)
    stored.compress_type, stored.CRC = zipfile.ZIP_STORED, checksum
    stored.file_size = stored.compress_size = size
    return stored


def _from_lzma(packed: IO[bytes], size: int) -> lzma.LZMAFile:
    *_, numbers, dictionary = LZMA_HEADER.unpack(packed.read(LZMA_HEADER.size))
    options = {"id": lzma.FILTER_LZMA1, "dict_size": min(dictionary, size, LARGEST_DICTIONARY)}
    options |= {"lc": numbers % 9, "lp": numbers // 9 % 5, "pb": numbers // 45}
    return lzma.LZMAFile(packed, format=lzma.FORMAT_RAW, filters=[options])
