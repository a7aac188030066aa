"""Writes the grades as CSV, JSON and JUnit XML, and the class report."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field

from workbook.base.files import write_whole
from workbook.base.untyped import Json
from workbook.course import store, tables
from workbook.course.causes import Cause
from workbook.course.marks import LabMark, Mark, StageMark, in_need_of_a_look
from workbook.course.pages import TEMPLATES
from workbook.course.settings import Course
from workbook.course.store import Store


@dataclass
class Mistake:
    lab: str
    cause: Cause
    example: str
    marks: list[Mark] = field(default_factory=list)


def describe_nvcc(version: str | None) -> str:
    return f"nvcc {version} has seen the code." if version else "nvcc has not seen the code."


def grades_csv(course: Course, marks: list[Mark]) -> str:
    header = ["student", "id", "status", "score", "max_score", "late"]
    header += [*(lab.name for lab in course.labs), "feedback", "notes"]
    parts = _parts_of_a_score(course)
    rows = (
        [
            *(mark.student.label, mark.student.id, mark.status, mark.score, mark.max_score),
            "late" if mark.is_late else "",
            *(lab.score for lab in mark.labs),
            f"feedback/{mark.student.key}.html",
            " | ".join(mark.notes),
            *(_total([part(lab) for lab in mark.counted]) for part in parts.values()),
        ]
        for mark in marks
    )
    return tables.to_csv([[*header, *parts], *rows])


def _parts_of_a_score(course: Course) -> dict[str, Callable[[LabMark], float | None]]:
    """The further columns that this course has a use for."""
    parts: dict[str, Callable[[LabMark], float | None]] = {}
    if any(assignment.marked_questions for assignment in course.assignments):
        parts |= {"code": lambda lab: lab.code, "written": lambda lab: lab.written_score}
    if course.has_late_penalty:
        parts |= {"late_penalty": lambda lab: None if lab.score is None else lab.penalty}
    return parts


def _total(figures: list[float | None]) -> float | None:
    return None if None in figures else sum(filter(None, figures))


def write_class(
    results: Store, course: Course, marks: list[Mark], facts: Json, links: list[tuple[str, str]]
) -> None:
    """`facts` go at the top of grades.json. `links` are the titles and names of further pages."""
    everything = {"format": store.FORMAT, **facts, "labs": [lab.name for lab in course.labs]}
    everything["students"] = [_student_json(mark) for mark in marks]
    write_whole(results.folder / "grades.json", json.JSONEncoder(indent=1).iterencode(everything))
    page = TEMPLATES.get_template("report.html").generate(
        course=course,
        marks=marks,
        flagged=in_need_of_a_look(marks),
        statuses=Counter(mark.status for mark in marks),
        stages=list(_stage_counts(marks)),
        mistakes=_mistakes(marks),
        nvcc_sentence=describe_nvcc(facts["nvcc"]),
        links=links,
        **facts,
    )
    write_whole(results.folder / "report.html", page)
    junit = TEMPLATES.get_template("junit.xml").generate(marks=marks)
    write_whole(results.folder / "junit.xml", junit)


def _student_json(mark: Mark) -> Json:
    return {
        "student": mark.student.label,
        "id": mark.student.id,
        "key": mark.student.key,
        "status": mark.status,
        "score": mark.score,
        "max_score": mark.max_score,
        "late": mark.is_late,
        "group": mark.student.group.label if mark.student.group else None,
        "notes": mark.notes,
        "labs": [_lab_json(lab) for lab in mark.labs],
    }


def _lab_json(mark: LabMark) -> Json:
    return {
        "lab": mark.lab.name,
        "status": mark.status,
        "score": mark.score,
        "max_score": mark.max_score,
        "reason": mark.reason,
        "files": mark.origins,
        "manual": asdict(mark.manual) if mark.manual else None,
        "stages": [_stage_json(stage) for stage in mark.stages],
        "workbook": mark.workbook,
        "code": mark.code,
        "written": [
            {"question": it.question.label, "score": it.points, "max_score": it.question.points}
            | {"comment": it.comment}
            for it in mark.written
        ],
        "attachments": mark.attachments,
        "handed_in": (mark.lateness and mark.lateness.handed_in) or None,
        "days_late": mark.lateness.days if mark.lateness else 0,
        "late_penalty": mark.penalty,
    }


def _stage_json(mark: StageMark) -> Json:
    return {
        "name": mark.name,
        "status": mark.status,
        "score": mark.score,
        "max_score": mark.max_score,
        "failure": mark.summary,
        "remark": mark.remark,
    }


def _stage_counts(marks: list[Mark]) -> Iterator[tuple[str, str, Counter[str]]]:
    counts: dict[tuple[str, str], Counter[str]] = {}
    for lab in (lab for mark in marks for lab in mark.labs):
        for stage in lab.stages:
            counts.setdefault((lab.lab.name, stage.name), Counter())[stage.status] += 1
    for lab_name, stage_name in sorted(counts, key=lambda pair: pair[0]):
        yield lab_name, stage_name, counts[lab_name, stage_name]


def _mistakes(marks: list[Mark]) -> list[Mistake]:
    """Each student's first in each lab, the commonest first."""
    found: dict[tuple[str, Cause], Mistake] = {}
    for mark in marks:
        for lab in mark.labs:
            if (stage := lab.first_failed) and stage.cause and stage.summary:
                key = (lab.lab.name, stage.cause)
                found.setdefault(key, Mistake(*key, stage.summary["message"])).marks.append(mark)
    return sorted(found.values(), key=lambda mistake: -len(mistake.marks))
