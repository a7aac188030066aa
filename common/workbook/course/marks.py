"""Turns verdicts into the course's points, and says who needs a look."""

from dataclasses import dataclass, field
from typing import TypedDict

from workbook.course import causes, statuses
from workbook.course.causes import Cause
from workbook.course.lateness import Lateness
from workbook.course.manual import Manual
from workbook.course.questions import Question
from workbook.course.records import Record, Speed, ungraded
from workbook.course.settings import Assignment, SpeedTarget
from workbook.course.statuses import EXCUSED, GRADED, MISSING, NOT_GRADED
from workbook.course.students import Student
from workbook.course.work import NOTHING, Work
from workbook.model import symptoms
from workbook.model.labs import Lab
from workbook.model.results import StageJson
from workbook.model.verdicts import (
    Failure,
    Status,
)

# Failures that may be the set-up's or a limit's doing, or an attempt on the grader.
WORTH_A_LOOK = (
    *("compile-error", "missing-file", "early-exit"),
    *("too-many-processes", "too-much-memory", "too-much-output"),
)
IMPLAUSIBLE_SHARE = 4  # Of cuBLAS's speed.


class Summary(TypedDict):
    """A failure as grades.json has it."""

    kind: str
    check: str
    message: str


@dataclass
class StageMark:
    name: str
    status: Status
    score: float
    max_score: float
    passed_checks: list[str] = field(default_factory=list)
    failure: Failure | None = None
    gpu_failure: Failure | None = None
    remark: str = ""
    summary: Summary | None = None  # Of `failure`, which is dropped once the feedback is written.
    cause: Cause | None = None


@dataclass(frozen=True)
class QuestionMark:
    question: Question
    points: float | None  # None until it is marked.
    comment: str = ""
    is_blank: bool = False  # The student wrote nothing at all, so it needs no mark.


@dataclass
class LabMark:
    lab: Lab
    status: str
    score: float | None  # None is no grade, which is not a zero.
    max_score: float
    reason: str = ""
    origins: dict[str, str] = field(default_factory=dict)
    stages: list[StageMark] = field(default_factory=list)
    place: str = ""
    answers_problem: str = ""
    manual: Manual | None = None
    review: list[str] = field(default_factory=list)
    likeness: list[str] = field(default_factory=list)  # To others' work. It changes no score.
    attachments: list[str] = field(default_factory=list)
    isolation: str = ""
    workbook: str | None = None  # The version that judged the code.
    # The parts of the score.
    code: float | None = None
    written: list[QuestionMark] = field(default_factory=list)
    lateness: Lateness | None = None
    penalty: float = 0

    @property
    def first_failed(self) -> StageMark | None:
        return next((stage for stage in self.stages if stage.status == "failed"), None)

    @property
    def first_failure(self) -> Summary | None:
        return self.first_failed.summary if self.first_failed else None

    @property
    def written_points(self) -> float:
        return sum(mark.question.points for mark in self.written)

    @property
    def code_points(self) -> float:
        return self.max_score - self.written_points

    @property
    def written_score(self) -> float | None:
        given = [mark.points for mark in self.written if mark.points is not None]
        return sum(given) if len(given) == len(self.written) else None


@dataclass
class Mark:
    student: Student
    labs: list[LabMark]
    is_shared: bool = False  # A group's, which all its members see.

    @property
    def counted(self) -> list[LabMark]:
        return [lab for lab in self.labs if lab.status != EXCUSED] or self.labs

    @property
    def is_late(self) -> bool:
        judged = [lab.lateness.is_late for lab in self.labs if lab.lateness]
        return any(judged) if judged else self.student.late

    @property
    def status(self) -> str:
        return min((lab.status for lab in self.labs), key=statuses.IN_ORDER.index)

    @property
    def score(self) -> float | None:
        scores = [lab.score for lab in self.counted if lab.score is not None]
        return round(sum(scores), 2) if len(scores) == len(self.counted) else None

    @property
    def max_score(self) -> float:
        return round(sum(lab.max_score for lab in self.counted), 2)

    @property
    def notes(self) -> list[str]:
        notes = list(self.student.review)
        for lab in self.labs:
            label = f"lab {lab.lab.number}: " if len(self.labs) > 1 else ""
            notes += [label + note for note in (lab.reason, *lab.review, *lab.likeness) if note]
        return notes

    @property
    def is_in_doubt(self) -> bool:
        """To have handed nothing in is no puzzle."""
        odd = (any(lab.review) or lab.reason not in ("", NOTHING) for lab in self.labs)
        return bool(self.student.review) or any(odd)


def in_need_of_a_look(marks: list[Mark]) -> list[Mark]:
    """First those without a score, and last those who are only like another."""
    in_doubt = sorted((m for m in marks if m.is_in_doubt), key=lambda mark: mark.score is not None)
    return in_doubt + [m for m in marks if not m.is_in_doubt and any(it.likeness for it in m.labs)]


def mark_lab(assignment: Assignment, work: Work, record: Record | None) -> LabMark:
    """For the code alone."""
    mark = LabMark(
        assignment.lab, work.status, None, assignment.max_score, work.reason, work.origins
    )
    mark.answers_problem, mark.attachments = work.answers_problem, [*work.attachments]
    mark.review += filter(None, [work.answers_problem])
    if work.status == MISSING:
        mark.score = 0
    elif work.status == GRADED:
        _add_verdicts(mark, assignment, record or ungraded("it was not reached"))
    return mark


def _add_verdicts(mark: LabMark, assignment: Assignment, record: Record) -> None:
    mark.isolation, mark.workbook = record.get("isolation", ""), record.get("workbook")
    if result := record["result"]:
        pairs = zip(result["stages"], assignment.points, strict=True)
        mark.stages = [_stage_mark(stage, points) for stage, points in pairs]
        if mark.lab.symptoms_only:  # The summaries, which are the instructor's, keep the causes.
            for stage in mark.stages:
                stage.failure = stage.failure and symptoms.of_failure(stage.failure)
                stage.gpu_failure = stage.gpu_failure and symptoms.of_failure(stage.gpu_failure)
        mark.place = "the CPU back end" if result["backend"] == "cpu" else result["device"]
        if result["backend"] == "cpu":
            mark.place += (
                f", with nvcc {result['nvcc']}" if result.get("nvcc") else ", without nvcc"
            )
        mark.place += f", then {result['gpu_device']}" if result["gpu_device"] else ""
        if result["gpu_problem"] and not record["problem"]:
            mark.review.append(f"not confirmed on the GPU: {result['gpu_problem']}")
    if record["problem"]:
        mark.status, mark.reason = NOT_GRADED, record["problem"]
        return
    if assignment.speed:
        _add_speed(mark, assignment.speed, record["speed"])
    mark.score = sum(stage.score for stage in mark.stages)

    findings = [stage.failure["findings"][0] for stage in mark.stages if stage.failure]
    if odd := next((finding for finding in findings if finding["kind"] in WORTH_A_LOOK), None):
        mark.review.append(f"{odd['kind']}: {odd['message'].splitlines()[0]}")
    if any(stage.gpu_failure for stage in mark.stages):
        mark.review.append("passes on the CPU back end, but fails on the GPU")


def _stage_mark(stage: StageJson, points: float) -> StageMark:
    return StageMark(
        stage["name"],
        stage["status"],
        points if stage["status"] == "passed" else 0,
        points,
        list(dict.fromkeys(stage["passed_checks"] + (stage["gpu"] or stage)["passed_checks"])),
        stage["failure"],
        stage["gpu"]["failure"] if stage["gpu"] else None,
        stage["reason"],
        _summary(stage["failure"]) if stage["failure"] else None,
        causes.of(stage["failure"]) if stage["failure"] else None,
    )


def _summary(failure: Failure) -> Summary:
    first = failure["findings"][0]
    message = "; ".join(part["message"] for part in (first, *first["notes"][:1]))
    return {"kind": first["kind"], "check": failure["check"], "message": message[:400]}


def _add_speed(mark: LabMark, target: SpeedTarget, speed: Speed | None) -> None:
    points, wanted = target.points, target.share
    stage = StageMark(f"Speed: {100 * wanted:g}% of {target.peer}", "failed", 0, points)
    mark.stages.append(stage)
    if speed is None:
        stage.status, stage.remark = "not run", "only code that passes every stage is timed"
    elif speed["failure"]:
        stage.remark = speed["failure"]
        mark.review.append(speed["failure"])
    else:
        stage.remark = f"{speed['share']:.1%} of {_peer_and_rate(speed)} on {speed['gpu']}"
        if speed["share"] >= wanted:
            stage.status, stage.score = "passed", points
        # A workload's peer may be slow on purpose, and then its target is a multiple.
        if speed["share"] > IMPLAUSIBLE_SHARE * (1 if target.size else max(1, wanted)):
            mark.review.append(f"is implausibly fast: {stage.remark}")


def _peer_and_rate(speed: Speed) -> str:
    if "case" in speed:
        return f"{speed['peer']} for {speed['case']}, at {speed['rate']:.4g} {speed['unit']}"
    return f"cuBLAS, at {speed['tflops']:.3g} TFLOP/s"
