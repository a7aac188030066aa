"""How late a student's work is, by the site's own times, and what that costs."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from workbook.course import dates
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
    student: Student, time: datetime | None, assignment: Assignment, course: Course, manual: Manual
) -> Lateness:
    """`time` is that of the attempt, if the download has one."""
    cost = course.late.cost_of_a_day(assignment.max_score)
    if manual.days_late is not None:
        return Lateness(manual.days_late > 0, manual.days_late, cost)
    by_the_site = Lateness(student.late, None if student.late else 0, cost)
    if assignment.due is None:
        return replace(by_the_site, doubt="the site calls it late, and the course has no due date")
    try:
        time = time or _from_the_row(student, course)
        due = _due(student, assignment.due, course, manual)
    except ValueError as error:
        return Lateness(student.late, None, cost, doubt=f"its time cannot be read: {error}")
    if time is None and student.author.is_undated:
        return replace(by_the_site, days=None, doubt="the time of its attempt is unknown")
    if time is None:
        return replace(by_the_site, doubt="the site calls it late, but does not say how late")

    is_late = time > due + timedelta(minutes=course.late.grace_minutes)
    days = math.ceil((time - due) / timedelta(days=1)) if is_late else 0
    found = Lateness(is_late, days, cost, dates.shown(time), dates.shown(due))
    if is_late and student.seat and student.seat.late is False:
        doubt = f"{found.handed_in} is after {found.due}, but the site does not call it late"
        return replace(found, doubt=doubt)
    return found


def has_a_time(student: Student) -> bool:
    seats = filter(None, (student.seat, student.author.seat))
    return any(seat.handed_in for seat in seats) or any(a.time for a in student.author.attempts)


def _from_the_row(student: Student, course: Course) -> datetime | None:
    texts = (seat.handed_in for seat in (student.author.seat, student.seat) if seat)
    text = next(filter(None, texts), "")
    return dates.parse(text, course.zone) if text else None


def _due(student: Student, usual: datetime, course: Course, manual: Manual) -> datetime:
    """The instructor's own extension comes before the site's."""
    text = manual.extension or (student.seat.extension if student.seat else "")
    return max(usual, dates.parse(text, course.zone)) if text else usual
