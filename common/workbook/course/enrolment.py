"""Gives each submission its row of the gradebook or roster, and a group's to each member."""

from collections.abc import Callable, Iterable, Sequence

from workbook.course import rosters
from workbook.course.sites import brightspace, canvas, moodle
from workbook.course.sites.shapes import Gradebook
from workbook.course.students import Seat, Student, fold, loose, squashed

ANONYMOUS_ON_CANVAS = (
    "Canvas's gradebook has no anonymous ids. Once the grades are posted, "
    "download the submissions again and run the same command: all marks carry over"
)


def enrol(
    submitters: list[Student], seats: Sequence[Seat], book: Gradebook | None
) -> list[Student]:
    """Everyone who gets a grade: also those with a row and no submission, and no group."""
    rows = _Rows(seats, book, submitters)
    claims: dict[Seat, list[Student]] = {seat: [] for seat in seats}
    shares: dict[Seat, list[Student]] = {seat: [] for seat in seats}
    everyone = []
    for student in submitters:
        if members := rows.of_group(student):
            for seat in members:
                shares[seat].append(student)
            continue
        everyone.append(student)
        if len(found := rows.of_student(student)) == 1:
            claims[found[0]].append(student)
        else:
            student.review.append(rows.why_not(student, found))

    for seat, claimants in claims.items():
        if len(claimants) > 1:
            for student in claimants:
                student.review.append("another submission matches the same gradebook row")
        elif claimants:
            _seat(claimants[0], seat, book, shares[seat])
        elif seat.name != canvas.TEST_STUDENT:
            teammates = [s for other in rows.team_of(seat) for s in claims[other]]
            everyone.append(_without_own_work(seat, book, shares[seat] or teammates))
    counted = {*everyone, *(student.author for student in everyone)}
    for group in (student for student in submitters if student not in counted):
        group.review.append("this group's work counts for none of its members")
        everyone.append(group)
    return everyone


def _seat(student: Student, seat: Seat, book: Gradebook | None, groups: list[Student]) -> None:
    student.seat, student.shares_with = seat, seat.team
    student.late |= bool(seat.late)
    if book and book.site == student.site == moodle.NAME:
        student.is_anonymous = moodle.is_anonymous(student.name, book, seat)
        student.shares_with = moodle.group_before(student.name, seat) or seat.team
    # A name that has lost letters to its encoding is no better than the download's.
    if (student.site or seat.handles) and "\N{REPLACEMENT CHARACTER}" not in seat.name:
        student.full_name = seat.name or student.full_name
    if seat.is_a_draft:
        student.review.append("the site has this as a draft, which was never submitted")
    if groups:
        student.review.append(f"is graded on their own work, not on that of {groups[0].label}")
    is_by_id = book and book.site == student.site == canvas.NAME and not student.is_anonymous
    if is_by_id and canvas.may_be_a_groups(student, seat):
        student.review.append(
            f"handed in as {student.name}: if that is a group, --roster gives its members the grade"
        )


def _without_own_work(seat: Seat, book: Gradebook | None, authors: list[Student]) -> Student:
    name = seat.name or ("Participant" if book and book.site == moodle.NAME else seat.id)
    student = Student(name, seat.id, book.site if book else "", seat=seat)
    student.is_anonymous = name == "Participant"
    if len(authors) == 1:
        student.group = authors[0]
        student.late = authors[0].late or bool(seat.late)
        student.review += [] if authors[0].seat else authors[0].review
    elif authors:
        names = " and ".join(author.label for author in authors[:5])
        student.review.append(f"their group handed in more than once, as {names}: give a score")
    return student


class _Rows:
    def __init__(self, seats: Sequence[Seat], book: Gradebook | None, students: list[Student]):
        self.seats, self.book = seats, book
        self.prefix = rosters.common_prefix([s.name for s in students if not s.site], seats)
        self.by_id = _index(seats, lambda seat: [loose(seat.id)])
        self.by_name = _index(seats, lambda seat: seat.names)
        self.by_loose_name = _index(seats, lambda seat: map(loose, seat.names))
        self.by_handle = _index(seats, lambda seat: map(rosters.slug, seat.handles))
        self.by_team = _index(seats, lambda seat: [fold(seat.team)])
        self.by_group = _index(seats, lambda seat: map(fold, (seat.team, *seat.groups)))

    def team_of(self, seat: Seat) -> list[Seat]:
        return self.by_team.get(fold(seat.team), [])

    def of_group(self, student: Student) -> list[Seat]:
        """None, unless the submission bears a group's name."""
        listed = self._listed(student)
        if listed:
            is_one_team = len({seat.team for seat in listed}) == 1 and listed[0].team
            return self.team_of(listed[0]) if len(listed) > 1 and is_one_team else []
        if fold(student.name) in self.by_group:
            return self.by_group[fold(student.name)]
        spellings = {squashed(student.name), squashed(self._without_prefix(student))} - {""}
        named = [seats for name, seats in self.by_group.items() if squashed(name) in spellings]
        if len(named) > 1 and student.site == canvas.NAME:  # Then the member's id tells which.
            named = [seats for seats in named if student.id in (seat.id for seat in seats)]
        return named[0] if len(named) == 1 else []

    def of_student(self, student: Student) -> list[Seat]:
        if listed := self._listed(student):
            return listed
        if not student.site:
            name = student.name
            return self.by_name.get(fold(name)) or self.by_loose_name.get(loose(name), [])
        if student.site == brightspace.NAME:
            names = (student.name, *student.former_names)
            named = ([s for s in self.seats if brightspace.is_named(name, s)] for name in names)
            return next(filter(None, named), [])
        if self.book is None:  # A roster may go by the site's ids, or by names.
            return self.by_name.get(fold(student.id)) or self._squashed_as(student.label)
        if self.book.site != student.site:
            return []
        found = self.by_id.get(loose(student.id), [])
        found = [seat for seat in found if fold(seat.id) == fold(student.id)] or found
        is_moodle = student.site == moodle.NAME
        return [seat for seat in found if not is_moodle or moodle.may_be(student, self.book, seat)]

    def why_not(self, student: Student, found: list[Seat]) -> str:
        if student.is_anonymous and student.site == canvas.NAME and self.book:
            return ANONYMOUS_ON_CANVAS
        problem = f"{len(found) or 'no'} rows of the {'gradebook' if self.book else 'roster'} match"
        if student.site == brightspace.NAME:
            return f"{problem} the name: in a roster, say whose submission {student.id} is"
        return problem

    def _listed(self, student: Student) -> list[Seat]:
        if student.site:  # Anonymous ids may differ in case alone.
            found = self.by_handle.get(rosters.slug(student.id), [])
            return [seat for seat in found if student.id in seat.handles] or found
        names = (rosters.slug(student.name), self._without_prefix(student))
        return next(filter(None, map(self.by_handle.get, names)), [])

    def _without_prefix(self, student: Student) -> str:
        return rosters.slug(student.name).removeprefix(self.prefix)

    def _squashed_as(self, name: str) -> list[Seat]:
        by_words = self.by_loose_name.get(loose(name))
        return by_words or [seat for seat in self.seats if squashed(seat.name) == squashed(name)]


def _index(seats: Sequence[Seat], names: Callable[[Seat], Iterable[str]]) -> dict[str, list[Seat]]:
    index: dict[str, list[Seat]] = {}
    for seat in seats:
        for name in {*names(seat)} - {""}:
            index.setdefault(name, []).append(seat)
    return index
