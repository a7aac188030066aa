"""Tells a failure's cause apart from its check, its lines, its sizes and the student's names."""

import re
from dataclasses import dataclass

from workbook.model.verdicts import Failure


@dataclass(frozen=True)
class Cause:
    kind: str
    title: str


def of(failure: Failure) -> Cause:
    first = failure["findings"][0]
    told = "\n".join(part["message"] for part in (first, *first["notes"]))
    if barrier := re.search(r"the barrier after the \w+ is missing", told):
        return Cause(first["kind"], barrier[0])
    return Cause(first["kind"], first["kind"].replace("-", " "))
