"""Hidden checks, as the instructor, a student with a handout, and Gradescope meet them."""

import re
import shutil
import zipfile

import pytest

from course.classes import (
    LAB,
    RIGHT,
    before_launch,
    feedback,
    outcomes,
    written,
)

pytestmark = pytest.mark.slow

CALL = """#pragma once
#include "checks.h"
using namespace grading;
const ProductCheck expect_product{.call = [](const Operand& a, const Operand& b, const Operand& c) {
  return runner().call("matmul", a.pointer(), b.pointer(), c.pointer(), 2, 2, a.columns);
}};
"""
SECRET = "a quokka is right"


def check(name, stage, k):
    return f'TEST_CASE("{name}" * stage({stage})) {{ expect_product({{2, 2, {k}}}); }}\n'


def stages(*names):
    tables = (f'[[stage]]\nname = "{name}"\npoints = 5\nhints = ["Think."]\n' for name in names)
    return 'format = 1\ntitle = "Exam"\nminutes = 5\n' + "".join(tables)


HIDDEN_4, HIDDEN_15 = "tests/grading/hidden/04_tiling.cpp", "tests/grading/hidden/15_exam.cpp"
OWN_FILES = {
    "tests/grading/hidden/call.h": CALL,
    HIDDEN_4: '#include "call.h"\n' + check(SECRET, 1, 977),
    HIDDEN_15: '#include "call.h"\n' + check(SECRET, 1, 977) + check("a wombat is right", 2, 983),
    "tests/grading/labs/15_exam.cpp": CALL + check("one", 1, 8) + check("three", 3, 16),
    "labs/15_exam/lab.toml": stages("Both", "Unseen", "Seen"),
    "labs/15_exam/meson.build": (LAB.folder / "meson.build").read_text(),
    "labs/15_exam/main.cu": (LAB.folder / "main.cu").read_text(),
    "labs/15_exam/.starter/matmul.cu": (LAB.starter / "matmul.cu").read_text(),
    "labs/15_exam/matmul.cu": RIGHT,
    "solutions/15_exam/matmul.cu": RIGHT,
    "docs/labs/15_exam.md": "# Exam\n",
}
FAILS_UNSEEN = before_launch('if (k == 977) { printf("saw %d", k); exit(0); }')


@pytest.fixture
def own(student, monkeypatch):
    """Always in one place, and with its times kept, so that its checks compile only once."""
    folder = student.root.with_name("my läbs")
    for name, text in OWN_FILES.items():
        if not (folder / name).is_file() or (folder / name).read_text() != text:
            written(folder, {name: text})
    monkeypatch.setenv("WORKBOOK_OWN_FOLDER", str(folder))
    return folder


def stages_of(student, *words):
    return student.json("check", *words)["labs"][0]["stages"]


def test_they_run_after_every_visible_check_and_are_marked(student, own, tmp_path):
    both, unseen, seen = stages_of(student, 15, "--solution")
    assert both["passed_checks"] == ["one", f"{SECRET} (hidden)"]
    assert (unseen["status"], unseen["hidden_checks"]) == ("passed", ["a wombat is right (hidden)"])
    assert "hidden_checks" not in seen

    calls = tmp_path / "calls"
    note = f'FILE* f = fopen("{calls}", "a"); fprintf(f, "%d ", k); fclose(f);'
    written(tmp_path, {"matmul.cu": before_launch(f"{note} if (k == 977) return;")})
    done = student("check", 15, "--from", tmp_path)
    assert [*dict.fromkeys(calls.read_text().split())] == ["8", "16", "977", "983"]
    assert done.returncode == 1 and f"Failed check: {SECRET} (hidden)" in done.stdout
    assert "0/5  with 1 hidden check\n" in done.stdout and "Score: 10/15" in done.stdout


def test_grade_counts_them_and_the_feedback_marks_them(student, own, tmp_path):
    written(tmp_path / "in", {"ann/matmul.cu": FAILS_UNSEEN})
    student("grade", tmp_path / "in", "--labs", 15, "--out", tmp_path / "out")
    assert outcomes(tmp_path / "out") == {"ann": ("graded", "10")}
    assert f"{SECRET} (hidden)" in feedback(tmp_path / "out", "ann")


def test_one_that_would_never_run_is_an_error(student, own, tmp_path):
    written(tmp_path / "in", {"ann/matmul.cu": RIGHT})

    def error_of(*words):
        done = student(*words)
        assert done.returncode == 3, done.stdout
        return " ".join((done.stdout + done.stderr).split())

    grade = ("grade", tmp_path / "in", "--labs", 15, "--out", tmp_path / "out")
    stray = own / "tests/grading/hidden/51_exam.cpp"
    stray.touch()
    try:
        assert "51_exam.cpp would never run" in error_of(*grade)
        assert "would never run" in error_of("gradescope", tmp_path / "a.zip", "--labs", 15)
    finally:
        stray.unlink()

    start = '#include "checks.h"\nusing namespace grading;\n'
    written(own, {HIDDEN_15: start + 'TEST_CASE("far" * stage(4)) {}'})
    assert '"far (hidden)" of 15_exam is in stage 4, which its lab.toml lacks' in error_of(*grade)
    written(own, {HIDDEN_15: '#include <doctest/doctest.h>\nTEST_CASE("loose") {}'})
    assert "lacks its * stage(N)" in error_of("check", 15)
    written(own, {HIDDEN_15: ""})
    assert "15_exam.cpp has no TEST_CASE" in error_of("check", 15)
    (own / HIDDEN_15).unlink()
    assert "stage 2 of 15_exam must be both" in error_of("check", 15, "--solution")


def test_a_student_is_told_of_a_stage_that_has_no_others(student, own, tmp_path):
    # What is left is what a handout has.
    (own / HIDDEN_15).unlink()
    shutil.rmtree(own / "solutions")

    done = student("check", 15)
    assert done.returncode == 0 and "Score: 10/10, and 5 more cannot be judged here" in done.stdout
    assert "only your instructor's hidden checks can judge this stage" in done.stdout
    (unseen,) = stages_of(student, 15, "--stage", 2)
    assert (unseen["status"], unseen["score"], unseen["only_hidden"]) == ("not run", 0, True)
    done = student("submit", 15, "--out", tmp_path / "a.zip")
    assert done.returncode == 0 and "stage 2, Unseen: not run (only your" in done.stdout
    shown = student("status").stdout
    assert re.search(r"15 Exam +#-# +10/15\+", shown) and "+ has a stage that only" in shown


def test_the_zip_has_the_hidden_checks_of_its_own_labs_alone(student, own, tmp_path):
    assert student("gradescope", tmp_path / "a.zip", "--labs", 4).returncode == 0
    names = zipfile.ZipFile(tmp_path / "a.zip").namelist()
    assert f"workbook/{HIDDEN_4}" in names and not any("15_exam" in name for name in names)
