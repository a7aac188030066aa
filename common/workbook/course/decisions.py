"""Notices when a student hands in again after the instructor has judged their work by hand."""

from typing import Literal, TypedDict

from workbook.course.store import Store
from workbook.course.students import Student
from workbook.course.work import Work, digest
from workbook.model.labs import Lab

FILE = "decisions.json"

# A digest of each part of a submission. One that is absent is not known.
Parts = dict[str, str]
Older = Literal["row", "download"]


class _Decision(TypedDict):
    digest: str
    about: Parts


class _Stored(TypedDict):
    last_seen: dict[str, Parts]
    decisions: dict[str, _Decision]


def parts_of(work: Work) -> Parts:
    return {
        "has code": str(bool(work.files)),
        "code": digest(sorted(work.files.items()) or work.trace),
        "answers": digest(work.answers.split()),
        "attachments": digest(sorted(work.attachments.values())),
    }


class Decisions:
    """A new decision is about the work of the last run, which is what the instructor has seen."""

    def __init__(self, results: Store, labs: list[Lab], looked_at: set[Student]) -> None:
        self._results, self._looked_at = results, looked_at
        self._stored: _Stored = results.recall(FILE, _Stored) or _from_records(results, labs)
        results.remember(FILE, self._stored)  # Before the records are written over.
        self._seen: dict[str, Parts] = {}

    def knows(self, author: Student, lab: Lab) -> bool:
        """False for work of which release 1.0.0 kept no files."""
        return "code" in self._stored["last_seen"].get(_slot(author.key, lab), ["code"])

    def had_code(self, author: Student, lab: Lab) -> bool:
        last = self._stored["last_seen"].get(_slot(author.key, lab), {})
        return last.get("has code") == str(True)

    def see(self, author: Student, lab: Lab, parts: Parts) -> bool:
        """False if the work has vanished, as in a download of only some. Then it is remembered."""
        work, is_nothing = _slot(author.key, lab), parts == parts_of(Work())
        has_vanished = is_nothing and self.had_code(author, lab) and author not in self._looked_at
        self._seen[work] = self._stored["last_seen"][work] if has_vanished else parts
        return not has_vanished

    def changed_since(
        self, student: Student, lab: Lab, kind: str, decision: object, foreseen: bool = False
    ) -> list[str]:
        """The parts that are not those which it was about. If `foreseen`, it is about today's."""
        work, slot = _slot(student.author.key, lab), _slot(student.key, lab, kind)
        now, earlier = self._seen[work], self._stored["decisions"].get(slot)
        if {student, student.author} & self._looked_at:
            about = now
        elif earlier and earlier["digest"] == digest(decision):
            about = earlier["about"]
        else:
            about = now if foreseen else now | self._stored["last_seen"].get(work, {})
        self._stored["decisions"][slot] = {"digest": digest(decision), "about": about}
        return [part for part in now if about.get(part, now[part]) != now[part]]

    def older_of(self, student: Student, lab: Lab, stamp: str) -> Older | None:
        """A row's time and the work change together, unless one of the two files is out of date."""
        slot, now = _slot(student.key, lab, "time"), self._seen[_slot(student.author.key, lab)]
        earlier = self._stored["decisions"].get(slot)
        is_new_stamp = earlier and earlier["digest"] != digest(stamp)
        is_looked_at = {student, student.author} & self._looked_at
        if earlier and is_new_stamp and earlier["about"] == now and not is_looked_at:
            return "download"
        return "row" if self.changed_since(student, lab, "time", stamp, foreseen=True) else None

    def save(self) -> None:
        self._stored["last_seen"] |= self._seen
        self._results.remember(FILE, self._stored)


def _slot(key: str, lab: Lab, *kind: str) -> str:
    return "/".join([key, lab.name, *kind])


def _from_records(results: Store, labs: list[Lab]) -> _Stored:
    """Release 1.0.0 kept the files that it graded, and nothing of those that were replaced."""
    last_seen: dict[str, Parts] = {}
    for student in results.earlier_students():
        origins = {lab["lab"]: [*lab["files"].values()] for lab in student["labs"]}
        for lab in (lab for lab in labs if lab.name in origins):
            key = student["key"]
            parts = parts_of(Work(results.files(key, lab), answers=results.answers(key, lab)))
            known = ["has code", "answers", *(["code"] if origins[lab.name] else [])]
            if any(origin.startswith("replacements/") for origin in origins[lab.name]):
                known = []
            last_seen[_slot(key, lab)] = {part: parts[part] for part in known}
    return {"last_seen": last_seen, "decisions": {}}
