"""Gradescope's results.json: what a student sees at once, and what only after the due date."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workbook.base.untyped import Json
from workbook.course.marks import LabMark, StageMark
from workbook.course.reports import describe_nvcc
from workbook.course.statuses import GRADED
from workbook.course.work import Work

NOT_A_GRADE = "Gradescope must show a number, but this one is not your grade: tell your instructor."
SOME_ARE_HIDDEN = (
    "A stage earns its points only if it passes any hidden checks too. "
    "Those, and your score, are shown after the due date."
)


@dataclass
class Outcome:
    """One lab of one submission."""

    work: Work
    mark: LabMark
    # Only with hidden checks: from a run without them, and all that is shown before the date.
    preview: LabMark | None = None


def to_json(outcomes: Sequence[Outcome], isolation: str, nvcc: str | None, version: str) -> Json:
    """Gradescope withholds the total as long as it withholds any test."""
    sentences = [describe_nvcc(nvcc), f"Graded by workbook {version}."]
    if any(outcome.preview for outcome in outcomes):
        sentences.append(SOME_ARE_HIDDEN)
    statuses = {it.mark.lab.name: "hidden" if it.preview else it.mark.status for it in outcomes}
    return {
        "score": round(sum(outcome.mark.score or 0 for outcome in outcomes), 2),
        "output": " ".join(sentences),
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": [test for outcome in outcomes for test in _tests(outcome)],
        "extra_data": {
            "isolation": isolation,
            "nvcc": nvcc,
            "statuses": statuses,
            "version": version,
        },
    }


def _tests(outcome: Outcome) -> Iterator[Json]:
    mark, work = outcome.mark, outcome.work
    if outcome.preview:
        yield from _unscored_tests(outcome.preview)
        withheld = {"visibility": "after_due_date", "extra_data": {"status": mark.status}}
        yield from (test | withheld for test in _scored_tests(mark, work))
    else:
        yield from _scored_tests(mark, work)
    yield from _written_answers(mark, work)


def _scored_tests(mark: LabMark, work: Work) -> Iterator[Json]:
    if mark.status != GRADED:
        advice = NOT_A_GRADE if work.status == GRADED else "Put that right, and submit again."
        yield _without_verdict(mark, advice) | {"score": 0, "max_score": mark.max_score}
        return
    for number, stage in enumerate(mark.stages, start=1):
        yield _of_stage(mark, number, stage) | {"score": stage.score, "max_score": stage.max_score}


def _unscored_tests(preview: LabMark) -> Iterator[Json]:
    if preview.status != GRADED:
        yield _without_verdict(preview, "This is no verdict on your code: tell your instructor.")
        return
    for number, stage in enumerate(preview.stages, start=1):
        test = _of_stage(preview, number, stage)
        if stage.status == "not run":  # As one with only hidden checks, which has not failed.
            yield {"name": f"{test['name']} (not run)", "output": test["output"]}
        else:
            yield test | {"name": f"{test['name']} (visible checks)"}


def _without_verdict(mark: LabMark, advice: str) -> Json:
    name = f"Lab {mark.lab.number}: {mark.status}"
    return {"name": name, "output": f"{mark.reason}\n\n{advice}", "status": "failed"}


def _of_stage(mark: LabMark, number: int, stage: StageMark) -> Json:
    lines = [f"passed: {check}" for check in stage.passed_checks]
    if failure := stage.failure:
        lines += [f"{stage.status}: {failure['check']}", "", failure["text"]]
        lines += [f"\nSmallest failing case: {failure['shape']}"] if failure["shape"] else []
        lines += [f"\nYour code printed:\n{failure['output']}"] if failure["output"] else []
    return {
        "name": f"Lab {mark.lab.number}, stage {number}: {stage.name}",
        "status": "passed" if stage.status == "passed" else "failed",
        "output": "\n".join([*lines, stage.remark]).strip(),
    }


def _written_answers(mark: LabMark, work: Work) -> Iterator[Json]:
    parts = [work.answers_problem, work.answers]
    if work.attachments:
        parts.append(f"Attached, among the submission's files: {', '.join(work.attachments)}")
    if work.unread:
        parts.append(f"Handed in too, and not shown here: {', '.join(work.unread)}")
    if any(parts):
        yield {
            "name": f"Lab {mark.lab.number}: written answers",
            "status": "failed" if work.answers_problem else "passed",
            "output": "\n\n".join(filter(None, parts)),
        }
