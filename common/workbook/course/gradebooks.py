"""Opens the gradebook of whichever site it is from."""

from collections.abc import Callable
from pathlib import Path

from workbook.course import tables
from workbook.course.sites import blackboard, brightspace, canvas, moodle
from workbook.course.sites.shapes import Gradebook, no_column
from workbook.course.tables import Row, Table

# Moodle's is last, since in another language it is known only by its shape.
SITES: list[tuple[Callable[[Row, Row], bool], Callable[[Table, str | None], Gradebook]]] = [
    (canvas.is_header, canvas.gradebook),
    (brightspace.is_header, brightspace.gradebook),
    (blackboard.is_header, blackboard.gradebook),
    (moodle.is_header, moodle.gradebook),
]
EXPECTED = (
    "Student and ID (Canvas), Identifier (Moodle), Username and a column with its Total Pts "
    "(Blackboard), or OrgDefinedId or Username and a Points Grade (Brightspace)"
)


def read(path: Path, column: str | None, comments: str | None = None) -> Gradebook:
    table = tables.read(path, lambda *rows: any(is_its(*rows) for is_its, _ in SITES), EXPECTED)
    header = [*map(tables.plain, table.header)]
    after = [table.rows[index] for index in table.body()[:1]] or [[]]
    book = next(open_it for is_its, open_it in SITES if is_its(header, after[0]))(table, column)
    if comments:
        book.comments = table.column(comments)
        if book.comments in (None, book.column):
            raise no_column(table, comments, table.header, "comments with --comments")
    return book
