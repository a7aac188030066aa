"""A student hands in again, and the instructor's own decisions and the student's key remain."""

import json

import pytest

from course.classes import NOT_COMPILING, RIGHT, WHOLE_TILES_ONLY
from course.sites import CANVAS, JANE, MOODLE, HandIn

AGAIN = "has handed in again since"
JANES = "Doe, Jane"


def from_jane(source, name="matmul.cu", stem="doejane_4711_901"):
    return {f"{stem}_{name}": source, "limaryann_4714_900_matmul.cu": RIGHT}


def as_release_1_left_it(instructor):
    for name in ("keys.json", "decisions.json"):
        (instructor.out / "records" / name).unlink()


@pytest.mark.parametrize("is_old", [False, True], ids=["today's results", "1.0.0's results"])
@pytest.mark.parametrize("is_run_between", [False, True])
def test_new_work_under_a_manual_score_needs_a_look(instructor, is_run_between, is_old):
    instructor.grade(from_jane(NOT_COMPILING), gradebook=CANVAS.gradebook(10))
    instructor.types("manual.csv", "student,score\njdoe,9\n")
    if is_run_between:
        instructor.grade(from_jane(NOT_COMPILING, "matmul-1.cu"))
        assert JANES not in instructor.notes
    if is_old:
        as_release_1_left_it(instructor)
    for _ in range(2):
        assert instructor.grade(from_jane(RIGHT))[JANES] == ("graded", "9")
        assert AGAIN in instructor.notes[JANES] and "now earns 10" in instructor.said

    instructor.types("manual.csv", "student,score,adjust\njdoe,9\njdoe,,-1\n")
    instructor.grade()
    assert "whose score still counts" in instructor.notes[JANES]
    instructor.types("manual.csv", "student,score\njdoe,9.5\n")
    instructor.grade()
    assert JANES not in instructor.notes


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("matmul.cu", NOT_COMPILING, WHOLE_TILES_ONLY),
        ("lab4.cu", "int a;", "int b;"),
        ("work.7z", "7z", "7z, longer"),
    ],
    ids=["graded", "ambiguous", "not graded"],
)
def test_new_work_under_a_replacement_needs_a_look(instructor, name, first, second):
    instructor.grade(from_jane(first, name))
    instructor.types("replacements/doejane_4711/matmul.cu", RIGHT)
    assert instructor.grade()["doejane"] == ("graded", "10") and not instructor.notes
    assert instructor.grade(from_jane(second, name))["doejane"] == ("graded", "10")
    assert f"{AGAIN} your replacement" in instructor.notes["doejane"]
    instructor.grade(None, "--again", "4711")
    instructor.grade()
    assert not instructor.notes


def test_a_penalty_may_be_typed_before_the_late_work_is_downloaded(instructor):
    instructor.grade({"limaryann_4714_900_matmul.cu": RIGHT}, gradebook=CANVAS.gradebook(10))
    instructor.types("manual.csv", "student,adjust\njdoe,-1\n")
    assert instructor.grade(from_jane(RIGHT))[JANES] == ("graded", "9")
    assert JANES not in instructor.notes


@pytest.mark.parametrize("is_old", [False, True], ids=["today's results", "1.0.0's results"])
@pytest.mark.parametrize("site", [CANVAS, MOODLE], ids=["canvas", "moodle"])
def test_a_key_outlives_a_first_submission_and_a_new_name(instructor, site, is_old):
    other = {"limaryann_4714_900_matmul.cu": RIGHT}
    instructor.grade(other, gradebook=site.gradebook(10))
    key, pages = instructor.keys[site.label(JANE)], sorted(instructor.out.glob("feedback/*"))
    instructor.types(f"replacements/{key}/matmul.cu", RIGHT)
    if is_old:
        as_release_1_left_it(instructor)

    download = other | site.download([HandIn(JANE, {"matmul.cu": WHOLE_TILES_ONLY})])
    assert instructor.grade(download)[site.label(JANE)] == ("graded", "10")
    assert f"{AGAIN} your replacement" in instructor.notes[site.label(JANE)]

    married = {name.replace("doe", "poe").replace("Doe", "Poe"): v for name, v in download.items()}
    instructor.grade(married, gradebook=site.gradebook(10).replace("Doe", "Poe"))
    assert instructor.keys[site.label(JANE).replace("Doe", "Poe")] == key
    assert sorted(instructor.out.glob("feedback/*")) == pages


def test_a_key_stays_when_a_gradebook_or_another_folder_name_comes(instructor):
    instructor.grade({"jdoe/matmul.cu": RIGHT})
    instructor.grade(gradebook=CANVAS.gradebook(10))
    instructor.grade({"Jane Doe/matmul.cu": RIGHT})
    assert instructor.keys["Jane Doe"] == "jdoe" and "0 to grade" in instructor.said


def test_a_rows_replacement_still_counts_once_its_submission_is_matched(instructor):
    instructor.grade({"jane-x/matmul.cu": NOT_COMPILING}, gradebook=CANVAS.gradebook(10))
    instructor.types(f"replacements/{instructor.keys[JANES]}/matmul.cu", RIGHT)
    for _ in range(2):
        found = instructor.grade(roster="student,submission\njdoe,jane-x")
        assert found[JANES] == ("graded", "10")


def test_a_folders_key_from_release_1_outlives_a_download_that_lacks_it(instructor):
    both = {"jdoe/matmul.cu": RIGHT, "mli/matmul.cu": RIGHT}
    instructor.grade(both, gradebook=CANVAS.gradebook(10))
    as_release_1_left_it(instructor)
    instructor.grade({"mli/matmul.cu": RIGHT})
    instructor.grade(both)
    assert instructor.keys["jdoe"] == "jdoe" and not instructor.notes


def test_a_download_of_only_some_leaves_the_others_cells_alone(instructor):
    instructor.grade(from_jane(RIGHT), gradebook=CANVAS.gradebook(10))
    instructor.types("manual.csv", "student,adjust\ndoejane,-1\n")
    for _ in range(2):
        instructor.grade({"limaryann_4714_900_matmul.cu": RIGHT})
        assert CANVAS.grades_in(instructor.upload)[JANE] == ""
        assert "an earlier download" in instructor.notes[JANES] and AGAIN not in instructor.said
    assert instructor.grade(from_jane(RIGHT))[JANES] == ("graded", "9")
    assert JANES not in instructor.notes


def test_what_release_1_cannot_tell_is_said(instructor):
    instructor.grade(from_jane("int a;", "mine.cu"))
    instructor.types("manual.csv", "student,score\n4711,9\n")
    as_release_1_left_it(instructor)
    instructor.grade(from_jane("int b;", "mine.cu"))
    assert "that there is no newer work by doejane" in instructor.said


def test_hidden_checks_that_have_gone_are_told_of(instructor):
    instructor.grade(from_jane(RIGHT))
    instructor.types("records/hidden-checks.json", '{"format": 1, "facts": ["04_tiling"]}')
    instructor.grade()
    assert "lab 04 had hidden checks in an earlier run" in instructor.said


def test_a_replacement_that_is_not_used_is_told_of(instructor):
    instructor.grade(from_jane(WHOLE_TILES_ONLY))
    instructor.types("replacements/Doe_Jane_4711_0a1b2c/matmul.cu", RIGHT)
    assert instructor.grade()["doejane"] == ("graded", "2")
    assert instructor.notes["doejane"].endswith("replacements/doejane_4711")
    assert "Doe_Jane_4711_0a1b2c is not used" in (instructor.out / "report.html").read_text()


def test_the_page_of_one_who_has_left_is_moved_away_and_no_work_is_lost(instructor):
    instructor.grade({"ann/matmul.cu": RIGHT, "bob/matmul.cu": RIGHT, "cy/matmul.cu": RIGHT})
    instructor.grade({"ann/matmul.cu": WHOLE_TILES_ONLY, "bob/": ""})
    assert [page.stem for page in sorted(instructor.out.glob("feedback/*"))] == ["ann", "bob"]
    assert "no longer in the class: cy" in instructor.said
    assert "an earlier download had their work" in instructor.notes["bob"]
    kept = instructor.out.glob("records/students/*/04_tiling/earlier/*/matmul.cu")
    assert [path.read_text() for path in kept] == [RIGHT, RIGHT]


@pytest.mark.parametrize("damage", ["[]", '{"format": 1, "facts": [1]}', "{", "null"])
def test_damaged_books_are_made_again(instructor, damage):
    before = instructor.grade(from_jane(RIGHT)), instructor.keys
    for name in ("keys.json", "decisions.json", "students/doejane_4711/04_tiling/result.json"):
        instructor.types(f"records/{name}", damage)
    assert (instructor.grade(), instructor.keys) == before
    assert "1 to grade, 1 kept" in instructor.said
    instructor.types("grades.json", json.dumps({"students": [damage]}))
    assert (instructor.grade(), instructor.keys) == before
