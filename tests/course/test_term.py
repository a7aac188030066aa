"""A whole term, by the commands of the instructors' manual."""

import json
import shutil
import zipfile
from datetime import timedelta

import pytest

from course.classes import LAB, NOT_COMPILING, RIGHT, WHOLE_TILES_ONLY, outcomes, written, zipped
from course.instructor import type_into_sheet
from course.sites import CANVAS, DUE, JANE, MARY, MOODLE, RICK, SITES, ZOE, HandIn
from releases.handouts import commit_all, git
from support import Workbook
from workbook.base.paths import ROOT
from workbook.model import copies, own_folder
from workbook.model.labs import find_lab

COURSE = """
due = 2027-02-05
late = { percent_per_day = 10, grace_minutes = 15 }

[labs.4]
questions = [{ text = "Why is a tile 32 wide?", answer = "A warp has 32 lanes.", points = 5 }]

[labs.15]
"""
HIDDEN_CHECK = """
#include "checks.h"
using namespace grading;
const ProductCheck expect_product{.call = [](const Operand& a, const Operand& b, const Operand& c) {
  return runner().call("matmul", a.pointer(), b.pointer(), c.pointer(),
                       c.rows, c.columns, a.columns);
}};
TEST_CASE("a secret depth is right" * stage(2)) { expect_product({.m = 2, .n = 3, .k = 977}); }
"""
FAILS_THE_HIDDEN_CHECK = RIGHT.replace("float sum = 0.0f;", "float sum = k == 977;")
Q1 = "Q1 (of 5)"


def succeeds(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def all_bytes(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return b"".join(bytes(path) + path.read_bytes() for path in paths)


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """Three weeks have been handed out, and Jane has made her zip."""
    top = tmp_path_factory.mktemp("term")
    copies.copy_workbook(top / "fork", [find_lab("3"), LAB], with_solutions=True)
    shutil.copytree(ROOT / "tests/templates", top / "fork/tests/templates")
    own, handout = top / "my labs", top / "handout"
    written(
        top, {"course.toml": COURSE, "my labs/tests/grading/hidden/04_tiling.cpp": HIDDEN_CHECK}
    )
    teacher, jane = Workbook(top / "fork"), Workbook(top / "jane")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(own_folder.SETTING)
        succeeds(teacher("own", own))
        succeeds(teacher("new", "15_mirror_image"))

        succeeds(teacher("handout", handout, "--labs", 3))
        git(handout, "init")
        commit_all(handout)
        git(top, "clone", handout, jane.root)

        weekly = ("handout", handout, "--update", "--course", top / "course.toml")
        succeeds(teacher(*weekly, "--labs", 4))
        assert b"mirror_image" not in all_bytes(handout)
        commit_all(handout)
        succeeds(jane("update"))
        assert "Why is a tile 32 wide?" in (jane.root / "docs/labs/04_tiling.md").read_text()
        written(jane.root / "labs" / LAB.name, {"matmul.cu": RIGHT, "answers.md": "1. Warps."})

        starter = teacher.root / "labs" / LAB.name / ".starter/matmul.cu"
        starter.write_text(starter.read_text() + "// Mind the last tile.\n")
        succeeds(teacher(*weekly, "--labs", 15, "--archive", top / "week 3.zip"))
        assert "Mind the last tile" in succeeds(jane("update", top / "week 3.zip"))
        assert (jane.root / "labs" / LAB.name / "matmul.cu").read_text() == RIGHT
        for secret in (b"secret depth", b"A warp has 32 lanes."):
            assert secret not in all_bytes(jane.root)

        shutil.copy(own / "solutions/15_mirror_image/mirror.cu", jane.root / "labs/15_mirror_image")
        said = succeeds(jane("submit", 4, 15, "--out", top / "jane.zip", "--backend", "cpu"))
        assert said.count("will score 10/10") == 2
        yield top, teacher


@pytest.mark.slow
def test_a_term_ends_in_the_right_upload_for_each_site(term):
    """One test, since a second worker would have to play the weeks again."""
    for name in SITES:
        grade_and_regrade(*term, name)


def grade_and_regrade(top, teacher, name):
    site, out = SITES[name], top / name

    def grade(hand_ins, *options):
        files = {
            "all.zip": zipped(site.download(hand_ins)),
            "book.csv": site.gradebook(25, hand_ins),
        }
        words = ["--course", top / "course.toml", "--gradebook", written(top, files) / "book.csv"]
        said = teacher("grade", top / "all.zip", "--out", out, *words, *options, "--backend", "cpu")
        return succeeds(said), [*site.grades_in((out / "gradebook.csv").read_text()).values()]

    three_days_late = DUE + timedelta(days=2, hours=5)
    hand_ins = [
        HandIn(JANE, {"lab04-15.zip": (top / "jane.zip").read_bytes()}),
        HandIn(ZOE, {"matmul.cu": NOT_COMPILING, "answers.md": "1. Banks."}),
        HandIn(RICK, {"matmul.cu": WHOLE_TILES_ONLY}, three_days_late),
        HandIn(MARY, {"matmul.cu": FAILS_THE_HIDDEN_CHECK, "proof.pdf": "%PDF"}, three_days_late),
    ]
    said, cells = grade(hand_ins)
    assert "Hidden checks: 04_tiling" in said
    assert cells == ["", "", "" if site is CANVAS else "0.00", ""]
    assert "A warp has 32 lanes." in (out / "written-04.html").read_text()

    marks = {JANE: {Q1: 5}, ZOE: {Q1: 2, "Q1 comment": "Think of warps"}, MARY: {Q1: 4}}
    type_into_sheet(out / "written-04.csv", {site.label(who): it for who, it in marks.items()})
    typed = "student,lab,code,extension,days_late\nZoë Müller,4,8,,\n"
    # Canvas gives no times, so there the days are counted by hand.
    typed += "mli,4,,,1\nRoe Rick,4,,,0\n" if site is CANVAS else "mli,,,2,\nRoe Rick,,,3,\n"
    written(out, {"manual.csv": typed})
    said, cells = grade(hand_ins)
    assert "0 to grade" in said and cells == ["25.00", "10.00", "2.00", "9.50"]

    hand_ins.append(HandIn(ZOE, {"matmul.cu": RIGHT, "answers.md": "1. Banks."}, DUE))
    said, cells = grade(hand_ins)
    assert "1 to grade" in said and cells[1] == "10.00"
    assert "has handed in again since your row in manual.csv" in (out / "grades.csv").read_text()

    written(out, {"manual.csv": typed.replace("Zoë Müller,4,8,,\n", "")})
    said, cells = grade(hand_ins, "--again", "jdoe")
    assert "2 to grade" in said and cells == ["25.00", "12.00", "2.00", "9.50"]
    assert {status for status, _ in outcomes(out).values()} == {"graded"}
    assert "04_tiling,10,12" in (out / "changes.csv").read_text()

    jane = json.loads((out / "grades.json").read_text())["students"][0]
    assert {lab["workbook"] for lab in jane["labs"]} == {teacher("--version").stdout.split()[-1]}
    if site in (CANVAS, MOODLE):
        with zipfile.ZipFile(out / "feedback-upload.zip") as archive:
            pages = [archive.read(page).decode() for page in archive.namelist()]
        assert len(pages) == 4 and "Think of warps" in "".join(pages)
        assert "a secret depth is right (hidden)" in "".join(pages)
