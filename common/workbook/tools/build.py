"""Drives Meson and Ninja in the command's own build folder."""

import json
import os
import re
import shlex
import shutil
import stat
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Literal

from rich.progress import Progress

from workbook.base import processes, system
from workbook.base.errors import SetupError
from workbook.base.files import locked, write_whole
from workbook.base.paths import BUILD, ROOT, command_line
from workbook.model import own_folder
from workbook.model.labs import Lab, require_usable
from workbook.terminal.console import err
from workbook.tools import gpu

Backend = Literal["cpu", "gpu"]

STAMP = BUILD / "workbook-stamp.json"
TESTS = BUILD / "meson-info" / "intro-tests.json"
# What Meson writes at set-up, and Ninja never makes again. A crash can leave any of them empty.
MESONS_FILES = ("build.ninja", "meson-private/*.dat", "common/compile-*", "common/*/*_paths.h")
# labs/meson.build looks for these, and Meson does not notice that one has come.
SOUGHT_FILES = (
    *("labs/*/lab.toml", "labs/*/meson.build", "tests/grading/*/*.cpp"),
    *("tests/grading/adapters/*.cu", "tests/bench/gpu/workloads/*.cu"),
)
STEPS_WORTH_A_NOTICE = 8
_LOCK = BUILD.with_name(f"{BUILD.name}.lock")


class _UnknownTargetError(SetupError):
    pass


def compiler(backend: Backend, with_libraries: bool = True) -> Path:
    """A script that takes nvcc's arguments, ready to use."""
    target = "cpu-backend" if with_libraries else "cpu-without-libraries"
    make(backend, *([target] if backend == "cpu" else []))
    return compiler_script(backend)


def compiler_script(backend: Backend) -> Path:
    return BUILD / "common" / f"compile-{backend}"


def judge_command(lab: Lab, backend: Backend) -> list[str] | None:
    """The command that Meson's own test runs, ready to use; None if the lab lacks that back end."""
    require_usable(lab)
    with suppress(_UnknownTargetError):  # Then the lab has no test either.
        make(backend, f"grading{lab.number}_{backend}")
    return _test_command(lab, backend)


def unbuilt_judge_command(lab: Lab, backend: Backend) -> list[str] | None:
    """The same, for a caller that only reads its options."""
    require_usable(lab)
    make(backend)
    return _test_command(lab, backend)


def supports(lab: Lab, backend: Backend) -> bool:
    return unbuilt_judge_command(lab, backend) is not None


def option_values(judge: list[str], option: str) -> list[str]:
    """What follows each `option=` in a judge's command. labs/meson.build writes them."""
    return [word.removeprefix(f"{option}=") for word in judge if word.startswith(f"{option}=")]


def lab_flags(judge: list[str]) -> list[str]:
    """What that judge's lab adds to the compiler's arguments."""
    (folder,) = option_values(judge, "--lab")
    return [f"-I{folder}", *option_values(judge, "--flag")]


def links_libraries(lab: Lab) -> bool:
    """Whether the lab's code may call the CPU back end's stand-ins for them."""
    return any(flag.startswith("-l") for flag in lab_flags(unbuilt_judge_command(lab, "cpu") or []))


def make(backend: Backend, *targets: str) -> None:
    """Sets the build up for that back end if need be, and brings these Ninja targets up to date."""
    # Two commands may run at once, as `watch` and `hint` do, but two Ninjas may not.
    with locked(_LOCK):
        if not _is_configured(backend):
            _configure(backend)
        elif json.loads(STAMP.read_bytes())["sought"] != _sought():
            _reconfigure()
        _remove_empty_products()
        _ninja(targets or ("build.ninja",))


def _test_command(lab: Lab, backend: Backend) -> list[str] | None:
    """Every run of Ninja first has Meson renew its list of tests, if need be."""
    if not any(file.endswith(f"labs/{lab.name}/meson.build") for file in _files_meson_read()):
        raise SetupError(f"Meson has left {lab.name} out. {BUILD / 'meson-logs'} says why")
    tests = json.loads(TESTS.read_bytes())
    commands: dict[str, list[str]] = {test["name"]: test["cmd"] for test in tests}
    return commands.get(f"lab{lab.number} {backend}")


def _files_meson_read() -> list[str]:
    files: list[str] = json.loads(TESTS.with_name("intro-buildsystem_files.json").read_bytes())
    return files


def _circumstances() -> dict[str, object]:
    """Meson fixes these at set-up, so a change means starting afresh."""
    return {"root": str(ROOT), "compiler": system.compiler(), "nvcc": gpu.nvcc()}


def _sought() -> list[str]:
    """When these change, Meson must look again, and nothing that is built is lost."""
    roots = own_folder.roots()
    found = (path for root in roots for pattern in SOUGHT_FILES for path in root.glob(pattern))
    return sorted(map(str, (*roots, *found)))


def _is_configured(backend: Backend) -> bool:
    try:
        then, now = json.loads(STAMP.read_bytes()), _circumstances()
        json.loads(TESTS.read_bytes())
        _files_meson_read()
    except (FileNotFoundError, ValueError):
        return False
    written = [BUILD / "build.ninja", compiler_script(backend)]
    written += [path for pattern in MESONS_FILES for path in BUILD.glob(pattern)]
    return (
        isinstance(then, dict)
        and "sought" in then
        and all(path.exists() and path.stat().st_size > 0 for path in written)
        and all(then.get(key) == now[key] for key in now if key != "nvcc" or backend == "gpu")
    )


def _remove_empty_products() -> None:
    """Ninja goes by times, and would take a file that a crash has left empty for a finished one."""
    for folder in ("common", "labs", "tests"):
        for path in (BUILD / folder).rglob("*"):
            facts = path.lstat()
            is_product = path.suffix in (".o", ".a") or facts.st_mode & stat.S_IXUSR
            if facts.st_size == 0 and stat.S_ISREG(facts.st_mode) and is_product:
                path.unlink()


def _configure(backend: Backend) -> None:
    if backend == "gpu" and gpu.nvcc() is None:
        raise SetupError(f"nvcc is not on the PATH. For advice, run {command_line('doctor')}")
    if missing := system.missing_packages():
        try:
            system.install(missing)
        except SetupError as error:
            if backend == "cpu" and gpu.is_usable():
                raise SetupError(f"{error}\nOr use the GPU alone, with --backend gpu.") from error
            raise

    # Only a folder that Meson made is ever removed, whatever WORKBOOK_BUILD_DIR names.
    if (BUILD / "meson-private").is_dir():
        shutil.rmtree(BUILD)
    sought, done = _sought(), _meson_setup()
    if done.returncode != 0 or not compiler_script(backend).exists():
        raise SetupError(
            f"Meson could not set up the {backend} back end:\n{done.stdout}{done.stderr}"
        )
    write_whole(STAMP, json.dumps(_circumstances() | {"sought": sought}))


def _reconfigure() -> None:
    stamp, sought = json.loads(STAMP.read_bytes()), _sought()
    write_whole(STAMP, json.dumps(stamp | {"sought": None}))  # In case Meson is stopped half-way.
    done = _meson_setup("--reconfigure")
    if done.returncode != 0:
        last_lines = "".join(done.stdout.splitlines(keepends=True)[-12:])
        raise SetupError(f"Meson could not read the labs:\n{last_lines}{done.stderr}")
    write_whole(STAMP, json.dumps(stamp | {"sought": sought}))


def _meson_setup(*options: str) -> subprocess.CompletedProcess[str]:
    # A relative path keeps the odd characters of a home folder's name away from Ninja.
    own = own_folder.attached()
    setting = f"-Down_folder={os.path.relpath(own, ROOT) if own else ''}"
    command = ["meson", "setup", *options, setting, str(BUILD), str(ROOT)]
    return processes.capture(command, _meson_environment())


def _meson_environment() -> dict[str, str]:
    """Left to find a compiler, Meson adds ccache, which takes one conda environment's compiler for
    another's, and so hands out objects that were made from the other's headers."""
    compiler = system.compiler()
    named = {} if compiler == [system.DEFAULT_COMPILER] else {"CXX": shlex.join(compiler)}
    return os.environ | named


def _ninja(targets: tuple[str, ...]) -> None:
    command = ["env", "NINJA_STATUS=[%f/%t] ", "ninja", "-C", str(BUILD), *targets]
    activity = "Building the workbook's tools (only once)"
    output = []
    with (
        processes.started(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as ninja,
        Progress(console=err, transient=True, disable=not err.is_terminal) as progress,
    ):
        task = progress.add_task(activity, visible=False)
        for line in ninja.stdout or ():
            step = re.match(r"\[(\d+)/(\d+)\] ", line)
            if step is None:
                output.append(line)
                continue
            finished, total = int(step[1]), int(step[2])
            progress.update(task, completed=finished, total=total, visible=True)
            if finished == 1 and total >= STEPS_WORTH_A_NOTICE and not err.is_terminal:
                err.print(f"{activity} ...")
    if ninja.returncode != 0:
        is_unknown = any(line.startswith("ninja: error: unknown target") for line in output)
        raise (_UnknownTargetError if is_unknown else SetupError)(
            f"the workbook's own tools did not build:\n{''.join(output[-40:])}"
            f"For advice, run {command_line('doctor')}"
        )
