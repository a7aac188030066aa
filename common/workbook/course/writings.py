"""What one student has written for each question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from workbook.course.questions import PREDICTION, Question
from workbook.course.work import VERSION_HEADING, Work
from workbook.model import own_answers

LONGEST_HEADING = 80  # Unnumbered text up to this length is taken for a name or a title.
# Within an answer, it may begin another: the numbering has changed its style, or is all 1s.
NUMBERING = re.compile(
    r"\s\W{0,4}\d[.):]\W{0,2} +\S|\b(?:q|question|answer) ?\d|^\W{0,6}(?:and )?\d\b(?![.,]\d)",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class Writing:
    answers: dict[str, str]  # By the question's label.
    blank: frozenset[str]  # The questions that surely have none. The others may be anywhere.


def split(text: str, work: Work, questions: Sequence[Question]) -> Writing:
    numbers = [int(question.label) for question in questions if question.label != PREDICTION]
    first, *headed = VERSION_HEADING.split(text)
    versions = [("", first), *zip(headed[::2], headed[1::2], strict=True)]
    answers: dict[str, str] = {}
    rest = ""
    for path, version in versions:
        found = own_answers.split(version, numbers)
        rest += found.rest
        parts = {PREDICTION: found.prediction} | {str(n): it for n, it in found.numbered.items()}
        for label, part in parts.items():
            if part:
                heading = f"=== {path} ===\n" if path else ""
                answers[label] = f"{answers.get(label, '')}\n\n{heading}{part}".lstrip("\n")

    is_elsewhere = work.attachments or work.unread or work.answers_problem or not work.is_opened
    if is_elsewhere or len(rest) > (LONGEST_HEADING if answers else 0):
        return Writing(answers, frozenset())
    inside = "\n".join([rest, *answers.values()])
    unanswered = {question.label for question in questions} - {*answers}
    if NUMBERING.search(inside):
        unanswered &= {PREDICTION}
    if "predict" in inside.lower():
        unanswered -= {PREDICTION}
    return Writing(answers, frozenset(unanswered))
