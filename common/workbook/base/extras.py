"""The libraries that only `grade` uses, and can go without. It uses the standard library alone.

They get a folder of their own, so that a fetch that fails leaves the rest as it was.
"""

import importlib.util
import shlex
import shutil
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

from workbook.base.files import locked
from workbook.base.paths import STATE

# Module: requirement. A test keeps these in step with pyproject.toml.
MODULES = {"copydetect": "copydetect>=0.5,<0.6", "dateparser": "dateparser>=1.1"}
FOLDER = STATE / "extras" / sysconfig.get_config_var("SOABI")  # Some hold compiled code.
IMPATIENT = ("--quiet", "--disable-pip-version-check", "--retries", "0", "--timeout", "5")


def has(module: str) -> bool:
    return importlib.util.find_spec(module) is not None


def advice() -> str:
    """For a notice about what was left undone without them."""
    command = shlex.join(_install_command(Path(sys.executable), FOLDER))
    return f"run this again with a network, or install it with: {command}"


def provide() -> None:
    """Makes them importable if it can."""
    sys.path.append(str(FOLDER))
    if all(map(has, MODULES)):
        return
    with suppress(OSError, subprocess.CalledProcessError), locked(FOLDER.parent / "lock"):
        importlib.invalidate_caches()
        if not all(map(has, MODULES)):  # Another run may have fetched them meanwhile.
            _fetch()
    importlib.invalidate_caches()


def _fetch() -> None:
    print(f"Installing {' and '.join(MODULES)} into {FOLDER} ...", file=sys.stderr)
    draft, python = FOLDER.parent / "draft", Path(sys.executable)
    shutil.rmtree(draft, ignore_errors=True)
    try:
        if not has("pip"):
            subprocess.run([python, "-m", "venv", draft / "venv"], capture_output=True, check=True)
            python = draft / "venv" / "bin" / "python"
        command = [*_install_command(python, draft / "new"), *IMPATIENT]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        shutil.rmtree(FOLDER, ignore_errors=True)
        (draft / "new").rename(FOLDER)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _install_command(python: Path, folder: Path) -> list[str]:
    return [str(python), "-m", "pip", "install", "--target", str(folder), *MODULES.values()]
