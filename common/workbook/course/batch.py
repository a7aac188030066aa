"""Grades many submissions on this machine's cores, after proving the grader on the solutions."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from rich.progress import MofNCompleteColumn, Progress

from workbook.base.errors import AbsentError, SetupError
from workbook.course import cards, sandbox, watchdog
from workbook.course.grader import Grader, unforeseen
from workbook.course.records import ungraded
from workbook.course.sandbox import Sandbox
from workbook.course.settings import Assignment, Course
from workbook.course.store import Store
from workbook.model.grader_sources import checks_digest
from workbook.model.labs import Lab
from workbook.terminal.console import busy, err
from workbook.tools import bench, gpu, nvcc, pipeline
from workbook.tools.build import Backend
from workbook.tools.nvcc import Nvcc


@dataclass(frozen=True)
class Task:
    key: str  # The student's.
    lab: Lab
    fingerprint: str


@dataclass(frozen=True)
class Plan:
    course: Course
    results: Store
    seed: int
    backend: Backend | None = None
    isolation: str | None = None
    secret: tuple[Path, ...] = ()
    nvcc: Nvcc | None = None  # One for the whole class.

    @property
    def nvcc_version(self) -> str | None:
        return self.nvcc.version if self.nvcc else None

    def fingerprint(self, assignment: Assignment, files: dict[str, bytes]) -> str:
        """Changes with whatever could change a verdict. Points are applied afterwards."""
        size = assignment.speed.size if assignment.speed else None
        counted = [points > 0 for points in assignment.points]
        settings = (self.seed, self.backend, self.course.limits, size, counted, self.nvcc_version)
        facts = (checks_digest(assignment.lab), settings, sorted(files.items()))
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def sandbox(self) -> Sandbox:
        secret = (self.results.folder.resolve(), *self.secret)
        program = self.nvcc.path if self.nvcc else None
        return sandbox.choose(
            self.course.limits, self.isolation, self.course.visible, secret, program
        )


@dataclass
class Outcome:
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # Faults of the machine's that cost grades.


def choose_nvcc(course: Course, backend: Backend | None) -> tuple[Nvcc | None, str]:
    """The class's nvcc; or None, and a warning."""
    if backend == "gpu":
        return nvcc.at(gpu.nvcc()), ""
    if not course.wants_nvcc:
        return None, ""
    try:
        return nvcc.require(), ""
    except AbsentError as reason:
        return None, f"nvcc does not see this class's code, so what is not CUDA may pass: {reason}"


def run(plan: Plan, tasks: Sequence[Task], jobs: int) -> Outcome:
    """Saves a record for each task: a verdict, or why there is none."""
    outcome = Outcome()
    graders: dict[Lab, Grader] = {}
    shared_cards = cards.Cards(cards.like_the_first() if plan.backend != "cpu" else [])
    choose_sandbox = cache(plan.sandbox)
    for assignment in plan.course.assignments:
        lab = assignment.lab
        if not (waiting := [task for task in tasks if task.lab == lab]):
            continue
        try:
            if plan.nvcc and nvcc.at(plan.nvcc.path) != plan.nvcc:  # As on a cluster's node.
                raise SetupError(f"{plan.nvcc.path} is not nvcc {plan.nvcc.version} here")
            judges = _prepare(assignment, plan.backend)
            confined = choose_sandbox()
            _warn(outcome, confined.warning)
            grader = Grader(
                assignment, judges, confined, plan.seed, plan.backend, shared_cards, plan.nvcc
            )
            with busy(f"Trying the solution of lab {lab.number}"):
                _warn(outcome, grader.prove())
            graders[lab] = grader
        except SetupError as error:
            outcome.errors.append(str(error))
            for task in waiting:
                plan.results.save(task.key, lab, task.fingerprint, ungraded(str(error)))
    ready = [task for task in tasks if task.lab in graders]
    outcome.errors += _grade_all(plan.results, ready, graders, jobs)
    return outcome


def _warn(outcome: Outcome, warning: str) -> None:
    if warning and warning not in outcome.warnings:
        outcome.warnings.append(warning)
        err.print(f"warning: {warning}")


def _prepare(assignment: Assignment, backend: Backend | None) -> pipeline.Judges:
    lab = assignment.lab
    has_gpu = backend != "cpu" and gpu.is_usable()
    if assignment.speed and not has_gpu:
        raise SetupError(f"the speed target of lab {lab.number} needs a GPU and nvcc")
    judges = pipeline.prepare(lab, backend if has_gpu or backend else "cpu")
    if judges["cpu"] is None and not has_gpu:
        raise SetupError(f"lab {lab.number} needs a GPU and nvcc")
    if assignment.speed:
        bench.make_harness("gpu", [lab])
    return judges


def _grade_all(
    results: Store, tasks: list[Task], graders: dict[Lab, Grader], jobs: int
) -> list[str]:
    """Returns an error for each record that could not be saved."""
    errors = []

    def grade(task: Task) -> None:
        try:
            record = graders[task.lab].grade(results.files(task.key, task.lab))
        except Exception as error:
            record = ungraded(unforeseen(error))
        try:
            if not watchdog.stopping.is_set():
                results.save(task.key, task.lab, task.fingerprint, record)
        except OSError as error:
            errors.append(f"the result of {task.key} could not be saved: {error}")

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    pool = ThreadPoolExecutor(jobs)
    with Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress:
        bar = progress.add_task("Grading", total=len(tasks))
        try:
            futures = [pool.submit(grade, task) for task in tasks]
            for count, future in enumerate(as_completed(futures), start=1):
                future.result()
                progress.advance(bar)
                if not err.is_terminal and count % 25 == 0:
                    err.print(f"Graded {count} of {len(tasks)}")
        finally:
            watchdog.stopping.set()
            pool.shutdown(cancel_futures=True)
            watchdog.stopping.clear()
    return sorted(errors)
