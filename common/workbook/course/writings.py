"""What one student has written for each question."""

from collections.abc import Sequence

from workbook.course.questions import PREDICTION, Question
from workbook.course.work import VERSION_HEADING
from workbook.model import own_answers


def by_question(text: str, questions: Sequence[Question]) -> dict[str, str]:
    """By the label. An answer that is absent may still be somewhere in the text."""
    numbers = [int(question.label) for question in questions if question.label != PREDICTION]
    first, *headed = VERSION_HEADING.split(text)
    answers: dict[str, str] = {}
    for path, version in [("", first), *zip(headed[::2], headed[1::2], strict=True)]:
        found = own_answers.split(version, numbers)
        parts = {PREDICTION: found.prediction} | {str(n): it for n, it in found.numbered.items()}
        heading = f"=== {path} ===\n" if path else ""
        for label, part in parts.items():
            if part:
                answers[label] = f"{answers.get(label, '')}\n\n{heading}{part}".lstrip("\n")
    return answers
