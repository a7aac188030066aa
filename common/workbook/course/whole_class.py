"""`workbook grade`: takes the submissions in, grades what has no result yet, and reports."""

import argparse
from pathlib import Path

from workbook.base.errors import BROKEN_SETUP, PASSED, UsageError
from workbook.course import (
    batch,
    downloads,
    enrolment,
    gradebooks,
    intake,
    keys,
    lateness,
    leftovers,
    manual,
    mark_sheets,
    publishing,
    rosters,
    settings,
    slurm,
    store,
    students,
)
from workbook.course.batch import Outcome, Plan, Task
from workbook.course.decisions import Decisions
from workbook.course.intake import Intakes
from workbook.course.publishing import Remarks
from workbook.course.settings import Course
from workbook.course.sites import canvas
from workbook.course.sites.shapes import Gradebook
from workbook.course.statuses import GRADED
from workbook.course.store import Store
from workbook.course.students import Directory, Seat, Student, some
from workbook.course.totals import Books
from workbook.model.labs import solution_of
from workbook.terminal.console import out


def grade(arguments: argparse.Namespace) -> int:
    course = settings.load(arguments.course, arguments.labs)
    for lab in course.labs:
        solution_of(lab)  # A handout has none, and so cannot prove its grader.
    results, source, remarks = Store(arguments.out), arguments.submissions, Remarks()
    _check_paths(source, results, arguments.gradebook)
    book, seats = _read_the_class(arguments, remarks)
    given = (results.folder, arguments.gradebook, arguments.course, arguments.roster)
    own, site_ids = {path.resolve() for path in given if path}, {seat.id for seat in seats or ()}

    with downloads.opened(source, site_ids, own, course.zone) as download:
        if not download.students:
            raise UsageError(
                f"{source} holds no submission: it needs a folder or zip for each student"
            )
        remarks.notices += [f"{name} is nobody's, and was passed over" for name in download.strays]
        everyone = download.students
        if seats is not None:
            everyone = enrolment.enrol(everyone, seats, book)
        with results.opened():
            leftovers.clear(results)
            keys.assign(results, everyone, book.site if book else "")
            intake.detach_replaced_members(results, everyone)
            everyone.sort(key=lambda student: (students.fold(student.label), student.key))
            directory = Directory(everyone)
            outcome = _run(arguments, course, results, directory, book, remarks)
    return BROKEN_SETUP if outcome.errors else PASSED


def _run(
    arguments: argparse.Namespace,
    course: Course,
    results: Store,
    directory: Directory,
    book: Gradebook | None,
    remarks: Remarks,
) -> Outcome:
    again = _named(directory, arguments.again)
    scores = manual.read(results.folder / manual.FILE, course, directory)
    seed, secret = results.seed(arguments.seed), (arguments.submissions.resolve(),)
    nvcc, warning = batch.choose_nvcc(course, arguments.backend)
    plan = Plan(course, results, seed, arguments.backend, arguments.isolation, secret, nvcc)
    decisions = Decisions(results, course.labs, again)

    intakes, sheets = intake.take(plan, directory.authors), {}
    for assignment in course.assignments:
        lab = assignment.lab
        to_mark = [author for author in directory.authors if not intakes[author, lab].is_empty]
        sheets[lab] = mark_sheets.open_for(results, assignment, to_mark, directory)
        remarks.warnings += sheets[lab].warnings
    remarks.warnings += scores.warnings + intake.orphans(results, directory)
    remarks.notices += scores.notices + ([warning] if warning else [])
    remarks.notices += _what_is_unknown(course, directory, intakes, scores, decisions)

    outcome = _grade_pending(plan, intakes, {student.author for student in again}, arguments)
    books = Books(course, results, intakes, scores, sheets, decisions)
    publishing.publish(plan, books, directory, book, outcome, remarks)
    decisions.save()
    return outcome


def _check_paths(source: Path, results: Store, gradebook: Path | None) -> None:
    if source.resolve() == results.folder.resolve():
        raise UsageError("--out must be another folder than that of the submissions")
    if gradebook and gradebook.resolve() in [(results.folder / n).resolve() for n in store.OUTPUTS]:
        raise UsageError(f"{gradebook} would be written over: keep it outside {results.folder}")


def _read_the_class(
    arguments: argparse.Namespace, remarks: Remarks
) -> tuple[Gradebook | None, list[Seat] | None]:
    roster = rosters.read(arguments.roster) if arguments.roster else None
    if not arguments.gradebook:
        return None, roster.seats if roster else None
    book = gradebooks.read(arguments.gradebook, arguments.column, arguments.comments)
    remarks.warnings += filter(None, [book.table.warning])
    remarks.notices += roster.complete(book.seats) if roster else []
    return book, book.seats


def _named(directory: Directory, words: list[str]) -> set[Student]:
    try:
        return {student for word in words for student in directory.one_or_a_group(word)}
    except ValueError as error:
        raise UsageError(f"--again: {error}") from error


def _what_is_unknown(
    course: Course,
    directory: Directory,
    intakes: Intakes,
    scores: manual.ManualScores,
    decisions: Decisions,
) -> list[str]:
    notices = []
    has_policy = course.has_late_penalty
    handed_in = [
        s for s in directory.students if s.author.attempts and s.author.site != canvas.NAME
    ]
    if has_policy and (untimed := [s.label for s in handed_in if not lateness.has_a_time(s)]):
        notices.append(
            f"nothing gives the time of {some(untimed)}: they are late only if manual.csv says so"
        )
    if has_policy and (undue := [one.lab.number for one in course.assignments if not one.due]):
        notices.append(f"there is a late penalty, but no due date for lab {', '.join(undue)}")
    judged = [
        (author, lab)
        for (author, lab), taken in intakes.items()
        if taken.replacement or (taken.work.trace and scores.of(author, lab))
    ]
    if unknown := {
        author.label: None for author, lab in judged if not decisions.knows(author, lab)
    }:
        notices.append(
            "the earlier release kept no trace of work that it did not grade, so see for yourself "
            f"that there is no newer work by {some([*unknown])}"
        )
    return notices


def _grade_pending(
    plan: Plan, intakes: Intakes, again: set[Student], arguments: argparse.Namespace
) -> Outcome:
    tasks, kept = [], 0
    for (author, lab), taken in intakes.items():
        record = plan.results.load(author.key, lab, taken.fingerprint)
        if record and not record["problem"] and author not in again:
            kept += 1
        elif taken.work.status == GRADED:
            plan.results.forget(author.key, lab)
            tasks.append(Task(author.key, lab, taken.fingerprint))
    out.print(f"{len(tasks)} to grade" + (f", {kept} kept from an earlier run" if kept else ""))
    if arguments.slurm and tasks:
        return slurm.run(plan, tasks, arguments.course, arguments.sbatch)
    return batch.run(plan, tasks, arguments.jobs)
