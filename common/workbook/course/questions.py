"""A lab's written questions, as the course asks and counts them."""

from dataclasses import dataclass, replace

from workbook.model import debriefs
from workbook.model.labs import MOST_POINTS, Lab
from workbook.model.toml_table import TomlTable

PREDICTION = "prediction"


@dataclass(frozen=True)
class Question:
    label: str  # Its number, or PREDICTION.
    points: float
    text: str  # This and the model answer are Markdown.
    answer: str

    @property
    def title(self) -> str:
        return "Prediction" if self.label == PREDICTION else f"Question {self.label}"


def of_page(lab: Lab) -> list[Question]:
    """None carries points."""
    debrief = debriefs.from_notes(lab)
    asked = {PREDICTION: debrief.prediction, **{str(n): it for n, it in debrief.questions.items()}}
    return [Question(label, 0, it.question, it.answer) for label, it in asked.items() if it]


def are_private(table: TomlTable) -> bool:
    listed = table.values.get("questions")
    return isinstance(listed, list) and any(isinstance(item, dict) for item in listed)


def read(lab: Lab, table: TomlTable) -> tuple[Question, ...]:
    """From the lab's table in the course file. None, if it says nothing of them."""
    if "questions" not in table.values and PREDICTION not in table.values:
        return ()
    numbered = [question for question in of_page(lab) if question.label != PREDICTION]
    if are_private(table):
        numbered = [_private(n, one) for n, one in enumerate(table.tables("questions"), start=1)]
    elif "questions" in table.values:
        points = table.points_for_each("questions", len(numbered), MOST_POINTS, "questions")
        numbered = [replace(it, points=worth) for it, worth in zip(numbered, points, strict=True)]
    return (*_prediction(lab, table), *numbered)


def _private(number: int, table: TomlTable) -> Question:
    table.allow("text", "answer", "points")
    answer = table.text("answer") if "answer" in table.values else ""
    points = table.number("points", 0, MOST_POINTS)
    return Question(str(number), points, table.text("text").strip(), answer.strip())


def _prediction(lab: Lab, table: TomlTable) -> list[Question]:
    if PREDICTION not in table.values:
        return []
    points = table.number(PREDICTION, 0, MOST_POINTS)
    worked = debriefs.from_notes(lab).prediction or debriefs.Question("", "")
    return [Question(PREDICTION, points, worked.question, worked.answer)]
