"""Proves the grader: each lab's TOML file here lists answers, and the verdict that each must get.

[[wrong]] and [[cheat]] have `edits` of the solution, the first `stage` that fails, a `message`
(a regular expression), and optionally `blames`, some text from the line that the verdict names.
[[right]] has `edits`, or a whole `source` file in right/. With several files, `file` picks one.
"""

import re
import shutil
from pathlib import Path

import pytest

from support import edited_solution, grade, is_tested, lab_marks, needs_gpu
from workbook.model.labs import all_labs
from workbook.model.toml_table import read_toml
from workbook.tools import pipeline

KEYS = {"name", "file", "edits", "source", "stage", "message", "blames"}


def answers(lab):
    return read_toml(lab.mistakes).values


def each(*kinds):
    return pytest.mark.parametrize(
        ("lab", "answer"),
        [
            pytest.param(lab, answer, id=f"{lab.number} {answer['name']}", marks=lab_marks(lab))
            for lab in all_labs()
            if is_tested(lab) and lab.mistakes.exists()
            for kind in kinds
            for answer in answers(lab).get(kind, [])
        ],
    )


def write(lab, answer, folder):
    edited_solution(lab, folder, answer.get("edits", []), answer.get("file"))
    if "source" in answer:
        source = lab.mistakes.with_name("right") / answer["source"]
        shutil.copy(source, folder / answer.get("file", lab.files[0]))
    return folder


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_a_lab_has_six_wrong_answers_and_two_right_ones(lab, tmp_path):
    listed = answers(lab)
    assert set(listed) <= {"wrong", "cheat", "right"}  # A misspelt table would never run.
    assert len(listed["wrong"]) >= 6
    assert len(listed["right"]) >= 2
    for answer in (answer for kind in listed.values() for answer in kind):
        assert set(answer) <= KEYS
        assert lab.digest(write(lab, answer, tmp_path)) != lab.digest(lab.solution)


@each("wrong", "cheat")
def test_a_wrong_answer_fails_its_stage_with_its_message(lab, answer, tmp_path):
    result = grade(lab, write(lab, answer, tmp_path), stages=range(1, answer["stage"] + 1))

    failed = result.first_failure
    assert failed, "it passed"
    text = failed.failure["text"]
    assert (failed.stage.number, failed.status) == (answer["stage"], "failed"), text
    assert re.search(answer["message"], text), text
    if "blames" in answer:
        first = failed.failure["findings"][0]
        assert first["file"], text
        line = Path(first["file"]).read_text().splitlines()[first["line"] - 1]
        assert answer["blames"] in line, text


@each("right")
def test_another_right_answer_gets_full_marks(lab, answer, tmp_path):
    result = grade(lab, write(lab, answer, tmp_path))
    assert result.score == lab.points, result.first_failure and result.first_failure.failure["text"]


@pytest.mark.slow
@pytest.mark.sweep
@needs_gpu
@each("right")
def test_another_right_answer_is_right_on_a_card(lab, answer, tmp_path):
    """Some are slow on purpose, so they may miss a floor on speed, which comes last."""
    job = pipeline.Job(lab, write(lab, answer, tmp_path), "gpu")
    failed = pipeline.grade(job, pipeline.prepare(lab, "gpu")).first_failure
    assert not failed or "speed in percent" in failed.failure["text"], failed.failure["text"]
