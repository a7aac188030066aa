"""What a release wrote still opens whole, and its JSON has lost no field.

Each folder here was written by that release's own commands, on lab 04, and is never edited.
The files in its lab10 are for test_earlier_starters.py.
"""

import csv
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from course.classes import LAB, grades, outcomes
from mistakes.own_checks import compile_checks
from support import judges
from workbook.base.paths import ROOT
from workbook.course import reports, settings
from workbook.course.marks import mark_lab
from workbook.course.store import Store
from workbook.course.work import Work
from workbook.model import progress, verdicts
from workbook.tools import pipeline

RELEASE = Path(__file__).parent / "1.0.0"
WRONG = RELEASE / "class" / "ben"


def read(path):
    return json.loads(path.read_bytes())


def fields(value, path=""):
    """Each field's place and kind of value, whichever element of a list holds it."""
    if isinstance(value, dict):
        return {found for key, inner in value.items() for found in fields(inner, f"{path}.{key}")}
    if isinstance(value, list):
        return {found for inner in value for found in fields(inner, f"{path}[]")} | {(path, "list")}
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)}


def test_progress_keeps_every_status_digest_and_hint(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "FILE", Path(shutil.copy(RELEASE / "progress.json", tmp_path)))
    with progress.editing() as opened:
        assert asdict(opened)["labs"] == read(RELEASE / "progress.json")["labs"]
        assert opened.score(LAB) == 2
    assert read(progress.FILE) == read(RELEASE / "progress.json")


def test_a_course_file_keeps_every_setting():
    course = settings.load(RELEASE / "course.toml", [])
    assert [(one.lab, one.points) for one in course.assignments] == [(LAB, (4, 6, 10))]
    assert (course.limits, course.visible) == (settings.Limits(20, 1024, 24, 256), ("/opt/spack",))


def test_a_record_still_gives_its_score():
    (assignment,) = settings.load(RELEASE / "course.toml", []).assignments
    results = Store(RELEASE / "results")
    fingerprint = read(results.place("ben", LAB) / "result.json")["fingerprint"]
    mark = mark_lab(assignment, Work(), results.load("ben", LAB, fingerprint))
    assert (mark.score, mark.first_failure["kind"]) == (4, "wrong-result")


def test_records_give_the_stages_of_grades_json_byte_for_byte():
    (assignment,) = settings.load(RELEASE / "course.toml", []).assignments
    for student in read(RELEASE / "results" / "grades.json")["students"]:
        record = read(Store(RELEASE / "results").place(student["key"], LAB) / "result.json")
        stages = [reports._stage_json(it) for it in mark_lab(assignment, Work(), record).stages]
        assert json.dumps(stages) == json.dumps(student["labs"][0]["stages"])


def test_a_class_is_regraded_with_its_seed_and_its_manual_scores(workbook, with_nvcc, tmp_path):
    out = shutil.copytree(RELEASE / "results", tmp_path / "results")
    words = ["--course", RELEASE / "course.toml", "--out", out, "--backend", "cpu"]
    done = workbook("grade", RELEASE / "class", *words)
    assert done.returncode == 0, done.stderr

    # cy's kernel calls std::min, which the release let pass.
    assert outcomes(out) == outcomes(RELEASE / "results") | {"cy": ("graded", "0")}
    with (out / "changes.csv").open() as lines:
        [change] = csv.DictReader(lines)
    assert (change["student"], change["before"], change["now"]) == ("cy", "20", "0")
    assert change["first_failure"].endswith("std::min is host code: use min")

    assert [*grades(out)["ada"]] == [*grades(RELEASE / "results")["ada"]]
    assert read(out / "grades.json")["seed"] == 7
    assert not [*out.glob("grades-edited-*")]
    for name in ("manual.csv", "records/students/ada/04_tiling/answers.md"):
        assert (out / name).read_bytes() == (RELEASE / "results" / name).read_bytes()
    for name in ("grades.json", "records/students/ben/04_tiling/result.json"):
        assert fields(read(RELEASE / "results" / name)) <= fields(read(out / name))


def test_a_canvas_class_keeps_its_upload_and_its_keys_and_new_work_is_noticed(workbook, tmp_path):
    top = shutil.copytree(RELEASE / "canvas", tmp_path / "canvas")
    words = ["--labs", 4, "--out", "results", "--gradebook", "export.csv", "--backend", "cpu"]

    def grade_again():
        done = workbook("grade", "download", *words, cwd=top)
        assert done.returncode == 0, done.stderr
        upload = "results/gradebook.csv"
        assert (top / upload).read_bytes() == (RELEASE / "canvas" / upload).read_bytes()
        then, now = grades(RELEASE / "canvas/results"), grades(top / "results")
        assert [row["feedback"] for row in now.values()] == [r["feedback"] for r in then.values()]
        return [name for name, row in now.items() if "has handed in again" in row["notes"]]

    assert grade_again() == []
    # Zoe has a replacement from when she had no submission, and Rick a manual score.
    shutil.copy(WRONG / "matmul.cu", top / "download/poezoe_LATE_4712_903_matmul.cu")
    shutil.copy(RELEASE / "class/ada/matmul.cu", top / "download/roerick_LATE_4713_902_matmul.cu")
    assert grade_again() == ["Poe, Zoe", "Roe, Rick"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("check", ["4", "--from", WRONG]),
        ("profile", ["docs/examples/race.cu"]),
        ("bench", ["4", "--solution"]),
    ],
)
def test_a_commands_json_has_lost_no_field(workbook, name, words):
    then, now = read(RELEASE / f"{name}.json"), workbook.json(name, *words, "--backend", "cpu")
    assert now["format"] == then["format"]
    assert fields(then) - fields(now) == set()


def test_a_judges_json_has_lost_no_field():
    now = pipeline.run_judge([*judges(LAB)["cpu"], f"--source={WRONG}", "--json"])
    assert fields(read(RELEASE / "judge.json")) - fields(now) == set()


def test_the_types_in_python_have_the_fields_that_a_judge_writes():
    verdict = pipeline.run_judge([*judges(LAB)["cpu"], f"--source={WRONG}", "--json"])
    stage = verdict["stages"][-1]
    finding = stage["failure"]["findings"][0]
    for kind, value in [
        (verdicts.Verdict, verdict),
        (verdicts.StageVerdict, stage),
        (verdicts.Failure, stage["failure"]),
        (verdicts.Finding, finding),
        (verdicts.Note, finding["notes"][0]),
    ]:
        assert kind.__required_keys__ == value.keys() - kind.__optional_keys__


@pytest.mark.slow
@pytest.mark.parametrize("name", ["06_coarsening", "08_access_patterns", "10_pipelining"])
def test_an_instructor_s_copy_of_a_lab_s_checks_still_compiles(name):
    source = RELEASE / "checks" / f"{name}.cpp"
    compile_checks(source, "-fsyntax-only", f"-I{ROOT / 'tests/grading/labs'}")


def test_a_lab_s_checks_find_each_header_by_its_released_name(tmp_path):
    names = (
        "build checks comparison diagnosis element failure gaps log operand options printed_errors "
        "process product reference runner_link session stages table technique text verdict"
    )
    includes = "".join(f'#include "{name}.h"\n' for name in names.split())
    (tmp_path / "checks.cpp").write_text(f"{includes}#include <numbers>\n")
    compile_checks(tmp_path / "checks.cpp", "-fsyntax-only")
