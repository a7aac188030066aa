"""Lists what folders and archives hold, within limits. Nothing is unpacked to the disk."""

import io
import lzma
import re
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO

from workbook.base.text import encodable
from workbook.course import zip_members

# For one student.
MOST_FILES = 50_000
LARGEST_ARCHIVE_MB = 100
MOST_UNPACKED_MB = 512
DEEPEST_ARCHIVE = 3
DEEPEST_FOLDER = 40
LONGEST_PATH = 4096
LARGEST_TAR_HEADER_MB = 8  # macOS puts a file's icon and other attributes there.

ARCHIVE_SUFFIX = re.compile(r"\.(zip|tar|tgz|tar\.gz|tar\.bz2|tar\.xz)$", re.IGNORECASE)
# Made by tools, or by `workbook reset`, so what they hold is not the work handed in.
BY_PRODUCT = re.compile(r"(cmake-)?build(dir|[-_].*)?|saved|venv|node_modules", re.IGNORECASE)
# zipfile reports a password by RuntimeError, and an unknown method by its NotImplementedError.
DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error),
    *(OSError, EOFError, RuntimeError, ValueError, OverflowError),
)
ZIP_UTF8_FLAG = 0x800
ZIP_ENTRY_SIGNATURE = b"PK\x01\x02"
TAR_HEADER_TYPES = (b"L", b"K", b"x", b"X", b"g")  # GNU's long names and links, and pax's fields.


class RefusedError(Exception):
    """One student's submission is past a limit, or unsafe to unpack."""


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes] | None]
    kind: str = "file"  # Or "folder", or "link" for all else.

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def is_hidden(self) -> bool:
        return any(map(is_hidden, self.parts))

    @property
    def is_by_product(self) -> bool:
        return any(map(BY_PRODUCT.fullmatch, self.parts[:-1]))

    def read(self, most: int) -> bytes:
        """One byte more than `most` if there is that much, whatever size was declared."""
        with self.open() or io.BytesIO() as stream:
            return stream.read(most + 1)


def is_hidden(name: str) -> bool:
    is_dotted = name.startswith(".") and name != ".."
    return is_dotted or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def split(name: str) -> tuple[str, ...]:
    """A path that leaves its archive comes back with ".." among its parts."""
    text = unicodedata.normalize("NFC", encodable(name)).replace("\\", "/")
    parts = tuple(part for part in text.split("/") if part not in ("", "."))
    return (*parts, "..") if re.match(r"/.|[A-Za-z]:/", text) else parts


def opener(path: Path) -> Callable[[], IO[bytes]]:
    return lambda: path.open("rb")


def entry_at(path: Path, parents: tuple[str, ...] = ()) -> Entry:
    status = path.lstat()
    kinds = {stat.S_IFREG: "file", stat.S_IFDIR: "folder"}
    kind = kinds.get(stat.S_IFMT(status.st_mode), "link")
    return Entry((*parents, *split(path.name)), status.st_size, opener(path), kind)


def list_folder(folder: Path, parents: tuple[str, ...] = ()) -> Iterator[Entry]:
    for path in sorted(folder.iterdir()):
        entry = entry_at(path, parents)
        yield entry
        if entry.kind == "folder" and not entry.is_hidden:
            yield from list_folder(path, entry.parts)


def list_zip(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for info in archive.infolist():
        name = info.filename
        # macOS and course sites write UTF-8 without saying so. From Python 3.12 on, the name may
        # instead come from the Unicode field that 7-Zip and WinRAR add.
        if not info.flag_bits & ZIP_UTF8_FLAG and name == info.orig_filename:
            name = name.encode("cp437").decode(errors="replace")
        kind = "folder" if name.endswith(("/", "\\")) else "file"
        if stat.S_ISLNK(info.external_attr >> 16):
            kind = "link"
        yield Entry(split(name), info.file_size, partial(zip_members.opened, archive, info), kind)


class _TarMember(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> object:
        """tarfile's hook for subclasses. It goes on to read a header whole, whatever its size."""
        if self.type in TAR_HEADER_TYPES and not 0 <= self.size <= LARGEST_TAR_HEADER_MB << 20:
            raise RefusedError(
                f"a tar archive has a header past the limit of {LARGEST_TAR_HEADER_MB} MB"
            )
        return super()._proc_member(archive)  # type: ignore[misc]


def _list_tar(archive: tarfile.TarFile) -> Iterator[Entry]:
    for info in archive:
        kind = "file" if info.isfile() else "folder" if info.isdir() else "link"
        yield Entry(split(info.name), info.size, partial(archive.extractfile, info), kind)


@dataclass
class Unpacker:
    """Goes through one student's files, and the archives among them."""

    unreadable: dict[str, str] = field(default_factory=dict)  # The reason, for each path.
    count: int = 0
    size: int = 0

    def files(self, entries: Iterable[Entry], depth: int = 0) -> Iterator[Entry]:
        """Each can be read only until the next is asked for."""
        for entry in entries:
            self._admit(entry, depth)
            if entry.kind == "folder" or not entry.parts or entry.is_hidden:
                continue
            if entry.kind == "link":
                if not entry.is_by_product:
                    raise RefusedError(f"{entry.path} is a link, and only plain files are accepted")
            elif ARCHIVE_SUFFIX.search(entry.parts[-1]) and not entry.is_by_product:
                yield from self._inside(entry, depth + 1)
            elif entry.path.lower().endswith((".rar", ".7z")):
                self.unreadable[entry.path] = f"{entry.path} is neither a zip nor a tar archive"
            else:
                yield entry

    def _admit(self, entry: Entry, depth: int) -> None:
        if len(entry.path) > LONGEST_PATH:
            raise RefusedError(f"a path is longer than the limit of {LONGEST_PATH} characters")
        if entry.size < 0:
            raise RefusedError(f"{entry.path} has a size below zero")
        if ".." in entry.parts:
            raise RefusedError(f"the path {entry.path.removesuffix('/..')} leaves its archive")
        if len(entry.parts) > DEEPEST_FOLDER:
            raise RefusedError(f"folders are nested more than {DEEPEST_FOLDER} deep")
        self.count += 1
        self.size += entry.size if depth else 0
        _check_count(self.count)
        if self.size > MOST_UNPACKED_MB << 20:
            raise RefusedError(f"it unpacks to more than the limit of {MOST_UNPACKED_MB} MB")

    def _inside(self, entry: Entry, depth: int) -> Iterator[Entry]:
        if depth > DEEPEST_ARCHIVE:
            raise RefusedError(f"archives are nested more than {DEEPEST_ARCHIVE} deep")
        if entry.size > LARGEST_ARCHIVE_MB << 20:
            raise RefusedError(f"{entry.path} is larger than the limit of {LARGEST_ARCHIVE_MB} MB")
        try:
            data = entry.read(entry.size)
            if entry.path.lower().endswith(".zip"):
                # zipfile would read the whole index before anything could be counted.
                _check_count(data.count(ZIP_ENTRY_SIGNATURE))
                with zipfile.ZipFile(io.BytesIO(data)) as as_zip:
                    yield from self.files(_under(entry, list_zip(as_zip)), depth)
                    if _has_damaged_index(as_zip, data):
                        # Under a path of its own, so that it matters only if a file is missing.
                        self.unreadable[f"{entry.path}/"] = f"{entry.path} has a damaged index"
            else:
                with tarfile.open(fileobj=io.BytesIO(data), tarinfo=_TarMember) as as_tar:
                    yield from self.files(_under(entry, _list_tar(as_tar)), depth)
                    # The checksum follows the padding at the end.
                    as_tar.fileobj.read(1 << 20)
        except DAMAGE as error:
            self.unreadable[entry.path] = damage(entry, error)


def _has_damaged_index(archive: zipfile.ZipFile, data: bytes) -> bool:
    """No checksum covers the index, but each file's own header repeats its name."""
    for info in archive.infolist():
        try:
            archive.open(info).close()
        except zipfile.BadZipFile:
            return True
        except RuntimeError:
            continue
    return ZIP_ENTRY_SIGNATURE in data and not archive.infolist()


def damage(entry: Entry, error: Exception) -> str:
    cause = "it has a password" if "password" in str(error) else str(error).split("\n")[0]
    return f"{entry.path} cannot be read ({cause})"


def _check_count(count: int) -> None:
    if count > MOST_FILES:
        raise RefusedError(f"it holds more than the limit of {MOST_FILES} files")


def _under(archive: Entry, entries: Iterable[Entry]) -> Iterator[Entry]:
    return (replace(entry, parts=(*archive.parts, *entry.parts)) for entry in entries)
