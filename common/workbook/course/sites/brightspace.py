"""Brightspace. The id in its downloads is not in its gradebook, so students go by their names."""

import re

from workbook.course import tables
from workbook.course.sites.shapes import Gradebook, Upload, column_among, last_then_first
from workbook.course.students import Seat, Student, squashed
from workbook.course.tables import Row, Table

NAME = "Brightspace"
INDEX = "index.html"

# The id; the name, or a group's and its uploader's; the date and time; in a flat zip, the file.
UPLOAD = re.compile(
    r"(\d+)-\d+ - (.+?) - ((?:(?! - ).)*\b20\d\d\b(?:(?! - ).)*\d(?:(?! - ).)*)(?: - (.+))?"
)
CLOCK = re.compile(r"\b(\d\d?)(?: ?h ?|[._])?(\d\d)(?= ?(?:[ap]\.? ?m\.?|h)?$)", re.IGNORECASE)
COLUMN = re.compile(r"(.*?) Points Grade(?: *<.*?(?:Max ?Points: *([\d.,]+).*)?>)?", re.IGNORECASE)


def upload(name: str) -> Upload | None:
    if not (found := UPLOAD.fullmatch(name)):
        return None
    owner = Student(found[2].split(" - ")[0], found[1], NAME)
    return Upload(owner, found[4] or name, CLOCK.sub(r"\1:\2", " ".join(found[3].split())))


def is_named(name: str, seat: Seat) -> bool:
    parts = seat.name.split(", ", 1)
    return squashed(name) in (squashed(" ".join(parts)), squashed(" ".join(parts[::-1])))


def is_header(row: Row, _: Row) -> bool:
    has_key = "orgdefinedid" in row or "username" in row
    return has_key and ("end-of-line indicator" in row or any(map(COLUMN.fullmatch, row)))


def gradebook(table: Table, column: str | None) -> Gradebook:
    found = {i: title for i, name in enumerate(table.header) if (title := COLUMN.fullmatch(name))}
    titles = {i: (title[1], f"{title[1]} Points Grade") for i, title in found.items()}
    place = column_among(table, titles, column)
    maximum = tables.number(found[place][2] or "") if place in found else None
    seats = []
    for index in table.body():
        cells = table.texts(index, "OrgDefinedId", "Org Defined ID", "Username", "Email")
        if names := tuple(filter(None, (cell.removeprefix("#") for cell in cells))):
            name = last_then_first(table, index, "Last Name", "First Name")
            seats.append(Seat(index, names[0], name, maximum, names[1:]))
    return Gradebook(NAME, table, place, seats)
