"""`workbook grade --slurm`."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from course.classes import NOT_COMPILING, RIGHT, WHOLE_TILES_ONLY, grades, outcomes, written
from support import attempt, write_script
from workbook.base.errors import UsageError
from workbook.course import slurm
from workbook.course.settings import Limits

NAMESPACES = ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"]


def with_fake_sbatch(workbook, tmp_path, script):
    written(tmp_path, {"class/ann/matmul.cu": RIGHT})
    write_script(tmp_path / "bin/sbatch", script)
    words = ["grade", "class", "--labs", 4, "--out", "out", "--slurm", "--sbatch=--gres=gpu:1"]
    return workbook(*words, cwd=tmp_path, PATH=f"{tmp_path}/bin:{os.environ['PATH']}")


def test_a_task_that_dies_leaves_its_students_ungraded(workbook, tmp_path):
    done = with_fake_sbatch(workbook, tmp_path, 'echo "7;cluster"; echo "$@" >&2; exit 1')
    assert (
        done.returncode == 3 and "--export=ALL --mem=3584M --array=0-0 --gres=gpu:1" in done.stderr
    )
    assert outcomes(tmp_path / "out") == {"ann": ("not graded", "")}
    assert "task 0 did not finish" in grades(tmp_path / "out")["ann"]["notes"]


def test_a_refused_job_shows_slurms_reason(workbook, tmp_path):
    done = with_fake_sbatch(workbook, tmp_path, "echo 'Invalid generic resource' >&2; exit 1")
    assert done.returncode == 3 and "Invalid generic resource" in done.stderr


@pytest.mark.parametrize(
    ("options", "jobs", "memory"),
    [
        ([], 1, ["--mem=2124M"]),
        (["--gres=gpu:1", "--mem-bind=local", "--cpus-per-gpu=2", "-p", "gpu"], 1, ["--mem=2124M"]),
        (["--cpus-per-task=2", "-c4"], 4, ["--mem=6960M"]),
        (["-c", "4"], 4, ["--mem=6960M"]),
        (["--mem=0"], 1, []),
        (["--mem", "8G", "--cpus-per-t=2"], 2, []),
        (["--mem-per-cpu=3G"], 1, []),
        (["--mem-per-g=3G"], 1, []),
    ],
    ids=str,
)
def test_a_task_asks_for_its_jobs_memory_unless_the_user_has(options, jobs, memory):
    assert slurm.resources(Limits(memory_mb=1000, disk_mb=100), options) == (jobs, memory)


def test_memory_from_the_environment_wins_too(monkeypatch):
    monkeypatch.setenv("SBATCH_MEM_PER_CPU", "3G")
    assert slurm.resources(Limits(), []) == (1, [])


def test_a_count_of_cores_must_be_a_number():
    with pytest.raises(UsageError, match="cpus-per-task"):
        slurm.resources(Limits(), ["--cpus-per-task=four"])


@pytest.mark.parametrize(
    "script",
    [
        "echo '[]' >0.json",
        'echo \'{"format": 1, "warnings": null, "errors": [1]}\' >0.json',
        "echo '{\"labs\": 4}' >plan.json; SLURM_ARRAY_TASK_ID=0 sh grade.sh",
    ],
    ids=["a list", "wrong fields", "the plan"],
)
def test_a_damaged_file_is_a_task_that_did_not_finish(workbook, tmp_path, script):
    done = with_fake_sbatch(workbook, tmp_path, f"echo 7; {script}")
    assert done.returncode == 3 and "Traceback" not in done.stderr
    assert "task 0 did not finish" in grades(tmp_path / "out")["ann"]["notes"]


@pytest.fixture
def cluster(tmp_path):
    """Goes before a command."""
    path = f"{os.environ['PATH']}:/usr/sbin:/sbin"
    for program in ("sbatch", "slurmctld", "slurmd", "munged", "ip"):
        if shutil.which(program, path=path) is None:
            pytest.skip(f"{program} is missing: install slurm-wlm, munge and iproute2")
    if attempt(*NAMESPACES, "true").returncode != 0:
        pytest.skip("a private Slurm needs root and namespaces")
    (tmp_path / "slurm").mkdir()
    return [*NAMESPACES, "sh", Path(__file__).with_name("one_node_slurm.sh"), tmp_path / "slurm"]


@pytest.mark.slow
def test_a_real_slurm_grades_a_class_in_two_tasks(workbook, tmp_path, cluster):
    sources = [RIGHT, WHOLE_TILES_ONLY, *[NOT_COMPILING] * 9]
    written(tmp_path / "class", {f"s{i:02}/matmul.cu": text for i, text in enumerate(sources)})
    written(tmp_path, {"course.toml": "labs.4.points = 20"})
    out = tmp_path / "Zoë's 100% results"
    words = ["grade", "class", "--course", "course.toml", "--out", out, "--backend", "cpu"]
    script = '"$@" && scontrol show job --oneliner >jobs.txt'
    command = [*cluster, "sh", "-c", script, "sh", *workbook.command(*words, "--slurm")]
    # A task that has our environment lists its imports in its log.
    environment = workbook.environment(SBATCH_EXPORT="NONE", PYTHONPROFILEIMPORTTIME="1")
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=900)

    assert [*outcomes(out).values()] == [("graded", score) for score in ["20", "4", *"0" * 9]]
    assert sorted(log.name for log in out.glob("records/slurm-*/*.log")) == ["0.log", "1.log"]
    assert (tmp_path / "jobs.txt").read_text().count("MinMemoryNode=3.50G") == 2
    assert all("import time" in log.read_text() for log in out.glob("records/slurm-*/*.log"))


@pytest.mark.slow
def test_a_real_slurm_that_counts_no_memory_and_a_killed_runs_job(workbook, tmp_path, cluster):
    written(tmp_path, {"class/ann/matmul.cu": RIGHT})
    words = ["grade", "class", "--labs", 4, "--out", "out", "--backend", "cpu", "--slurm"]
    script = """
        "$@" --sbatch=--hold &
        until [ -e out/records/slurm-*/job ]; do sleep 0.1; done
        kill -KILL $! && wait
        "$1" -c "$CLEAR"
        "$@" --sbatch=--cpus-per-task=2 && squeue --noheader >left.txt
    """
    command = [*cluster, "timeout", "300", "sh", "-c", script, "sh", *workbook.command(*words)]
    clear = "from workbook.course import leftovers as it; it.clear(it.Store(it.Path('out')))"
    settings = {"NODE_MB": "1", "CLEAR": clear, "PYTHONPATH": str(workbook.root / "common")}
    done = attempt(*command, cwd=tmp_path, env=workbook.environment(**settings))
    assert "which a killed run had left" in done.stderr, done.stderr
    assert "no node offers --mem=6656M" in done.stderr
    assert outcomes(tmp_path / "out") == {"ann": ("graded", "10")}
    assert (tmp_path / "left.txt").read_text() == ""
