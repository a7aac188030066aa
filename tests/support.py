"""What the tests of several folders share."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from workbook.base.paths import ROOT
from workbook.model.labs import all_labs
from workbook.tools import gpu, pipeline

# The later labs' kernels take long to simulate.
LAST_QUICK_LAB = 8

needs_nvcc = pytest.mark.skipif(gpu.nvcc() is None, reason="nvcc is not installed")
needs_gpu = pytest.mark.skipif(not gpu.is_usable(), reason="needs a GPU and nvcc")


def attempt(*command, cwd=None, env=None):
    """Runs a program to its end, with no input, and keeps what it prints."""
    return subprocess.run(
        [*map(str, command)],
        cwd=cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


def accept_ctrl_c():
    """A preexec_fn. Tests run as a background job would hand down that it is ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@dataclass
class Workbook:
    root: Path

    def command(self, *words):
        return [sys.executable, str(self.root / "workbook"), *map(str, words)]

    def environment(self, **extra):
        inherited = {k: v for k, v in os.environ.items() if k not in ("FORCE_COLOR", "NO_COLOR")}
        if self.root != ROOT:
            inherited.pop("WORKBOOK_BUILD_DIR", None)
        return inherited | extra

    def __call__(self, *words, cwd=None, **environment):
        return attempt(
            *self.command(*words), cwd=cwd or self.root, env=self.environment(**environment)
        )

    def json(self, *words, **environment):
        return json.loads(self(*words, "--json", **environment).stdout)


def is_tested(lab):
    """`workbook test LAB` names some. Another's broken files must not get in their way."""
    return lab.name in (os.environ.get("WORKBOOK_TESTED_LABS") or lab.name).split()


def lab_marks(lab):
    return [pytest.mark.slow] if lab.short_number > LAST_QUICK_LAB else []


# For tests that run a lab's code.
each_lab = pytest.mark.parametrize(
    "lab", [pytest.param(lab, id=lab.name, marks=lab_marks(lab)) for lab in all_labs()]
)


@cache
def judges(lab):
    """The CPU back end's where it can run the lab, so that a test means the same everywhere."""
    on_cpu = pipeline.prepare(lab, "cpu")
    if on_cpu["cpu"]:
        return on_cpu
    if not gpu.is_usable():
        pytest.skip(f"{lab.name} needs a GPU and nvcc")
    return pipeline.prepare(lab, "gpu")


def grade(lab, source, stages=(), seed=pipeline.DEFAULT_SEED):
    result = pipeline.grade(pipeline.Job(lab, source, "cpu", seed, stages), judges(lab))
    if result.backend == "gpu" and all(stage.status == "not run" for stage in result.stages):
        pytest.skip(result.stages[0].verdict["reason"])
    return result


def edited(path, edits):
    """The file's text, with each (old, new) replaced wherever it stands."""
    source = path.read_text()
    for old, new in edits:
        assert old in source, f"{path} no longer holds {old!r}"
        source = source.replace(old, new)
    return source


def edited_solution(lab, folder, edits, file=None):
    """Writes the solution into the folder. The edits are to `file`, or else to its first file."""
    for name in lab.files:
        is_chosen = name == (file or lab.files[0])
        (folder / name).write_text(edited(lab.solution / name, edits if is_chosen else ()))
    return folder
