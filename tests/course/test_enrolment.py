"""Whose work each submission is: attempts, groups, anonymous marking and rosters."""

from dataclasses import replace
from datetime import datetime

import pytest

from course.classes import RIGHT, WHOLE_TILES_ONLY, written
from course.sites import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    JANE,
    MARY,
    MOODLE,
    PEOPLE,
    RICK,
    SITES,
    ZOE,
    HandIn,
    as_csv,
)
from workbook.base.errors import UsageError
from workbook.course import downloads, similar

TEN, TWO = {"matmul.cu": RIGHT}, {"matmul.cu": WHOLE_TILES_ONLY}
NUMBERED = [replace(who, login=f"2027{who.number}") for who in PEOPLE]
GROUPS = "name,login_id,group_name\n" + "".join(
    f"{who.name},{who.login},Team {1 + (who in (RICK, MARY))}\n" for who in PEOPLE
)


def roll(tmp_path, files, site_ids=()):
    with downloads.opened(written(tmp_path, files), site_ids, ()) as download:
        assert not download.strays
        return {s.id: [attempt.time for attempt in s.attempts] for s in download.students}


@pytest.mark.parametrize("title", ["Lab_4", "Lab 4", "CS_101_2027_4"])
@pytest.mark.parametrize("people", [PEOPLE, NUMBERED, NUMBERED[:1]], ids=["logins", "numbers", "1"])
@pytest.mark.parametrize("has_receipts", [True, False])
def test_blackboards_title_is_told_from_its_user_names(tmp_path, title, people, has_receipts):
    files = BLACKBOARD.download([HandIn(who, TEN) for who in people], title=title)
    files = {name: data for name, data in files.items() if has_receipts or name.endswith(".cu")}
    assert roll(tmp_path, files).keys() == {who.login for who in people}


def test_user_names_that_share_a_start_go_by_the_receipts_or_the_gradebook(tmp_path):
    files = BLACKBOARD.download([HandIn(replace(JANE, login=f"s_{n}"), TEN) for n in (1, 2)])
    assert roll(tmp_path / "a", files).keys() == {"s_1", "s_2"}
    bare = {name: data for name, data in files.items() if name.endswith(".cu")}
    assert roll(tmp_path / "b", bare, {"s_1", "s_2"}).keys() == {"s_1", "s_2"}


def test_a_user_name_that_ends_in_another_goes_by_its_receipt_or_is_nobodys(tmp_path):
    files = BLACKBOARD.download([HandIn(replace(JANE, login="j_doe"), TEN)])
    assert roll(tmp_path / "a", files, {"doe", "j_doe"}).keys() == {"j_doe"}
    bare = {name: data for name, data in files.items() if name.endswith(".cu")}
    assert roll(tmp_path / "b", bare, {"doe", "j_doe"}).keys() == {"j_doe or doe"}


@pytest.mark.parametrize("last", ["Doe", "Smith"])
def test_a_name_may_change_between_brightspaces_attempts(instructor, last):
    later = HandIn(replace(JANE, last="Smith"), TEN, datetime(2027, 2, 5, 22, 30))
    book = BRIGHTSPACE.gradebook(10).replace("Doe", last)
    instructor.grade(BRIGHTSPACE.download([HandIn(JANE, TWO), later]), gradebook=book)
    assert BRIGHTSPACE.grades_in(instructor.upload)[JANE] == "10.00"


def test_a_folders_name_is_first_read_with_the_first_name_first(instructor):
    people = (replace(JANE, first="Kim", last="Lee"), replace(ZOE, first="Lee", last="Kim"))
    instructor.grade({"Kim Lee/matmul.cu": RIGHT}, gradebook=CANVAS.gradebook(10, people=people))
    assert [*CANVAS.grades_in(instructor.upload, people).values()] == ["10.00", ""]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Oct 9, 2025 1022 AM/", "Oct 9, 2025 105 PM/"),
        ("Oct 9, 2025 1022 AM - ", "Oct 9, 2025 105 PM - "),
        ("Oct 9, 2025 1022\u202fAM/", "Oct 9, 2025 105\u202fPM/"),
        ("9 octobre 2025 10 h 22/", "9 octobre 2025 13 h 05/"),
        ("09 October 2025 1022/", "09 October 2025 1305/"),
    ],
)
def test_brightspaces_dates_are_read_before_they_are_sorted(tmp_path, earlier, later):
    files = {f"77-5 - Ann Lee-Wu - {when}a - 2025 1.cu": "" for when in (earlier, later)}
    assert roll(tmp_path, files) == {
        "77": [datetime(2025, 10, 9, 10, 22), datetime(2025, 10, 9, 13, 5)]
    }


def test_attempts_in_no_known_order_are_ambiguous(instructor):
    download = {"7-5 - Ann - 1-2-2027 1022/matmul.cu": RIGHT}
    found = instructor.grade(download | {"7-5 - Ann - 2-1-2027 1022/matmul.cu": WHOLE_TILES_ONLY})
    assert found == {"Ann": ("ambiguous", "")} and "may be" in instructor.notes["Ann"]


@pytest.mark.parametrize("site", [BLACKBOARD, BRIGHTSPACE], ids=["blackboard", "brightspace"])
def test_the_latest_attempt_counts(instructor, site):
    first, second = datetime(2027, 1, 29, 9, 0), datetime(2027, 2, 1, 8, 0)
    hand_ins = [HandIn(JANE, TEN, first), HandIn(JANE, TWO, second)]
    hand_ins += [HandIn(ZOE, TEN, first), HandIn(ZOE, {"answers.md": "Forgot this"}, second)]
    instructor.grade(site.download(hand_ins), gradebook=site.gradebook(10))
    assert [*site.grades_in(instructor.upload).values()] == ["2.00", "10.00", "", ""]
    assert "Doe, Jane" not in instructor.notes
    assert instructor.notes["Müller, Zoë"].endswith("the attempt of 2027-01-29 09:00 is graded")
    assert "Forgot this" in instructor.page_of("Müller, Zoë")


def test_brightspaces_namesakes_need_a_roster(instructor):
    people = (JANE, replace(JANE, login="jdoe2", number=4720))
    download = BRIGHTSPACE.download([HandIn(people[0], TEN), HandIn(people[1], TWO)])
    instructor.grade(download, gradebook=BRIGHTSPACE.gradebook(10, people=people))
    assert [*BRIGHTSPACE.grades_in(instructor.upload, people).values()] == ["", ""]
    assert "in a roster, say whose submission 947" in instructor.said
    instructor.grade(roster="student,submission\njdoe,94711\n4720,94720\n")
    assert [*BRIGHTSPACE.grades_in(instructor.upload, people).values()] == ["10.00", "2.00"]


GROUP_DOWNLOADS = {
    "canvas": ("team1_4712_901_matmul.cu", "team_2_4713_902_matmul.cu"),
    "moodle": tuple(f"Team {n}_471{n}_assignsubmission_file/matmul.cu" for n in (1, 2)),
    "blackboard": tuple(f"Lab_4_Team {n}_attempt_2027-02-01-10-00-00_matmul.cu" for n in (1, 2)),
    "brightspace": tuple(
        f"{n}-5 - Team {n} - Al Bo - Feb 1, 2027 100 PM/matmul.cu" for n in (1, 2)
    ),
}


@pytest.mark.parametrize("name", SITES)
def test_group_work_fills_every_members_row(instructor, name):
    site, download = (
        SITES[name],
        dict(zip(GROUP_DOWNLOADS[name], (RIGHT, WHOLE_TILES_ONLY), strict=True)),
    )
    instructor.grade(download, gradebook=site.gradebook(10), roster=GROUPS)
    assert [*site.grades_in(instructor.upload).values()] == ["10.00", "10.00", "2.00", "2.00"]
    assert "2 to grade" in instructor.said and not instructor.notes

    instructor.types("manual.csv", "student,adjust,note\nteam 2,3,For all\nmli,-1,Only for Mary\n")
    instructor.grade()
    assert [*site.grades_in(instructor.upload).values()] == ["10.00", "10.00", "5.00", "4.00"]
    assert "Only for Mary" in instructor.page_of(site.label(MARY))
    if site in (CANVAS, MOODLE):
        _, shared = instructor.feedback_zip.values()
        assert "For all" in shared and "Mary" not in shared


def test_a_canvas_group_is_flagged_until_a_roster_names_it_and_keeps_its_replacement(instructor):
    instructor.grade({"team1_4712_901_matmul.cu": WHOLE_TILES_ONLY}, gradebook=CANVAS.gradebook(10))
    assert "if that is a group, --roster" in instructor.notes["Müller, Zoë"]
    keys = instructor.keys
    instructor.types(f"replacements/{keys['Müller, Zoë']}/matmul.cu", RIGHT)
    for _ in range(2):
        instructor.grade(roster=GROUPS)
        assert [*CANVAS.grades_in(instructor.upload).values()] == ["10.00", "10.00", "", ""]
        assert instructor.keys == keys


@pytest.mark.parametrize(
    ("name", "is_flagged"),
    [("mllerzo", False), ("mullerzoe", False), ("zoemüller", False), ("müllerandroe", True)],
)
def test_only_an_upload_under_another_name_may_be_a_groups(instructor, name, is_flagged):
    instructor.grade({f"{name}_4712_901_matmul.cu": RIGHT}, gradebook=CANVAS.gradebook(10))
    assert bool(instructor.notes) == is_flagged


def test_the_page_that_teammates_may_see_has_no_note_to_the_uploader(instructor):
    download = {"partners_4711_901_matmul.cu": RIGHT}
    instructor.grade(download, gradebook=CANVAS.gradebook(10), roster=GROUPS)
    instructor.types("manual.csv", "student,note\njdoe,Between us\n")
    instructor.grade()
    assert "Between us" in instructor.page_of("Doe, Jane")
    assert ["Between us" in page for page in instructor.feedback_zip.values()] == [False]


def test_a_members_own_replacement_is_theirs_alone(instructor):
    download = {"Team 1/matmul.cu": WHOLE_TILES_ONLY}
    instructor.grade(download, gradebook=CANVAS.gradebook(10))
    instructor.types(f"replacements/{instructor.keys['Doe, Jane']}/matmul.cu", RIGHT)
    instructor.grade(roster=GROUPS)
    assert [*CANVAS.grades_in(instructor.upload).values()] == ["10.00", "2.00", "", ""]
    assert "no longer in the class" not in instructor.said


def test_a_member_may_hand_in_for_the_group_but_two_are_not_chosen_between(instructor):
    roster = GROUPS.replace("Rick Roe,20270413,Team 2", "Rick Roe,20270413,Team 1")
    instructor.grade({"jdoe/matmul.cu": RIGHT}, gradebook=CANVAS.gradebook(10), roster=roster)
    assert [*CANVAS.grades_in(instructor.upload).values()] == ["10.00", "10.00", "10.00", ""]
    instructor.grade({"jdoe/matmul.cu": RIGHT, "z_m/matmul.cu": WHOLE_TILES_ONLY})
    assert [*CANVAS.grades_in(instructor.upload).values()] == ["10.00", "2.00", "", ""]
    assert "handed in more than once" in instructor.notes["Roe, Rick"]


@pytest.mark.parametrize(
    ("header", "word", "column"),
    [
        ("Identifier,Full name,Status,Group,Grade,Maximum grade", "Participant ", "Grade"),
        ("ID,Name,Status,Gruppe,Bewertung,Bestwertung", "Teilnehmer/in", "Bewertung"),
    ],
)
def test_moodles_groups_need_no_roster_and_their_ids_are_not_participants(
    instructor, header, word, column
):
    rows = [(11, "Jane Doe", "Red_A"), (12, "Rick Roe", "Red_A"), (77, "Al Red", "Blue")]
    sheet = header + "\n" + "".join(f"{word}{n},{name},,{team},{{}},10\n" for n, name, team in rows)
    download = {"Red A_77_assignsubmission_file/matmul.cu": RIGHT}
    instructor.grade(download, "--column", column, gradebook=sheet.format("", "", ""))
    assert instructor.upload == sheet.format("10.00", "10.00", "")
    assert [*instructor.feedback_zip] == ["Red A_77_assignsubmission_file_feedback.html"]


@pytest.mark.parametrize(
    ("folder", "header", "row"),
    [
        ("Participant", "Identifier,Full name,Grade,Maximum grade", "Participant 11,Jane Doe"),
        ("Participant", "Identifier,Status,Grade,Maximum grade", "Participant 11,Submitted"),
        ("Teilnehmer in", "ID,Name,Status,Grade,Bestwertung", "Teilnehmer/in11,Jane Doe,Da"),
        ("Teilnehmerin", "ID,Status,Mail,Grade,Bestwertung", "Teilnehmer/in11,Abgegeben,-"),
        ("Jane Doe", "Identifier,Full name,Grade,Maximum grade", "Participant 11,Participant 11"),
    ],
)
def test_moodles_anonymous_marking_matches_by_id_and_shows_no_name(instructor, folder, header, row):
    download = {f"{folder}_11_assignsubmission_file/matmul.cu": RIGHT}
    found = instructor.grade(download, gradebook=f"{header}\n{row},,10\n")
    assert instructor.upload == f"{header}\n{row},10.00,10\n"
    assert len(found) == 1 and (folder == "Jane Doe" or [*found] == [f"{folder} 11"])


@pytest.mark.parametrize("member", ["{}", "Participant"])
def test_older_moodles_give_each_member_a_copy_which_is_compared_once(
    instructor, monkeypatch, member
):
    compared = []
    monkeypatch.setattr(
        similar, "report", lambda *given: compared.extend(given[2]) or similar.Report()
    )
    rows = ((1, "Ann Lee"), (2, "Bo Wu"))
    sheet = "Identifier,Full name,Group,Grade,Maximum grade\n"
    sheet += "".join(f"Participant {n},{name},Team A,{{0}},10\n" for n, name in rows)
    folders = (f"Team A-{member.format(name)}_{n}_assignsubmission_file_" for n, name in rows)
    instructor.grade({f"{it}/matmul.cu": RIGHT for it in folders}, gradebook=sheet.format(""))
    assert instructor.upload == sheet.format("10.00") and len(compared) == 1


def test_marks_given_anonymously_on_canvas_carry_over_to_the_named_download(instructor):
    files = {"901_matmul.cu": RIGHT, "902_answers.md": "1. Races."}
    settings = {"course": "labs.4.questions = [5, 0, 0, 0, 0]", "gradebook": CANVAS.gradebook(15)}
    instructor.grade({f"anon_x7Yz2_{name}": text for name, text in files.items()}, **settings)
    assert "download the submissions again" in instructor.notes["anon x7Yz2"]
    assert [*instructor.feedback_zip] == ["anon_x7Yz2_901_feedback.html"]
    instructor.marks({"anon x7Yz2": {"Q1 (of 5)": 4}})

    instructor.types("manual.csv", "student,adjust\nx7Yz2,-1\n")
    instructor.grade({f"doejane_4711_{name}": text for name, text in files.items()})
    assert CANVAS.grades_in(instructor.upload)[JANE] == "13.00"
    assert "no longer in the class" not in instructor.said
    assert "0 to grade" in instructor.said and "Doe, Jane" not in instructor.notes


def test_a_roster_gives_canvass_anonymous_ids_their_rows(instructor):
    roster = "student,anonymous id\n4711,x7Yz2\n4712,X7yZ2\n"
    download = {"anon_x7Yz2_901_matmul.cu": RIGHT, "anon_X7yZ2_902_matmul.cu": WHOLE_TILES_ONLY}
    instructor.grade(download, gradebook=CANVAS.gradebook(10), roster=roster)
    assert [*CANVAS.grades_in(instructor.upload).values()] == ["10.00", "2.00", "", ""]


CLASSROOM = as_csv(
    [
        ["identifier", "github_username", "github_id", "name"],
        *(["jdoe", "Ann", 1, ""], ["Zoë Müller", "mary-ann", 2, "z"], ["4713", "", "", ""]),
        ["left the course", "gone", 3, "Rick Roe"],
    ]
)
REPOSITORIES = {
    "lab-4-ann/labs/04_tiling/matmul.cu": RIGHT,
    "lab-4-mary-ann/labs/04_tiling/matmul.cu": WHOLE_TILES_ONLY,
    "lab-4-gone/labs/04_tiling/matmul.cu": RIGHT,
    "lab-4-jo-ann/labs/04_tiling/matmul.cu": WHOLE_TILES_ONLY,
}


@pytest.mark.parametrize("folder", ["", "lab-4-submissions/"])
def test_a_roster_maps_repositories_to_rows(instructor, folder):
    download = {folder + name: data for name, data in REPOSITORIES.items()}
    instructor.grade(download, gradebook=CANVAS.gradebook(10), roster=CLASSROOM)
    assert [*CANVAS.grades_in(instructor.upload).values()] == ["10.00", "2.00", "", ""]
    assert "no rows" in instructor.notes["lab-4-jo-ann"] and "left the course" in instructor.said


def test_a_roster_serves_without_a_gradebook(instructor):
    found = instructor.grade(REPOSITORIES, roster=CLASSROOM)
    assert (found["jdoe"], found["4713"]) == (("graded", "10"), ("missing", "0"))


def test_a_groups_repository_is_each_members_with_its_time(instructor):
    header = "github_username,roster_identifier,student_repository_name,submission_timestamp"
    rows = (f"{who}-x,{who},lab4-red,2027-02-06 06:30:00 UTC,Red\n" for who in ("jdoe", "mli"))
    instructor.grade(
        {"lab4-red/matmul.cu": RIGHT},
        gradebook=CANVAS.gradebook(10),
        roster=f"{header},group_name\n{''.join(rows)}",
        course='timezone = "America/Chicago"\ndue = 2027-02-05\nlate.points_per_day = 1',
    )
    assert [*CANVAS.grades_in(instructor.upload).values()] == ["9.00", "", "", "9.00"]


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        (GROUPS.encode("cp1252"), "line 3: it is not UTF-8"),
        (GROUPS + "Jane Doe,jdoe,Team 2\n", "line 6: Doe, Jane is in another group on line 2"),
        ("student,shoe size\njdoe,38\n", "no header row with student"),
    ],
    ids=["windows-1252", "two groups", "no use"],
)
def test_a_roster_that_cannot_be_used_names_the_cause(instructor, roster, cause):
    with pytest.raises(UsageError, match=cause):
        instructor.grade({"jdoe/matmul.cu": RIGHT}, gradebook=CANVAS.gradebook(10), roster=roster)
