"""Points for written answers: the marking page, the sheet, and attachments."""

import html
import re
import shutil
import zipfile
from urllib.parse import unquote

import pytest

from course.classes import LAB, RIGHT, WHOLE_TILES_ONLY, grades, written
from course.sites import BLACKBOARD, CANVAS, JANE, ZOE, HandIn
from workbook.base.errors import UsageError
from workbook.course import attachments
from workbook.model import copies

COURSE = "labs.4.questions = [2, 3, 0, 0, 0]"
Q1, Q2 = "Q1 (of 2)", "Q2 (of 3)"
CLASS = {
    "jdoe/matmul.cu": RIGHT,
    "jdoe/answers.md": "Jane Doe\n\n1. A <script>race</script>.\n2. Eight bytes over T.",
    "z_m/matmul.cu": WHOLE_TILES_ONLY,
    "z_m/answers.md": "## Question 1\nStale tiles.",
    "mli/matmul.cu": RIGHT,
}


def sections(instructor):
    page = (instructor.out / "written-04.html").read_text()
    return re.split(r"<h2", page)[1:]


def test_marks_flow_into_totals_gradebook_and_feedback(instructor):
    found = instructor.grade(CLASS, course=COURSE, gradebook=CANVAS.gradebook(15))
    assert (found["jdoe"], found["mli"]) == (("unmarked", ""), ("graded", "10"))
    assert [*CANVAS.grades_in(instructor.upload).values()] == ["", "", "", "10.00"]
    assert "2 still to mark" in instructor.said and "In need of a look" not in instructor.said

    first, second, _ = sections(instructor)
    assert "each barrier in turn" in first and "The model answer" in first
    assert "&lt;script&gt;race" in first and "Stale tiles" in first and "Eight" not in first
    lists = [re.findall(r">(\w+)</a>", part) for part in second.split("Wrote none")[1:]]
    assert lists == [["z_m"], ["mli"]]

    instructor.marks({"jdoe": {Q1: 2, Q2: "2,5", "Q2 comment": "<Units?>"}, "z_m": {Q1: 1}})
    assert instructor.grade()["z_m"] == ("unmarked", "")
    instructor.marks({"z_m": {Q2: 0}})
    instructor.grade()
    assert [*CANVAS.grades_in(instructor.upload).values()] == ["14.50", "3.00", "", "10.00"]
    jane = grades(instructor.out)["jdoe"]
    assert (jane["max_score"], jane["code"], jane["written"]) == ("15", "10", "4.5")
    page = instructor.page_of("jdoe")
    assert "2.5 / 3" in page and "&lt;Units?&gt;" in page and "14.5 / 15" in page
    assert "No answer was found" in instructor.page_of("mli")


def test_private_questions_take_the_pages_place_and_their_answers_stay_private(instructor):
    course = (
        'labs.4.questions = [{ text = "Why *32*?", answer = "A warp, of course.", points = 4 }]'
    )
    instructor.grade(CLASS, course=course)
    only, _ = sections(instructor)
    assert "Why <em>32</em>?" in only and "of course" in only and "each barrier" not in only
    instructor.marks({"jdoe": {"Q1 (of 4)": 3}})
    assert instructor.grade()["jdoe"] == ("graded", "13")
    assert "of course" not in instructor.page_of("jdoe")


@pytest.mark.parametrize(
    "files",
    [
        {"answers.md": "Both barriers matter."},
        {"answers.md": "1. Races.".encode("utf-16")},
        {"answers.md": "1. Races.", "photo.JPG": "JFIF"},
        {"answers.md": "1.race\n2.8/T bytes"},
        {"lab4_answers": "2. Eight."},
        *({name: "2. Eight."} for name in ("README.md", "answers", "a.ipynb", "a.tiff", "a.docx")),
        {"more.7z": "7z"},
    ],
    ids=lambda files: " ".join(files),
)
def test_an_answer_that_may_be_elsewhere_is_no_zero(instructor, files):
    download = {f"ann/{name}": data for name, data in (files | {"matmul.cu": RIGHT}).items()}
    found = instructor.grade(download, course="labs.4.questions = [0, 3, 0, 0, 0]")
    assert found == {"ann": ("unmarked", "")}
    assert "give a mark even if it is 0" in sections(instructor)[0]


def test_a_copy_of_the_whole_workbook_is_not_taken_for_answers(instructor):
    handout = {str(name): b"1. x" for name in copies.contents([LAB], with_solutions=False)}
    own = {"labs/04_tiling/matmul.cu": RIGHT, "labs/05_matrix_stride/a.pdf": "", "show-04.html": ""}
    download = {f"ann/{name}": data for name, data in (handout | own).items()}
    assert instructor.grade(download, course=COURSE) == {"ann": ("graded", "10")}
    assert instructor.grade(download | {"ann/docs/report.pdf": "%PDF"}) == {"ann": ("unmarked", "")}


def test_what_is_typed_into_blackboards_form_waits_for_a_mark(instructor):
    stock = "There is no student submission text data for this assignment."
    download = BLACKBOARD.download([HandIn(who, {"matmul.cu": RIGHT}) for who in (JANE, ZOE)])
    for name, typed in zip(
        [n for n in download if n.endswith(".txt")], ("<p>1. Races", stock), strict=True
    ):
        download[name] += f"\nSubmission Field:\n{typed}\n\nComments:\nNone"
    found = instructor.grade(download, course=COURSE)
    assert found == {JANE.name: ("unmarked", ""), ZOE.name: ("graded", "10")}


def test_the_sheet_keeps_what_was_typed_as_students_and_questions_come(instructor):
    instructor.grade(CLASS, course=COURSE)
    typed = (
        f"Lab 4\r\nStudent;Key;{Q1};marker;Q2\r\nz_m;z_m;0,5;Al;0\r\njdoe;;2;Bo;3\r\nTotal;;2,5\r\n"
    )
    instructor.types("written-04.csv", typed)
    download = CLASS | {"=cy/matmul.cu": RIGHT, "=cy/answers.md": "3. A hang."}
    found = instructor.grade(download, course="labs.4.questions = [2, 3, 1, 0, 0]")
    assert (found["z_m"], found["jdoe"]) == (("unmarked", ""), ("unmarked", ""))
    assert grades(instructor.out)["jdoe"]["code"] == "10" and "2 / 2" in instructor.page_of("jdoe")
    _, header, zoe, _, _, cy, mary = (instructor.out / "written-04.csv").read_text().splitlines()
    assert header.startswith(f"Student;Key;{Q1};marker;{Q2};") and "Q3 (of 1)" in header
    assert zoe.startswith("z_m;z_m;0,5;Al;") and cy.startswith("'=cy;") and mary.startswith("mli")


@pytest.mark.parametrize(
    ("sheet", "course", "cause"),
    [
        (f"student,{Q1}\njdoe,3", COURSE, r"line 2: Q1 \(of 2\) must be a number from 0 to 2"),
        (f"student,{Q1},Q1 comment\njdoe,1,5,", "labs.4.questions = [2, 0, 0, 0, 0]", "quotes"),
        (f"student,{Q1}\njdoe,good", COURSE, "line 2: .* not 'good'"),
        (f"student,{Q1}\njdoe,1\njdoe,2", COURSE, "line 3: jdoe already has a row"),
        (f"student,key,{Q1}\njdoe,z_m,1", COURSE, "was one column sorted"),
        (f"student,{Q1}\njdoe,1", "", "the course gives no points"),
        (f"student,{Q1}\njdoe,1", COURSE.replace("[2", "[4"), "is now out of 4"),
        (f"student,{Q1},Q1 comment\njdoe,1,Très bien".encode("cp1252"), COURSE, "not UTF-8"),
    ],
    ids=[
        "too many",
        "a comma",
        "a word",
        "twice",
        "sorted",
        "no course",
        "other points",
        "windows-1252",
    ],
)
def test_a_mistake_in_the_sheet_names_its_cause_and_loses_nothing(instructor, sheet, course, cause):
    instructor.grade(CLASS, course=COURSE)
    instructor.types("written-04.csv", sheet)
    before = (instructor.out / "written-04.csv").read_bytes()
    with pytest.raises(UsageError, match=cause):
        instructor.grade(course=course)
    assert (instructor.out / "written-04.csv").read_bytes() == before


def test_new_answers_after_marking_need_a_look_but_new_code_does_not(instructor):
    instructor.grade(CLASS, course=COURSE)
    instructor.marks({"z_m": {Q1: 1, Q2: 0}})
    assert instructor.grade(CLASS | {"z_m/matmul.cu": RIGHT})["z_m"] == ("graded", "11")
    assert not instructor.notes
    instructor.grade(CLASS | {"z_m/answers.md": "1. Better.\n2. New."})
    instructor.marks({"z_m": {Q2: 3}})
    instructor.grade()
    assert instructor.notes == {"z_m": "has handed in again since you marked question 1"}


@pytest.mark.parametrize("stray", ["main.cu", "output.txt", "screen.png"])
def test_a_resubmission_with_no_answers_keeps_the_earlier_ones(instructor, stray):
    instructor.grade(CLASS, course=COURSE)
    for _ in range(2):
        assert instructor.grade({"z_m/matmul.cu": RIGHT, f"z_m/{stray}": "x"}) == {
            "z_m": ("unmarked", "")
        }
        assert "Stale tiles" in sections(instructor)[0] and "earlier run" in instructor.notes["z_m"]


def test_each_version_of_an_answer_is_shown(instructor):
    files = {"ann/old/answers.md": "1. Races.\n2. TODO", "ann/answers.md": "2. At last."}
    instructor.grade(files | {"ann/matmul.cu": RIGHT}, course=COURSE)
    first, second, _ = sections(instructor)
    assert "TODO" in second and "At last" in second and "At last" not in first


def test_mending_the_code_keeps_the_written_marks(instructor):
    instructor.grade(CLASS, course=COURSE)
    instructor.marks({"z_m": {Q1: 1, Q2: 0}, "jdoe": {Q1: 2, Q2: 3}})
    instructor.types("replacements/z_m/matmul.cu", RIGHT)
    instructor.types("manual.csv", "student,code\njdoe,7\n")
    found = instructor.grade()
    assert (found["z_m"], found["jdoe"]) == (("graded", "11"), ("graded", "12"))
    assert "Stale tiles" in instructor.page_of("z_m") and not instructor.notes

    instructor.types("manual.csv", "student,score\njdoe,7\n")
    assert instructor.grade()["jdoe"] == ("graded", "7")
    assert "replaces the written marks too" in instructor.notes["jdoe"]


def test_answers_that_are_not_utf8_say_so(instructor):
    instructor.grade({"ann/matmul.cu": RIGHT, "ann/answers.md": "1. Zoë".encode("cp1252")})
    assert "not UTF-8" in instructor.notes["ann"] and "not UTF-8" in instructor.page_of("ann")


def test_an_attachment_past_the_limit_is_named_and_holds_up_no_code(instructor, monkeypatch):
    monkeypatch.setattr(attachments, "LARGEST_MB", 1)
    found = instructor.grade({"ann/matmul.cu": RIGHT, "ann/scan.pdf": bytes(2 << 20)})
    assert found == {"ann": ("graded", "10")}
    assert "scan.pdf cannot be shown" in instructor.notes["ann"]


def test_submit_takes_a_pdf_and_a_picture_along_and_grade_shows_them(student, instructor, tmp_path):
    folder = student.root / "labs" / LAB.name
    written(folder, {"matmul.cu": RIGHT, "essay.docx": "PK", "saved/old.png": "old"})
    written(folder, {'scans/my "proof".PDF': "%PDF-1"})
    written(tmp_path, {"IMG #1.png": "PNG"})
    done = student("submit", 4, "--attach", "IMG #1.png", "--backend", "cpu", cwd=tmp_path)
    shutil.rmtree(folder / "scans")
    assert done.stderr.count("is left out") == 1
    assert done.returncode == 0 and "essay.docx is left out" in done.stderr
    assert "no written answers" not in done.stderr
    assert len(zipfile.ZipFile(tmp_path / "lab04.zip").namelist()) == 3

    instructor.grade({"ann.zip": (tmp_path / "lab04.zip").read_bytes()})
    shown = re.findall(r'<(img|iframe) src="([^"]+)"', sections(instructor)[-1])
    files = {tag: (instructor.out / unquote(html.unescape(at))).read_text() for tag, at in shown}
    assert files == {"iframe": "%PDF-1", "img": "PNG"}
    assert "IMG_1.png" in instructor.page_of("ann")
    assert student("submit", 4, "--attach", folder / "essay.docx", cwd=tmp_path).returncode == 2
