"""Picks the written work out of a submission: answers.md, attachments, and other documents."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from workbook.base.paths import ROOT, files_under
from workbook.course import archives, attachments
from workbook.course.archives import Entry
from workbook.course.candidates import Candidate, some_paths, under_another_number
from workbook.course.work import Work
from workbook.model.labs import Lab

MOST_NAMED = 5
IN_THE_WORKBOOK = re.compile(r"(.*/|)labs/\d\d_")
THE_WORKBOOKS = re.compile(r"README\.md|(common|tests|solutions|docs/labs|docs/figures)/.*")


@cache
def _manual() -> set[str]:
    return {str(path.relative_to(ROOT)) for path in files_under(ROOT / "docs")}


class WrittenFiles:
    def __init__(self, labs: Sequence[Lab]) -> None:
        self._labs = labs
        self._attached: list[Candidate] = []
        self._left_behind: list[Candidate] = []  # Attachments past a limit, or damaged.
        self._documents: list[Candidate] = []
        self._workbooks: set[str] = set()  # Where there is a copy of the whole workbook.

    def look_at(self, entry: Entry) -> None:
        """At one that has none of the labs' names, while it can be read."""
        other = Candidate("", entry, b"")
        if inside := IN_THE_WORKBOOK.match(entry.path):
            self._workbooks.add(inside[1])
        if other.is_set_aside or "docs/figures/" in entry.path:
            return
        if attachments.is_one(entry.parts[-1]):
            self._attach(other)
        elif attachments.may_hold_answers(entry.parts[-1]):
            self._documents.append(other)

    def add_to(self, work: Work, lab: Lab, answers: list[Candidate]) -> None:
        """A person reads the answers, so several versions are simply all shown."""
        answers = self._of(lab, answers)
        readable = [found for found in answers if not found.problem]
        texts = {f.data.decode("utf-8-sig", errors="replace"): f.entry.path for f in readable}
        headed = (f"=== {path} ===\n{text}" for text, path in texts.items())
        work.answers = "\n\n".join(headed if len(texts) > 1 else texts)

        for found in self._of(lab, self._own(self._attached)):
            if found.data not in work.attachments.values():
                name = attachments.safe_name(found.entry.parts[-1], work.attachments)
                work.attachments[name] = found.data
        problems = [found.problem for found in answers if found.problem]
        if left := self._of(lab, self._own(self._left_behind)):
            problems.append(
                f"{some_paths([found.entry for found in left])} cannot be shown: attachments must "
                f"be whole, and at most {attachments.LARGEST_MB} MB each, {attachments.MOST_MB} MB "
                f"in all and {attachments.MOST} in number"
            )
        work.answers_problem = next(iter(problems), "")
        own = self._own(self._documents)
        work.unread = [found.entry.path[:200] for found in self._of(lab, own)][:MOST_NAMED]

    def _attach(self, other: Candidate) -> None:
        room = (attachments.MOST_MB << 20) - sum(len(found.data) for found in self._attached)
        room = min(room, attachments.LARGEST_MB << 20)
        fits = len(self._attached) < attachments.MOST and other.entry.size <= room
        with suppress(*archives.DAMAGE):
            if fits and len(data := other.entry.read(room)) <= room:
                self._attached.append(Candidate("", other.entry, data))
                return
        self._left_behind.append(other)

    def _of(self, lab: Lab, files: list[Candidate]) -> list[Candidate]:
        own = [found for found in files if found.lab in (lab, None)]
        return own or under_another_number(files, self._labs)

    def _own(self, files: list[Candidate]) -> list[Candidate]:
        return [found for found in files if not self._is_the_workbooks(found.entry.path)]

    def _is_the_workbooks(self, path: str) -> bool:
        inside = (path.removeprefix(top) for top in self._workbooks if path.startswith(top))
        return any(THE_WORKBOOKS.fullmatch(name) or name in _manual() for name in inside)
