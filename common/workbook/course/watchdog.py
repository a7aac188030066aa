"""Holds a job to the limits that the kernel can set only for each process or file by itself."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from workbook.base import processes
from workbook.base.errors import SetupError
from workbook.course.cells import Cell
from workbook.course.settings import Limits

INTERVAL_SECONDS = 0.05
MOST_SCRATCH_FILES = 1000
MOST_OUTPUT = 8 << 20

# Set on Ctrl-C, which reaches only the main thread.
stopping = threading.Event()


@dataclass(frozen=True)
class Breach:
    kind: str
    message: str


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: str
    stderr: str
    breach: Breach | None


def run(
    command: Sequence[str],
    cell: Cell,
    limits: Limits,
    seconds: float,
    environment: Mapping[str, str],
) -> Finished:
    """At a breach, what the command has started is ended, and the command itself goes on."""
    breach = None
    deadline = time.monotonic() + seconds
    with (
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
        processes.started(
            [*_ending_with_the_grader(), *command],
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            cwd=cell.folder,
            env=cell.environment() | dict(environment),
        ) as process,
    ):
        with suppress(OSError):
            # If the machine runs out of memory, the grader is the last to be ended.
            Path(f"/proc/{process.pid}/oom_score_adj").write_text("1000")
        while process.poll() is None:
            if stopping.wait(INTERVAL_SECONDS):
                raise KeyboardInterrupt
            family = descendants(process.pid)
            if time.monotonic() > deadline:
                _end(family)
                raise SetupError(f"grading had not finished after {seconds / 60:.0f} minutes")
            if found := _breach(family, cell, limits):
                breach = breach or found
                _end(family)
        printed, errors = (
            os.pread(f.fileno(), MOST_OUTPUT, 0).decode(errors="replace") for f in (stdout, stderr)
        )
    return Finished(process.returncode, printed, errors, breach)


@cache
def _ending_with_the_grader() -> list[str]:
    """Goes before a command. Where setpriv is too old, a killed run's jobs end at their limits."""
    words = [shutil.which("setpriv") or "setpriv", "--pdeathsig=TERM"]
    with suppress(OSError):
        if processes.capture([*words, "true"]).returncode == 0:
            return words
    return []


def descendants(root: int) -> list[int]:
    family = [root]
    for process in family:
        with suppress(OSError):
            for task in Path(f"/proc/{process}/task").iterdir():
                family += map(int, (task / "children").read_bytes().split())
    return family[1:]


def resident_mb(process: int) -> float:
    """Without mapped files, such as CUDA's libraries, which the system can take back."""
    with suppress(OSError):
        status = Path(f"/proc/{process}/status").read_bytes()
        kilobytes = dict(re.findall(rb"^(VmRSS|RssFile):\s*(\d+)", status, re.MULTILINE))
        return (int(kilobytes.get(b"VmRSS", 0)) - int(kilobytes.get(b"RssFile", 0))) / 1024
    return 0


def _breach(family: list[int], cell: Cell, limits: Limits) -> Breach | None:
    if len(family) > limits.processes:
        return Breach("too-many-processes", f"it started more than {limits.processes} processes")
    if sum(map(resident_mb, family)) > limits.memory_mb:
        return Breach("too-much-memory", f"it used more than {limits.memory_mb} MB of memory")
    if _is_overfull(cell.scratch, limits.disk_mb):
        message = f"it wrote more than {limits.disk_mb} MB or {MOST_SCRATCH_FILES} files"
        return Breach("too-much-output", message)
    return None


def _is_overfull(scratch: Path, most_mb: int) -> bool:
    folders, count, size = [str(scratch)], 0, 0
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                count += 1
                size += entry.stat(follow_symlinks=False).st_size
                if count > MOST_SCRATCH_FILES or size > most_mb << 20:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return False


def _end(family: list[int]) -> None:
    for process in family:
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)
