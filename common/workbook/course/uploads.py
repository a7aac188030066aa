"""Writes what goes back to the course site: its gradebook filled in, and the feedback as a zip."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.base.files import write_whole, write_zip
from workbook.course import gradebooks, pages, tables
from workbook.course.marks import Mark
from workbook.course.settings import Course
from workbook.course.sites import canvas, moodle
from workbook.course.sites.shapes import Gradebook
from workbook.course.statuses import EXCUSED, GRADED
from workbook.course.store import Store
from workbook.course.students import Seat, Student, some
from workbook.course.work import digest

GRADEBOOK, FEEDBACK, WORKSHEET = "gradebook.csv", "feedback-upload.zip", "worksheet.json"
LEFT_ALONE = ("EX", "N/A", "EXEMPT")
FEEDBACK_NAMES: dict[str, Callable[[Student], str | None]] = {
    canvas.NAME: canvas.feedback_name,
    moodle.NAME: moodle.feedback_name,
}

# By a digest of a worksheet's row, each grade that has been put in it.
Written = dict[str, list[str]]


@dataclass
class Filling:
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cells: dict[Seat, str] = field(default_factory=dict)
    withheld: int = 0


def fill(book: Gradebook, course: Course, marks: list[Mark]) -> Filling:
    """Changes nothing yet, but flags each student whose cell cannot take their score."""
    filling, decimal_mark, replaced = Filling(), _decimal_mark(book), []
    graded = [mark for mark in marks if mark.status == GRADED]
    most = max((seat.maximum or 0 for seat in book.seats), default=0)
    may_be_meant_as_is = _do_adjustments_fill_the_column(course, graded, most)
    is_passed = any(_points(mark, course) > course.max_score + 0.005 for mark in graded)
    is_in_doubt = may_be_meant_as_is and is_passed
    for mark in marks:
        if (seat := mark.student.seat) is None or mark.status not in (GRADED, EXCUSED):
            continue
        old = book.table.cell(seat.index, book.column)
        if seat.locked or old.upper() in LEFT_ALONE:
            if mark.status == GRADED:
                kept = f"is {'locked' if seat.locked else old}, and was left as it is"
                filling.notices.append(f"{mark.student.label}'s cell {kept}")
            continue
        if mark.status == EXCUSED and book.site != canvas.NAME:
            filling.notices.append(f"excuse {mark.student.label} on {book.site}: a file cannot")
            continue
        if mark.status == EXCUSED:
            value, filling.cells[seat] = None, canvas.EXCUSED
        elif is_in_doubt and _depends_on_scale(_points(mark, course), course.max_score, most):
            filling.withheld += 1
            continue
        else:
            value = _for_the_column(mark, course, seat.maximum, book.site, filling)
            filling.cells[seat] = f"{value:.2f}".replace(".", decimal_mark)
        if tables.number(old) not in (None, value):
            replaced.append(f"{mark.student.label} ({old})")
    if replaced:
        filling.notices.append(f"the copy replaces earlier grades of {'; '.join(replaced)}")
    if may_be_meant_as_is:
        filling.notices = [notice for notice in filling.notices if "scaled" not in notice]
        withheld = f"the cells that depend on it are left as they were: {filling.withheld}"
        filling.warnings.append(
            f"the column is out of {most:g}, and the labs out of {course.max_score:g}. If "
            "manual.csv holds the column's other points, put scale = false in the course file; if "
            "all scores are to be scaled, scale = true. "
            f"Until then {withheld if is_in_doubt else 'they are scaled'}"
        )
    filling.notices = [*dict.fromkeys(filling.notices)]
    return filling


def write_gradebook(results: Store, book: Gradebook, marks: list[Mark], filling: Filling) -> None:
    if book.site == moodle.NAME:
        filling.warnings += _about_an_old_worksheet(results, book, marks, filling.cells)
    for mark in marks:
        if (seat := mark.student.seat) and seat in filling.cells:
            book.table.put(seat.index, book.column, filling.cells[seat])
            if book.comments is not None:
                earlier = book.table.cell(seat.index, book.comments)
                book.table.put(seat.index, book.comments, pages.with_comment(earlier, mark))
    write_whole(results.folder / GRADEBOOK, book.table.to_bytes())


def write_feedback(results: Store, pages_of: Mapping[Student, Path]) -> str:
    """Takes the page of each author. Returns the site that takes the zip, if one does."""
    files, site = {}, ""
    for author, page in pages_of.items():
        if author.attempts and (named := FEEDBACK_NAMES.get(author.site)) and named(author):
            files[str(named(author))], site = page.read_bytes(), author.site
    if files:
        write_zip(results.folder / FEEDBACK, files)
    else:
        (results.folder / FEEDBACK).unlink(missing_ok=True)
    return site


def _points(mark: Mark, course: Course) -> float:
    """Out of the course's points, though some of the student's labs may be excused."""
    is_partial = mark.max_score and any(lab.status == EXCUSED for lab in mark.labs)
    return (mark.score or 0) * (course.max_score / mark.max_score if is_partial else 1)


def _do_adjustments_fill_the_column(course: Course, graded: list[Mark], most: float) -> bool:
    """Adjustments about as large as the column's spare points may be meant as those points."""
    has_questions = any(assignment.marked_questions for assignment in course.assignments)
    if course.scale is not None or course.extra_credit or has_questions:
        return False
    spare = most - course.max_score
    added = [sum(lab.manual.adjust for lab in mark.labs if lab.manual) for mark in graded]
    return spare > 0.005 and max(added, default=0) >= spare / 2


def _depends_on_scale(points: float, out_of: float, most: float) -> bool:
    return 0 < points < most and out_of > 0


def _for_the_column(
    mark: Mark, course: Course, most: float | None, site: str, filling: Filling
) -> float:
    value, out_of = _points(mark, course), course.max_score
    if not most:
        filling.notices.append(f"the gradebook gives no maximum, so scores are out of {out_of:g}")
    elif out_of and abs(most - out_of) > 0.005 and course.scale is not False:
        value *= most / out_of
        filling.notices.append(
            f"scores, adjustments included, were scaled to the gradebook's maximum of {most:g}"
        )
    value, review = round(value, 2), mark.student.review
    if not most and value > round(out_of, 2) and not course.extra_credit:
        review.append(f"{value:g} may be above the column's maximum, which the gradebook omits")
    elif most and value > most and not course.extra_credit:
        review.append(f"{value:g} is cut to the column's {most:g}: extra_credit would keep it")
        return most
    elif most and value > most and site == moodle.NAME:
        review.append(f"Moodle passes over {value:g} in a worksheet: enter it in its gradebook")
    return value


def _decimal_mark(book: Gradebook) -> str:
    table, places = book.table, (book.column, book.column + 1)
    cells = (table.cell(index, place) for index in table.body() for place in places)
    marks = (found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d+", cell)))
    return next(marks, "," if table.delimiter == ";" else ".")


def _about_an_old_worksheet(
    results: Store, book: Gradebook, marks: list[Mark], cells: Mapping[Seat, str]
) -> list[str]:
    """Moodle passes over a row whose grade it has changed since the worksheet was made."""
    written: Written = results.recall(WORKSHEET, Written) or _last_copy(results, book)
    stale = []
    for mark in marks:
        if (seat := mark.student.seat) and seat in cells:
            grades = written.setdefault(_row(book, seat), [])
            grades += [] if cells[seat] in grades else [cells[seat]]
            on_site = tables.number(book.table.cell(seat.index, book.column))
            if {*map(tables.number, grades)} - {None, on_site, tables.number(cells[seat])}:
                stale.append(mark.student.label)
    results.remember(WORKSHEET, written)
    warning = (
        f"an earlier run gave other grades from this same worksheet, to {some(stale)}. If you "
        "uploaded those, Moodle will pass over the new ones: download a fresh worksheet, and run "
        "this again"
    )
    return [warning] if stale else []


def _last_copy(results: Store, book: Gradebook) -> Written:
    """Release 1.0.0 kept no other trace of what it filled in."""
    try:
        copy = gradebooks.read(results.folder / GRADEBOOK, book.table.header[book.column])
    except UsageError:
        return {}
    cells = {_row(copy, seat): copy.table.cell(seat.index, copy.column) for seat in copy.seats}
    return {row: [cell] for row, cell in cells.items() if cell}


def _row(book: Gradebook, seat: Seat) -> str:
    """It holds Moodle's time stamp of the grade, so a fresh worksheet's differs."""
    places = {*range(len(book.table.header))} - {book.column, book.comments}
    return digest([book.table.cell(seat.index, place) for place in sorted(places)])
