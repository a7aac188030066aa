"""Runs an autograder's two scripts in Gradescope's folder layout."""

import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

from course.classes import written
from support import write_script

SEED = 918273645


@contextmanager
def unpacked_autograder(workbook, course, **environment):
    """Not under pytest's own folder, which is closed to the user that student code runs as."""
    with tempfile.TemporaryDirectory(prefix="autograder-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        written(folder, {"course.toml": course})
        words = ("--course", folder / "course.toml", "--seed", SEED)
        done = workbook("gradescope", folder / "a.zip", *words, **environment)
        assert done.returncode == 0, done.stderr
        zipfile.ZipFile(folder / "a.zip").extractall(folder / "source")
        shutil.copy(folder / "source/run_autograder", folder)
        # Gradescope's containers allow no namespaces.
        write_script(folder / "bin/bwrap", "exit 1")
        yield folder, done.stdout


def run(base, script):
    environment = os.environ | {"AUTOGRADER": str(base), "PATH": f"{base}/bin:{os.environ['PATH']}"}
    environment.pop("WORKBOOK_BUILD_DIR", None)
    subprocess.run(["bash", script], cwd=base, env=environment, check=True)


def results_for(base, files):
    shutil.rmtree(base / "submission", ignore_errors=True)
    written(base / "submission", files)
    run(base, "run_autograder")
    return json.loads((base / "results/results.json").read_text())
