"""Writes files whole, and locks them."""

import fcntl
import io
import os
import re
import stat
import threading
import time
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


def write_whole(path: Path, content: str | bytes | Iterable[str]) -> None:
    """A command that is killed meanwhile leaves the old file or the new one, and never a half."""
    pieces = [content] if isinstance(content, str | bytes) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_native_id()}.draft")
    try:
        with draft.open("wb") as stream:
            for piece in pieces:
                stream.write(piece if isinstance(piece, bytes) else piece.encode(errors="replace"))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def is_draft(path: Path) -> bool:
    """Whether write_whole names a file so until it is whole. Release 1.0.0 added no .draft."""
    named = re.fullmatch(
        r"\..+(\.\d+\.\d+\.draft|\.(cu|md|csv|json|html|xml)\.\d+\.\d+)", path.name
    )
    return named is not None


def write_zip(path: Path, contents: Mapping[str, bytes]) -> None:
    write_whole(path, zip_of(contents, time.time()))


def zip_of(contents: Mapping[str, bytes], modified: float) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in contents.items():
            info = zipfile.ZipInfo(name, time.localtime(modified)[:6])
            info.external_attr = (stat.S_IFREG | mode_for(data)) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def mode_for(data: bytes) -> int:
    """Told by the contents, since packages and archives lose the modes of their files."""
    return 0o755 if data.startswith(b"#!") else 0o644


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits until no other command holds that lock file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
