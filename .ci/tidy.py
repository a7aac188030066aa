"""Runs clang-tidy on the given C++ and CUDA files, or on all of them."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tidy_units import MAIN_FILE_CHECKS, group_of, joined, needs_main_file_checks, parts_of, text_of
from workbook.base.paths import BUILD, ROOT, existing
from workbook.tools import gpu

# Test data, and exact copies of files that are checked.
LEFT_OUT = (":!tests/*/programs/*", ":!tests/released", ":!tests/templates", ":!labs/*/.starter/*")
NEEDS_TOOLKIT = re.compile(
    r'#include [<"](cublas|curand|cufft|cusparse|cupti|hopper(?!_product)|problem\.h'
    r"|gpu_record\.h|workbook_matmul|arithmetic_rates)"
)
INCLUDES = [
    "-Icommon/include",
    "-Isolutions/library",
    "-Itests/grading/runner",
    *(f"-I{manifest.parent}" for manifest in sorted(ROOT.glob("labs/*/lab.toml"))),
]
JUDGE = ROOT / "tests" / "grading" / "judge"
INCLUDES_SOURCES = "-bugprone-suspicious-include"


def stand_in_flags() -> list[str]:
    """Those that clangd uses for the labs."""
    flags = (ROOT / "labs" / "compile_flags.txt").read_text(encoding="utf-8").split()
    return [flag.replace("../", "") for flag in flags]


def flags_for(file: str) -> list[str] | None:
    """None if the file needs a toolkit and there is none."""
    if NEEDS_TOOLKIT.search(text_of(file)) and not file.startswith("common/cpu/"):
        nvcc = gpu.nvcc()
        if nvcc is None:
            return None
        toolkit = Path(nvcc).parents[1]
        headers = [f"-isystem{toolkit}/include", f"-isystem{toolkit}/extras/CUPTI/include"]
        if not file.endswith(".cu"):
            return ["-std=c++20", *headers]
        as_cuda = [flag for flag in stand_in_flags() if "cpu" not in flag.lower()]
        return [*as_cuda, *headers, "-include.ci/toolkit_for_tidy.h"]
    if file.endswith(".cu"):
        return stand_in_flags()

    # The judge and the back end have headers and layers of the same names.
    if file.startswith(("tests/grading/judge/", "tests/grading/labs/")):
        layers = sorted(filter(Path.is_dir, JUDGE.iterdir()))
        return ["-std=c++20", *(f"-I{folder}" for folder in (JUDGE, *layers))]

    gcc_headers = subprocess.check_output(["g++", "-print-file-name=include"], text=True).strip()
    back_end = ["-Icommon/cpu/include", "-Icommon/cpu/compiler", "-Icommon/cpu/runtime"]
    back_end += ["-Icommon/cpu/include/libraries"]
    defines = ["-DCUCPU_READ_ONLY=", "-DCUCPU_REMOVED(advice)=", "-DGRADING_ON_CPU"]
    generated = [f"-I{BUILD}/common/{part}" for part in ("cpu", "nvcc")]
    return ["-std=c++20", *back_end, *defines, *generated, f"-idirafter{gcc_headers}"]


def checks_for(file: str) -> list[str]:
    """Changes to those of .clang-tidy."""
    # A starter's parameters and declarations are unused until its gaps are filled.
    if file.startswith("labs/") and not file.endswith("main.cu"):
        return ["-misc-unused-*"]
    return [INCLUDES_SOURCES] if file.endswith(".cc") else []


def tidy(file: str | Path, flags: list[str], checks: list[str]) -> subprocess.CompletedProcess[str]:
    flags = [*flags, *INCLUDES]
    existing(*(ROOT / flag.removeprefix("-I") for flag in flags if flag.startswith("-I")))
    options = ["--quiet", "--config-file=.clang-tidy", f"--checks={','.join(checks)}"]
    command = ["clang-tidy", *options, str(file), "--", *flags]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def is_clean(file: str, checks: list[str] | None = None) -> bool:
    flags = flags_for(file)
    if flags is None:
        print(f"{file}: not checked, since it needs the CUDA Toolkit's headers")
        return True
    done = tidy(file, flags, checks or checks_for(file))
    if done.returncode != 0:
        print(done.stdout or done.stderr, end="", flush=True)
    return done.returncode == 0


def is_clean_together(files: list[str]) -> bool:
    """A complaint may come of their being joined, so then each is tried alone."""
    first = files[0]
    if len(files) > 1 and (flags := flags_for(first)):
        with tempfile.NamedTemporaryFile("w", suffix=Path(first).suffix, encoding="utf-8") as unit:
            print(joined(files), file=unit, flush=True)
            if tidy(unit.name, flags, [*checks_for(first), INCLUDES_SOURCES]).returncode == 0:
                return True
        print(f"{first} and {len(files) - 1} more are not clean together: trying each", flush=True)
    return all(list(map(is_clean, files)))


def runs_for(files: list[str]) -> list[Callable[[], bool]]:
    """The long ones come first."""
    parts = {part for file in files if file.endswith(".cc") for part in parts_of(file)}
    units: dict[object, list[str]] = {}
    for file in sorted({*files} - parts, key=lambda file: (not file.endswith(".cc"), file)):
        group = group_of(file)
        units.setdefault((group, *(flags_for(file) or ())) if group else file, []).append(file)
    sources = (part for part in sorted(parts) if part.endswith(".cpp"))
    return [
        *(partial(is_clean_together, unit) for unit in units.values()),
        *(
            partial(is_clean, source, ["-*", *MAIN_FILE_CHECKS])
            for source in filter(needs_main_file_checks, sources)
        ),
    ]


def main() -> int:
    listing = ["git", "ls-files", "*.cc", "*.cpp", "*.cu", *LEFT_OUT]
    files = sys.argv[1:] or subprocess.check_output(listing, cwd=ROOT, text=True).splitlines()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(lambda run: run(), runs_for(files)))) else 1


if __name__ == "__main__":
    sys.exit(main())
