"""Running `workbook grade` again, and running it on a machine that is at fault."""

import json
import shutil
import subprocess
import threading
import time
from collections import namedtuple

import pytest

from course.classes import (
    LAB,
    NOT_COMPILING,
    RIGHT,
    WHOLE_TILES_ONLY,
    before_launch,
    feedback,
    grades,
    outcomes,
    written,
    zipped,
)
from support import judges, needs_gpu, needs_nvcc
from workbook import cli
from workbook.course import cards, grader, marks, sandbox, settings, speed
from workbook.course.work import Work
from workbook.model.labs import Lab
from workbook.tools import bench, gpu, pipeline

GRADEBOOK = """\
Student,ID,Section,Lab 4 (1)
    Points Possible,,,10.00
Ann,101,A,{}
Bob,102,A,{}
Cy,103,A,{}
Di,104,A,
"""


def grade_here(tmp_path, *options, labs="4"):
    """In this process, so that a test can break a part of the machine."""
    written(tmp_path / "class", {"ann/matmul.cu": RIGHT, "bob/": ""})
    words = ["grade", tmp_path / "class", "--labs", labs, "--out", tmp_path / "out", *options]
    arguments = cli.parse([*map(str, words)])
    return arguments.main(arguments), grades(tmp_path / "out")["ann"]


def test_a_killed_run_resumes_and_manual_scores_survive(workbook, tmp_path):
    download = {
        "ann_101_1_matmul.cu": NOT_COMPILING,
        "bob_LATE_102_2_matmul.cu": WHOLE_TILES_ONLY,
        "cy_103_3_lab4.cu": RIGHT,
    }
    written(tmp_path, {"all.zip": zipped(download), "book.csv": GRADEBOOK.format("", "", "")})
    out = tmp_path / "out"
    words = ["grade", tmp_path / "all.zip", "--labs", 4, "--out", out, "--backend", "cpu"]
    words += ["--gradebook", tmp_path / "book.csv"]
    first = out / "records/students/ann_101/04_tiling/result.json"
    environment = workbook.environment(TMPDIR=str(tmp_path))
    with subprocess.Popen(workbook.command(*words, "--jobs", 1), env=environment) as killed:
        while not first.exists() and killed.poll() is None:
            time.sleep(0.01)
        killed.kill()
    seed = json.loads((out / "records/run.json").read_text())["seed"]

    assert "1 to grade, 1 kept" in workbook(*words).stdout
    assert outcomes(out) == {
        "Ann": ("graded", "0"),
        "Bob": ("graded", "2"),
        "Cy": ("ambiguous", ""),
        "Di": ("missing", "0"),
    }
    assert [row["late"] for row in grades(out).values()] == ["", "late", "", ""]
    assert (out / "gradebook.csv").read_text() == GRADEBOOK.format("0.00", "2.00", "")

    typed = "student,lab,score,adjust,note\nann,4,9,,One semicolon\nBob,4,,-0.5,Late\n"
    edited = (out / "grades.csv").read_text().replace("Di,", "Di (ill),")
    written(out, {"manual.csv": typed, "grades.csv": edited})
    written(out, {"replacements/cy_103/matmul.cu": RIGHT})
    assert "2 to grade, 1 kept" in workbook(*words, "--again", "Ann").stdout
    assert (out / "gradebook.csv").read_text() == GRADEBOOK.format("9.00", "1.50", "10.00")
    assert "One semicolon" in feedback(out, "Ann")
    assert (out / "manual.csv").read_text() == typed
    assert [path.read_text() for path in out.glob("grades-edited-*.csv")] == [edited]

    written(tmp_path, {"course.toml": "labs.4.points = [10, 0.5, 9.5]"})
    assert "0 to grade, 3 kept" in workbook(*words, "--course", tmp_path / "course.toml").stdout
    assert outcomes(out)["Bob"] == ("graded", "9.5")
    assert json.loads((out / "grades.json").read_text())["seed"] == seed


def test_nobody_is_graded_if_the_solution_fails(tmp_path, monkeypatch):
    spoilt = written(tmp_path / "solution", {"matmul.cu": NOT_COMPILING})
    monkeypatch.setattr(Lab, "solution", spoilt)
    status, ann = grade_here(tmp_path, "--backend", "cpu")
    assert (status, ann["status"], ann["score"]) == (3, "not graded", "")
    assert "the solution of lab 04 does not pass here" in ann["notes"]


def test_a_full_disk_is_no_zero(tmp_path, monkeypatch):
    monkeypatch.setattr(grader.Grader, "prove", lambda self: "")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(0))
    _, ann = grade_here(tmp_path, "--backend", "cpu")
    assert (ann["status"], ann["score"]) == ("not graded", "")
    assert "is full" in ann["notes"]

    monkeypatch.undo()
    monkeypatch.setattr(grader.Grader, "prove", lambda self: "")
    assert grade_here(tmp_path, "--backend", "cpu")[1]["score"] == "10"


@pytest.mark.parametrize("course", ["", "labs.4.speed = {points = 1, share_of_cublas = 0.1}"])
def test_an_absent_gpu_is_no_zero(tmp_path, monkeypatch, course):
    monkeypatch.setattr(gpu, "first_card", lambda: None)
    if not course:  # As for a lab that says gpu_only.
        monkeypatch.setattr("workbook.tools.build.judge_command", lambda *_: None)
    written(tmp_path, {"course.toml": course})
    status, ann = grade_here(tmp_path, "--course", tmp_path / "course.toml")
    assert (status, ann["status"], ann["score"]) == (3, "not graded", "")
    assert "needs a GPU" in ann["notes"]


def test_a_broken_driver_leaves_the_cpu_back_ends_grade(tmp_path, monkeypatch):
    verdict = json.dumps({"broken": "a known-good kernel failed"})
    broken = judges(LAB) | {"gpu": ["sh", "-c", f"echo '{verdict}'", *judges(LAB)["cpu"]]}
    monkeypatch.setattr("workbook.course.batch._prepare", lambda *_: broken)
    status, ann = grade_here(tmp_path)
    assert (status, ann["score"]) == (0, "10") and "GPU" not in ann["notes"]
    assert "not confirmed on the GPU: a known-good" in (tmp_path / "out/report.html").read_text()


def test_a_process_that_the_system_kills_is_no_zero(tmp_path, monkeypatch):
    monkeypatch.setattr(grader.Grader, "prove", lambda self: "")
    written(tmp_path / "class", {"cy/matmul.cu": before_launch("raise(SIGKILL);", "csignal")})
    grade_here(tmp_path, "--backend", "cpu")
    assert outcomes(tmp_path / "out")["cy"] == ("not graded", "")


def test_an_error_that_only_quotes_the_word_killed_is_a_zero(tmp_path, monkeypatch):
    monkeypatch.setattr(grader.Grader, "prove", lambda self: "")
    written(tmp_path / "class", {"cy/matmul.cu": f"{RIGHT}\nint n = Killed;\n"})
    grade_here(tmp_path, "--backend", "cpu")
    assert outcomes(tmp_path / "out")["cy"] == ("graded", "0")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere", "--out", "out"], "there is no nowhere"),
        (["class/ann", "--out", "class/ann"], "another folder"),
        (["empty", "--out", "out"], "holds no submission"),
        (["class", "--out", "mine"], "not from an earlier run"),
        (["class", "--out", "out", "--again", "zed"], "no student 'zed'"),
    ],
)
def test_wrong_usage_writes_over_nothing(workbook, tmp_path, words, message):
    written(tmp_path, {"class/ann/matmul.cu": RIGHT, "empty/": "", "mine/grades.csv": "mine"})
    done = workbook("grade", *words, "--labs", 4, cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr
    assert (tmp_path / "mine/grades.csv").read_text() == "mine"


def test_timed_work_has_its_card_to_itself():
    shared, busy, most = cards.Cards(["test-a", "test-b"]), [], []

    def work():
        with shared.take(alone=True) as environment:
            busy.append(card := environment["CUDA_VISIBLE_DEVICES"])
            time.sleep(0.02)
            most.append((card, busy.count(card)))
            busy.remove(card)

    threads = [threading.Thread(target=work) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(most) == [("test-a", 1)] * 4 + [("test-b", 1)] * 4


@pytest.mark.parametrize(
    ("timing", "score"),
    [
        ('{"correct": true, "tflops": 5, "cublas_tflops": 50}', 2),
        ('{"correct": true, "tflops": 4.9, "cublas_tflops": 50}', 0),
        ('{"correct": false, "tflops": 50, "cublas_tflops": 50}', 0),
        ('{"correct": true, "tflops": null, "cublas_tflops": 0}', 0),
        ("", 0),
    ],
)
def test_speed_earns_points_only_if_it_is_right_and_enough(timing, score):
    assignment = settings.Assignment(LAB, (), settings.SpeedTarget(2, 0.1))
    record = {"result": None, "problem": "", "speed": speed.summarise(f'{{"gpu": "X"}}\n{timing}')}
    assert marks.mark_lab(assignment, Work(), record).score == score


@pytest.mark.slow
@needs_nvcc
def test_the_timed_program_links_in_the_sandbox_and_without_a_card_is_no_zero(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    bench.make_harness("gpu", [LAB])
    assignment = settings.Assignment(LAB, (0, 0, 0), settings.SpeedTarget(2, 0.1))
    on_gpu, confined = pipeline.prepare(LAB, "gpu"), sandbox.choose(settings.Limits())
    timer = grader.Grader(assignment, judges(LAB) | {"gpu": on_gpu["gpu"]}, confined, 1)
    assert "it could not be timed" in timer.grade({"matmul.cu": RIGHT.encode()})["problem"]


@needs_gpu
def test_a_speed_target_is_measured_on_a_gpu(tmp_path):
    written(tmp_path, {"c.toml": "labs.4.speed = {points = 2, share_of_cublas = 0.002}"})
    assert grade_here(tmp_path, "--course", tmp_path / "c.toml")[1]["score"] == "12"
    assert "TFLOP/s on" in feedback(tmp_path / "out", "ann")
