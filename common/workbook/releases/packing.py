"""Writes a handout's archive, and reads a handout from an archive or a folder."""

import io
import stat
import tarfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.base.files import mode_for, zip_of
from workbook.course.archives import DAMAGE
from workbook.releases import record, trees
from workbook.releases.trees import Tree

MOST_MB, MOST_FILES = 200, 20_000
SUFFIXES = (".zip", ".tar.gz", ".tgz")
# A zip's times have no zone, and Meson refuses files from the future.
WIDEST_ZONE_GAP = 26 * 3600


@dataclass(frozen=True)
class Entry:
    name: str
    size: int | None  # None for a link, or anything else that is no plain file.
    read: Callable[[], bytes]


def pack(path: Path, folder: str, files: Tree) -> bytes:
    """In the format that the path's name asks for, with everything inside that folder."""
    packed, now = io.BytesIO(), time.time()
    named = {f"{folder}/{name}": data for name, data in sorted(files.items())}
    if path.suffix.lower() == ".zip":
        return zip_of(named, now - WIDEST_ZONE_GAP)
    with tarfile.open(fileobj=packed, mode="w:gz") as tarred:
        for name, data in named.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode, member.mtime = len(data), mode_for(data), int(now)
            tarred.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def read_folder(folder: Path) -> dict[Path, bytes]:
    def entry(name: Path) -> Entry:
        facts = (folder / name).lstat()
        size = facts.st_size if stat.S_ISREG(facts.st_mode) else None
        return Entry(str(name), size, (folder / name).read_bytes)

    return {name: it.read() for name, it in accepted(map(entry, trees.names_in(folder)), folder)}


def read_archive(path: Path) -> dict[Path, bytes]:
    try:
        if not tarfile.is_tarfile(path):
            with zipfile.ZipFile(path) as zipped:
                return _unwrapped(list(_in_zip(zipped)), path)
        with tarfile.open(path) as tarred:
            entries = list(_in_tar(tarred, path))
            if tarred.fileobj:
                tarred.fileobj.read(1 << 20)  # A compressed file's checksum is tested at its end.
            return _unwrapped(entries, path)
    except DAMAGE as error:
        raise UsageError(
            f"{path} is not a whole zip or tar file ({error}): download it again"
        ) from error


def accepted(entries: Iterable[Entry], source: object) -> list[tuple[Path, Entry]]:
    """Those that are part of a handout. Nothing is read before all of them are known to be safe."""
    found, size = [], 0
    for entry in entries:
        name = _safe_name(entry.name, source)
        if not trees.is_a_part(name):
            continue
        if entry.size is None:
            raise UsageError(f"{source} is not safe to take: {name} is a link, or no plain file")
        found.append((name, entry))
        size += entry.size
        if size > MOST_MB << 20 or len(found) > MOST_FILES:
            raise _too_large(source)
    names = {name for name, _ in found}
    if twice := names & {folder for name in names for folder in name.parents}:
        raise UsageError(f"{source} is not safe to take: {min(twice)} is a file and a folder")
    return found


def _too_large(source: object) -> UsageError:
    return UsageError(f"{source} is no handout: it has over {MOST_MB} MB or {MOST_FILES:,} files")


def _safe_name(text: str, source: object) -> Path:
    name = Path(text)
    if name.is_absolute() or ".." in name.parts or min(text, default="") < " ":
        raise UsageError(f"{source} is not safe to take: it has a file named {text!r}")
    return name


def _unwrapped(entries: list[Entry], source: Path) -> dict[Path, bytes]:
    """The handout is the outermost folder that has a record."""
    names = [_safe_name(entry.name, source) for entry in entries]
    tops = {name.parents[1] for name in names if name.parts[-2:] == record.FILE.parts}
    top = min(tops, key=lambda folder: len(folder.parts), default=None)
    if top is None:
        return {}
    if any(not other.is_relative_to(top) for other in tops):
        raise UsageError(f"{source} holds several handouts: unpack it, and give one's folder")
    inside = (
        Entry(str(name.relative_to(top)), entry.size, entry.read)
        for name, entry in zip(names, entries, strict=True)
        if name.is_relative_to(top)
    )
    return {name: entry.read() for name, entry in accepted(inside, source)}


def _in_zip(zipped: zipfile.ZipFile) -> Iterator[Entry]:
    def read(info: zipfile.ZipInfo) -> bytes:
        # Python unpacks the other methods without a bound.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{info.filename} is packed in an unusual way")
        with zipped.open(info) as stream:
            return stream.read(info.file_size + 1)

    for info in zipped.infolist():
        name = info.filename.replace("\\", "/")  # As PowerShell writes them.
        is_plain = stat.S_IFMT(info.external_attr >> 16) in (0, stat.S_IFREG)
        if not name.endswith("/"):
            yield Entry(name, info.file_size if is_plain else None, partial(read, info))


def _in_tar(tarred: tarfile.TarFile, source: Path) -> Iterator[Entry]:
    def read(member: tarfile.TarInfo) -> bytes:
        stream = tarred.extractfile(member)
        return stream.read() if stream else b""

    for member in tarred:
        if member.size > MOST_MB << 20:  # To pass over it would take long too.
            raise _too_large(source)
        if not member.isdir():
            is_plain = member.isfile()
            yield Entry(member.name, member.size if is_plain else None, partial(read, member))
