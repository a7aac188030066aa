"""The autograder's zip, and its two scripts in Gradescope's folder layout."""

import sys
import zipfile

import pytest

from course.autograders import results_for, run, unpacked_autograder
from course.classes import (
    EATING_MEMORY,
    RIGHT,
    WHOLE_TILES_ONLY,
    before_launch,
    needs_root,
)
from support import attempt
from workbook.base import extras
from workbook.base.paths import ROOT
from workbook.base.version import version


@pytest.fixture
def base(workbook):
    with unpacked_autograder(workbook, "labs.4.points = 20") as (folder, said):
        assert "points to 20" in said
        yield folder


def test_the_scripts_are_executable_and_at_the_top(base):
    with zipfile.ZipFile(base / "a.zip") as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o777 == 0o755
            assert archive.read(name).startswith(b"#!") and b"\r" not in archive.read(name)


def test_a_broken_autograder_still_leaves_valid_results(base):
    assert "not your grade" in results_for(base, {"matmul.cu": RIGHT})["output"]


def test_the_zip_has_the_points_for_code_and_no_private_question(workbook):
    course = """
        due = 2027-02-08
        late.percent_per_day = 10
        labs.4.questions = [{ text = "Why a zebra?", answer = "For its stripes.", points = 5 }]
    """
    with unpacked_autograder(workbook, course) as (folder, said):
        assert "points to 10." in said and "carry 5 more" in said and "late penalties" in said
        files = [path.read_bytes() for path in (folder / "source").rglob("*") if path.is_file()]
    assert not any(b"Why a zebra" in data or b"its stripes" in data for data in files)


def test_the_autograder_imports_nothing_that_only_grade_installs():
    code = "import sys, workbook.course.gradescope; print(*sys.modules)"
    done = attempt(sys.executable, "-c", code, cwd=ROOT / "common")
    assert "jinja2" in done.stdout and not {*done.stdout.split()} & {*extras.MODULES}


def test_a_lab_that_needs_a_gpu_is_refused(with_a_gpu_only_lab, tmp_path):
    done = with_a_gpu_only_lab("gradescope", tmp_path / "a.zip", "--labs", 4)
    assert done.returncode == 2 and "lab 04 needs a GPU" in done.stderr


@pytest.mark.slow
@needs_root
def test_the_autograder_sets_itself_up_and_grades(base, with_nvcc):
    run(base, "source/setup.sh")

    results = results_for(base, {"matmul.cu": RIGHT.replace("sum = 0.0f", "sum = 0 * rand()")})
    assert (results["score"], results["extra_data"]["nvcc"]) == (0, with_nvcc.version)
    assert "rand is host code" in results["tests"][0]["output"]

    results = results_for(base, {"lab 4/matmul.cu": RIGHT, "answers.md": "<b>Yes"})
    assert (results["score"], results["extra_data"]["isolation"]) == (20, "user")
    assert (results["tests"][-1]["output"], results["test_output_format"]) == ("<b>Yes", "text")

    assert version() == results["extra_data"]["version"] and version() in results["output"]
    assert {*results["tests"][0]} == {"name", "status", "score", "max_score", "output"}

    results = results_for(base, {"matmul.cu": WHOLE_TILES_ONLY, "q2.pdf": "%PDF-1.4"})
    assert results["tests"].pop()["output"].endswith("files: q2.pdf")
    assert [test["score"] for test in results["tests"]] == [4, 0, 0]
    assert "tile along K was dropped" in results["tests"][1]["output"]

    results = results_for(base, {"matmul.cu": EATING_MEMORY})
    assert "more than 512 MB" in results["tests"][0]["output"]

    results = results_for(base, {"matmul.cu": RIGHT.encode("utf-16")})
    assert "UTF-16" in results["tests"][0]["output"]

    paths = [
        f"{folder}/solutions/04_tiling/matmul.cu" for folder in ("workbook", "source/workbook")
    ]
    paths += ["source/autograder.json", "results/results.json", "workbook/common/include/common.h"]
    code = "".join(f'printf("%d", !!fopen("{base}/{path}", "r"));' for path in paths)
    results = results_for(base, {"matmul.cu": before_launch(f"{code} exit(0);")})
    assert results["tests"][0]["output"].endswith("printed:\n00001")
