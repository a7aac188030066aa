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
SUBMISSION_FIELD = re.compile(r"^Submission Field:\s*(\S.*)", re.MULTILINE)
RECEIPTS_START = 2000
COLUMN = re.compile(r"(.*?) *\[[^:\]]*: *([\d.,]+) +([^\]]*)\] *(?:\| *(\d+))?")
NOT_POINTS = ("percentage", "letter", "text", "complete/incomplete")


class Download:
    """Both a title and a user name may hold _, so it may take all the names to tell them apart."""

    def __init__(self, tops: Iterable[Entry], user_names: Collection[str]) -> None:
        self._receipts: dict[str, tuple[str, str]] = {}  # By stem, the user name and the full one.
        self._with_text: set[str] = set()  # Receipts in which the student has typed.
        stems = set()
        for top in tops:
            if found := ATTEMPT.fullmatch(top.path):
                stems.add(found[1])
                if found[4] is None and top.kind == "file":
                    self._read_receipt(found[1], top)
        known = {*map(fold, (*user_names, *(user for user, _ in self._receipts.values())))}
        cuts = [cut for stem in stems for cut in _cuts(stem)]
        self._with_known_users = Counter(title for title, user in cuts if fold(user) in known)
        self._with_any_users = Counter(title for title, _ in cuts)

    def upload(self, name: str) -> Upload | None:
        if not (found := ATTEMPT.fullmatch(name)):
            return None
        user, full_name = self._receipts.get(found[1]) or (self._user_in(found[1]), "")
        owner = Student(user, user, NAME, full_name=full_name)
        file = found[4] or ("submission field.txt" if name in self._with_text else None)
        return Upload(owner, file, f"{found[2]} {found[3].replace('-', ':')}")

    def _user_in(self, stem: str) -> str:
        """If two of the gradebook's fit alike, it gives a name that is neither's."""
        fits = {
            user: (self._with_known_users[title], self._with_any_users[title])
            for title, user in _cuts(stem)
        }
        best = max(fits.values(), default=(0, 0))
        users = [user for user in fits if fits[user] == best] or [stem]
        return " or ".join(users) if best[0] else users[-1]

    def _read_receipt(self, stem: str, receipt: Entry) -> None:
        try:
            text = receipt.read(RECEIPTS_START).decode("utf-8-sig", errors="replace")
        except archives.DAMAGE:
            return
        typed = SUBMISSION_FIELD.search(text)
        if typed and not typed[1].startswith(("There is no student submission", "Comments:")):
            self._with_text.add(receipt.path)
        if (found := NAME_IN_RECEIPT.match(text)) and stem.endswith(f"_{found[2]}"):
            self._receipts[stem] = found[2], found[1]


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
