"""The course's TOML file, and the cells of tables."""

import re
from datetime import datetime

import pytest

from workbook.base.errors import UsageError
from workbook.course import dates, settings, tables


def test_a_number_is_read_in_any_format_that_a_cell_may_have():
    cells = ["8.5", " 8,5 ", "8.50E+00", "\N{MINUS SIGN}.5", "1e999", "nan", "8.5 points", ""]
    assert [*map(tables.number, cells)] == [8.5, 8.5, 8.5, -0.5, None, None, None, None]


def test_a_spreadsheet_runs_none_of_a_students_text():
    row = ["=A1", " @x", "a;+b", "\t-2\n", -2.5, None]
    assert tables.to_csv([row]) == "'=A1,'@x,a;'+b,'-2,-2.5,\r\n"


def course_from(tmp_path, text, labs=()):
    (tmp_path / "course.toml").write_text(text, encoding="utf-8-sig")
    return settings.load(tmp_path / "course.toml", labs)


def test_the_course_file_sets_points_limits_and_speed(tmp_path):
    text = """
        format = 1
        limits.seconds = 20
        labs.tiling = { points = [1, 0, 2.5], speed = { points = 2, share_of_cublas = 0.1 } }
        labs.01.points = 100
    """
    course = course_from(tmp_path, text)
    assert [a.max_score for a in course.assignments] == [100, 5.5]
    assert (course.limits.seconds, course.assignments[1].speed.size) == (20, 4096)
    assert [a.max_score for a in course_from(tmp_path, text, ["4", "2"]).assignments] == [10, 5.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[labs.4]\npionts = 3", "labs.4.pionts: unknown key; did you mean points?"),
        ("[labs.4]\npoints = [1, 2]", "labs.4.points: has 2 numbers for 3 stages"),
        ("[labs.4]\npoints = [1, 2, '3']", "labs.4.points: must be a number"),
        ("[labs.4]\npoints = nan", "labs.4.points: must be a number"),
        ("[labs.4]\n[labs.04]", "labs.04: lab 04 has two tables"),
        ("[labs.99]", "labs.99: there is no lab"),
        ("labs = [4]", "labs: write one table for each lab"),
        ("[labs.4.speed]\npoints = 1", "labs.4.speed.share_of_cublas: is missing"),
        ("[labs.4.speed]\npoints = 1\nshare_of_cublas = 50", "share_of_cublas: must be a number"),
        ("[labs.4.speed]\nshare_of_peer = 1", "share_of_peer: unknown key"),
        ("[labs.1.speed]", "labs.1.speed: lab 01 has no matmul to time"),
        ("limits.seconds = true", "limits.seconds: must be a number"),
        ("limits.seconds = 1.5", "limits.seconds: must be a whole number"),
        ("visible = ['opt']", "visible: 'opt' is not a full path"),
        ("format = 2", "format: must be 1"),
        ("\npoints 3", "line 2"),
        ("", "name the labs"),
        ("labs.4.questions = [1, 2]", "labs.4.questions: has 2 numbers for 5 questions"),
        ("labs.4.questions = 5", "labs.4.questions: must be a list of points"),
        ("[[labs.4.questions]]\ntext = 'Why?'", "labs.4.questions 1, points: is missing"),
        ("due = '2/5/2027'", "due: '2/5/2027' may be 5 February or 2 May"),
        ("due = 23:59:00", "due: '23:59:00' is no date"),
        ("timezone = 'Central'", "timezone: 'Central' is unknown"),
        ("late.percent_per_day = 0.1", "a tenth is written as 10"),
        ("late = { percent_per_day = 5, points_per_day = 1 }", "not both"),
    ],
)
def test_a_mistake_in_the_course_file_names_the_key(tmp_path, text, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        course_from(tmp_path, text)


def test_questions_add_their_points_and_may_be_private(tmp_path):
    text = """
        labs.4 = { questions = [2, 0, 1.5, 0, 0], prediction = 1 }
        labs.5.questions = [{ text = "Why?", answer = "Because.", points = 4 }]
    """
    course = course_from(tmp_path, text)
    four, five = course.assignments
    assert [(it.label, it.points) for it in four.marked_questions] == [
        *(("prediction", 1), ("1", 2), ("3", 1.5))
    ]
    assert "each barrier in turn" in four.questions[1].text and four.questions[1].answer
    assert (four.max_score, four.has_private_questions) == (14.5, False)
    assert (five.max_score, five.has_private_questions) == (14, True)
    assert [(it.text, it.answer) for it in five.questions] == [("Why?", "Because.")]
    assert course.code_only().max_score == 20


@pytest.mark.parametrize(
    "due",
    [
        *("2027-02-05", "2027-02-05 23:59:00", "2027-02-05T23:59:59", "2027-02-06T05:59:00Z"),
        *('"2027-02-05 23:59"', '"5 Feb 2027"', '"Friday, February 5, 2027 11:59 PM"'),
    ],
)
def test_a_due_date_is_the_same_however_it_is_written(tmp_path, due):
    course = course_from(tmp_path, f'timezone = "America/Chicago"\ndue = {due}', ["4"])
    assert course.assignments[0].due == datetime(2027, 2, 5, 23, 59)


@pytest.mark.parametrize(
    "text",
    [
        *("Freitag, 15. Januar 2027, 21:05", "vendredi 15 janvier 2027, 21:05", "15.01.2027 21:05"),
        *("1/15/27 9:05 PM", "15/01/2027 21:05:30", "2027/01/15 21:05", "15-Jan-27 21:05"),
    ],
)
def test_a_date_is_read_as_sites_and_spreadsheets_spell_it(text):
    assert dates.parse(text, None) == datetime(2027, 1, 15, 21, 5)
