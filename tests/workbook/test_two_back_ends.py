"""How the verdicts of the CPU back end and of a GPU combine. The judges here are stand-ins."""

import pytest

from workbook import pipeline
from workbook.errors import SetupError
from workbook.labs import find_lab

TILING = find_lab("4")
VERDICTS = {
    "pass": {"status": "passed", "passed_checks": ["one"]},
    "fail": {"status": "failed", "failure": {"text": "wrong"}},
    "absent": {"status": "not run"},
    "unmeasured": {"status": "not run", "needs_cpu_backend": True, "passed_checks": ["one"]},
}


def grade(cpu, gpu):
    asked_of_gpu = []

    def run(command):
        outcomes = {"cpu": cpu, "gpu": gpu}[command[0]]
        if outcomes == "broken":
            raise SetupError("the driver is too old")
        numbers = [int(word[-1]) for word in command if word.startswith("--stage=")] or [1, 2, 3]
        asked_of_gpu.extend(numbers if command[0] == "gpu" else [])
        blank = {"failure": None, "needs_cpu_backend": False, "passed_checks": []}
        stages = [blank | {"number": n} | VERDICTS[outcomes.split()[n - 1]] for n in numbers]
        return {"backend": command[0], "device": command[0], "stages": stages}

    judges = {"cpu": cpu and ["cpu"], "gpu": gpu and ["gpu"]}
    return pipeline.grade(pipeline.Job(TILING, TILING.folder), judges, run), asked_of_gpu


@pytest.mark.parametrize(
    ("cpu", "gpu", "score", "exit_status"),
    [
        ("pass pass pass", "pass pass unmeasured", 10, 0),
        ("pass pass pass", "pass fail unmeasured", 10, 1),
        ("pass pass pass", "broken", 10, 0),
        ("absent absent absent", "pass pass unmeasured", 5, 3),
        (None, "pass pass unmeasured", 5, 0),
        (None, "unmeasured unmeasured unmeasured", 0, 0),
        (None, "absent absent absent", 0, 3),
        (None, None, 0, 3),
    ],
)
def test_the_score_and_the_exit_status(cpu, gpu, score, exit_status):
    result, _ = grade(cpu, gpu)
    assert (result.score, result.exit_status) == (score, exit_status)


def test_code_that_failed_on_the_cpu_never_reaches_the_gpu():
    assert grade("pass fail pass", "pass pass pass")[1] == [1, 3]
    assert grade("fail fail fail", "pass pass pass")[1] == []
