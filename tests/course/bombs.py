"""Small archives that take a library much memory or time. Sizes are in MB."""

import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib

MB = 1 << 20


def zip_of_zeros(method, size, name="matmul.cu", declared=None, beside=()):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for other, text in dict(beside).items():
            archive.writestr(other, text)
        with archive.open(name, "w") as member:
            for _ in range(size):
                member.write(bytes(MB))
        if declared is not None:
            archive.getinfo(name).file_size = declared
    return data.getvalue()


def lzma_zip_with_a_dictionary_of_4_gb(text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_LZMA) as archive:
        archive.writestr("matmul.cu", text)
    whole = data.getvalue()
    place = whole.index(b"matmul.cu") + len("matmul.cu") + 5
    return whole[:place] + b"\xff" * 4 + whole[place + 4 :]


def zip_of_overlapping_members(count):
    """Each is the same long run of empty blocks, and then one byte."""
    packed = b"\0\0\0\xff\xff" * (2 * MB) + b"\1\1\0\xfe\xffx"
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("a.zip", packed)
        (info,) = archive.filelist
        info.compress_type, info.file_size, info.CRC = zipfile.ZIP_DEFLATED, 1, zlib.crc32(b"x")
        archive.filelist *= count
    return data.getvalue()


def tar_header(name, size=0, kind=tarfile.REGTYPE, **pax):
    info = tarfile.TarInfo(name)
    info.size, info.type, info.pax_headers = size, kind, pax
    return info.tobuf(tarfile.PAX_FORMAT if pax else tarfile.GNU_FORMAT)


def tgz(start, filler=b"\0", size=0, end=b""):
    """gzip reads streams that are joined as one, so the filler is packed only once."""
    middle = gzip.compress(filler * (MB // len(filler))) * size
    return gzip.compress(start) + middle + gzip.compress(end + bytes(1024))


def tgz_with_a_long_header(kind, size):
    return tgz(tar_header("././@LongLink", size * MB, kind), b"a", size, tar_header("matmul.cu"))


def tgz_with_an_endless_map_of_holes(size):
    header = tar_header("matmul.cu", **{"GNU.sparse.major": "1", "GNU.sparse.minor": "0"})
    return tgz(header + b"999999999999\n", b"1234567\n", size)


def xz_with_a_dictionary_of_4_gb():
    whole = bytearray(lzma.compress(tar_header("matmul.cu") + bytes(1024), preset=0))
    whole[16] = 40  # In the header of its one block, which has a checksum of its own.
    whole[20:24] = struct.pack("<I", zlib.crc32(whole[12:20]))
    return bytes(whole)
