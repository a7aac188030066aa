"""The output folder. A file there is whole or absent, so a run can be killed at any moment."""

import fcntl
import hashlib
import json
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from workbook.base.errors import UsageError
from workbook.base.files import write_whole
from workbook.course import record_shape
from workbook.course.records import Record, StoredRecord
from workbook.course.work import ANSWERS, Work, digest
from workbook.model.labs import Lab

FORMAT = 1
OUTPUTS = ("grades.csv", "grades.json", "report.html", "junit.xml", "gradebook.csv", "feedback")


def new_seed() -> int:
    return secrets.randbits(48)  # Any reader of JSON can hold it exactly.


class RunFacts(TypedDict, total=False):
    """records/run.json"""

    format: int
    seed: int
    grades_digests: list[str]  # Of the last two that were written.


class EarlierLab(TypedDict):
    lab: str
    status: str
    score: float | None
    files: dict[str, str]


class EarlierStudent(TypedDict):
    """What a run reads of the last one's grades.json."""

    id: str
    key: str
    labs: list[EarlierLab]


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def records(self) -> Path:
        """Closed to other users: it holds the seed and everyone's code."""
        return self.folder / "records"

    @property
    def retired(self) -> Path:
        return self.records / "earlier-feedback"

    @contextmanager
    def opened(self) -> Iterator[None]:
        if self.folder.exists() and not self.folder.is_dir():
            raise UsageError(f"--out takes a folder, and {self.folder} is a file")
        for name in () if self.records.is_dir() else OUTPUTS:
            if (self.folder / name).exists():
                raise UsageError(f"{self.folder / name} is not from an earlier run: move it away")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.records.mkdir(mode=0o700, exist_ok=True)
        with (self.records / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise UsageError(f"another run is writing to {self.folder}") from error
            self._run()  # Refuses a newer format before anything is written.
            yield

    def seed(self, asked: int | None) -> int:
        seed = asked if asked is not None else self._run().get("seed", new_seed())
        self._add_to_run({"seed": seed})
        return int(seed)

    def write_grades(self, text: str) -> Path | None:
        """If grades.csv was edited by hand, keeps that file and returns its new name."""
        path, kept = self.folder / "grades.csv", None
        known = self._run().get("grades_digests", [])
        if path.exists() and (edited := _digest(path.read_bytes())) not in known:
            kept = path.replace(self.folder / f"grades-edited-{edited[:8]}.csv")
        self._add_to_run({"grades_digests": [*known[-1:], _digest(text.encode())]})
        write_whole(path, text)
        return kept

    def replacement(self, key: str) -> Path:
        return self.folder / "replacements" / key

    def place(self, key: str, lab: Lab) -> Path:
        return self.records / "students" / key / lab.name

    def attachments(self, key: str, lab: Lab) -> Path:
        return self.place(key, lab) / "attachments"

    def attached(self, key: str, lab: Lab) -> list[Path]:
        return sorted(self.attachments(key, lab).glob("[!.]*"))

    def earlier_work(self, key: str, lab: Lab) -> Path:
        return self.place(key, lab) / "earlier"

    def keep_work(self, key: str, lab: Lab, work: Work) -> None:
        """What it replaces is kept too, since a site may give only the last attempt."""
        place, attached = self.place(key, lab), self.attachments(key, lab)
        new = {place / name: data for name, data in work.files.items()}
        new |= {place / ANSWERS: work.answers.encode()} if work.answers else {}
        new |= {attached / name: data for name, data in work.attachments.items()}
        paths = [place / name for name in (*lab.files, ANSWERS)] + self.attached(key, lab)
        old = {path: path.read_bytes() for path in paths if path.is_file()}
        if outdated := [path for path, data in old.items() if new.get(path) != data]:
            copy = self.earlier_work(key, lab) / digest([*old.values()])[:8]
            copy.mkdir(parents=True, exist_ok=True)
            for path in outdated:
                path.replace(copy / path.name)
        for path, data in new.items():
            if old.get(path) != data:
                write_whole(path, data)

    def retire_feedback(self, keys: Collection[str]) -> list[str]:
        """Moves away each page that is under none of those keys, and returns its key."""
        gone = []
        for page in sorted(self.folder.glob("feedback/*.html")):
            if page.stem not in keys:
                self.retired.mkdir(exist_ok=True)
                page.replace(self.retired / page.name)
                gone.append(page.stem)
        return gone

    def files(self, key: str, lab: Lab) -> dict[str, bytes]:
        paths = (self.place(key, lab) / name for name in lab.files)
        return {path.name: path.read_bytes() for path in paths if path.exists()}

    def answers(self, key: str, lab: Lab) -> str:
        path = self.place(key, lab) / ANSWERS
        return path.read_text(encoding="utf-8") if path.exists() else ""

    def save(self, key: str, lab: Lab, fingerprint: str, record: Record) -> None:
        stamped: StoredRecord = {"format": FORMAT, "fingerprint": fingerprint, **record}
        write_whole(self.place(key, lab) / "result.json", json.dumps(stamped, indent=1))

    def load(self, key: str, lab: Lab, fingerprint: str) -> Record | None:
        """None unless the record is whole, and of these very files, checks and settings."""
        record = record_shape.read(self.place(key, lab) / "result.json")
        is_current = isinstance(record, dict) and record.get("fingerprint") == fingerprint
        return record if is_current and record_shape.is_sound(record, lab) else None

    def forget(self, key: str, lab: Lab) -> None:
        (self.place(key, lab) / "result.json").unlink(missing_ok=True)

    def earlier_students(self) -> list[EarlierStudent]:
        grades = record_shape.read(self.folder / "grades.json")
        students = grades.get("students") if isinstance(grades, dict) else None
        return students if students and record_shape.fits(students, list[EarlierStudent]) else []

    def recall(self, name: str, kind: object) -> Any:
        """What `remember` was given, or None if that is lost or is not of this kind."""
        stored = record_shape.read(self.records / name)
        if not isinstance(stored, dict) or not record_shape.fits(stored.get("facts"), kind):
            return None
        if stored.get("format") != FORMAT:
            raise UsageError(f"{self.folder} was written by a newer workbook")
        return stored["facts"]

    def remember(self, name: str, facts: object) -> None:
        write_whole(self.records / name, json.dumps({"format": FORMAT, "facts": facts}, indent=1))

    def _run(self) -> RunFacts:
        path = self.records / "run.json"
        run: RunFacts = record_shape.read(path) if path.exists() else {"format": FORMAT}
        if isinstance(run, dict) and run.get("format", FORMAT) != FORMAT:
            raise UsageError(f"{self.folder} was written by a newer workbook")
        if not record_shape.fits(run, RunFacts) or "format" not in run:
            raise UsageError(f"{path} is damaged: remove it, and give --seed again")
        return run

    def _add_to_run(self, facts: RunFacts) -> None:
        write_whole(self.records / "run.json", json.dumps(self._run() | facts, indent=1))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
