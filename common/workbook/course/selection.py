"""Picks each lab's own files out of what a student handed in."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import PurePath

from workbook.course import archives
from workbook.course.archives import Entry, RefusedError, Unpacker
from workbook.course.candidates import LARGEST_FILE, Candidate, some_paths, under_another_number
from workbook.course.statuses import AMBIGUOUS, MISSING, NOT_GRADED
from workbook.course.work import ANSWERS, NOTHING, Work, digest, unopened
from workbook.course.written_files import WrittenFiles
from workbook.model.labs import Lab, all_labs

MOST_CANDIDATES = 200

# What browsers, file managers and Canvas add to a name that is taken.
_COPY_MARKS = r"(?: ?\(\d+\)|-[0-9a-f]{8}-[0-9a-f-]{27}|[- ]\d+|(?: -)? copy){0,4}"
_FIRST_LINE = re.compile(rb"\W*Lab (\d\d)\b")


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


def _noting(sizes: list[int], entries: Iterable[Entry]) -> Iterator[Entry]:
    for entry in entries:
        sizes.append(entry.size)
        yield entry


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
        self.candidates: list[Candidate] = []
        self.others: list[Entry] = []
        self.written = WrittenFiles(labs)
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
                self._trace(Candidate("", entry, b""))
                self.written.look_at(entry)

    def _tracing_archives(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            yield entry
            if entry.path in self.unreadable:
                self.traces.append(digest(entry.size))

    def _trace(self, other: Candidate) -> None:
        may_be_code = any(_may_be_code(other.entry, lab) for lab in self.labs)
        if may_be_code and not other.is_set_aside and len(self.traces) < MOST_CANDIDATES:
            with suppress(*archives.DAMAGE):
                self.traces.append(digest(other.entry.read(LARGEST_FILE)))

    def _add(self, name: str, entry: Entry) -> None:
        if len(self.candidates) == MOST_CANDIDATES:
            raise RefusedError(f"more than {MOST_CANDIDATES} of its files are named like a lab's")
        try:
            self.candidates.append(Candidate(name, entry, entry.read(LARGEST_FILE)))
        except archives.DAMAGE as error:
            self.unreadable[entry.path] = archives.damage(entry, error)

    def work_for(self, lab: Lab) -> Work:
        work = self._code(lab)
        work.is_opened = not self.unreadable
        if not work.files and work.reason != NOTHING:
            named = [found.data for file in lab.files for found in self._named(file)]
            work.trace = digest((sorted(named), sorted(self.traces)))
        self.written.add_to(work, lab, self._named(ANSWERS))
        return work

    def _code(self, lab: Lab) -> Work:
        work = Work()
        try:
            chosen = [found for file in lab.files if (found := self._choose(lab, file))]
            if len(chosen) < len(lab.files) and not self.unreadable:
                self._rule_out_misplaced(lab, {*lab.files} - {found.name for found in chosen})
        except _UndecidedError as doubt:
            work.status, work.reason = AMBIGUOUS, str(doubt)
            return work

        problems = [problem for found in chosen if (problem := found.problem)]
        for archive, problem in self.unreadable.items():
            is_their_source = any(found.entry.path.startswith(f"{archive}/") for found in chosen)
            problems += [problem] if is_their_source or len(chosen) < len(lab.files) else []
        if problems:
            work.status, work.reason = NOT_GRADED, problems[0]
        elif not chosen:
            seen = some_paths(self.others + [found.entry for found in self.candidates])
            absent = f"no {' or '.join(lab.files)} for lab {lab.number} is among {seen}"
            work.status, work.reason = MISSING, absent if seen else NOTHING
        else:
            work.files = {found.name: found.data for found in chosen}
            work.origins = {found.name: found.entry.path for found in chosen}
        return work

    def _named(self, file: str) -> list[Candidate]:
        return [found for found in self.candidates if found.name == file and not found.is_set_aside]

    def _choose(self, lab: Lab, file: str) -> Candidate | None:
        named = self._named(file)
        pool = [found for found in named if self._is_meant_for(lab, found, named)]
        pool = pool or under_another_number(named, self.labs)
        versions = {_without_spacing(found.data): found for found in reversed(pool)}
        for starter in lab.starters:
            if len(versions) > 1:
                versions.pop(_without_spacing((starter / file).read_bytes()), None)
        if len(versions) > 1:
            paths = some_paths([found.entry for found in reversed(versions.values())])
            raise _UndecidedError(f"{len(versions)} different files could be {file}: {paths}")
        return next(iter(versions.values()), None)

    def _is_meant_for(self, lab: Lab, found: Candidate, rivals: list[Candidate]) -> bool:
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
        unnamed = [Candidate("", entry, b"") for entry in self.others]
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
            raise _UndecidedError(
                f"there is no {names} to grade, but there is {some_paths(suspects)}"
            )


def _may_be_code(entry: Entry, lab: Lab) -> bool:
    name = PurePath(entry.parts[-1].lower())
    is_saved_as_text = name.suffix in (".txt", ".c", ".rtf") and f"{name.stem}.cu" in lab.files
    return is_saved_as_text or bool({".cu", ".cpp"} & {*name.suffixes})


def _without_spacing(source: bytes) -> bytes:
    return b"\n".join(line.strip() for line in source.removeprefix(b"\xef\xbb\xbf").splitlines())
