"""What is written into each site's gradebook, and what never is."""

import csv
import io
import re

import pytest

from course.classes import RIGHT, WHOLE_TILES_ONLY
from course.sites import BLACKBOARD, CANVAS, JANE, MARY, MOODLE, RICK, SITES, ZOE, HandIn
from workbook.base.errors import UsageError
from workbook.course import gradebooks

each_site = pytest.mark.parametrize("site", SITES.values(), ids=SITES)
TEN, TWO = {"matmul.cu": RIGHT}, {"matmul.cu": WHOLE_TILES_ONLY}
HAND_INS = [HandIn(JANE, TEN), HandIn(ZOE, TEN), HandIn(RICK, TWO)]

EXPORT = """\
Student,ID,SIS Login ID,Section,Quiz (5500),Lab 4 (5501),Current Score
,,,,,Manual Posting,
    Points Possible,,,,5.00,20.00,(read only)
"Doe, Jane",4711,jdoe,A,007,{jane},=1+1
"Müller, Zoë",4712,zm,A,4.50,EX,
"Roe, Rick",4713,rr,A,,3.00,
"Student, Test",4799,,A,,,
"""
WORKSHEET = """\
Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,Online text
Participant 11,Jane Doe,Submitted for grading - 2 hours late,{jane},10.00,Yes,"Two
lines"
Participant 12,Zoë Müller,Submitted for grading,,10.00,No,
Participant 13,Rick Roe,No submission,,10.00,Yes,
"""


def in_german_excel(text):
    text = re.sub(r'"([^"]*)"|,', lambda found: found[1] or ";", text)
    return "\ufeff" + re.sub(r"(\d)\.(\d)", r"\1,\2", text).replace("\n", "\r\n")


SAVINGS = {
    "as exported": str.encode,
    "semicolons": lambda text: in_german_excel(text).encode(),
    "windows-1252": lambda text: text.encode("cp1252"),
    "in French": lambda text: text.replace("Points Possible", "Points possibles").encode(),
    "under a title": lambda text: f"My course\n\n{text}\n".encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_only_the_grades_of_a_canvas_gradebook_change(instructor, saving):
    save = SAVINGS[saving]
    download = {"doejane_4711_1_matmul.cu": WHOLE_TILES_ONLY, "zm/matmul.cu": RIGHT}
    download |= {"x_9_2_matmul.cu": RIGHT}
    found = instructor.grade(download, "--column", "lab 4", gradebook=save(EXPORT.format(jane="")))
    assert (instructor.out / "gradebook.csv").read_bytes() == save(EXPORT.format(jane="4.00"))
    assert found.keys() == {"Doe, Jane", "zm", "Roe, Rick", "x"}
    assert instructor.notes["x"] == "no rows of the gradebook match"
    assert "maximum of 20" in instructor.said and "is EX" in instructor.said
    assert ("line 5: it is not UTF-8" in instructor.said) == (saving == "windows-1252")


def test_a_moodle_worksheet_gives_lateness_and_keeps_locked_grades(instructor):
    names = ("Jane Doe_11", "Zoë Müller_12", "Team Red_13")
    download = {f"{name}_assignsubmission_file/matmul.cu": RIGHT for name in names}
    found = instructor.grade(download, gradebook="\ufeff" + WORKSHEET.format(jane="1.00"))
    assert instructor.upload == "\ufeff" + WORKSHEET.format(jane="10.00")
    assert found["Rick Roe"] == ("missing", "0") and "no rows" in instructor.notes["Team Red"]
    assert "1 late" in instructor.said and "Jane Doe (1.00)" in instructor.said


def test_a_translated_worksheet_needs_its_columns_named(instructor):
    sheet = 'ID,Name,Status,Bewertung,Bestwertung,Kommentar\nTeilnehmer/in11,Jane Doe,,{},"20,00",'
    download = {"Jane Doe_11_assignsubmission_file/matmul.cu": WHOLE_TILES_ONLY}
    with pytest.raises(UsageError, match=r"(?s)--column.*Bewertung"):
        instructor.grade(download, gradebook=sheet.format(""))
    instructor.grade(None, "--column", "Bewertung")
    assert instructor.upload == sheet.format('"4,00"') + "\n"
    instructor.grade(None, "--column", "Bewertung", "--comments", "kommentar")
    assert "[workbook] Lab 04, 2 / 10." in instructor.upload


@each_site
def test_each_sites_gradebook_changes_in_one_column(instructor, site):
    export = site.gradebook(20, HAND_INS)
    found = instructor.grade(site.download(HAND_INS), gradebook=export)
    assert found == {
        **{site.label(who): ("graded", "10") for who in (JANE, ZOE)},
        **{site.label(RICK): ("graded", "2"), site.label(MARY): ("missing", "0")},
    }
    assert [*site.grades_in(instructor.upload).values()] == ["20.00", "20.00", "4.00", ""]
    assert "passed over" not in instructor.said
    if site is not MOODLE:
        blank = re.sub(
            r"(?m)^(?! ).*$", lambda row: re.sub(r"\d+\.00", "", row[0]), instructor.upload
        )
        assert blank == export


@each_site
def test_nothing_above_the_maximum_is_written_without_extra_credit(instructor, site):
    instructor.grade(site.download(HAND_INS), gradebook=site.gradebook(100, HAND_INS))
    instructor.types("manual.csv", "student,adjust\njdoe,1\nRick Roe,1\n")
    instructor.grade()
    assert [*site.grades_in(instructor.upload).values()] == ["100.00", "100.00", "30.00", ""]
    assert "110 is cut to the column's 100" in instructor.notes[site.label(JANE)]

    instructor.grade(course="extra_credit = true")
    assert site.grades_in(instructor.upload)[JANE] == "110.00"
    assert (site.label(JANE) in instructor.notes) == (site is MOODLE)


def test_adjustments_that_may_be_the_columns_other_points_are_not_scaled_in_silence(instructor):
    instructor.grade(CANVAS.download(HAND_INS), gradebook=CANVAS.gradebook(15))
    instructor.types("manual.csv", "student,adjust\nRick Roe,5\n")
    instructor.grade()
    assert re.search(r"warning: .*scale = false.*they are scaled", instructor.said)

    instructor.types("manual.csv", "student,lab,score,adjust,note\njdoe,4,,5,\nz_m,4,,2,\n")
    instructor.grade()
    assert [*CANVAS.grades_in(instructor.upload).values()] == ["15.00", "", "", ""]
    assert re.search(r"warning: .*scale = false.*: 2\n", instructor.said)

    instructor.grade(course="scale = false")
    assert [*CANVAS.grades_in(instructor.upload).values()] == ["15.00", "12.00", "2.00", ""]
    assert "warning" not in instructor.said.replace("warning: bubblewrap", "")
    instructor.grade(course="scale = true")
    assert [*CANVAS.grades_in(instructor.upload).values()] == ["15.00", "15.00", "3.00", ""]
    assert "22.5 is cut" in instructor.notes["Doe, Jane"]


def test_a_second_upload_from_the_old_worksheet_is_warned_of(instructor):
    old = MOODLE.gradebook(10, HAND_INS).replace("-,\r\n", "-,<p>Good talk</p>\r\n", 1)
    instructor.grade(MOODLE.download(HAND_INS), gradebook=old)
    uploaded = instructor.upload
    instructor.grade()
    assert "fresh worksheet" not in instructor.said

    instructor.types("manual.csv", "student,adjust,note\njdoe,-1,<b>Zoë's idea</b>\n")
    for _ in range(2):
        instructor.grade()
        assert re.search(r"same worksheet, to Jane Doe\. .* fresh worksheet", instructor.said)

    instructor.types("manual.csv", "student,adjust\n")
    instructor.grade()
    assert "same worksheet, to Jane Doe." in instructor.said  # The 9 may have been uploaded.

    instructor.types("manual.csv", "student,adjust,note\njdoe,-1,<b>Zoë's idea</b>\n")
    fresh = re.sub("</?p>", "", uploaded).replace("[/workbook]", "[/workbook] See me.", 1)
    instructor.grade(gradebook=fresh.replace(",-,", ',"Monday, 8 February 2027, 9:00 AM",'))
    assert "fresh worksheet" not in instructor.said
    jane, _, rick, mary = (row[-1] for row in [*csv.reader(io.StringIO(instructor.upload))][1:])
    assert jane.startswith("Good talk [workbook] Lab 04, 9 / 10.") and jane.endswith("See me.")
    assert jane.count("Lab 04") == 1 and "&lt;b&gt;Zo&#235;" in jane
    assert "tile along K was dropped" in rick and mary == ""


def test_a_first_upload_made_by_the_earlier_release_counts_too(instructor):
    instructor.grade(MOODLE.download(HAND_INS), gradebook=MOODLE.gradebook(10, HAND_INS))
    (instructor.out / "records/worksheet.json").unlink()
    instructor.types("manual.csv", "student,adjust\njdoe,-1\n")
    instructor.grade()
    assert "same worksheet, to Jane Doe." in instructor.said


def test_feedback_is_zipped_under_the_names_that_the_sites_take_back(instructor):
    download = {"doejane_LATE_4711_901_matmul.cu": RIGHT, "team_1_4712_902_matmul.cu": RIGHT}
    instructor.grade(download | {"roerick_4713_text.html": "<p>"}, gradebook=CANVAS.gradebook(10))
    zipped = instructor.feedback_zip
    assert zipped.keys() == {"doejane_4711_901_feedback.html", "team1_4712_902_feedback.html"}
    assert zipped["doejane_4711_901_feedback.html"] == instructor.page_of("Doe, Jane")

    instructor.grade(MOODLE.download(HAND_INS[:1]), gradebook=MOODLE.gradebook(10))
    assert [*instructor.feedback_zip] == ["Jane Doe_4711_assignsubmission_file_feedback.html"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (EXPORT, r"(?s)--column.*Quiz \(5500\).*Lab 4"),
        (BLACKBOARD.gradebook(10).encode("utf-16"), "not UTF-8, but UTF-16"),
        (BLACKBOARD.gradebook(10).replace("10 Score", "10 Percentage"), "display to Score"),
        ("a,b\n1,2\n", "no header row"),
        ("", "no header row"),
        (WORKSHEET.replace("10.00,No", "Good,No"), "line 4.*'Good'"),
        (WORKSHEET.replace('lines"', "lines"), "line 2.*quot"),
    ],
    ids=["two", "utf-16", "percent", "another table", "empty", "a scale", "an open quote"],
)
def test_a_gradebook_that_cannot_be_used_names_the_cause(tmp_path, data, cause):
    (tmp_path / "book.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    with pytest.raises(UsageError, match=cause):
        gradebooks.read(tmp_path / "book.csv", None)
