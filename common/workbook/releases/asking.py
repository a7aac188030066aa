"""Puts a course's questions, and their points, on a lab's page and in its debrief."""

import json
import re
import textwrap
from collections.abc import Sequence

from workbook.base import markdown
from workbook.base.errors import UsageError
from workbook.course.questions import PREDICTION
from workbook.course.settings import Assignment
from workbook.model.labs import Lab
from workbook.releases.record import Asked

HEADING = "## Questions"
CLOSING_HEADINGS = ("## What is next", "## Read on")
# An aside or a sentence that points to one of the page's own questions.
POINTER = re.compile(r" \(question \d+\)|(?<=[.;]) [^.;\n]*\bquestion \d[^.\n]*\.", re.IGNORECASE)


def asked_in(assignment: Assignment) -> list[Asked]:
    def is_private(label: str) -> bool:
        return assignment.has_private_questions and label != PREDICTION

    for it in assignment.questions:
        if is_private(it.label) and not it.text:
            raise UsageError(f"question {it.label} of lab {assignment.lab.number} has no text")
    return [
        Asked(it.label, float(it.points), it.text if is_private(it.label) else "")
        for it in assignment.questions
    ]


def on_page(lab: Lab, page: str, questions: Sequence[Asked]) -> str:
    if any(asked.text for asked in questions):
        page = POINTER.sub("", page)
    lines = list(markdown.lines_of(page))
    headings = [at for at, (line, is_code) in enumerate(lines) if line[:3] == "## " and not is_code]
    start = next((at for at in headings if lines[at][0].strip() == HEADING), None)
    if start is None:
        start = end = next((at for at in headings if lines[at][0] in CLOSING_HEADINGS), len(lines))
        opening, own = [HEADING, "", f"Write your answers in `labs/{lab.name}/answers.md`."], {}
    else:
        end = next((at for at in headings if at > start), len(lines))
        items = (n for n in range(start, end) if markdown.NUMBERED.match(lines[n][0]))
        first = next((n for n in items if not lines[n][1]), end)
        opening = [line for line, _ in lines[start:first]]
        own = markdown.numbered_items("\n".join(line for line, _ in lines[first:end]))

    parts = ["\n".join(line for line, _ in lines[:start]), "\n".join(opening)]
    for asked in questions:
        if asked.label == PREDICTION:
            parts += [f"Your prediction carries {_points(asked)}."] if asked.points else []
        elif text := asked.text or own.get(int(asked.label)):
            parts.append(_item(asked, text))
    parts.append("\n".join(line for line, _ in lines[end:]))
    return "\n\n".join(part.strip("\n") for part in parts if part.strip()) + "\n"


def in_debrief(stored: str, assignment: Assignment) -> str:
    """The stored debrief, with the private questions and their answers in place of the page's."""
    debrief = json.loads(stored)
    debrief["questions"] = [
        {"number": int(it.label), "question": it.text, "answer": it.answer}
        for it in assignment.questions
        if it.label != PREDICTION
    ]
    for part in ("solution", "read_on"):
        debrief[part] = POINTER.sub("", debrief[part])
    if prediction := debrief["prediction"]:
        prediction["answer"] = POINTER.sub("", prediction["answer"])
    return json.dumps(debrief, indent=1) + "\n"


def _item(asked: Asked, text: str) -> str:
    if asked.points:
        gap = "\n\n" if text.startswith(("```", "|", "- ")) else " "
        text = f"*({_points(asked)})*{gap}{text}"
    number = f"{asked.label}. "
    return number + textwrap.indent(text, " " * len(number)).lstrip()


def _points(asked: Asked) -> str:
    return f"{asked.points:g} point{'' if asked.points == 1 else 's'}"
