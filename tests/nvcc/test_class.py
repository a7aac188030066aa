"""A class is graded wholly with one nvcc, or wholly with none."""

import csv
import json

import pytest

from course.classes import LAB, RIGHT, feedback, grades, needs_bubblewrap, outcomes, written
from support import judges
from workbook.course import batch, sandbox, settings, slurm
from workbook.course.grader import Grader
from workbook.course.gradescope import STUDENTS_MEMORY_MB
from workbook.course.store import Store
from workbook.model.labs import find_lab
from workbook.tools import nvcc

STD_MIN = "#include <algorithm>\n" + RIGHT.replace("k0 < k;", "k0 < std::min(k, k + 1);")
# Real CUDA that the CPU back end does not know.
RARE = RIGHT.replace("float sum = 0.0f;", "float sum = k < 0 && __nv_aligned_device_malloc(4, 4);")


def test_nvcc_regrades_everyone_and_the_results_record_it(workbook, real_nvcc, tmp_path):
    files = {"ann/matmul.cu": RIGHT, "bob/matmul.cu": STD_MIN, "cy/matmul.cu": RARE}
    out = tmp_path / "out"
    words = ["grade", written(tmp_path / "class", files), "--labs", 4, "--out", out]
    words += ["--backend", "cpu", "--course", tmp_path / "course.toml"]

    def grade(course):
        written(tmp_path, {"course.toml": course})
        done = workbook(*words, WORKBOOK_NVCC=str(real_nvcc.path))
        assert done.returncode == 0, done.stderr
        return done, json.loads((out / "grades.json").read_text())["nvcc"]

    done, version = grade("nvcc = false")
    assert (version, outcomes(out)["bob"]) == (None, ("graded", "10"))
    assert "nvcc has not seen the code" in done.stdout and "without nvcc" in feedback(out, "bob")

    done, version = grade("")
    assert (version, done.stdout[:11]) == (real_nvcc.version, "3 to grade\n")
    assert outcomes(out) == {
        "ann": ("graded", "10"),
        "bob": ("graded", "0"),
        "cy": ("not graded", ""),
    }
    assert "cannot run __nv_aligned" in grades(out)["cy"]["notes"]
    assert "std::min is host code: use min" in feedback(out, "bob")
    assert f"nvcc {version} has seen" in (out / "report.html").read_text()
    assert "changes.csv" in done.stderr
    with (out / "changes.csv").open() as lines:
        changes = {row["student"]: (row["before"], row["now"]) for row in csv.DictReader(lines)}
    assert changes == {"bob": ("10", "0"), "cy": ("0", "")}


def test_a_machine_with_none_warns_unless_the_course_declines():
    course = settings.load(None, ["4"])
    chosen, warning = batch.choose_nvcc(course, None)
    assert chosen is None and warning.endswith("may pass: WORKBOOK_NVCC is none")


def test_a_clusters_node_with_another_nvcc_grades_nobody(real_nvcc, tmp_path, monkeypatch):
    monkeypatch.setattr(slurm.signal, "signal", lambda *_: None)
    results, other = Store(tmp_path), nvcc.Nvcc(real_nvcc.path, "12.99.1")
    plan = batch.Plan(settings.load(None, ["4"]), results, 1, "cpu", nvcc=other)
    folder = results.records / "slurm-1"
    slurm._write_plan(folder, plan, [[batch.Task("ann", LAB, "fingerprint")]], None, 1)
    slurm._run_task(folder, 0)
    assert "is not nvcc 12.99.1 here" in results.load("ann", LAB, "fingerprint")["problem"]


def grader_for(lab, compiler, **limits):
    confined = sandbox.choose(settings.Limits(**limits), nvcc=compiler.path)
    (assignment,) = settings.load(None, [lab.name]).assignments
    return Grader(assignment, judges(lab), confined, 1, "cpu", nvcc=compiler)


@needs_bubblewrap
def test_nvcc_sees_nothing_of_the_instructors_and_leaves_nothing(real_nvcc, tmp_path, monkeypatch):
    monkeypatch.setattr(nvcc, "CACHE", tmp_path)  # Other tests write to the real one meanwhile.
    peek = f'#if __has_include("{LAB.solution}/matmul.cu")\n#error seen\n#endif\n'
    peek += "#ifndef __CUCPU__\n#error only nvcc comes here\n#endif\n"
    record = grader_for(LAB, real_nvcc).grade({"matmul.cu": (peek + RIGHT).encode()})
    assert "only nvcc comes here" in record["result"]["stages"][0]["failure"]["findings"][0]["text"]
    assert not [*tmp_path.iterdir()]


@pytest.mark.slow
def test_nvcc_is_held_to_the_limit_on_memory(real_nvcc):
    doubling = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(26))
    source = f"{RIGHT}#ifndef __CUCPU__\n#define M0 int();\n{doubling}void f() {{ M26 }}\n#endif\n"
    record = grader_for(LAB, real_nvcc, memory_mb=256, disk_mb=64).grade(
        {"matmul.cu": source.encode()}
    )
    kind = record["result"]["stages"][0]["failure"]["findings"][0]["kind"]
    assert kind in ("too-much-memory", "too-much-output")


@pytest.mark.slow
@pytest.mark.parametrize("number", ["7", "10"])
def test_the_largest_labs_fit_the_tightest_limits_with_nvcc(real_nvcc, number):
    grader = grader_for(find_lab(number), real_nvcc, memory_mb=STUDENTS_MEMORY_MB, processes=16)
    assert grader.prove() == ""
