"""Tells a failure's cause apart from its check, its lines, its sizes and the student's names.

A record holds only the judge's words, so they are what is read. The back end's findings are full
of a student's names, and get their titles from cause_titles.py. A check's own are in the lab's
names, and are their own titles once the figures are gone.
"""

import re
from dataclasses import dataclass, field

from workbook.base.text import one_line
from workbook.course.cause_titles import OF_KINDS, OF_PHRASES
from workbook.model.verdicts import Failure

LONGEST_TEXT = 400
FIGURE = re.compile(r"(?<![\w.])-?(?:0x[\da-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?|NaN|nan|inf)(?!\w)")
ASIDE = re.compile(r" \([^()]*\d[^()]*\)|(?<=\w)(?:\[[^]]*\]|\([\d, ]+\))+")
QUOTED = re.compile(r"""['‘"`]([^'’"`]*)['’"`]""")
MEASURE = re.compile(r"(.*): \S+ measured, at (most|least) ")
WRONG_VALUE = re.compile(r"(\*?[\w.]+) (?:(?:is|returned) \S+|was never written), (?:expected|but)")
FAILED_CALL = re.compile(r"([\w:.]*).* failed with (\w+)")
# Three matrices, under the names that they commonly get. Any other is "an array".
MATRIX = re.compile(
    r"(?:reads|writes|uses|updates|reaches|row \d+ of) (?:d_|dev_|device_)?([abcABC])\b"
)


@dataclass(frozen=True)
class Cause:
    kind: str
    key: str
    title: str = field(compare=False)  # It may hold a figure of one student's.


def of(failure: Failure) -> Cause:
    first = failure["findings"][0]
    kind = first["kind"]
    message, *notes = (one_line(it["message"][:LONGEST_TEXT]) for it in (first, *first["notes"]))
    title = _known_title(kind, message, notes) or _own_title(kind, message, notes)
    key = re.sub(r"s\b", "", FIGURE.sub("", title))  # "1 key gets" is as "2 keys get".
    return Cause(kind, key, title)


def _known_title(kind: str, message: str, notes: list[str]) -> str:
    told = "\n".join([message, *notes])
    phrases = OF_PHRASES.get(kind, {})
    title = next((phrases[it] for it in phrases if re.search(it, told)), OF_KINDS.get(kind, ""))
    matrix = MATRIX.search(message)
    return title.format(
        array=matrix[1].lower() if matrix else "an array",
        access="read" if " reads " in message else "write",
    )


def _own_title(kind: str, message: str, notes: list[str]) -> str:
    note = notes[0] if notes else ""
    if kind == "compile-error":
        message = re.sub(r"; did you mean .*| \{aka [^}]*\}| \[-.*| before .*", "", message)
        return "Does not compile: " + _without_figures(QUOTED.sub(_unless_a_sign, message))
    if measure := MEASURE.match(message):
        cure = re.split(r"[:.;] ", note)[0]
        side = "high" if measure[2] == "most" else "low"
        return _without_figures(f"Too {side}: {measure[1]}" + (f"; {cure}" if cure else ""))
    if kind == "cuda-error" and (call := FAILED_CALL.match(message)):
        return f"{call[1].rpartition('.')[2] or 'A call'} fails with {call[2]}"
    symptom = FIGURE.sub("…", ASIDE.sub("", message))
    if kind != "wrong-result":
        return symptom or kind
    is_a_cause = note and len(FIGURE.findall(ASIDE.sub("", note))) < 3  # Else it is arithmetic.
    if value := WRONG_VALUE.match(symptom):
        cause = _without_figures(note) if is_a_cause else "the checks cannot tell why"
        return f"Wrong {value[1]}: {cause}"
    return _without_figures(note) if is_a_cause else symptom


def _unless_a_sign(quoted: re.Match[str]) -> str:
    return "…" if re.search(r"\w", quoted[1]) else f"'{quoted[1]}'"


def _without_figures(text: str) -> str:
    """A lone figure is mostly part of the rule, as in "beta must be 0", and so it stays."""
    text = ASIDE.sub("", text)
    return FIGURE.sub("…", text) if len(FIGURE.findall(text)) > 1 else text
