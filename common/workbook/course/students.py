"""The people of a class, what each handed in, and the names that they go by."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from itertools import chain

from workbook.course import archives
from workbook.course.archives import Entry


@dataclass(eq=False)
class Seat:
    """A student's row in the gradebook, or in the roster if there is no gradebook."""

    index: int
    id: str
    name: str
    maximum: float | None = None
    other_names: tuple[str, ...] = ()  # Logins, addresses and student numbers.
    late: bool | None = None  # None where the site does not say.
    locked: bool = False
    handed_in: str | None = None  # As the file spells it. None if that gives nobody's time.
    extension: str = ""
    is_a_draft: bool = False
    groups: tuple[str, ...] = ()  # Names of which one may be that of the student's group.
    team: str = ""  # Their group by the roster.
    handles: tuple[str, ...] = ()  # What the roster says that their submission is called.

    @property
    def folder_names(self) -> list[str]:
        """Each that an instructor may type, or give the student's folder."""
        first_name_first = " ".join(reversed(self.name.split(", ")))
        typed = (self.id, self.name, first_name_first, *self.other_names)
        return [*filter(None, (*typed, *(address.split("@")[0] for address in typed)))]

    @property
    def names(self) -> set[str]:
        return {*map(fold, self.folder_names)}


@dataclass
class Attempt:
    time: datetime | None = None  # On the course's clock, where the download gives it.
    sources: list[Iterable[Entry]] = field(default_factory=list)
    name: str = ""  # The student's at that time.

    def entries(self) -> Iterator[Entry]:
        return chain.from_iterable(self.sources)


@dataclass(eq=False)
class Student:
    """Or a group, as the author of its members' work."""

    name: str  # As the download has it.
    id: str = ""  # The course site's.
    site: str = ""  # Whose download it is, if any site's.
    late: bool = False  # By the site's word.
    full_name: str = ""  # As the gradebook has it.
    is_anonymous: bool = False
    is_undated: bool = False  # The download has a time, which cannot be read.
    file_ids: list[str] = field(default_factory=list)  # Canvas numbers each upload.
    attempts: list[Attempt] = field(default_factory=list)  # The latest is last.
    seat: Seat | None = None
    group: "Student | None" = None  # The group, or the teammate, whose work counts for them.
    shares_with: str = ""  # The group of one who has a copy of its work as their own.
    review: list[str] = field(default_factory=list)
    kept_key: str = ""  # From an earlier run.
    former_names: tuple[str, ...] = ()  # In earlier runs or attempts.

    @property
    def label(self) -> str:
        if self.is_anonymous:
            return f"{self.name} {self.id}"
        return self.full_name or self.name

    @property
    def author(self) -> "Student":
        return self.group or self

    @property
    def key(self) -> str:
        """Names this student's files among the results. It is safe anywhere."""
        return self.kept_key or self.first_key

    @property
    def first_key(self) -> str:
        has_both = self.id and (self.id != self.name or self.site != "Blackboard")
        identity = f"{self.name}_{self.id}" if has_both else self.name
        safe = re.sub(r"[^\w-]+", "_", identity).lstrip("-")[:48]
        if safe == identity:
            return safe
        return f"{safe}_{hashlib.sha256(identity.encode()).hexdigest()[:6]}"

    @property
    def groups_names(self) -> list[str]:
        is_a_group = self.group and not self.group.seat
        names = [self.author.name, self.author.key] if is_a_group else []
        return [*names, self.seat.team if self.seat else ""]

    @property
    def own_names(self) -> set[str]:
        return {*map(fold, (self.name, self.full_name, self.label, self.id, self.key))} - {""}


class Directory:
    """Finds students by any name that an instructor may type, or copy from a table."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.students = list(students)
        self.authors = [*dict.fromkeys(student.author for student in self.students)]
        # The surest first, so that one student's login cannot hide another's id.
        self._indexes: list[dict[str, list[Student]]] = [{}, {}, {}, {}]
        for student in self.students:
            seat = student.seat
            names = student.own_names | ({*seat.names, *map(fold, seat.handles)} if seat else set())
            names |= {*map(fold, student.former_names)}
            kinds = ({student.key, student.label}, student.own_names, names, {*map(loose, names)})
            for index, spellings in zip(self._indexes, kinds, strict=True):
                for spelling in spellings - {""}:
                    index.setdefault(spelling, []).append(student)

    def all_named(self, word: str) -> list[Student]:
        plain = word.removeprefix("'")
        spellings = (word, fold(plain), fold(plain), loose(plain))
        found = (index.get(it) for index, it in zip(self._indexes, spellings, strict=True))
        return next(filter(None, found), [])

    def find(self, word: str) -> Student:
        found = self.all_named(word)
        if not found:
            raise ValueError(f"there is no student {word!r}")
        if len(found) > 1:
            keys = " or ".join(student.key for student in found[:5])
            raise ValueError(f"{word!r} may be {keys}: give one of those")
        return found[0]

    def group_named(self, word: str) -> list[Student]:
        """Its members."""
        for spelt in (fold, squashed):
            if (wanted := spelt(word.removeprefix("'"))) and (
                found := [s for s in self.students if wanted in map(spelt, s.groups_names)]
            ):
                return found
        return []

    def one_or_a_group(self, word: str) -> list[Student]:
        return (not self.all_named(word) and self.group_named(word)) or [self.find(word)]

    def authors_named(self, word: str) -> list[Student]:
        return [*dict.fromkeys(s.author for s in self.all_named(word) or self.group_named(word))]

    def members(self, group: Student) -> list[Student]:
        return [student for student in self.students if student.group is group]


@lru_cache(1 << 16)
def fold(text: str) -> str:
    """For comparing names, which may be typed as the path of a student's folder."""
    return " ".join("/".join(archives.split(text)).casefold().split())


def loose(text: str) -> str:
    """The same for a name in either order, and for an id whose zeros a spreadsheet has changed."""
    if number := re.fullmatch(r"#?0*(\d+)(?:[.,]0+)?", text.strip()):
        return number[1]
    return " ".join(sorted(fold(text).replace(",", " ").split()))


def squashed(text: str) -> str:
    """Without what sites drop from a name to make a file's."""
    return re.sub(r"[\W_]+", "", fold(text))


def forget_times_if_none(seats: list[Seat]) -> None:
    if not any(seat.handed_in for seat in seats):
        for seat in seats:
            seat.handed_in = None


def some(names: list[str], most: int = 10) -> str:
    return "; ".join(names[:most]) + (
        f"; and {len(names) - most} more" if len(names) > most else ""
    )


def words_of(name: str) -> set[str]:
    return {*re.findall(r"[^\W_]{2,}", fold(name))}
