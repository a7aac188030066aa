"""Spreads a class over a cluster as a job array. Run as a module, it is one task of the array."""

import argparse
import json
import math
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn, TypedDict

from workbook.base import processes
from workbook.base.errors import SetupError, UsageError
from workbook.base.files import write_whole
from workbook.base.paths import BUILD, ROOT
from workbook.course import batch, cells, record_shape, settings
from workbook.course.batch import Outcome, Plan, Task
from workbook.course.records import ungraded
from workbook.course.settings import Limits
from workbook.course.store import Store
from workbook.model import own_folder
from workbook.model.labs import find_lab
from workbook.terminal.console import busy, err, out
from workbook.tools import pipeline
from workbook.tools.build import Backend
from workbook.tools.nvcc import Nvcc

SUBMISSIONS_FOR_EACH_TASK = 10  # Each task first proves itself, which costs as much as one.
MOST_TASKS = 200  # Well below the usual MaxArraySize.
FORMAT = 1

OWN_MEMORY_MB = 512  # For the task itself, and again for each judge.
MEMORY_OPTIONS = ("--mem", "--mem-per-cpu", "--mem-per-gpu")  # Slurm takes only one of them.
MEMORY_SETTINGS = ("SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU")
NO_SUCH_MEMORY = "Memory specification can not be satisfied"

SCRIPT = """\
#!/bin/sh
#SBATCH --job-name=workbook-grade
#SBATCH --time=60
export PYTHONPATH={common} WORKBOOK_BUILD_DIR={build} WORKBOOK_OWN_FOLDER={own}
exec {python} -m workbook.course.slurm {folder} "$SLURM_ARRAY_TASK_ID"
"""


class _PlanJson(TypedDict):
    """plan.json, which every task reads."""

    format: int
    labs: list[str]
    seed: int
    backend: Backend | None
    isolation: str | None
    secret: list[str]
    nvcc: list[str] | None  # Its path and version.
    jobs: int  # At one time, in each task.
    shares: list[list[list[str]]]  # For each task: keys, labs and fingerprints.


class _OutcomeJson(TypedDict):
    """What a task writes last."""

    format: int
    warnings: list[str]
    errors: list[str]


class _RefusedError(SetupError):
    """sbatch took no job."""


class _SbatchParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"--sbatch: {message}")


def run(plan: Plan, tasks: Sequence[Task], course_file: Path | None, options: list[str]) -> Outcome:
    """Tasks save their records in the store, so there is nothing else to merge."""
    if shutil.which("sbatch") is None:
        raise SetupError("--slurm needs sbatch, which is not on the PATH")
    jobs, memory = resources(plan.course.limits, options)
    if plan.backend != "gpu":
        for lab in plan.course.labs:
            pipeline.prepare(lab, "cpu")
    count = min(MOST_TASKS, math.ceil(len(tasks) / SUBMISSIONS_FOR_EACH_TASK))
    folder = Path(tempfile.mkdtemp(prefix="slurm-", dir=plan.results.records)).resolve()
    shares = [tasks[index::count] for index in range(count)]
    _write_plan(folder, plan, shares, course_file, jobs)

    outcome = Outcome()
    options = [f"--array=0-{count - 1}", *options]
    try:
        _submit_and_wait(folder, [*memory, *options])
    except _RefusedError as refusal:
        # As where Slurm has not been told how much its nodes have.
        if not memory or NO_SUCH_MEMORY not in str(refusal):
            raise
        outcome.warnings.append(f"no node offers {memory[0]}, so the job asked for no memory")
        _submit_and_wait(folder, options)

    for index, share in enumerate(shares):
        told = record_shape.read(folder / f"{index}.json")
        if record_shape.fits(told, _OutcomeJson):
            outcome.warnings += told["warnings"]
            outcome.errors += told["errors"]
            continue
        problem = f"Slurm's task {index} did not finish"
        outcome.errors.append(f"{problem}: see {folder}/{index}.log, and run this command again")
        for task in share:
            if plan.results.load(task.key, task.lab, task.fingerprint) is None:
                plan.results.save(task.key, task.lab, task.fingerprint, ungraded(problem))
    for warning in dict.fromkeys(outcome.warnings):
        err.print(f"warning: {warning}")
    return Outcome([*dict.fromkeys(outcome.warnings)], [*dict.fromkeys(outcome.errors)])


def resources(limits: Limits, options: list[str]) -> tuple[int, list[str]]:
    """How many a task grades at a time, and the option for their memory, unless the user has one.

    Not --mem-per-cpu, which --exclusive and a site's MaxMemPerCPU would turn into another request.
    """
    parser = _SbatchParser(add_help=False)
    parser.add_argument("-c", "--cpus-per-task", type=int, default=1)
    parser.add_argument(*MEMORY_OPTIONS)
    given, _ = parser.parse_known_args(options)
    jobs = max(1, given.cpus_per_task)
    if given.mem is not None or any(map(os.environ.get, MEMORY_SETTINGS)):
        return jobs, []
    # On many nodes the scratch files lie in memory.
    each = limits.memory_mb + limits.disk_mb + OWN_MEMORY_MB
    return jobs, [f"--mem={OWN_MEMORY_MB + jobs * each}M"]


def cancel_abandoned(results: Store) -> None:
    """A killed run's job would go on writing records, of files that the next run may replace."""
    for note in results.records.glob("slurm-*/job"):
        with suppress(OSError):
            job = note.read_text(errors="replace")
            # The number may be another job's by now, or these results may be a copy.
            asked = ["squeue", "--noheader", f"--jobs={job}", "--format=%Z"]
            if str(note.parent.resolve()) in processes.capture(asked).stdout.splitlines():
                processes.capture(["scancel", job])
                err.print(f"Cancelled Slurm job {job}, which a killed run had left")
            note.unlink()


def _write_plan(
    folder: Path, plan: Plan, shares: list[Sequence[Task]], course_file: Path | None, jobs: int
) -> None:
    # A copy, since the instructor may edit the file while the job waits in the queue.
    write_whole(folder / "course.toml", course_file.read_bytes() if course_file else b"")
    facts: _PlanJson = {
        "format": FORMAT,
        "labs": [lab.name for lab in plan.course.labs],
        "seed": plan.seed,
        "backend": plan.backend,
        "isolation": plan.isolation,
        "secret": [str(path) for path in plan.secret],
        "nvcc": [str(plan.nvcc.path), plan.nvcc.version] if plan.nvcc else None,
        "jobs": jobs,
        "shares": [[[t.key, t.lab.name, t.fingerprint] for t in share] for share in shares],
    }
    write_whole(folder / "plan.json", json.dumps(facts, indent=1))
    paths = {"common": ROOT / "common", "build": BUILD, "python": sys.executable, "folder": folder}
    paths["own"] = own_folder.attached() or "none"
    quoted = {name: shlex.quote(str(path)) for name, path in paths.items()}
    write_whole(folder / "grade.sh", SCRIPT.format_map(quoted))


def _submit_and_wait(folder: Path, options: list[str]) -> None:
    # Here and not in the script, where a site's SBATCH_EXPORT=NONE would win over it.
    command = ["sbatch", "--parsable", "--wait", "--output=%a.log", "--export=ALL"]
    command += [*options, "grade.sh"]
    log = folder / "sbatch.txt"
    with (
        log.open("w") as stderr,
        processes.started(command, cwd=folder, stdout=subprocess.PIPE, stderr=stderr) as sbatch,
    ):
        job = (sbatch.stdout.readline() if sbatch.stdout else "").strip().split(";")[0]
        if not job.isdecimal():
            said = log.read_text(errors="replace").rstrip()
            raise _RefusedError(f"Slurm did not accept the job: {shlex.join(command)}\n{said}")
        try:
            write_whole(folder / "job", job)
            out.print(f"Submitted Slurm job {job}, whose logs go to {folder}")
            with busy(f"Waiting for job {job}"):
                sbatch.wait()
        except KeyboardInterrupt:
            processes.capture(["scancel", job])
            raise
    err.print(log.read_text(errors="replace"), end="")
    if sbatch.returncode == 0:  # Or else sbatch may have ended before its job.
        (folder / "job").unlink()


def _run_task(folder: Path, index: int) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    cells.clear_abandoned()
    facts = record_shape.read(folder / "plan.json")
    if not record_shape.fits(facts, _PlanJson) or facts["format"] != FORMAT:
        sys.exit(f"error: {folder / 'plan.json'} is damaged, or is another release's")
    plan = Plan(
        settings.load(folder / "course.toml", facts["labs"]),
        Store(folder.parents[1]),
        facts["seed"],
        facts["backend"],
        facts["isolation"],
        tuple(map(Path, facts["secret"])),
        Nvcc(Path(facts["nvcc"][0]), facts["nvcc"][1]) if facts["nvcc"] else None,
    )
    share = facts["shares"][index]
    tasks = [Task(key, find_lab(lab), fingerprint) for key, lab, fingerprint in share]
    outcome = batch.run(plan, tasks, facts["jobs"])
    told = _OutcomeJson(format=FORMAT, warnings=outcome.warnings, errors=outcome.errors)
    write_whole(folder / f"{index}.json", json.dumps(told))


if __name__ == "__main__":
    _run_task(Path(sys.argv[1]), int(sys.argv[2]))
