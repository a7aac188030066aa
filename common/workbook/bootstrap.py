"""Gives the launcher a Python environment. It uses the standard library alone."""

import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig

from workbook.base import extras, system
from workbook.base.errors import BROKEN_SETUP, INTERRUPTED, SetupError
from workbook.base.files import locked
from workbook.base.paths import BUILD, ROOT, STATE

ENVIRONMENT = STATE / "venv"
MARKER = ENVIRONMENT / "made-for"

# Module or program: requirement. A test keeps these in step with pyproject.toml.
MODULES = {
    "rich": "rich>=12",
    "markdown_it": "markdown-it-py>=2",
    "pygments": "pygments",
    "jinja2": "jinja2>=3",
    "tomli": "tomli; python_version < '3.11'",
}
TEST_MODULES = {"pytest": "pytest>=7", "xdist": "pytest-xdist", "hypothesis": "hypothesis"}
PROGRAMS = {"meson": "meson>=1.0", "ninja": "ninja"}


def launch() -> int:
    try:
        _enter_environment()
        if _command() == "grade" and not {"-h", "--help"} & {*sys.argv}:
            extras.provide()
    except (SetupError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return BROKEN_SETUP
    except KeyboardInterrupt:
        return INTERRUPTED

    from workbook.cli import main

    return main()


def _command() -> str:
    words = (word for word in sys.argv[1:] if word not in ("cpu", "gpu"))  # Those of --backend.
    return next((word for word in words if not word.startswith("-")), "")


def _enter_environment() -> None:
    """Returns in a Python that has all it needs, which may mean starting the launcher again."""
    python = ENVIRONMENT / "bin" / "python"
    is_inside = sys.prefix == str(ENVIRONMENT)
    _reach_own_programs()
    missing = _missing_requirements()
    if not missing and (is_inside or not ENVIRONMENT.exists()):
        return

    with locked(STATE / "venv.lock"):
        if is_inside:
            _install(missing)
            return
        if not _is_intact():
            _create()
    os.execv(python, [str(python), str(ROOT / "workbook"), *sys.argv[1:]])


def _reach_own_programs() -> None:
    """pip puts Meson and Ninja in a folder that is on the PATH only if someone activated it."""
    scripts = sysconfig.get_path("scripts")
    folders = os.get_exec_path()
    if scripts not in folders and any(shutil.which(name, path=scripts) for name in PROGRAMS):
        os.environ["PATH"] = os.pathsep.join([scripts, *folders])


def _missing_requirements() -> list[str]:
    runs_tests = _command() == "test" and (ROOT / "tests" / "conftest.py").exists()
    modules = MODULES | (TEST_MODULES | extras.MODULES if runs_tests else {})
    if sys.version_info >= (3, 11):
        del modules["tomli"]
    missing = [need for name, need in modules.items() if importlib.util.find_spec(name) is None]
    missing += [need for name, need in PROGRAMS.items() if shutil.which(name) is None]
    if PROGRAMS["meson"] not in missing and not _has_recent_meson():
        missing.append(PROGRAMS["meson"])
    return missing


def _has_recent_meson() -> bool:
    # Asking takes a noticeable moment, and a build that exists is proof enough.
    if (BUILD / "build.ninja").exists():
        return True
    version = subprocess.run(["meson", "--version"], capture_output=True, text=True, check=False)
    return version.returncode == 0 and not version.stdout.startswith("0.")


def _is_intact() -> bool:
    """An environment's programs name its path, so it dies when the checkout is moved."""
    return MARKER.exists() and MARKER.read_text() == _identity()


def _identity() -> str:
    return f"{ENVIRONMENT} {sys.version}"


def _create() -> None:
    if importlib.util.find_spec("ensurepip") is None:
        system.install(["python3-venv"])
    _run([sys.executable, "-m", "venv", "--clear", str(ENVIRONMENT)])
    MARKER.write_text(_identity())


def _install(requirements: list[str]) -> None:
    print(f"Installing {', '.join(requirements)} into {ENVIRONMENT} ...", file=sys.stderr)
    _run([sys.executable, "-m", "pip", "install", "--quiet", "--retries", "1", *requirements])
    importlib.invalidate_caches()
    _reach_own_programs()


def _run(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        output = (done.stdout + done.stderr).strip()
        raise SetupError(f"this command failed:\n\n  {shlex.join(command)}\n\n{output}")
