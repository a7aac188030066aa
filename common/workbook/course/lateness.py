"""How late a student's work is, by the site's own times, and what that costs."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from workbook.course import dates
from workbook.course.decisions import Older
from workbook.course.manual import Manual
from workbook.course.settings import Assignment, Course
from workbook.course.students import Student


@dataclass(frozen=True)
class Lateness:
    is_late: bool
    days: int | None  # Each that has begun counts. None if nothing says how many.
    cost_of_a_day: float = 0
    handed_in: str = ""
    due: str = ""
    doubt: str = ""  # Why there is no number of days, or why it may be wrong.

    @property
    def holds_the_grade(self) -> bool:
        return self.days is None and self.cost_of_a_day > 0


def of(
    student: Student,
    time: datetime | None,
    assignment: Assignment,
    course: Course,
    manual: Manual,
    older: Older | None,
) -> Lateness:
    """`time` is that of the attempt, if the download has one."""
    cost = course.late.cost_of_a_day(assignment.max_score)
    if manual.days_late is not None:
        return Lateness(manual.days_late > 0, manual.days_late, cost)
    unknown, on_time = Lateness(student.late, None, cost), Lateness(False, 0, cost)
    if assignment.due is None:
        doubt = "the site calls it late, and the course has no due date"
        return replace(unknown, doubt=doubt) if student.late else on_time
    try:
        time = time or _from_the_row(student, course, older == "row")
        due = _due(student, assignment.due, course, manual)
    except ValueError as error:
        return replace(unknown, doubt=str(error))
    if time is None:
        doubt = "the site calls it late, but does not say how late"
        return replace(unknown, doubt=doubt) if student.late else on_time

    is_late = time > due + timedelta(minutes=course.late.grace_minutes)
    days = math.ceil((time - due) / timedelta(days=1)) if is_late else 0
    found = Lateness(is_late, days, cost, dates.shown(time), dates.shown(due))
    said = student.seat.late if student.seat else None
    if older == "download":
        doubt = f"its time has moved to {found.handed_in}, but not the work: is the download old?"
    elif is_late and said is False:
        doubt = f"{found.handed_in} is after {found.due}, but the site does not call it late"
    elif said and time < assignment.due:
        doubt = f"{found.handed_in} is before {found.due}, but the site calls it late"
    else:
        return found
    return replace(found, doubt=doubt)


def time_in_the_row(student: Student) -> str | None:
    """None if the gradebook and the roster give no times."""
    seats = filter(None, (student.author.seat, student.seat))
    texts = [seat.handed_in for seat in seats if seat.handed_in is not None]
    return next(filter(None, texts), "") if texts else None


def has_a_time(student: Student) -> bool:
    return time_in_the_row(student) is not None or any(a.time for a in student.author.attempts)


def _from_the_row(student: Student, course: Course, is_stale: bool) -> datetime | None:
    if student.author.is_undated:
        raise ValueError("the time of its attempt is unknown")
    if (text := time_in_the_row(student)) is None or not student.author.attempts:
        return None
    if not text:
        raise ValueError("the worksheet or roster has no time for this work: take a fresh one")
    if is_stale:
        raise ValueError(
            "the work is newer than its time in the worksheet or roster: "
            "take a fresh one, or say with --again that the time stands"
        )
    return dates.parse(text, course.zone)


def _due(student: Student, usual: datetime, course: Course, manual: Manual) -> datetime:
    """The instructor's own extension comes before the site's."""
    text = manual.extension or (student.seat.extension if student.seat else "")
    return max(usual, dates.parse(text, course.zone)) if text else usual
