"""Tells an instructor whose scores a later run has changed, as a new release or nvcc may."""

from datetime import date

from workbook.base.files import write_whole
from workbook.course import tables
from workbook.course.marks import LabMark, Mark
from workbook.course.store import Store

FILE = "changes.csv"
COLUMNS = ("date", "student", "id", "lab", "before", "now", "first_failure")


def report(results: Store, marks: list[Mark]) -> list[str]:
    """Compares with grades.json, which is about to be replaced. Adds to the file, and says so."""
    earlier, rows, lowered = _earlier_scores(results), [], set()
    for mark in marks:
        for lab in mark.labs:
            before = earlier.get((mark.student.key, lab.lab.name))
            if before is None or (lab.score is not None and abs(lab.score - before) < 0.005):
                continue
            who = (mark.student.label, mark.student.id)
            rows.append(
                [date.today().isoformat(), *who, lab.lab.name, before, lab.score, _why(lab)]
            )
            if lab.score is None or lab.score < before:
                lowered.add(mark.student.key)
    if not rows:
        return []
    path = results.folder / FILE
    kept = path.read_bytes() if path.exists() else tables.to_csv([COLUMNS]).encode()
    write_whole(path, kept.rstrip(b"\r\n") + b"\r\n" + tables.to_csv(rows).encode())
    return [
        f"{len(rows)} of the scores differ from the last run's, "
        f"and {len(lowered)} of the students now have less: see {path}"
    ]


def _earlier_scores(results: Store) -> dict[tuple[str, str], float | None]:
    """Of work that was handed in: a late submission is no change of its score."""
    return {
        (student["key"], lab["lab"]): lab["score"]
        for student in results.earlier_students()
        for lab in student["labs"]
        if lab["status"] != "missing"
    }


def _why(lab: LabMark) -> str:
    failure = lab.first_failure
    waiting = lab.status if lab.score is None else ""
    return lab.reason or waiting or (f"{failure['kind']}: {failure['message']}" if failure else "")
