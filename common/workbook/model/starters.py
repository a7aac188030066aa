"""Keeps a lab's untouched copy, .starter, in step with the files that its author edits."""

from workbook.base.errors import UsageError
from workbook.base.files import write_whole
from workbook.base.paths import short
from workbook.model import progress
from workbook.model.labs import Lab, keep_copy, solution_of


def difference(lab: Lab) -> str:
    """With its cures; or nothing."""
    if lab.is_as_starter and {*_students_files(lab)} <= {*lab.files}:
        return ""
    return (
        f"{short(lab.folder)} differs from its .starter. If it holds the new starter, run "
        f"./workbook own --starter {lab.short_number}; if not, ./workbook reset {lab.short_number}"
    )


def take(lab: Lab) -> str:
    """Makes the lab's files its starter. Returns what it did, in words."""
    contents = {name: (lab.folder / name).read_bytes() for name in _students_files(lab)}
    if not contents:
        raise UsageError(f"{short(lab.folder)} has none of the files of its solution")
    if _is_solved(lab, contents):
        raise UsageError(f"{short(lab.folder)} holds an answer, and a starter passes no stage")
    before = {name: (lab.starter / name).read_bytes() for name in lab.files}
    if before == contents:
        return f"{short(lab.starter)} is up to date"
    report = f"Wrote {short(lab.starter)}"
    if before:
        kept = keep_copy(lab, [lab.starter / name for name in before])
        report += f"\nThe old starter is kept in {short(kept)}"
    for name in before.keys() - contents.keys():
        (lab.starter / name).unlink()
    for name, data in contents.items():
        write_whole(lab.starter / name, data)
    return report


def _students_files(lab: Lab) -> list[str]:
    """Told by the solution, so that a scratch file stays out. A handout has none."""
    names = sorted(path.name for path in solution_of(lab).glob("*.cu"))
    return [name for name in names if name != "main.cu" and (lab.folder / name).is_file()]


def _is_solved(lab: Lab, contents: dict[str, bytes]) -> bool:
    entries = (progress.load().of(lab, stage) for stage in lab.stages)
    has_passed = any(
        it.status == "passed" and it.digest == lab.digest(lab.folder) for it in entries
    )
    return has_passed or any(
        data == (lab.solution / name).read_bytes() for name, data in contents.items()
    )
