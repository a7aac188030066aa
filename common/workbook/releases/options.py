"""What an instructor has chosen for a handout. A choice lasts until another is made."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.course import settings
from workbook.course.settings import Assignment
from workbook.model.labs import Lab, all_labs
from workbook.model.toml_table import read_toml
from workbook.releases import asking
from workbook.releases.record import Record

Course = dict[Lab, Assignment]


def read_course(path: Path | None) -> Course | None:
    """The labs for which the file has a table."""
    if path is None:
        return None
    settings.load(path, [all_labs()[0].name])  # It finds any mistake, even with no such table.
    has_labs = bool(read_toml(path).values.get("labs"))
    return {it.lab: it for it in settings.load(path, ()).assignments} if has_labs else {}


def with_hints(options: Record, labs: Collection[Lab], are_given: bool) -> Record:
    names, without = {lab.name for lab in labs}, {*options.without_hints}
    return replace(options, without_hints=sorted(without - names if are_given else without | names))


def for_labs(options: Record, labs: Sequence[Lab], had: Sequence[Lab]) -> Record:
    """A new lab is as all were said to be, and a withdrawn one is forgotten."""
    without = [
        lab.name
        for lab in labs
        if (lab.name in options.without_hints if lab in had else not options.hints_in_new_labs)
    ]
    return replace(options, without_hints=without)


def with_questions(
    options: Record, course: Course | None, labs: Sequence[Lab], had: Sequence[Lab]
) -> Record:
    """A lab keeps the questions that it has, unless the course file has a table for it."""
    if course is None and options.has_course and (new := [it for it in labs if it not in had]):
        raise UsageError(
            f"this handout was made with --course. Give that again, or lab {new[0].number} "
            "could get the public questions"
        )
    questions = {lab.name: options.questions.get(lab.name, []) for lab in labs}
    questions |= {
        lab.name: asking.asked_in(it) for lab, it in (course or {}).items() if lab in labs
    }
    asked = {name: it for name, it in questions.items() if it}
    return replace(options, questions=asked, has_course=options.has_course or course is not None)
