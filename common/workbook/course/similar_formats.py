"""The JSON that goes to the program that compares submissions, and that comes back."""

from typing import TypedDict

FORMAT = 1
SOLUTION = ""  # Its key, which no student has.


class Job(TypedDict):
    given: list[str]  # The texts that every student was given.
    files: dict[str, list[str]]  # Paths, by key.


class Line(TypedDict):
    file: str
    number: int
    parts: list[str]  # Every second one is in the other's work too.


class Side(TypedDict):
    lines: list[Line]
    lines_left_off: int


class Match(TypedDict):
    keys: list[str]  # Two. The solution's is the second.
    likeness: int  # In percent.
    is_strong: bool
    sides: list[Side]  # Two, or none if it is not shown.


class Comparison(TypedDict):
    matches: list[Match]  # The strong first. Not all, but enough to join each group.
    groups: list[list[str]]  # Of students who are joined by strong matches.
    too_short: int  # How many students wrote too little to compare.
    cut: list[str]  # Those whose files were not read to the end.
