"""Where things are."""

import os
import shlex
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STATE = ROOT / ".workbook"
BUILD = Path(os.environ.get("WORKBOOK_BUILD_DIR", STATE / "build")).resolve()


def short(path: Path) -> Path:
    """Relative to the current folder if it lies inside it, which is how messages name files."""
    full = Path(os.path.abspath(path))  # noqa: PTH100 - resolve() would follow links
    return full.relative_to(Path.cwd()) if full.is_relative_to(Path.cwd()) else full


def command_line(*words: object) -> str:
    """A workbook command that can be pasted into a shell in the current folder."""
    launcher = "./workbook" if Path.cwd() == ROOT else str(ROOT / "workbook")
    return shlex.join([launcher, *map(str, words)])
