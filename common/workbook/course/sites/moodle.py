"""Moodle. Its worksheet is in the user's language, and other than English goes by position."""

import re

from workbook.course import tables
from workbook.course.sites.shapes import Gradebook, Upload, no_column
from workbook.course.students import Seat, Student, forget_times_if_none, squashed, words_of
from workbook.course.tables import Row, Table

NAME = "Moodle"

FOLDER = re.compile(r"(.*?)_(\d+)_assignsubmission_(?:file|onlinetext|comments)_?(.*)")
PARTICIPANT = re.compile(r"\s*([^\W\d][^\d]*?)(\d+)\s*")  # "Participant 123456", in any language.
MOMENT = re.compile(r"[^<\n]{0,40}\b20\d\d(?!\d)[^<\n]{0,30}")
EXTENSION = re.compile(r"Extension granted until:? *(.+?)(?: - |$)", re.IGNORECASE)
STATUS = ("status", "statut", "estado", "stato", "stav", "tila", "durum", "статус")


def upload(name: str) -> Upload | None:
    if not (found := FOLDER.fullmatch(name)):
        return None
    is_anonymous = squashed(found[1]) == "participant"
    return Upload(Student(found[1], found[2], NAME, is_anonymous=is_anonymous), found[3] or name)


def group_before(name: str, seat: Seat) -> str:
    """Older releases give a group's work to each member, in a folder called GROUP-MEMBER."""
    spelt = (group.replace("_", " ") for group in seat.groups if group)
    return next((group for group in spelt if name.startswith(f"{group}-")), "")


def is_anonymous(name: str, book: Gradebook, seat: Seat) -> bool:
    """Whether that is the worksheet's own word for a participant."""
    found = PARTICIPANT.fullmatch(_identifier(book.table, seat.index))
    if group := group_before(name, seat):
        name = name[len(group) :]
    return re.sub(r"\d+$", "", squashed(name)) in ("participant", found and squashed(found[1]))


def may_be(student: Student, book: Gradebook, seat: Seat) -> bool:
    """Groups and participants are numbered alike, so beside the id the names must agree."""
    names = (student.name, seat.name)
    if any(is_anonymous(name, book, seat) or not words_of(name) for name in names):
        return True
    return bool(words_of(student.name) & words_of(seat.name))


def feedback_name(author: Student) -> str | None:
    return f"{author.name.replace('_', ' ')}_{author.id}_assignsubmission_file_feedback.html"


def is_header(row: Row, after: Row) -> bool:
    """In another language, it is known by five headings above a participant."""
    is_translated = len(row) >= 5 and all(row[:5]) and after and PARTICIPANT.fullmatch(after[0])
    return "identifier" in row or bool(is_translated)


def gradebook(table: Table, column: str | None) -> Gradebook:
    place = table.column(column or "Grade")
    if place is None:
        raise no_column(table, column or "Grade", table.header)
    seats = []
    for index in table.body():
        if identifier := PARTICIPANT.fullmatch(_identifier(table, index)):
            seat = Seat(index, identifier[2], "", _maximum(table, index, place))
            if _is_english(table):
                _read_by_heading(table, seat)
            else:
                _read_by_position(table, seat, place)
            seat.other_names += (_identifier(table, index),)
            seats.append(seat)
    forget_times_if_none(seats)
    return Gradebook(NAME, table, place, seats, table.column("Feedback comments"))


def _is_english(table: Table) -> bool:
    return table.column("Identifier") is not None


def _identifier(table: Table, index: int) -> str:
    return table.cell(index, "Identifier" if _is_english(table) else 0)


def _read_by_heading(table: Table, seat: Seat) -> None:
    seat.name, status, group = table.texts(seat.index, "Full name", "Status", "Group")
    seat.other_names = tuple(table.texts(seat.index, "Email address", "ID number", "Username"))
    seat.late = bool(re.search(r"\blate\b", status, re.IGNORECASE))
    seat.locked = table.cell(seat.index, "Grade can be changed").casefold() == "no"
    seat.groups, seat.is_a_draft = (group,), status.casefold().startswith("draft")
    seat.handed_in = table.cell(seat.index, "Last modified (submission)").removeprefix("-")
    granted = EXTENSION.search(status)
    # The column is there if some student's due date is overridden.
    seat.extension = granted[1] if granted else table.cell(seat.index, "Due date").removeprefix("-")


def _read_by_position(table: Table, seat: Seat, grade: int) -> None:
    cells = table.texts(seat.index, *range(len(table.header)))
    has_names = table.header[1].casefold() not in STATUS
    seat.name = cells[1] if has_names else ""
    seat.other_names = tuple(cell for cell in cells[1:grade] if "@" in cell)
    seat.groups = tuple(cells[2:grade])
    seat.handed_in = next(filter(MOMENT.fullmatch, cells[grade:]), "")
    # The only date in a status is that of an extension.
    remarks = (part.partition(": ")[2] for cell in cells[1:grade] for part in cell.split(" - "))
    seat.extension = next(filter(MOMENT.fullmatch, remarks), "")


def _maximum(table: Table, index: int, grade: int) -> float | None:
    cell = table.cell(index, table.column("Maximum grade") or grade + 1)
    if cell and tables.number(cell) is None:
        raise table.error(index, f"the maximum grade must be a number of points, not {cell!r}")
    return tables.number(cell)
