"""What one student has written for each question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from workbook.course.questions import PREDICTION, Question
from workbook.course.selection import Work
from workbook.model import own_answers

LONGEST_HEADING = 80  # Unnumbered text up to this length is taken for a name or a title.


@dataclass(frozen=True)
class Writing:
    answers: dict[str, str]  # By the question's label.
    blank: frozenset[str]  # The questions that surely have none. The others may be anywhere.


def split(text: str, work: Work, questions: Sequence[Question]) -> Writing:
    numbers = [int(question.label) for question in questions if question.label != PREDICTION]
    found = own_answers.split(text, numbers)
    parts = {PREDICTION: found.prediction} | {str(n): part for n, part in found.numbered.items()}
    answers = {label: part for label, part in parts.items() if part}
    is_loose = len(found.rest) > (LONGEST_HEADING if answers else 0)
    if is_loose or work.attachments or work.unread or work.answers_problem or not work.is_opened:
        return Writing(answers, frozenset())
    rest = "\n".join([found.rest, *answers.values()])
    unanswered = (question.label for question in questions if question.label not in answers)
    return Writing(answers, frozenset(it for it in unanswered if not _is_mentioned(it, rest)))


def _is_mentioned(label: str, text: str) -> bool:
    """As when two answers share a heading, or the numbering changes its style."""
    start = r"^\W{0,6}(?:(?:question|answer|and|q|a) ?)?"
    pattern = "predict" if label == PREDICTION else rf"{start}{label}\b(?![.,]\d)"
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE) is not None
