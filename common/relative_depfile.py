"""Runs a compiler for Ninja, and makes the workbook's paths in its dependency file relative.

Before 1.12, Ninja cuts a path at any of ' " & ?, and then builds that target on every run.
Usage: relative_depfile.py SOURCE_ROOT DEPFILE COMMAND...
"""

import os
import re
import subprocess
import sys
from pathlib import Path


def escaped(path: str) -> bytes:
    return os.fsencode(path).replace(b" ", b"\\ ")


if __name__ == "__main__":
    root, depfile, *command = sys.argv[1:]
    if status := subprocess.call(command):
        sys.exit(status)
    rules = Path(depfile).read_bytes()
    # Only whole paths' beginnings: an instructor's own folder may have a name that starts alike.
    start = rb"(?<=\s)" + re.escape(escaped(os.path.realpath(root))) + b"(?=/)"
    Path(depfile).write_bytes(re.sub(start, lambda _: escaped(root), rules))
