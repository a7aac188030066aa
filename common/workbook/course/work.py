"""What is taken from a submission for one lab."""

import hashlib
import re
from dataclasses import dataclass, field

from workbook.course.statuses import GRADED, NOT_GRADED

NOTHING = "nothing was handed in"
NOT_UTF8 = "the written answers are not UTF-8 text, so some letters are lost"

ANSWERS = "answers.md"
VERSION_HEADING = re.compile(r"^=== (.*) ===$", re.MULTILINE)  # Where there are several such files.


@dataclass
class Work:
    """One student's part of one lab. It has files, or a status that says why not."""

    files: dict[str, bytes] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)  # Where each was in the submission.
    answers: str = ""
    answers_problem: str = ""
    status: str = GRADED
    reason: str = ""
    attachments: dict[str, bytes] = field(default_factory=dict)  # Under names that are safe.
    unread: list[str] = field(default_factory=list)  # Documents that may hold answers.
    trace: str = ""  # If there are no files: it changes with whatever may be the code.
    is_opened: bool = True  # If not, it may hold anything.

    @property
    def has_lost_letters(self) -> bool:
        return "\N{REPLACEMENT CHARACTER}" in self.answers

    @property
    def has_answers(self) -> bool:
        """Such as the marking page can show."""
        return bool(self.answers.strip() or self.attachments)

    @property
    def has_writing(self) -> bool:
        return self.has_answers or bool(self.answers_problem or self.unread)


def unopened(reason: str, trace: str = "") -> Work:
    return Work(status=NOT_GRADED, reason=reason, trace=trace, is_opened=False)


def digest(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
