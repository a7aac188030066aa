"""Prove a lab, or run all of the project's own tests. Arguments for pytest go after --."""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from workbook.base import processes
from workbook.base.errors import FAILED, PASSED, SetupError, UsageError
from workbook.base.paths import ROOT
from workbook.commands import mutate
from workbook.model import own_folder
from workbook.model.labs import find_lab
from workbook.tools import build

# What must hold for every lab. tests/conftest.py keeps only the tests of those that are named.
PROOFS = ("tests/workbook/test_labs.py", "tests/mistakes/test_mistakes.py")
TESTED_LABS = "WORKBOOK_TESTED_LABS"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labs", nargs="*", metavar="LAB", help="its tests, and then its mutants")
    parser.add_argument("--all", action="store_true", help="the slow tests too")


def main(arguments: argparse.Namespace) -> int:
    if not (ROOT / "tests" / "conftest.py").exists():
        raise UsageError("this copy of the workbook has the labs' checks, but not its own tests")
    if arguments.labs:
        return _prove(arguments)
    os.environ[own_folder.SETTING] = "none"  # The project's tests know nothing of it.
    build.make(arguments.backend or "cpu", "all")
    return _pytest([*([] if arguments.all else ["-m", "not slow"]), *arguments.passed_on])


def _prove(arguments: argparse.Namespace) -> int:
    labs = [find_lab(word) for word in arguments.labs]
    for lab in labs:
        build.judge_command(lab, "cpu")  # Checks that do not compile are told once, and plainly.
    os.environ[TESTED_LABS] = " ".join(lab.name for lab in labs)
    os.environ[own_folder.SETTING] = str(own_folder.attached() or "none")
    words = [*PROOFS, "--tb=short", *([] if arguments.all else ["-m", "not sweep"])]
    status = _pytest([*words, *arguments.passed_on])
    if status != PASSED or arguments.passed_on:
        return status
    options = argparse.ArgumentParser()
    mutate.add_arguments(options)
    return mutate.main(options.parse_args(arguments.labs, argparse.Namespace(backend=None)))


def _pytest(words: list[str]) -> int:
    with tempfile.TemporaryDirectory(prefix="workbook-") as folder:
        report = Path(folder) / "report.xml"
        command = [sys.executable, "-m", "pytest", "-q", "-rsfE", "-n", "auto"]
        command += ["--dist=worksteal", f"--junit-xml={report}"]
        with processes.started([*command, *words], cwd=ROOT) as pytest:
            status = pytest.wait()
        if not report.exists():
            raise SetupError("pytest did not run")
        suite = ElementTree.parse(report).getroot()[0].attrib

    failed, skipped = int(suite["failures"]) + int(suite["errors"]), int(suite["skipped"])
    print(f"{int(suite['tests']) - failed - skipped} passed, {failed} failed, {skipped} skipped")
    return PASSED if status == 0 else FAILED
