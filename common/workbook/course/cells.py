"""Gives each job a folder, and perhaps a user, and sees that nothing of it outlives the job.

A cell's folder is locked while it is in use. The system lifts the lock when a run is killed.
"""

import fcntl
import os
import pwd
import signal
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from workbook.base import processes
from workbook.base.errors import SetupError

SEARCH_PATHS = ("LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "CPLUS_INCLUDE_PATH")
NVCC_SETTINGS = ("NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")
KEPT_VARIABLES = (
    "PATH",
    *SEARCH_PATHS,
    "CUDA_VISIBLE_DEVICES",
    "CUDA_DEVICE_ORDER",
    *NVCC_SETTINGS,
)

SPARE_USER_IDS = range(60706, 61184)  # Neither Debian nor systemd gives these out.
USER_LOCKS = Path("/run/workbook")

PREFIX = "workbook-grade-"
# Another machine's lock may not show in a shared folder, and release 1.0.0 took none.
PREFIX_HERE = f"{PREFIX}{zlib.crc32(os.fsencode(os.uname().nodename)):08x}-"
LONGEST_LIFE_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Cell:
    folder: Path  # Student code can read it.
    user: int | None

    @property
    def scratch(self) -> Path:
        """The only place that student code can write to."""
        return self.folder / "scratch"

    def environment(self) -> dict[str, str]:
        kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        return kept | {"HOME": str(self.scratch), "TMPDIR": str(self.scratch), "LC_ALL": "C"}


@contextmanager
def opened(with_own_user: bool) -> Iterator[Cell]:
    with ExitStack() as stack:
        folder = stack.enter_context(_locked_folder())
        cell = Cell(folder, stack.enter_context(_spare_user()) if with_own_user else None)
        cell.scratch.mkdir()
        if cell.user is not None:
            os.chown(cell.scratch, cell.user, cell.user)
            os.chown(folder, -1, cell.user)
            folder.chmod(0o750)
        stack.callback(_end_processes, cell)
        yield cell


def clear_abandoned() -> None:
    """Those that this user's killed runs have left on this machine, with their processes."""
    for folder in Path(tempfile.gettempdir()).resolve().glob(f"{PREFIX}*"):
        with suppress(OSError), _descriptor(folder) as lock:
            status = os.fstat(lock)
            is_old = time.time() - status.st_mtime > LONGEST_LIFE_SECONDS
            if status.st_uid == os.geteuid() and (folder.name.startswith(PREFIX_HERE) or is_old):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _end_processes(Cell(folder, None))
                if status.st_gid in SPARE_USER_IDS:
                    with suppress(OSError), _reserved(status.st_gid):
                        _end_processes(Cell(folder, status.st_gid))
                _remove(folder)


@contextmanager
def _descriptor(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextmanager
def _locked_folder() -> Iterator[Path]:
    while True:
        folder = Path(tempfile.mkdtemp(prefix=PREFIX_HERE)).resolve()
        with ExitStack() as stack:
            with suppress(OSError):  # Where there are no locks, nothing is cleared either.
                fcntl.flock(stack.enter_context(_descriptor(folder)), fcntl.LOCK_EX)
            if folder.exists():  # Another run may have cleared it before it was locked.
                stack.callback(_remove, folder)
                yield folder
                return


@contextmanager
def _spare_user() -> Iterator[int]:
    """An id that nobody else has, so that one student's code cannot touch another's."""
    for user in SPARE_USER_IDS:
        with ExitStack() as stack:
            try:
                stack.enter_context(_reserved(user))
            except BlockingIOError:
                continue
            if not _processes(user):
                yield user
                return
    raise SetupError("there is no spare user id for student code")


@contextmanager
def _reserved(user: int) -> Iterator[None]:
    """Raises BlockingIOError if the id is a job's or a person's."""
    with suppress(KeyError):
        raise BlockingIOError(f"{pwd.getpwuid(user).pw_name} has that id")
    USER_LOCKS.mkdir(mode=0o700, exist_ok=True)
    with (USER_LOCKS / f"user-{user}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


def _processes(owner: int, setting: bytes = b"") -> set[int]:
    """That user's, or only those that were started with that NAME=VALUE."""
    found = set()
    for folder in Path("/proc").iterdir():
        with suppress(OSError):
            is_theirs = folder.name.isdecimal() and folder.stat().st_uid == owner
            if is_theirs and (
                not setting or setting in (folder / "environ").read_bytes().split(b"\0")
            ):
                found.add(int(folder.name))
    return found


def _end_processes(cell: Cell) -> None:
    """Without a namespace, a process that leaves its group would outlive the job."""
    owner, setting = cell.user, b""
    if owner is None:
        owner, setting = os.geteuid(), b"HOME=" + os.fsencode(cell.scratch)
    ended: set[int] = set()
    while left := _processes(owner, setting) - ended:
        for process in left:
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        ended |= left


def _remove(folder: Path) -> None:
    """Student code may leave closed or very deep folders, which shutil cannot remove."""
    if processes.capture(["rm", "-rf", folder]).returncode != 0:
        processes.capture(["chmod", "-R", "u+rwx", folder])
        processes.capture(["rm", "-rf", folder])
