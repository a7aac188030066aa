"""Blackboard Learn, in its Original form."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from workbook.base.errors import UsageError
from workbook.course import archives, tables
from workbook.course.archives import Entry
from workbook.course.sites.shapes import Gradebook, Upload, column_among, last_then_first
from workbook.course.students import Seat, Student, fold
from workbook.course.tables import Row, Table

NAME = "Blackboard"

# The title and the user name, the attempt's time, and the file unless it is the receipt.
ATTEMPT = re.compile(r"(.+?)_attempt_(\d{4}-\d\d-\d\d)-(\d\d-\d\d-\d\d)(?:\.txt|_(.+))")
NAME_IN_RECEIPT = re.compile(r"[^:\n]*: *(.*?) *\(([^()\n]+)\)\s*$", re.MULTILINE)
COLUMN = re.compile(r"(.*?) *\[[^:\]]*: *([\d.,]+) +([^\]]*)\] *(?:\| *(\d+))?")
NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")


class Download:
    """Both a title and a user name may hold _, so it takes all the names to tell them apart."""

    def __init__(self, tops: Iterable[Entry], user_names: Collection[str]) -> None:
        self.full_names: dict[str, str] = {}
        stems = set()
        for top in tops:
            if found := ATTEMPT.fullmatch(top.path):
                stems.add(found[1])
                if found[4] is None and top.kind == "file":
                    self._read_receipt(top)
        known = {*map(fold, (*user_names, *self.full_names))}
        cuts = [cut for stem in stems for cut in _cuts(stem)]
        self._with_known_users = Counter(title for title, user in cuts if fold(user) in known)
        self._with_any_users = Counter(title for title, _ in cuts)

    def upload(self, name: str) -> Upload | None:
        if not (found := ATTEMPT.fullmatch(name)):
            return None
        _, user = max(_cuts(found[1]), key=self._likelihood, default=("", found[1]))
        owner = Student(user, user, NAME, full_name=self.full_names.get(user, ""))
        return Upload(owner, found[4], f"{found[2]} {found[3].replace('-', ':')}")

    def _likelihood(self, cut: tuple[str, str]) -> tuple[int, int, int]:
        return self._with_known_users[cut[0]], self._with_any_users[cut[0]], len(cut[0])

    def _read_receipt(self, receipt: Entry) -> None:
        try:
            text = receipt.read(1000).decode("utf-8-sig", errors="replace")
        except archives.DAMAGE:
            return
        if found := NAME_IN_RECEIPT.match(text):
            self.full_names[found[2]] = found[1]


def _cuts(stem: str) -> list[tuple[str, str]]:
    return [(stem[:i], stem[i + 1 :]) for i, letter in enumerate(stem[:-1]) if letter == "_"]


def is_header(row: Row, _: Row) -> bool:
    return any(re.search(r"\[[^:\]]*:.*\d.*\]", cell) for cell in row) and (
        "username" in row or any(re.search(r"\| *\d+$", cell) for cell in row)
    )


def gradebook(table: Table, column: str | None) -> Gradebook:
    if table.column("Username") is None:
        raise UsageError(f"{table.path} has no column Username, by which Blackboard goes")
    found = {i: title for i, name in enumerate(table.header) if (title := COLUMN.fullmatch(name))}
    titles = {
        place: (title[1], title[4] or title[1])
        for place, title in found.items()
        if title[1] not in ("Total", "Weighted Total")
    }
    place = column_among(table, titles, column)
    if place in found and found[place][3].casefold() in NOT_POINTS:
        raise UsageError(
            f"{table.path} shows {found[place][1]} as {found[place][3]}: "
            "set the column's primary display to Score, and download it again"
        )
    maximum = tables.number(found[place][2]) if place in found else None
    seats = []
    for index in table.body():
        user, *others = table.texts(index, "Username", "Student ID", "Email")
        if user:
            name = last_then_first(table, index, "Last Name", "First Name")
            seats.append(Seat(index, user, name, maximum, tuple(others)))
    table.is_all_quoted = True  # Blackboard takes no other.
    return Gradebook(NAME, table, place, seats, table.column("Feedback to Learner"))
