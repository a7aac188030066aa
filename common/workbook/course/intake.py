"""Takes each author's work into the store: their latest attempt, or its replacement."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from workbook.course import archives, dates, decisions, selection, unpacking
from workbook.course.batch import Plan
from workbook.course.statuses import MISSING
from workbook.course.store import Store
from workbook.course.students import Attempt, Directory, Student
from workbook.course.work import ANSWERS, NOT_UTF8, NOTHING, Work, digest
from workbook.model.labs import Lab


@dataclass
class Intake:
    work: Work  # Once it is in the store, without the contents.
    time: datetime | None = None
    handed_in: decisions.Parts = field(default_factory=dict)  # Whatever replaces it.
    is_empty: bool = False
    wrote_nothing: bool = False  # For certain.
    replacement: str = ""  # Its digest.
    fingerprint: str = ""
    review: list[str] = field(default_factory=list)


# By the author and the lab.
Intakes = dict[tuple[Student, Lab], Intake]


def take(plan: Plan, authors: list[Student]) -> Intakes:
    intakes, results = {}, plan.results
    for author in authors:
        found = _latest(plan, author.attempts)
        if (folder := results.replacement(author.key)).is_dir():
            entries = archives.list_folder(folder, ("replacements",))
            replacements = unpacking.select(entries, plan.course.labs, plan.course.limits)
            for lab, work in replacements.items():
                _replace(found[lab], work)
        for assignment in plan.course.assignments:
            lab = assignment.lab
            intake = intakes[author, lab] = found[lab]
            if assignment.marked_questions:
                _keep_earlier_writing(intake, results, author, lab)
            work = intake.work
            results.keep_work(author.key, lab, work)
            intake.review += [NOT_UTF8] if work.has_lost_letters else []
            intake.fingerprint = plan.fingerprint(assignment, work.files)
            intake.wrote_nothing = work.is_opened and not work.has_writing
            intake.is_empty = work.status == MISSING and not work.has_writing
            names = dict.fromkeys(work.attachments, b"")
            intake.work = replace(work, files={}, answers="", attachments=names)
    return intakes


def detach_replaced_members(results: Store, everyone: list[Student]) -> None:
    """A replacement under a member's own key is that member's alone."""
    for student in everyone:
        group = student.group
        if group and student.key != group.key and results.replacement(student.key).is_dir():
            student.group = None
            student.review.append(
                f"is graded on their replacement, not on the work of {group.label}"
            )


def orphans(results: Store, directory: Directory) -> list[str]:
    """Warns of each replacement that is not used, and flags whom it may be meant for."""
    used = {student.author.key for student in directory.students}
    warnings = []
    for path in sorted(results.replacement("").glob("*")):
        if archives.is_hidden(path.name) or (path.name in used and path.is_dir()):
            continue
        warnings.append(f"{path} is not used: a replacement is a folder that has a student's key")
        words = {*path.name.split("_")[1:]} - {""}
        by_id = (student for student in directory.students if (student.seat or student).id in words)
        for student in directory.all_named(path.name) or directory.all_named(path.stem) or by_id:
            wanted = results.replacement(student.author.key)
            student.review.append(f"{path} is not used: if it is theirs, move it to {wanted}")
    return warnings


def _latest(plan: Plan, attempts: list[Attempt]) -> dict[Lab, Intake]:
    """What the last attempt lacks altogether, code or answers, comes from the one before."""
    labs, limits = plan.course.labs, plan.course.limits
    works = (
        unpacking.select(attempts[-1].entries(), labs, limits)
        if attempts
        else selection.select((), labs)
    )
    found = {
        lab: Intake(work, attempts[-1].time if attempts else None) for lab, work in works.items()
    }
    for attempt in reversed(attempts[:-1]):
        if all(it.work.status != MISSING and it.work.answers for it in found.values()):
            break
        earlier = unpacking.select(attempt.entries(), labs, limits)
        for one in plan.course.assignments:
            _complete(found[one.lab], earlier[one.lab], attempt.time, bool(one.marked_questions))
    for intake in found.values():
        intake.handed_in = decisions.parts_of(intake.work)
    return found


def _complete(intake: Intake, earlier: Work, time: datetime | None, is_marked: bool) -> None:
    later, when = intake.work, f"the attempt of {dates.shown(time)}" if time else "an earlier one"
    if later.status == MISSING and not (is_marked and later.has_answers):
        intake.time = time  # The later one has nothing that counts.
    if later.status == MISSING and earlier.status != MISSING:
        intake.work = _with_writing(earlier, later)
        timed = "" if intake.time == time else ", but as of the later one"
        intake.review.append(f"the latest attempt has no code, so {when} is graded{timed}")
    if _add_writing(intake, earlier) and is_marked:
        intake.review.append(f"the latest attempt has no {ANSWERS}, so answers of {when} count")


def _keep_earlier_writing(intake: Intake, results: Store, author: Student, lab: Lab) -> None:
    """Most sites give only the last attempt, which may be just a mended file of code."""
    if intake.work.answers.strip() or intake.work.reason == NOTHING:
        return
    attached = {path.name: path.read_bytes() for path in results.attached(author.key, lab)}
    if _add_writing(intake, Work(answers=results.answers(author.key, lab), attachments=attached)):
        intake.review.append(f"there is no {ANSWERS} now, so answers of an earlier run count")


def _replace(intake: Intake, replacement: Work) -> None:
    """It stands for all of the code. The student's written answers stay, unless it has some."""
    own = intake.work
    intake.replacement = digest(decisions.parts_of(replacement))
    intake.work, intake.review = replace(replacement, is_opened=own.is_opened), []
    _add_writing(intake, own)
    if replacement.status == MISSING and own.status != MISSING:
        intake.review.append("the replacement lacks this lab, so the code handed in is not graded")


def _add_writing(intake: Intake, earlier: Work) -> bool:
    """To work with no answers.md, in which a stray picture must hide none. True if any came."""
    work = intake.work
    if work.answers.strip():
        return False
    intake.work = replace(
        work,
        answers=earlier.answers,
        answers_problem=work.answers_problem or earlier.answers_problem,
        attachments=work.attachments or earlier.attachments,
        unread=work.unread or earlier.unread,
    )
    return intake.work != work


def _with_writing(code: Work, writing: Work) -> Work:
    return replace(
        code,
        answers=writing.answers,
        answers_problem=writing.answers_problem,
        attachments=writing.attachments,
        unread=writing.unread,
    )
