"""A file in a submission that may be wanted, and the lab that its folders name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from workbook.base.text import first_few
from workbook.course import archives
from workbook.course.archives import Entry
from workbook.model.labs import Lab, all_labs

LARGEST_FILE = 1 << 20


@dataclass(frozen=True)
class Candidate:
    name: str  # The lab's name for it.
    entry: Entry
    data: bytes

    @property
    def lab(self) -> Lab | None:
        """The one that the nearest folder or archive names."""
        named = filter(None, map(lab_named_by, reversed(self.entry.parts[:-1])))
        return next(filter(self._could_be_of, named), None)

    def _could_be_of(self, lab: Lab) -> bool:
        """A folder "22" or "streams" need not mean a lab that the course may never have seen."""
        path = self.entry.path
        is_certain = lab.name in path or re.search(rf"(?i)lab[\W_]?{lab.number}", path)
        return lab.after is None or self.name in lab.files or bool(is_certain)

    @property
    def is_set_aside(self) -> bool:
        """A copy of the whole workbook has files of the same names that are not the student's."""
        folders = "/" + "/".join(self.entry.parts[:-1]) + "/"
        is_the_workbooks = re.search(r"/solutions/\d\d_|/tests/(grading|cpu|bench)/", folders)
        return self.entry.is_by_product or bool(is_the_workbooks)

    @property
    def problem(self) -> str:
        if len(self.data) > LARGEST_FILE:
            return f"{self.entry.path} is larger than the limit of 1 MiB"
        if self.data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in self.data[:2]:
            return f"{self.entry.path} is saved as UTF-16: save it again with the encoding UTF-8"
        return ""


@cache
def lab_named_by(name: str) -> Lab | None:
    """By its folder's name, with or without the number, or as in "Lab 4 (1)" and lab04.zip."""
    words = re.sub(r"[\W_]+", " ", archives.ARCHIVE_SUFFIX.sub("", name).lower()).strip()
    numbers = re.search(r"(?:^| )lab ?(\d\d?)(?!\d| \d\d\b)", words)
    for lab in all_labs():
        full = lab.name.replace("_", " ")
        if full in words or words in (full[3:], lab.number):
            return lab
    return next(
        (lab for lab in all_labs() if numbers and lab.short_number == int(numbers[1])), None
    )


def under_another_number(found: list[Candidate], labs: Sequence[Lab]) -> list[Candidate]:
    """With one lab to grade, a course's "lab1" may be it. Only a full name says for certain."""
    return [f for f in found if len(labs) == 1 and f.lab and f.lab.name not in f.entry.path]


def some_paths(entries: list[Entry]) -> str:
    return first_few([entry.path[:200] for entry in entries], 5)
