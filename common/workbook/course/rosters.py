"""The instructor's list of who is who: repositories, groups and anonymous ids."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbook.course import tables
from workbook.course.students import Directory, Seat, Student, fold, forget_times_if_none, some
from workbook.course.tables import Row, Table

# The headings of GitHub Classroom's files, Classroom 50's and Canvas's groups, and plain ones.
STUDENT = (
    *("student", "roster identifier", "identifier", "canvas user id", "id", "student id"),
    *("user id", "orgdefinedid", "login", "login id", "email", "email address", "username"),
)
NAME = ("name", "full name")
HANDLE = (
    *("submission", "student repository name", "repository", "github username", "github"),
    *("anonymous id", "username"),
)
GROUP = ("group", "group name", "team", "team name")
HANDED_IN = ("handed in", "submission timestamp")
EXPECTED = "student (or identifier, id, email), and submission (or github_username) or group"


@dataclass
class Roster:
    table: Table
    seats: list[Seat]

    def complete(self, rows: Sequence[Seat]) -> list[str]:
        """Adds what it knows to the gradebook's rows. Returns what the instructor should know."""
        directory = Directory(Student(row.name, row.id, seat=row) for row in rows)
        lines: dict[Seat, int] = {}
        strangers = []
        for listed in self.seats:
            matches = map(directory.all_named, listed.other_names or [listed.name])
            row = next((found[0].seat for found in matches if len(found) == 1), None)
            if row is None:
                strangers.append(listed.id or listed.name)
                continue
            if row.team and listed.team and row.team != listed.team:
                problem = f"{row.name} is in another group on line {lines[row]}"
                raise self.table.error(listed.index, problem)
            lines[row] = self.table.lines[listed.index]
            row.handles += listed.handles
            row.other_names += listed.other_names
            row.team = listed.team or row.team
            row.handed_in = listed.handed_in or row.handed_in or listed.handed_in
        who = some(strangers)
        return [f"in the roster, but in no one row of the gradebook: {who}"] if strangers else []


def read(path: Path) -> Roster:
    table = tables.read(path, _is_header, EXPECTED)
    table.require_utf8()
    headings = [*map(tables.plain, table.header)]

    def cells(index: int, wanted: Sequence[str]) -> list[str]:
        places = (headings.index(name) for name in wanted if name in headings)
        return [cell for place in places if (cell := table.cell(index, place).removeprefix("#"))]

    seats = []
    for index in table.body():
        ids, handles = cells(index, STUDENT), cells(index, HANDLE)
        in_two_parts = ", ".join(cells(index, ("last name", "first name")))
        if name := next(filter(None, [*cells(index, NAME), in_two_parts, *ids, *handles]), ""):
            seat = Seat(index, next(iter(ids), ""), name, None, tuple(ids), handles=tuple(handles))
            seat.team = next(iter(cells(index, GROUP)), "")
            seat.handed_in = next(iter(cells(index, HANDED_IN)), "")
            seats.append(seat)
    forget_times_if_none(seats)
    return Roster(table, seats)


def common_prefix(names: Sequence[str], seats: Sequence[Seat]) -> str:
    """A repository is called ASSIGNMENT-USER or ASSIGNMENT-GROUP, and each part may hold -."""
    known = {slug(name) for seat in seats for name in (*seat.handles, seat.team)} - {""}
    prefixes = Counter(
        name[:place]
        for name in map(slug, names)
        for place in range(len(name))
        if name[place:] in known and name[:place][-1:] in ("", "-")
    )
    return min(
        prefixes, key=lambda prefix: (-prefixes[prefix], not prefix, len(prefix)), default=""
    )


def slug(name: str) -> str:
    return re.sub(r"[\W_]+", "-", fold(name)).strip("-")


def _is_header(row: Row, _: Row) -> bool:
    headings = {*row}
    says_who = not headings.isdisjoint((*STUDENT, *NAME, "last name"))
    return says_who and not headings.isdisjoint((*HANDLE, *GROUP, *HANDED_IN))
