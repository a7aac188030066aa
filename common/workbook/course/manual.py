"""The instructor's own scores and exceptions. The grader never writes over their file."""

import difflib
import re
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.base.text import encodable
from workbook.course import dates, tables
from workbook.course.settings import Assignment, Course
from workbook.course.students import Directory, Student
from workbook.course.tables import Row, Table
from workbook.model.labs import Lab, find_lab

FILE = "manual.csv"
COLUMNS = ("student", "lab", "score", "adjust", "note")  # Those that a new file has.
MORE_COLUMNS = ("code", "extension", "days late", "excused")
WHO = ("student", "key", "id", "login", "username", "email", "email address", "name", "group")
YES, NO = ("yes", "y", "x", "true", "1", "ex", "excused"), ("", "no", "n", "false", "0", "-")
MOST_DAYS = 366


@dataclass(frozen=True)
class Manual:
    score: float | None = None  # In place of the lab's whole score.
    adjust: float = 0  # Added to it.
    note: str = ""  # The student sees it.
    code: float | None = None  # In place of the stages' points alone.
    extension: str = ""  # The student's own due date.
    days_late: int | None = None  # In place of what the site's times give.
    excused: bool = False

    @property
    def judgements(self) -> dict[str, float]:
        """The figures that are about the work, and not about the student."""
        figures = {"score": self.score, "code": self.code, "days_late": self.days_late}
        given = {name: figure for name, figure in figures.items() if figure is not None}
        return given | ({"adjust": self.adjust} if self.adjust else {})

    @property
    def replaces_the_code(self) -> bool:
        return self.excused or self.score is not None or self.code is not None

    @property
    def is_only_a_penalty(self) -> bool:
        return not self.replaces_the_code and self.adjust <= 0


SET_ONCE = ("score", "code", "extension", "days_late")


@dataclass
class ManualScores:
    """A row that names a group is each member's, under any row of their own."""

    own: dict[tuple[Student, Lab], Manual] = field(default_factory=dict)
    shared: dict[tuple[Student, Lab], Manual] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def of(self, student: Student, lab: Lab) -> Manual | None:
        shared, own = self.shared.get((student, lab)), self.own.get((student, lab))
        return _joined(shared, own) if shared and own else shared or own


def read(path: Path, course: Course, directory: Directory) -> ManualScores:
    if not path.exists():
        path.write_text(tables.to_csv([COLUMNS]), encoding="utf-8")
    table = tables.read(path, _is_header, ", ".join(COLUMNS))
    scores = ManualScores(warnings=[*filter(None, [table.warning])], notices=_passed_over(table))
    seen: dict[object, int] = {}
    for index in table.body():
        try:
            if "".join(table.rows[index][len(table.header) :]).strip():
                raise ValueError("it has too many cells: put quotes around one that holds a comma")
            word = next(filter(None, (table.cell(index, column) for column in WHO)), "")
            if _is_a_total(table, index, word, directory):
                continue
            named, is_one = directory.one_or_a_group(word), bool(directory.all_named(word))
            _require_one_person(table, index, named, directory)
            if table.cell(index, "adjust") and re.fullmatch(r"\d\d?", table.cell(index, "note")):
                comma = "its note is a number: if that is the end of the adjustment, add quotes"
                scores.warnings.append(str(table.error(index, comma)))
            for assignment in _assignments(table, index, course):
                row = _manual(table, index, assignment, course)
                for student in named:
                    _add(scores.own if is_one else scores.shared, student, assignment.lab, row)
                same = seen.setdefault((named[0], assignment.lab, row), index)
                if same != index and row.adjust:
                    twice = f"it repeats line {table.lines[same]}, and both count"
                    scores.warnings.append(str(table.error(index, twice)))
        except (ValueError, UsageError) as error:
            table.require_utf8(index)
            raise table.error(index, str(error)) from error
    return scores


def _is_header(row: Row, _: Row) -> bool:
    has_values = not {*COLUMNS[2:], *MORE_COLUMNS}.isdisjoint(row)
    return "student" in row or (has_values and not {*WHO}.isdisjoint(row))


def _passed_over(table: Table) -> list[str]:
    """Others are the instructor's own, unless one looks like a slip of the pen."""
    known = (*COLUMNS, *MORE_COLUMNS)
    absent = [name for name in known if table.column(name) is None]
    others = [name for name in table.header if name and tables.plain(name) not in (*known, *WHO)]
    for name in others:
        heading = tables.plain(name).split("(")[0].strip()
        if close := difflib.get_close_matches(heading, absent, n=1, cutoff=0.75):
            raise table.error(table.header_index, f"is {name!r} meant as {close[0]}? Rename it")
    filled = [
        name
        for place, name in enumerate(table.header)
        if name in others and any(table.cell(index, place) for index in table.body())
    ]
    return [f"{table.path}: these columns are passed over: {', '.join(filled)}"] if filled else []


def _require_one_person(
    table: Table, index: int, named: list[Student], directory: Directory
) -> None:
    for word in table.texts(index, *WHO):
        if (found := directory.all_named(word)) and {*found}.isdisjoint(named):
            raise ValueError(f"it names both {named[0].label} and {found[0].label}")


def _is_a_total(table: Table, index: int, word: str, directory: Directory) -> bool:
    """It says so, or else it is the last row and has no name, lab or note."""
    if directory.all_named(word) or directory.group_named(word):
        return False
    is_bare = not word and not table.cell(index, "note") and index == table.body()[-1]
    return table.is_a_summary(index) or (is_bare and _adds_up(table, index))


def _adds_up(table: Table, index: int) -> bool:
    def figure(row: int, column: str) -> float:
        return tables.number(table.cell(row, column)) or 0

    return all(
        abs(figure(index, column) - sum(figure(row, column) for row in table.body()[:-1])) < 0.011
        for column in ("score", "adjust", "code")
        if table.cell(index, column)
    )


def _assignments(table: Table, index: int, course: Course) -> list[Assignment]:
    """A row with no lab and no points is about all of them."""
    if word := table.cell(index, "lab").removesuffix(".0").removesuffix(",0").replace(" ", ""):
        lab = find_lab(word)
        if lab not in course.labs:
            raise ValueError(f"lab {lab.number} is not among those being graded")
        return [course.assignments[course.labs.index(lab)]]
    if len(course.labs) > 1 and any(table.texts(index, "score", "adjust", "code")):
        raise ValueError("the lab is missing")
    return list(course.assignments)


def _manual(table: Table, index: int, assignment: Assignment, course: Course) -> Manual:
    if table.cell(index, "score") and table.cell(index, "adjust"):
        raise ValueError("give a score or an adjustment, not both; and put quotes around 8,5")
    note, excused = table.cell(index, "note"), table.cell(index, "excused")
    if note != encodable(note):
        raise ValueError("the note is not UTF-8 text")
    if excused.casefold() not in (*YES, *NO):
        raise ValueError(f"excused must be yes or no, not {excused!r}")
    days_late = table.number(index, "days late", 0, MOST_DAYS)
    if days_late is not None and days_late != int(days_late):
        raise ValueError(f"days_late must be a whole number, not {days_late:g}")
    if days_late and not course.late.cost_of_a_day(assignment.max_score):
        raise ValueError("days_late needs a penalty, under [late] in the --course file")
    most = assignment.max_score
    return Manual(
        table.number(index, "score", 0, most),
        table.number(index, "adjust", -most, most) or 0,
        note,
        table.number(index, "code", 0, assignment.code_points),
        _extension(table, index, assignment, course),
        None if days_late is None else int(days_late),
        excused.casefold() in YES,
    )


def _extension(table: Table, index: int, assignment: Assignment, course: Course) -> str:
    if not (cell := table.cell(index, "extension")):
        return ""
    if assignment.due is None:
        raise ValueError("an extension needs a due date, in the --course file")
    days = tables.number(cell.casefold().removesuffix("s").removesuffix("day"))
    if days is not None and not 0 <= days <= MOST_DAYS:
        raise ValueError(f"an extension is a date, or up to {MOST_DAYS} days, not {cell!r}")
    try:
        due = dates.parse(cell, course.zone) if days is None else assignment.due + timedelta(days)
    except ValueError as error:
        raise ValueError(f"{error}; or give a number of days") from error
    if due < assignment.due:
        raise ValueError(f"the extension is before the due date, {dates.shown(assignment.due)}")
    return dates.shown(due)


def _add(rows: dict[tuple[Student, Lab], Manual], student: Student, lab: Lab, row: Manual) -> None:
    earlier = rows.get((student, lab), Manual())
    for name in SET_ONCE:
        if len({getattr(earlier, name), getattr(row, name)} - {None, ""}) > 1:
            raise ValueError(f"{student.label} already has another {name} for lab {lab.number}")
    rows[student, lab] = _joined(earlier, row)


def _joined(earlier: Manual, later: Manual) -> Manual:
    kept = {name: getattr(earlier, name) for name in SET_ONCE if getattr(later, name) in (None, "")}
    return replace(
        replace(later, **kept),
        adjust=earlier.adjust + later.adjust,
        note="\n".join(filter(None, [earlier.note, later.note])),
        excused=earlier.excused or later.excused,
    )
