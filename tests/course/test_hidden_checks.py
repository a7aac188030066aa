"""Hidden checks, as the instructor, a student with a handout, and Gradescope meet them."""

import json
import re
import shutil
import subprocess
import zipfile

import pytest

from course.autograders import SEED, results_for, run, unpacked_autograder
from course.classes import (
    LAB,
    RIGHT,
    before_launch,
    feedback,
    needs_root,
    outcomes,
    written,
)
from workbook.model.progress import HIDDEN, Progress, StageProgress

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


def test_such_a_stage_holds_no_student_up():
    def progress_with(*statuses):
        digest = LAB.digest(LAB.folder)
        entries = {str(n): StageProgress(it, digest) for n, it in enumerate(statuses, start=1)}
        return Progress({LAB.name: entries})

    done = progress_with("passed", HIDDEN, "passed")
    assert done.has_passed(LAB) and not done.has_work(LAB) and done.score(LAB) == 7
    assert progress_with("passed", HIDDEN, "failed").first_unpassed(LAB).number == 3
    assert not progress_with(HIDDEN, HIDDEN, HIDDEN).has_passed(LAB)


def before_the_date(results):
    """Gradescope withholds the total while it withholds a test."""
    shown = [test for test in results["tests"] if "visibility" not in test]
    assert {test.get("visibility") for test in results["tests"]} == {None, "after_due_date"}
    return {**results, "tests": shown, "score": None}


@pytest.fixture(scope="module")
def autograder(workbook, tmp_path_factory):
    own = written(tmp_path_factory.mktemp("own"), OWN_FILES)
    course = "labs.4.points = 20\nlabs.15.points = 10"
    # The checkout's own build is asked only which back ends each lab has.
    environment = {"WORKBOOK_OWN_FOLDER": str(own), "WORKBOOK_BUILD_DIR": str(own.parent / "asked")}
    with unpacked_autograder(workbook, course, **environment) as (base, said):
        assert "Lab 15 has hidden checks" in said
        run(base, "source/setup.sh")
        yield base


@needs_root
def test_gradescope_shows_nothing_of_them_before_the_date(autograder):
    right = results_for(autograder, {"lab15/matmul.cu": RIGHT})
    assert right["score"] == 10 and SECRET not in json.dumps(before_the_date(right))
    shown = [(test["name"], test.get("status")) for test in before_the_date(right)["tests"]]
    assert shown == [
        ("Lab 04: missing", "failed"),
        ("Lab 15, stage 1: Both (visible checks)", "passed"),
        ("Lab 15, stage 2: Unseen (not run)", None),
        ("Lab 15, stage 3: Seen (visible checks)", "passed"),
    ]

    wrong = results_for(autograder, {"lab15/matmul.cu": FAILS_UNSEEN})
    assert before_the_date(wrong) == before_the_date(right)
    late = [test for test in wrong["tests"] if "visibility" in test]
    assert wrong["score"] == 6.67 and [test["score"] > 0 for test in late] == [False, True, True]
    assert f"failed: {SECRET} (hidden)" in late[0]["output"] and "saw 977" in late[0]["output"]

    # This one leaves the grader with no verdict.
    killed = before_launch("if (k == 977) raise(SIGKILL);", "csignal")
    ungraded = results_for(autograder, {"lab15/matmul.cu": killed})
    assert before_the_date(ungraded) == before_the_date(right)
    assert ungraded["tests"][-1]["extra_data"] == {"status": "not graded"}


@needs_root
def test_no_later_lab_can_show_what_a_hidden_check_did(autograder):
    (autograder / "workbook" / "tmp").mkdir()
    (autograder / "workbook" / "tmp").chmod(0o777)  # As /tmp is.
    note = autograder / "workbook" / "tmp" / "note"
    results = results_for(
        autograder,
        {
            "lab4/matmul.cu": before_launch(f'if (k == 977) fopen("{note}", "w");'),
            "lab15/matmul.cu": before_launch(f'printf("%d", !!fopen("{note}", "r")); exit(0);'),
        },
    )
    assert note.exists() and results["score"] == 20
    assert before_the_date(results)["tests"][3]["output"].endswith("printed:\n0")


@needs_root
def test_students_code_can_read_no_secret_and_reach_no_network(autograder):
    metadata = {"previous_submissions": [{"results": {"tests": [{"output": SECRET}]}}]}
    written(autograder, {"submission_metadata.json": json.dumps(metadata)})
    hidden = autograder / "workbook" / HIDDEN_15
    (judge,) = autograder.glob("workbook/.workbook/build/labs/judge15_hidden")
    paths = [hidden, judge, *judge.parent.glob(f"{judge.name}.p/*.o")]
    paths += [autograder / "source/workbook" / HIDDEN_15, autograder / "submission_metadata.json"]
    assert sum(SECRET.encode() in path.read_bytes() for path in paths) == 5

    spy = "".join(f'printf("%d", !!fopen("{path}", "r"));' for path in paths)
    spy += 'printf(" %d ", socket(AF_INET, SOCK_STREAM, 0)); char name[40], words[9000] = {};'
    spy += 'sprintf(name, "/proc/%d/cmdline", getppid());'
    spy += 'for (int n = fread(words, 1, 9000, fopen(name, "r")), i = 0; i < n; ++i)'
    spy += 'if (!i || !words[i - 1]) printf("%.16s", words + i); exit(0);'
    results = results_for(
        autograder,
        {
            "lab4/matmul.cu": f'#include "{hidden}"\n{RIGHT}',
            "lab15/matmul.cu": before_launch(spy, "sys/socket.h", "unistd.h"),
        },
    )
    shown = [test["output"] for test in before_the_date(results)["tests"]]
    late = [test for test in results["tests"] if "visibility" in test]
    assert [(test["score"], test["max_score"]) for test in late[:3]] == [(0, 4), (0, 6), (0, 10)]
    assert "Permission denied" in shown[0] and SECRET not in "".join(shown)
    assert f"printed:\n{'0' * len(paths)} -1 " in shown[3]
    assert "--json" in shown[3] and str(SEED) not in shown[3]

    # Nor under any other name.
    secrets = ("-e", SECRET, "-e", str(SEED), "-e", "Past an edge, load zero", "-e", "Think.")
    as_another = ("setpriv", "--reuid=61183", "--regid=61183", "--clear-groups")
    files = [path for path in autograder.rglob("*") if path.is_file()]
    command = [*as_another, "grep", "-lsF", *secrets, "-e", "#define CHECK(", *files]
    found = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    assert found.split() == [str(autograder / "workbook/common/include/common.h")]


def test_the_zip_has_the_hidden_checks_of_its_own_labs_alone(student, own, tmp_path):
    assert student("gradescope", tmp_path / "a.zip", "--labs", 4).returncode == 0
    names = zipfile.ZipFile(tmp_path / "a.zip").namelist()
    assert f"workbook/{HIDDEN_4}" in names and not any("15_exam" in name for name in names)
