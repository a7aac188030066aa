"""The sheet in which written answers are marked. The grader only ever adds rows and columns."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.base.files import write_whole
from workbook.course import tables
from workbook.course.questions import PREDICTION, Question
from workbook.course.settings import Assignment
from workbook.course.store import Store
from workbook.course.students import Directory, Student
from workbook.course.tables import Table
from workbook.model.labs import Lab

# A sheet of another format would have other headings, so these stand for its version.
HEADING = re.compile(r"(?:q(?:uestion)? ?(\d+)|prediction)(?: ?\(of ([\d.,]+)\))?( comments?)?")


@dataclass(frozen=True)
class Given:
    points: float | None = None
    comment: str = ""


@dataclass
class Sheet:
    given: dict[Student, dict[str, Given]] = field(default_factory=dict)  # By author and label.
    warnings: list[str] = field(default_factory=list)


def path_of(results: Store, lab: Lab) -> Path:
    return results.folder / f"written-{lab.number}.csv"


def column_name(question: Question) -> str:
    return PREDICTION if question.label == PREDICTION else f"Q{question.label}"


def open_for(
    results: Store, assignment: Assignment, to_mark: list[Student], everyone: Directory
) -> Sheet:
    """Reads the marks, and sees that each question has columns and each of `to_mark` a row."""
    path, questions = path_of(results, assignment.lab), assignment.marked_questions
    if not path.exists():
        if not questions:
            return Sheet()
        write_whole(path, "\N{BYTE ORDER MARK}" + tables.to_csv([("student", "key")]))  # For Excel.
    table = tables.read(path, lambda row, _: "student" in row or "key" in row, "student and key")
    table.require_utf8()
    before = table.to_bytes()
    places = _columns(table, questions)
    if not questions:
        return Sheet()

    sheet, listed = Sheet(), set()
    for index in table.body():
        try:
            if author := _author(table, index, everyone):
                listed.add(author)
            elif table.is_a_summary(index) or not any(table.texts(index, "student", "key")):
                continue
            given = _read_row(table, index, questions, places)
            if any(it != Given() for it in given.values()):
                _take(sheet, table, index, author, given)
        except ValueError as error:
            raise table.error(index, str(error)) from error
    for author in (author for author in to_mark if author not in listed):
        table.rows.append([])
        for column, text in (("student", author.label), ("key", author.key)):
            if (place := table.column(column)) is not None:
                table.put(len(table.rows) - 1, place, tables.as_text(text))
    if table.to_bytes() != before:
        for row in filter(any, table.rows[table.header_index :]):
            row += [""] * (len(table.header) - len(row))
        write_whole(path, table.to_bytes())
    return sheet


# By a question's label, and whether it is the column for comments.
Places = dict[tuple[str, bool], int]


def _columns(table: Table, questions: list[Question]) -> Places:
    places: Places = {}
    worth = {question.label: question.points for question in questions}
    for place, name in enumerate(table.header):
        if not (found := HEADING.fullmatch(tables.plain(name))):
            continue
        label, is_comment = found[1] or PREDICTION, bool(found[3])
        if places.setdefault((label, is_comment), place) != place:
            raise table.error(table.header_index, f"there are two columns like {name}")
        if is_comment or not any(table.cell(index, place) for index in table.body()):
            continue
        if label not in worth:
            raise UsageError(
                f"{table.path} has marks under {name}, to which the course gives no points: "
                "give the --course file that does, or empty that column"
            )
        if found[2] and tables.number(found[2]) != round(worth[label], 2):
            raise UsageError(
                f"{table.path} has marks under {name}, which is now out of {worth[label]:g}: "
                "convert the marks, and put that number in the heading"
            )
    for question in questions:
        name = column_name(question)
        headings = (f"{name} (of {tables.figure(question.points)})", f"{name} comment")
        for is_comment, heading in zip((False, True), headings, strict=True):
            end = max(map(len, table.rows))  # Past any cell that the marker has used.
            table.put(
                table.header_index, places.setdefault((question.label, is_comment), end), heading
            )
    return places


def _read_row(
    table: Table, index: int, questions: list[Question], places: Places
) -> dict[str, Given]:
    comments = (table.cell(index, places[question.label, True]) for question in questions)
    if len(table.rows[index]) > len(table.header) and any(map(str.isdecimal, comments)):
        raise ValueError("it has too many cells: put quotes around a mark such as 2,5")
    return {
        question.label: Given(
            table.number(index, places[question.label, False], 0, question.points),
            table.cell(index, places[question.label, True]),
        )
        for question in questions
    }


def _author(table: Table, index: int, everyone: Directory) -> Student | None:
    """By the key, unless a spreadsheet has spoilt it."""
    key, name = table.texts(index, "key", "student")
    by_key, by_name = everyone.authors_named(key), everyone.authors_named(name)
    if by_key and by_name and not {*by_key} & {*by_name}:
        raise ValueError(f"{key} is not the key of {name}: was one column sorted by itself?")
    found = by_key if len(by_key) == 1 else by_name
    if len(found) > 1:
        raise ValueError(f"{name!r} may be {' or '.join(s.key for s in found[:5])}: give the key")
    return found[0] if found else None


def _take(
    sheet: Sheet, table: Table, index: int, author: Student | None, given: dict[str, Given]
) -> None:
    if author is None:
        word = next(filter(None, table.texts(index, "student", "key")), "")
        nobody = f"there is no student {word!r}, so these marks are not used"
        sheet.warnings.append(str(table.error(index, nobody)))
    elif sheet.given.setdefault(author, given) != given:
        raise ValueError(f"{author.label} already has a row with other marks")
