"""manual.csv, as an instructor types it and a spreadsheet saves it."""

import pytest

from course.classes import LAB
from workbook.base.errors import UsageError
from workbook.course import manual, settings
from workbook.course.manual import Manual
from workbook.course.students import Directory, Seat, Student

SEAT = Seat(0, "0042", "Müller, Zoë", other_names=("zm", "zoe.m@example.edu"))
JANE, NAMESAKE, ZOE = Student("Jane Doe", "11"), Student("Jane Doe", "12"), Student("=z", seat=SEAT)
COURSE = "due = 2027-02-05\nlate.percent_per_day = 10"


def read(tmp_path, text, course=COURSE):
    (tmp_path / "manual.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    (tmp_path / "course.toml").write_text(course)
    course = settings.load(tmp_path / "course.toml", ["4"])
    return manual.read(tmp_path / "manual.csv", course, Directory([JANE, NAMESAKE, ZOE]))


def test_manual_scores_are_read_as_a_spreadsheet_saves_them(tmp_path):
    text = "\ufeffStudent;Lab;Score;Adjust;Note;\r\n12;04; 8,5 ;;Fine;\r\n;;;;\r\n'=Z;;;-1\r\n"
    assert read(tmp_path, text).own == {
        (NAMESAKE, LAB): Manual(8.5, 0, "Fine"),
        (ZOE, LAB): Manual(None, -1, ""),
    }


@pytest.mark.parametrize(
    "word",
    [
        "0042",
        "42",
        "42.0",
        "ZM",
        "zoe.m@example.edu",
        "zoe.m",
        "Zoë Müller",
        '"müller, zoë"',
        "Müller Zoë",
    ],
)
def test_a_student_goes_by_any_of_their_names(tmp_path, word):
    assert read(tmp_path, f"student,score\n{word},3\n").own == {(ZOE, LAB): Manual(3)}


def test_a_students_rows_add_up(tmp_path):
    text = "Email,Score,Adjust,Note,Extension\nzm,8,,Mended\n42,,-1,Late\nzm,,0.5,,2\n"
    assert read(tmp_path, text).of(ZOE, LAB) == Manual(
        8, -0.5, "Mended\nLate", extension="2027-02-07 23:59"
    )


@pytest.mark.parametrize(
    "total", ["Total,,,17,", "SUM:,,,17,", "Total (2 students),,,17,", ",Total,,17,", ",,,17,"]
)
def test_extra_columns_and_a_total_are_passed_over(tmp_path, total):
    scores = read(tmp_path, f"student,marker,minutes,score,note\n11,TA,5,8,\nzm,TA,3,9,\n{total}\n")
    assert scores.own == {(JANE, LAB): Manual(8), (ZOE, LAB): Manual(9)}
    assert [notice.split(": ")[-1] for notice in scores.notices] == ["marker, minutes"]


def test_a_decimal_comma_without_quotes_is_told_of(tmp_path):
    assert "add quotes" in read(tmp_path, "student,adjust,note\n11,0,5\n").warnings[0]


def test_a_row_that_is_there_twice_is_told_of(tmp_path):
    scores = read(tmp_path, "student,adjust\n11,-1\n11,-1\n")
    assert scores.of(JANE, LAB).adjust == -2 and "line 3: it repeats line 2" in scores.warnings[0]


@pytest.mark.parametrize("cell", ["3", "3 days", "2027-02-08", "8 Feb 2027", "8-Feb-27 23:59"])
def test_an_extension_is_a_date_or_a_number_of_days(tmp_path, cell):
    scores = read(tmp_path, f"student,extension\n11,{cell}\n")
    assert scores.of(JANE, LAB).extension == "2027-02-08 23:59"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("student,lab,score\nJane Doe,4,8", "line 2: 'Jane Doe' may be"),
        ("student,lab,score\nNobody,4,8", "line 2: there is no student"),
        ("student,lab,score\n11,4,8\n,4,5", "line 3: there is no student ''"),
        ("student,lab,score\n11,4,11", "line 2: score must be a number from 0 to 10"),
        ("student,lab,score,adjust\n11,4,8,5", "line 2: give a score or an adjustment"),
        ("student,lab,score,note\n11,4,8,a, b", "line 2: it has too many cells"),
        ("student,lab,score\n11,5,8", "line 2: lab 05 is not among"),
        ("student,lab,score\n11,4,8\n11,4,9", "line 3: Jane Doe already has another score"),
        ("student,id,score\nzm,11,8", "line 2: it names both =z and Jane Doe"),
        ("student,Extension (days)\n11,1", "line 1: is .* meant as extension"),
        ("student,ajust\n11,1", "line 1: is 'ajust' meant as adjust"),
        ("student,extension\n11,2/8/2027", "line 2: '2/8/2027' may be 8 February or 2 August"),
        ("student,extension\n11,2026-02-08", "line 2: the extension is before the due date"),
        ("student,excused\n11,maybe", "line 2: excused must be yes or no"),
        ("student,days_late\n11,1.5", "line 2: days_late must be a whole number"),
        ("student,score\nZoë Müller,8".encode("cp1252"), "line 2: it is not UTF-8"),
        ("student,score,note\n11,8,Très bien".encode("cp1252"), "line 2: it is not UTF-8"),
        ("student,score\n11,8".encode("utf-16"), "not UTF-8, but UTF-16"),
    ],
)
def test_a_mistake_names_the_line(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("column", ["extension", "days_late"])
def test_lateness_by_hand_needs_the_course_file(tmp_path, column):
    with pytest.raises(UsageError, match="--course file"):
        read(tmp_path, f"student,{column}\n11,2", course="")
