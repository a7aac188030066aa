"""Canvas."""

import re
import unicodedata
from collections.abc import Collection
from itertools import takewhile

from workbook.course import tables
from workbook.course.sites.shapes import Gradebook, Upload, column_among, last_then_first
from workbook.course.students import Seat, Student, squashed
from workbook.course.tables import Row, Table

NAME = "Canvas"
EXCUSED = "EX"
TEST_STUDENT = "Student, Test"

ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(?:(\d+)_)?(.+)")
FROM_ID = re.compile(r"(?=_(LATE_)?(\d+)_(?:(\d+)_(.+)|((?:text|link)\.html))$)")
ASSIGNMENT = re.compile(r"(.*) \((\d+)\)")


def upload(name: str, ids: Collection[str]) -> Upload | None:
    if found := ANONYMOUS.fullmatch(name):
        owner = Student("anon", found[2], NAME, bool(found[1]), is_anonymous=True)
        file = found[4]
    elif readings := list(FROM_ID.finditer(name)):
        # In team_1_4711_90210_matmul.cu the id is 4711: the gradebook or its length says so.
        found = max(readings, key=lambda reading: (reading[2] in ids, len(reading[2]) > 2))
        owner = Student(name[: found.start()], found[2], NAME, bool(found[1]))
        file = found[4] or found[5]
    else:
        return None
    owner.file_ids += filter(None, [found[3]])
    return Upload(owner, file)


def may_be_a_groups(student: Student, seat: Seat) -> bool:
    """A group's upload has the group's name, and one member's id."""
    spellings = {_letters(name) for name in (seat.name, *seat.name.replace(",", " ").split())}
    without_accented = _letters(re.sub(r"[^ -~]", "", seat.name))
    return bool(seat.name) and _letters(student.name) not in (*spellings, without_accented)


def _letters(name: str) -> str:
    return "".join(sorted(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold()))))


def feedback_name(author: Student) -> str | None:
    """Canvas takes the first two numbers for the student and for one of their uploads."""
    if not author.file_ids:
        return None
    name = (
        "anon" if author.is_anonymous else re.sub(r"^(\d*|anon)$", "student", squashed(author.name))
    )
    return f"{name}_{author.id}_{author.file_ids[0]}_feedback.html"


def is_header(row: Row, _: Row) -> bool:
    return "id" in row and ("student" in row or "lastname" in row)


def gradebook(table: Table, column: str | None) -> Gradebook:
    found = {place: ASSIGNMENT.fullmatch(name) for place, name in enumerate(table.header)}
    place = column_among(table, {i: title.groups() for i, title in found.items() if title}, column)
    # "Points Possible" is in the user's language. It has no id, and its cell is a number.
    above = takewhile(lambda index: not table.cell(index, "ID"), table.body())
    maximum = next(filter(None, (tables.number(table.cell(i, place)) for i in above)), None)
    seats = []
    for index in table.body():
        identity, *others = table.texts(index, "ID", "SIS User ID", "SIS Login ID", "Email address")
        if identity:
            name = last_then_first(table, index, "Student", "LastName", "FirstName")
            others += table.texts(index, "ID number", "Username")
            seats.append(Seat(index, identity.removesuffix(".0"), name, maximum, tuple(others)))
    return Gradebook(NAME, table, place, seats)
