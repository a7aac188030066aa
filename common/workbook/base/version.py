"""Which workbook this is."""

import hashlib
import re
from functools import cache
from pathlib import Path

from workbook.base.errors import SetupError
from workbook.base.paths import ROOT

# A copy that lacks some labs cannot work out the version that it was made from, so it is told.
STAMP = Path("common", "version.txt")
TOOLS_AND_CHECKS = ("common", "tests/grading")
SOURCES = (".py", ".h", ".cpp", ".cu", ".build")
DIGITS = 7


def release() -> str:
    """The number alone, as in 1.1.0. It stands in pyproject.toml and nowhere else."""
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    if not (found := re.search(r'^version = "(.+)"', project, re.MULTILINE)):
        raise SetupError("pyproject.toml has no version")
    return found[1]


@cache
def version() -> str:
    """As in 1.1.0+3fa9c1e. The digits change with the tools and the checks, committed or not."""
    if (ROOT / STAMP).is_file():
        return (ROOT / STAMP).read_text(encoding="utf-8").strip()
    digest = hashlib.sha256()
    for folder in TOOLS_AND_CHECKS:
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix in SOURCES and path.is_file():
                digest.update(path.read_bytes())
    return f"{release()}+{digest.hexdigest()[:DIGITS]}"
