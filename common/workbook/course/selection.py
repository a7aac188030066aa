"""Picks each lab's own files out of what a student handed in."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePath

from workbook.course import archives, attachments
from workbook.course.archives import Entry, RefusedError, Unpacker
from workbook.course.statuses import AMBIGUOUS, GRADED, MISSING, NOT_GRADED
from workbook.model.labs import Lab, all_labs

NOTHING = "nothing was handed in"

ANSWERS = "answers.md"
NOT_UTF8 = "the written answers are not UTF-8 text, so some letters are lost"
LARGEST_FILE = 1 << 20
MOST_CANDIDATES = 200

# What browsers, file managers and Canvas add to a name that is taken.
_COPY_MARKS = r"(?: ?\(\d+\)|-[0-9a-f]{8}-[0-9a-f-]{27}|[- ]\d+|(?: -)? copy){0,4}"
_FIRST_LINE = re.compile(rb"\W*Lab (\d\d)\b")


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
    def has_writing(self) -> bool:
        return bool(self.answers.strip() or self.answers_problem or self.attachments or self.unread)


@dataclass(frozen=True)
class _Candidate:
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
    def may_be_writing(self) -> bool:
        is_the_workbooks = re.search(r"(^|/)(common|docs/.*figures)/|docs/.*\.md$", self.entry.path)
        return not self.is_set_aside and not is_the_workbooks


class _UndecidedError(Exception):
    """More than one file could be meant, or none for certain."""


def select(entries: Iterable[Entry], labs: Sequence[Lab]) -> dict[Lab, Work]:
    sizes: list[int] = []
    try:
        submission = _Submission(_noting(sizes, entries), labs)
    except RefusedError as refusal:
        reason = f"the submission was refused: {refusal}"
    except OSError as error:
        reason = f"the submission cannot be read: {error}"
    else:
        return {lab: submission.work_for(lab) for lab in labs}
    return {lab: unopened(reason, digest(sizes)) for lab in labs}


def unopened(reason: str, trace: str = "") -> Work:
    return Work(status=NOT_GRADED, reason=reason, trace=trace, is_opened=False)


def digest(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _noting(sizes: list[int], entries: Iterable[Entry]) -> Iterator[Entry]:
    for entry in entries:
        sizes.append(entry.size)
        yield entry


@cache
def lab_named_by(name: str) -> Lab | None:
    """04_tiling, tiling, lab04, "Lab 4 (1)" and lab4.zip all name lab 04."""
    words = re.sub(r"[\W_]+", " ", archives.ARCHIVE_SUFFIX.sub("", name).lower()).strip()
    numbers = re.search(r"(?:^| )lab ?(\d\d?)(?!\d| \d\d\b)", words)
    for lab in all_labs():
        full = lab.name.replace("_", " ")
        if full in words or words in (full[3:], lab.number):
            return lab
    return next(
        (lab for lab in all_labs() if numbers and lab.short_number == int(numbers[1])), None
    )


@cache
def _spellings(file: str) -> re.Pattern[str]:
    stem, suffix = map(re.escape, file.rsplit(".", 1))
    ending = rf"\.{suffix}(?:{_COPY_MARKS}\.(?:txt|{suffix}))?"
    if file == ANSWERS:
        ending = rf"(?:{ending}|\.txt)"
    return re.compile(stem + _COPY_MARKS + ending, re.IGNORECASE)


class _Submission:
    def __init__(self, entries: Iterable[Entry], labs: Sequence[Lab]) -> None:
        self.labs = labs
        self.candidates: list[_Candidate] = []
        self.others: list[Entry] = []
        self.attached: list[_Candidate] = []
        self.left_behind: list[_Candidate] = []  # Attachments past a limit, or damaged.
        self.traces: list[str] = []  # Of what is under none of the labs' names, but may be code.
        unpacker = Unpacker()
        self.unreadable = unpacker.unreadable
        wanted = sorted({ANSWERS, *(file for lab in labs for file in lab.files)})
        for entry in unpacker.files(self._tracing_archives(entries)):
            name = next((f for f in wanted if _spellings(f).fullmatch(entry.parts[-1])), None)
            if name:
                self._add(name, entry)
            else:
                self.others.append(entry)
                self._look_at(_Candidate("", entry, b""))

    def _tracing_archives(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            yield entry
            if entry.path in self.unreadable:
                self.traces.append(digest(entry.size))

    def _look_at(self, other: _Candidate) -> None:
        entry = other.entry
        is_attached = attachments.is_one(entry.parts[-1]) and other.may_be_writing
        may_be_code = not other.is_set_aside and any(_may_be_code(entry, lab) for lab in self.labs)
        try:
            if is_attached:
                self._attach(other)
            elif may_be_code and len(self.traces) < MOST_CANDIDATES:
                self.traces.append(digest(entry.read(LARGEST_FILE)))
        except archives.DAMAGE:
            self.left_behind += [other] if is_attached else []

    def _attach(self, other: _Candidate) -> None:
        room = (attachments.MOST_MB << 20) - sum(len(found.data) for found in self.attached)
        room = min(room, attachments.LARGEST_MB << 20)
        fits = len(self.attached) < attachments.MOST and other.entry.size <= room
        if fits and len(data := other.entry.read(room)) <= room:
            self.attached.append(_Candidate("", other.entry, data))
        else:
            self.left_behind.append(other)

    def _add(self, name: str, entry: Entry) -> None:
        if len(self.candidates) == MOST_CANDIDATES:
            raise RefusedError(f"more than {MOST_CANDIDATES} of its files are named like a lab's")
        try:
            self.candidates.append(_Candidate(name, entry, entry.read(LARGEST_FILE)))
        except archives.DAMAGE as error:
            self.unreadable[entry.path] = archives.damage(entry, error)

    def work_for(self, lab: Lab) -> Work:
        work = self._code(lab)
        work.is_opened = not self.unreadable
        if not work.files and work.reason != NOTHING:
            named = [found.data for file in lab.files for found in self._named(file)]
            work.trace = digest((sorted(named), sorted(self.traces)))
        work.answers, work.answers_problem = self._answers(lab)
        for found in self._of(lab, self.attached):
            if found.data not in work.attachments.values():
                name = attachments.safe_name(found.entry.parts[-1], work.attachments)
                work.attachments[name] = found.data
        if left := self._of(lab, self.left_behind):
            work.answers_problem = work.answers_problem or (
                f"{_some([found.entry for found in left])} cannot be shown: attachments must be "
                f"whole, and at most {attachments.LARGEST_MB} MB each, {attachments.MOST_MB} MB "
                f"in all and {attachments.MOST} in number"
            )
        named_so = (e for e in self.others if attachments.OTHER_DOCUMENT.fullmatch(e.parts[-1]))
        documents = self._of(lab, [_Candidate("", entry, b"") for entry in named_so])
        work.unread = [found.entry.path[:200] for found in documents if found.may_be_writing][:5]
        return work

    def _of(self, lab: Lab, writings: list[_Candidate]) -> list[_Candidate]:
        own = [found for found in writings if found.lab in (lab, None)]
        return own or self._under_another_number(writings)

    def _code(self, lab: Lab) -> Work:
        work = Work()
        try:
            chosen = [found for file in lab.files if (found := self._choose(lab, file))]
            if len(chosen) < len(lab.files) and not self.unreadable:
                self._rule_out_misplaced(lab, {*lab.files} - {found.name for found in chosen})
        except _UndecidedError as doubt:
            work.status, work.reason = AMBIGUOUS, str(doubt)
            return work

        problems = [problem for found in chosen if (problem := _problem(found))]
        for archive, problem in self.unreadable.items():
            is_their_source = any(found.entry.path.startswith(f"{archive}/") for found in chosen)
            problems += [problem] if is_their_source or len(chosen) < len(lab.files) else []
        if problems:
            work.status, work.reason = NOT_GRADED, problems[0]
        elif not chosen:
            seen = _some(self.others + [found.entry for found in self.candidates])
            absent = f"no {' or '.join(lab.files)} for lab {lab.number} is among {seen}"
            work.status, work.reason = MISSING, absent if seen else NOTHING
        else:
            work.files = {found.name: found.data for found in chosen}
            work.origins = {found.name: found.entry.path for found in chosen}
        return work

    def _named(self, file: str) -> list[_Candidate]:
        return [found for found in self.candidates if found.name == file and not found.is_set_aside]

    def _choose(self, lab: Lab, file: str) -> _Candidate | None:
        named = self._named(file)
        pool = [found for found in named if self._is_meant_for(lab, found, named)]
        pool = pool or self._under_another_number(named)
        versions = {_without_spacing(found.data): found for found in reversed(pool)}
        for starter in lab.starters:
            if len(versions) > 1:
                versions.pop(_without_spacing((starter / file).read_bytes()), None)
        if len(versions) > 1:
            paths = _some([found.entry for found in reversed(versions.values())])
            raise _UndecidedError(f"{len(versions)} different files could be {file}: {paths}")
        return next(iter(versions.values()), None)

    def _under_another_number(self, named: list[_Candidate]) -> list[_Candidate]:
        """With one lab to grade, a course's "lab1" may be it. Only a full name says for certain."""
        is_one_lab = len(self.labs) == 1
        return [f for f in named if is_one_lab and f.lab and f.lab.name not in f.entry.path]

    def _is_meant_for(self, lab: Lab, found: _Candidate, rivals: list[_Candidate]) -> bool:
        if found.lab:
            return found.lab == lab
        takers = [other for other in self.labs if found.name in other.files]
        if len(takers) == 1 and len(rivals) == 1:
            return True
        # Every starter names its lab in its first line.
        first_line = _FIRST_LINE.match(found.data)
        number = first_line[1].decode() if first_line else ""
        if any(other.number == number for other in takers):
            return number == lab.number
        if len(takers) > 1 and not any(rival.lab == lab for rival in rivals):
            raise _UndecidedError(
                f"nothing says which lab {found.entry.path} is for: put it in a folder {lab.name}"
            )
        return len(takers) == 1

    def _rule_out_misplaced(self, lab: Lab, absent: set[str]) -> None:
        """Work under another name, or in a build folder, is not the same as no work."""
        known = {"main.cu", *(file for other in all_labs() for file in other.files)}
        unnamed = [_Candidate("", entry, b"") for entry in self.others]
        suspects = [
            found.entry
            for found in unnamed
            if _may_be_code(found.entry, lab)
            and found.entry.parts[-1] not in known
            and not found.is_set_aside
            and (found.lab == lab or found.lab not in self.labs)
        ]
        if not any(map(self._named, lab.files)):
            suspects += [f.entry for f in self.candidates if f.name in absent and not f.lab]
            suspects += [f.entry for f in unnamed if f.entry.parts[-1] == "main.cu" and not f.lab]
        if suspects:
            names = " or ".join(sorted(absent))
            raise _UndecidedError(f"there is no {names} to grade, but there is {_some(suspects)}")

    def _answers(self, lab: Lab) -> tuple[str, str]:
        """A person reads them, so several versions are simply all shown."""
        pool = self._of(lab, self._named(ANSWERS))
        readable = [found for found in pool if not _problem(found)]
        texts = {f.data.decode("utf-8-sig", errors="replace"): f.entry.path for f in readable}
        headed = (f"=== {path} ===\n{text}" for text, path in texts.items())
        problem = next(filter(None, map(_problem, pool)), "")
        return "\n\n".join(headed if len(texts) > 1 else texts), problem


def _may_be_code(entry: Entry, lab: Lab) -> bool:
    name = PurePath(entry.parts[-1].lower())
    is_saved_as_text = name.suffix in (".txt", ".c", ".rtf") and f"{name.stem}.cu" in lab.files
    return is_saved_as_text or bool({".cu", ".cpp"} & {*name.suffixes})


def _problem(found: _Candidate) -> str:
    if len(found.data) > LARGEST_FILE:
        return f"{found.entry.path} is larger than the limit of 1 MiB"
    if found.data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in found.data[:2]:
        return f"{found.entry.path} is saved as UTF-16: save it again with the encoding UTF-8"
    return ""


def _without_spacing(source: bytes) -> bytes:
    return b"\n".join(line.strip() for line in source.removeprefix(b"\xef\xbb\xbf").splitlines())


def _some(entries: list[Entry], most: int = 5) -> str:
    more = f" and {len(entries) - most} more" if len(entries) > most else ""
    return ", ".join(entry.path[:200] for entry in entries[:most]) + more
