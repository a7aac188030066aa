"""Moves the files that swap.py has made ready into their places. It can be run again and again.

A copy of it lies beside those files, and is run by the next command if this one is killed. So it
uses the standard library alone.
"""

import fcntl
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FOLDER = Path(".workbook", "swap")
SCRIPT, STEPS = "finish.py", "steps.json"


@contextmanager
def holding(root: Path) -> Iterator[None]:
    """Waits until no other command is changing that folder."""
    handle = os.open(root, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems cannot lock a folder.
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def finish(root: Path) -> None:
    """Before the script is there nothing has been changed, and what is ready is thrown away."""
    ready = root / FOLDER
    if (ready / SCRIPT).is_file():
        for name, expected, source in json.loads((ready / STEPS).read_bytes())["steps"]:
            target = root / name
            if _state_of(target) != expected:
                continue  # It is done, or somebody has edited the file since.
            if source is None:
                target.unlink()
                _remove_if_empty(target.parent)
            elif (ready / source).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(ready / source, target)
        (ready / SCRIPT).unlink()
    shutil.rmtree(ready, ignore_errors=True)
    with suppress(OSError):
        ready.parent.rmdir()


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _state_of(path: Path) -> str | None:
    if path.is_file():
        return digest(path.read_bytes())
    return "no file" if os.path.lexists(path) else None


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        while {path.name for path in folder.iterdir()} <= {"__pycache__"}:
            shutil.rmtree(folder)
            folder = folder.parent


if __name__ == "__main__":
    copy = Path(__file__).resolve().parents[len(FOLDER.parts)]
    try:
        with holding(copy):
            finish(copy)
    except OSError as error:
        print(f"error: the last update cannot be finished: {error}", file=sys.stderr)
        sys.exit(3)
    print(
        "note: a stopped update's files are now in place. Run it again to end it", file=sys.stderr
    )
