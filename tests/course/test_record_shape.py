"""A damaged record or verdict is never a traceback, nor a wrong score."""

import copy
import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course.classes import LAB, NOT_COMPILING, RIGHT, STARTER, WHOLE_TILES_ONLY, before_launch
from support import judges
from workbook.base.paths import ROOT
from workbook.base.version import version
from workbook.course import batch, pages, sandbox, speed
from workbook.course.grader import Grader
from workbook.course.marks import Mark, mark_lab
from workbook.course.record_shape import is_sound
from workbook.course.records import ungraded
from workbook.course.settings import Assignment, Course, Limits, SpeedTarget
from workbook.course.store import Store
from workbook.course.students import Student
from workbook.course.work import Work
from workbook.model.labs import find_lab

ASSIGNMENT = Assignment(LAB, (2, 3, 5))
RELEASED = [
    json.loads(path.read_bytes())
    for path in sorted(ROOT.glob("tests/released/*/results/records/students/*/*/result.json"))
]
GONE = ...  # No JSON holds it, and unlike an object() it has one name in every process.
ODD_VALUES = [GONE, None, True, 0, -1, 2, 0.5, math.nan, math.inf, 10**400, "", "x", "\n"]
ODD_VALUES += ["passed", "failed", "not run", "compile-error", [], [None], [[]], {}, {"a": 1}]


def grader(judge=None):
    on_cpu = judges(LAB)["cpu"]
    chosen = {"cpu": ["sh", "-c", judge, *on_cpu] if judge else on_cpu, "gpu": None}
    return Grader(ASSIGNMENT, chosen, sandbox.choose(Limits()), 1, "cpu")


@pytest.fixture(scope="module")
def todays():
    sources = (RIGHT, WHOLE_TILES_ONLY, NOT_COMPILING, STARTER, before_launch("abort();"))
    records = [grader().grade({"matmul.cu": source.encode()}) for source in sources]
    timing = '{"gpu": "X"}\n{"correct": true, "tflops": 5, "cublas_tflops": 50}'
    confirmed = copy.deepcopy(records[0]) | {"speed": speed.summarise(timing)}
    confirmed["result"]["stages"][1]["gpu"] = records[1]["result"]["stages"][1]
    return json.loads(json.dumps([*records, confirmed]))


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(3, len(value))):
            yield from places(value[key], (*path, key))


def damaged(record, path, value):
    holder = top = [copy.deepcopy(record)]
    *way, last = (0, *path)
    for key in way:
        holder = holder[key]
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    return top[0] if top else None


def test_every_real_record_is_sound(todays):
    assert [record["problem"] for record in todays] == [""] * len(todays)
    assert {record["workbook"] for record in todays} == {version()}
    for record in (*RELEASED, *todays, ungraded("the disk is full")):
        assert is_sound(record, LAB)
    assert RELEASED and not is_sound(RELEASED[0], find_lab("5"))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ((), []),
        ((), None),
        (("result",), None),
        (("speed",), GONE),
        (("speed",), {"share": 1, "failure": ""}),
        (("result", "score"), math.nan),
        (("result", "stages", 2), GONE),
        (("result", "stages", 0, "number"), True),
        (("result", "stages", 0, "status"), "not run"),
        (("result", "stages", 1, "status"), "passed"),
        (("result", "stages", 1, "failure"), None),
        (("result", "stages", 1, "failure", "findings"), []),
        (("result", "stages", 1, "failure", "findings", 0, "message"), ""),
        (("result", "stages", 1, "failure", "findings", 0, "notes", 0), "a note"),
    ],
    ids=str,
)
def test_a_record_of_the_wrong_shape_is_not_sound(todays, path, value):
    assert not is_sound(damaged(todays[1], path, value), LAB)


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(st.data())
def test_whatever_is_called_sound_gives_the_same_score_or_none(todays, tmp_path_factory, data):
    record = data.draw(st.sampled_from([*todays, *RELEASED]))
    path = data.draw(st.sampled_from([*places(record)]))
    changed = damaged(record, path, data.draw(st.sampled_from(ODD_VALUES)))
    if is_sound(changed, LAB):
        timed = Assignment(LAB, ASSIGNMENT.points, SpeedTarget(0, 0.1))
        mark = mark_lab(timed, Work(), changed)
        assert mark.score == (None if changed["problem"] else record["result"]["score"])
        results = Store(tmp_path_factory.getbasetemp() / "sound")
        pages.write_feedback(results.folder / "ann.html", results, Mark(Student("ann"), [mark]))


@pytest.mark.parametrize(
    "judge",
    [
        'printf \'{"broken": "", "stag\'',
        "echo not JSON",
        "echo []",
        "echo {}",
        '"$0" "$@" | sed \'s/"passed_checks"/"checks"/\'',
        '"$0" "$@" | sed \'s/"status": *"failed"/"status": "passed"/\'',
    ],
    ids=["cut off", "not JSON", "a list", "empty", "a field missing", "at odds with itself"],
)
def test_a_damaged_verdict_is_no_grade(judge):
    record = grader(judge).grade({"matmul.cu": b"#error\n"})
    assert record["result"] is None and "cut off or damaged" in record["problem"]


def test_an_error_with_no_message_is_a_zero():
    record = grader().grade({"matmul.cu": b'#pragma GCC error ""\n'})
    assert mark_lab(ASSIGNMENT, Work(), record).score == 0


def test_an_unforeseen_error_costs_one_grade(tmp_path, monkeypatch):
    results, keys = Store(tmp_path), ("ann", "bob", "cy", "di")
    for key in keys:
        results.keep_work(key, LAB, Work({"matmul.cu": f"#error {key}\n".encode()}))
    (results.place("bob", LAB) / "matmul.cu").unlink()
    (results.place("bob", LAB) / "matmul.cu").mkdir()
    (results.place("cy", LAB) / "result.json").mkdir()
    judge = Grader._judge

    def failing_for_ann(self, command, cell):
        is_anns = "ann" in (cell.folder / LAB.name / "matmul.cu").read_text()
        return 1 / 0 if is_anns else judge(self, command, cell)

    monkeypatch.setattr(Grader, "prove", lambda self: "")
    monkeypatch.setattr(Grader, "_judge", failing_for_ann)
    plan = batch.Plan(Course((ASSIGNMENT,)), results, 1, "cpu")
    (error,) = batch.run(plan, [batch.Task(key, LAB, "f") for key in keys], 1).errors
    assert "the result of cy could not be saved" in error
    assert "ZeroDivisionError" in results.load("ann", LAB, "f")["problem"]
    assert "IsADirectoryError" in results.load("bob", LAB, "f")["problem"]
    assert results.load("di", LAB, "f")["problem"] == ""
