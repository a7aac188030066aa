"""Due dates, penalties, grace, extensions and excused students."""

from datetime import timedelta

import pytest

from course.classes import RIGHT, WHOLE_TILES_ONLY, grades
from course.sites import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    DUE,
    JANE,
    MARY,
    MOODLE,
    RICK,
    SITES,
    ZOE,
    HandIn,
)
from workbook.model.labs import find_lab

TEN, TWO = {"matmul.cu": RIGHT}, {"matmul.cu": WHOLE_TILES_ONLY}
COURSE = "due = 2027-02-05\n[late]\npercent_per_day = 10\ngrace_minutes = 15"
HAND_INS = [
    HandIn(JANE, TEN, DUE + timedelta(minutes=15, seconds=40)),
    HandIn(ZOE, TEN, DUE + timedelta(minutes=16)),
    HandIn(RICK, TWO, DUE + timedelta(days=5)),
    HandIn(MARY, TEN, DUE + timedelta(days=2, minutes=1)),
]


def cells(instructor, site):
    return [*site.grades_in(instructor.upload).values()]


@pytest.mark.parametrize("site", [MOODLE, BLACKBOARD, BRIGHTSPACE], ids=[*SITES][1:])
def test_each_day_that_has_begun_costs_its_share(instructor, site):
    instructor.grade(site.download(HAND_INS), gradebook=site.gradebook(10, HAND_INS), course=COURSE)
    assert cells(instructor, site) == ["10.00", "9.00", "0.00", "7.00"]
    assert "3 late" in instructor.said and not instructor.notes
    page = instructor.page_of(site.label(MARY))
    assert "Late by 3 days" in page and "Handed in 2027-02-08 00:00, and due 2027-02-05" in page
    assert grades(instructor.out)[site.label(RICK)]["late_penalty"] == "2"

    instructor.types(
        "manual.csv", "student,extension,days_late\nmli,2027-02-06\nz_m,1\n20270413,,1\n"
    )
    instructor.grade()
    assert cells(instructor, site) == ["10.00", "10.00", "1.00", "8.00"]
    assert "Handed in late" not in instructor.page_of(site.label(ZOE))


def test_moodles_own_extension_counts_and_a_disagreement_is_flagged(instructor):
    sheet = MOODLE.gradebook(10, HAND_INS, due=DUE + timedelta(days=9)).replace(
        "mli@example.edu,Submitted for grading",
        'mli@example.edu,"Submitted for grading - Extension granted until: '
        'Monday, 8 February 2027, 5:00 PM"',
    )
    instructor.grade(MOODLE.download(HAND_INS), gradebook=sheet, course=COURSE)
    assert cells(instructor, MOODLE) == ["10.00", "9.00", "0.00", "10.00"]
    assert instructor.notes.keys() == {ZOE.name, RICK.name}
    assert "the site does not call it late" in instructor.notes[ZOE.name]


def test_a_translated_worksheet_gives_its_times_too(instructor):
    sheet = 'ID,Name,Status,Grade,Bestwertung,Zuletzt\nTeilnehmer/in11,Jane Doe,,,10,"{}"\n'
    download = {"Jane Doe_11_assignsubmission_file/matmul.cu": RIGHT}
    sheet = sheet.format("Sonntag, 7. Februar 2027, 10:00")
    assert instructor.grade(download, gradebook=sheet, course=COURSE) == {
        JANE.name: ("graded", "8")
    }


def test_a_translated_status_gives_its_extension(instructor):
    status = "Abgegeben - Verlängerung des Abgabeendes bis: Freitag, 12. Februar 2027, 23:59"
    row = f'Teilnehmer/in11,Jane Doe,"{status}",,10,"13. helmikuuta 2027, 23.30"'
    download = {"Jane Doe_11_assignsubmission_file/matmul.cu": RIGHT}
    sheet = f"ID,Name,Status,Grade,Bestwertung,Zuletzt\n{row}\n"
    found = instructor.grade(download, gradebook=sheet, course=COURSE)
    assert found == {JANE.name: ("graded", "9")}


def test_work_that_is_newer_than_the_worksheet_waits_for_a_fresh_one(instructor):
    early = [HandIn(JANE, TWO), HandIn(ZOE, TWO)]
    instructor.grade(MOODLE.download(early), gradebook=MOODLE.gradebook(10, early), course=COURSE)
    later = [*early, HAND_INS[1], HAND_INS[3]]
    instructor.grade(MOODLE.download(later))
    assert cells(instructor, MOODLE) == ["2.00", "", "", ""]
    assert all("take a fresh one" in instructor.notes[who.name] for who in (ZOE, MARY))
    instructor.grade(gradebook=MOODLE.gradebook(10, later))
    assert cells(instructor, MOODLE) == ["2.00", "9.00", "", "7.00"]


def test_a_worksheet_that_is_newer_than_the_download_is_flagged_until_that_comes(instructor):
    early, later = [HandIn(ZOE, TWO)], [HAND_INS[1]]
    instructor.grade(MOODLE.download(early), gradebook=MOODLE.gradebook(10, early), course=COURSE)
    for _ in range(2):
        instructor.grade(gradebook=MOODLE.gradebook(10, later))
        assert "is the download old?" in instructor.notes[ZOE.name]
    assert instructor.grade(MOODLE.download(later))[ZOE.name] == ("graded", "9")
    assert not instructor.notes


def test_a_due_date_after_the_sites_own_is_flagged(instructor):
    download, sheet = MOODLE.download(HAND_INS[3:]), MOODLE.gradebook(10, HAND_INS[3:])
    instructor.grade(download, gradebook=sheet, course=COURSE.replace("02-05", "05-02"))
    assert "but the site calls it late" in instructor.notes[MARY.name]


def test_a_late_attempt_counts_only_if_it_has_something_that_carries_points(instructor):
    late = HandIn(JANE, {"answers.md": "1. Races."}, DUE + timedelta(hours=1))
    download = BLACKBOARD.download([HandIn(JANE, TEN), late])
    assert instructor.grade(download, course=COURSE) == {JANE.name: ("graded", "10")}
    instructor.grade(course=f"labs.4.questions = [10, 0, 0, 0, 0]\n{COURSE}")
    instructor.marks({JANE.name: {"Q1 (of 10)": 10}})
    assert instructor.grade() == {JANE.name: ("graded", "18")}

    both = HandIn(JANE, TEN | late.files)
    plea = HandIn(JANE, {"note.txt": "Please regrade"}, late.time)
    assert instructor.grade(BLACKBOARD.download([both, plea])) == {JANE.name: ("graded", "20")}


def test_canvas_does_not_say_how_late_so_the_grade_waits(instructor):
    hand_ins = [HandIn(JANE, TEN), HAND_INS[1]]
    found = instructor.grade(
        CANVAS.download(hand_ins), gradebook=CANVAS.gradebook(10), course=COURSE
    )
    assert found["Müller, Zoë"] == ("undated", "") and cells(instructor, CANVAS)[:2] == [
        "10.00",
        "",
    ]
    assert "give days_late in manual.csv" in instructor.notes["Müller, Zoë"]
    instructor.types("manual.csv", "student,days late\nz_m,2\n")
    assert instructor.grade()["Müller, Zoë"] == ("graded", "8")


def test_a_download_with_no_times_is_told_of(instructor):
    assert instructor.grade({"ann/matmul.cu": RIGHT}, course=COURSE) == {"ann": ("graded", "10")}
    assert "nothing gives the time of ann" in instructor.said


@pytest.mark.parametrize("site", SITES.values(), ids=SITES)
def test_an_excused_student_has_no_zero(instructor, site):
    hand_ins = [HandIn(JANE, TWO)]
    instructor.grade(site.download(hand_ins), gradebook=site.gradebook(10, hand_ins))
    instructor.types("manual.csv", "student,excused\njdoe,yes\nz_m,x\nmli,no\n")
    found = instructor.grade()
    assert found[site.label(JANE)] == found[site.label(ZOE)] == ("excused", "")
    assert cells(instructor, site) == ["EX" if site is CANVAS else ""] * 2 + ["", ""]
    assert ("a file cannot" in instructor.said) == (site is not CANVAS)


def test_an_excused_lab_leaves_the_others_to_count(instructor):
    download = {"jdoe/lab4/matmul.cu": WHOLE_TILES_ONLY}
    instructor.grade(download, gradebook=CANVAS.gradebook(20), labs=(4, 5))
    instructor.types("manual.csv", f"student,lab,excused\njdoe,{find_lab('5').name},yes\n")
    instructor.grade(labs=(4, 5))
    jane = grades(instructor.out)["jdoe"]
    assert (jane["score"], jane["max_score"], cells(instructor, CANVAS)[0]) == ("2", "10", "4.00")
