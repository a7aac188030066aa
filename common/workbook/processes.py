"""Runs other programs, so that an interrupted command leaves none of them behind."""

import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]


@contextmanager
def started(command: Command, **options: Any) -> Iterator[subprocess.Popen[str]]:
    """Takes Popen's options. SIGTERM comes first, so that the program can end its own children."""
    with subprocess.Popen(command, encoding="utf-8", errors="replace", **options) as process:
        try:
            yield process
        except BaseException:
            process.terminate()
            try:
                process.wait(timeout=5)
            except subprocess.TimeoutExpired:
                process.kill()
            raise


def capture(
    command: Command, environment: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    pipe = subprocess.PIPE
    with started(
        command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, env=environment
    ) as process:
        stdout, stderr = process.communicate()
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)
