"""What a student is told after a pass: from the solution's notes, or from a file in their place."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from workbook.base import markdown
from workbook.base.errors import SetupError, UsageError
from workbook.base.paths import short
from workbook.base.untyped import Json
from workbook.model import run_figures
from workbook.model.labs import Lab
from workbook.model.run_figures import RunFigures

FORMAT = 1
FILE_NAME = "debrief-{number}.json"


@dataclass(frozen=True)
class Question:
    question: str
    answer: str


@dataclass(frozen=True)
class Debrief:
    """Its texts are Markdown. Any part may be empty."""

    prediction: Question | None
    questions: dict[int, Question]
    solution: str
    read_on: str
    figures: RunFigures | None = None  # The solution's, where it cannot be run.


def stored_file(lab: Lab) -> Path:
    return lab.folder / FILE_NAME.format(number=lab.number)


def has_notes(lab: Lab) -> bool:
    return bool(_notes(lab).get("Answers"))


def exists(lab: Lab) -> bool:
    return has_notes(lab) or stored_file(lab).is_file()


def load(lab: Lab) -> Debrief:
    if has_notes(lab):
        return from_notes(lab)
    if stored_file(lab).is_file():
        return _from_file(lab)
    if lab.solution.is_dir():
        notes = short(lab.solution / "NOTES.md")
        raise UsageError(f"lab {lab.number} has no debrief.\nIt needs `## Answers` in {notes}.")
    raise UsageError(
        f"this copy of the workbook has no debrief of lab {lab.number}.\n"
        "Your instructor may release one, usually after the deadline.\n"
        f"It is one file, which goes in {short(stored_file(lab))}"
    )


def to_text(lab: Lab, debrief: Debrief) -> str:
    """The stored file."""
    questions = [{"number": number, **asdict(it)} for number, it in debrief.questions.items()]
    stored = {"format": FORMAT, "lab": lab.name, **asdict(debrief), "questions": questions}
    return json.dumps(stored, indent=1) + "\n"


def _sections(path: Path) -> dict[str, str]:
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
    return markdown.sections(text)


def _notes(lab: Lab) -> dict[str, str]:
    return _sections(lab.solution / "NOTES.md")


def from_notes(lab: Lab) -> Debrief:
    """The notes' other sections are for instructors."""
    page, notes = _sections(lab.page), _notes(lab)
    asked = markdown.numbered_items(page.get("Questions", ""))
    written = notes.get("Answers", "")
    answers = markdown.numbered_items(written) or ({1: written} if written else {})
    worked = notes.get("The prediction")
    return Debrief(
        Question(page.get("Predict", ""), worked) if worked else None,
        {n: Question(asked.get(n, ""), answers.get(n, "")) for n in sorted({*asked, *answers})},
        notes.get("The solution", ""),
        page.get("Read on", ""),
    )


def _from_file(lab: Lab) -> Debrief:
    path = short(stored_file(lab))
    try:
        stored = json.loads(path.read_text(encoding="utf-8-sig"))
        if stored["format"] != FORMAT:
            raise SetupError(f"{path} is from a newer workbook (format {stored['format']})")
        if stored["lab"] != lab.name:
            raise SetupError(f"{path} is the debrief of {stored['lab']}, and not of {lab.name}")
        return Debrief(
            None if stored["prediction"] is None else _question(stored["prediction"]),
            {int(it["number"]): _question(it) for it in stored["questions"]},
            str(stored["solution"]),
            str(stored["read_on"]),
            None if stored["figures"] is None else run_figures.from_json(stored["figures"]),
        )
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise SetupError(f"{path} is damaged ({error}): fetch it again") from error


def _question(stored: Json) -> Question:
    return Question(str(stored["question"]), str(stored["answer"]))
