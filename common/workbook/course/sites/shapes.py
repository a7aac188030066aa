"""What each site's module makes of its files."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbook.base.errors import UsageError
from workbook.course.students import Seat, Student, fold
from workbook.course.tables import Table


@dataclass(frozen=True)
class Upload:
    """A file or folder at the top of a download."""

    owner: Student
    file: str | None  # The name that the student gave it. None: it is the site's own.
    time: str = ""  # Of its attempt, where the site keeps several.


@dataclass
class Gradebook:
    site: str
    table: Table
    column: int
    seats: list[Seat]
    comments: int | None = None  # The column for feedback.


def column_among(table: Table, titles: Mapping[int, tuple[str, ...]], wanted: str | None) -> int:
    """`titles` has each assignment's column, with the names that it goes by."""
    places = [
        place
        for place, names in titles.items()
        if wanted is None or fold(wanted) in map(fold, (table.header[place], *names))
    ]
    if len(places) == 1:
        return places[0]
    if wanted and not places and (added := table.column(wanted)) is not None:
        return added
    raise no_column(table, wanted, [table.header[place] for place in titles])


def no_column(
    table: Table, wanted: str | None, choices: list[str], what: str = "grades with --column"
) -> UsageError:
    problem = f"has no one column {wanted!r}" if wanted else "has no one assignment"
    listed = "".join(f"\n  {name}" for name in choices if name)
    return UsageError(f"{table.path} {problem}. Name the column for the {what}:{listed}")


def last_then_first(table: Table, index: int, *columns: str) -> str:
    return ", ".join(filter(None, table.texts(index, *columns)))
