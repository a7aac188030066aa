"""Finds whose work is alike. It is a program of its own, so that its libraries' memory is freed."""

import heapq
import json
import sys
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from workbook.course.similar_formats import SOLUTION, Comparison, Job, Match
from workbook.course.similar_prints import Print, Source, Stream, given_streams, side

SHAPE, WORDING = VIEWS = range(2)  # The order of a source's streams.


class Rule(NamedTuple):
    view: int
    likeness: int  # In percent.
    rare_runs: int  # That the two share.


# docs/instructors/copies.md states all of these, with what they cost.
SAME = 97  # So alike in both views is a strong match. So is one that meets any rule.
RULES = (Rule(WORDING, 97, 110), Rule(WORDING, 85, 150), Rule(SHAPE, 99, 20), Rule(SHAPE, 85, 400))
NEAR = min(rule.likeness for rule in RULES)
RARE = 0.1  # The share of the other students that may have a rare run.
MUCH_LONGER = 1.5
LEAST_CODE = (100, 30)  # Tokens of the student's own, for each view to count.
WORTH_RANKING = 50
MOST_RANKED = 25  # Of the matches that are not strong: so many pairs, and as many to the solution.
MOST_SHOWN = 8  # Side by side, of each of the four kinds.


class Pair(NamedTuple):
    likeness: int  # The greater of the two.
    wording: int
    shape: int
    first: str
    second: str


class Cohort:
    def __init__(self, prints: dict[str, list[Print]]) -> None:
        self.prints = prints
        self.students = [key for key in prints if key != SOLUTION]
        self.pairs = list(self._pairs())
        near = {key: set[str]() for key in prints}
        for pair in self.pairs:
            if pair.likeness >= NEAR:
                near[pair.first].add(pair.second)
                near[pair.second].add(pair.first)
        self.rare = {
            key: [self._rare_runs(key, view, near[key]) for view in VIEWS]
            for key in prints
            if near[key]
        }

    def code_of(self, key: str) -> int:
        return self.prints[key][SHAPE].size

    def is_strong(self, pair: Pair) -> bool:
        return min(pair.shape, pair.wording) >= SAME or any(self._meets(pair, it) for it in RULES)

    def _pairs(self) -> Iterator[Pair]:
        for first, second in combinations(sorted(self.prints, reverse=True), 2):
            code = min(self.code_of(first), self.code_of(second))
            both = zip(self.prints[first], self.prints[second], LEAST_CODE, strict=True)
            shape, wording = (one.likeness(two) if code >= least else 0 for one, two, least in both)
            if max(shape, wording) >= WORTH_RANKING:
                yield Pair(max(shape, wording), wording, shape, first, second)

    def _rare_runs(self, key: str, view: int, near: set[str]) -> Print:
        """Two who share only common runs may have met on the way that everyone goes.

        Its likely copies are not counted, however many they are. One much longer work that
        holds it may be a padded copy, but several show that it is a common beginning.
        """
        mine = self.prints[key][view]
        longer = {it for it in near if self.prints[it][view].size > MUCH_LONGER * mine.size}
        others = {*self.students} - {key} - (near - longer)
        holders = np.zeros(len(mine.runs), dtype=int)
        for other in others:
            holders[np.searchsorted(mine.runs, mine.shared_with(self.prints[other][view]))] += 1
        return Print(mine.runs[holders <= RARE * len(others) + bool(longer)], mine.size)

    def _meets(self, pair: Pair, rule: Rule) -> bool:
        if (pair.shape, pair.wording)[rule.view] < rule.likeness:
            return False
        first, second = self.rare[pair.first][rule.view], self.rare[pair.second][rule.view]
        return len(first.shared_with(second)) >= rule.rare_runs


def compare(job: Job) -> Comparison:
    given, prints, cut = given_streams(job["given"]), {}, []
    for key, paths in job["files"].items():
        source = Source(paths)
        prints[key] = [mine.print(known) for mine, known in zip(source.streams, given, strict=True)]
        cut += [key] if source.is_cut and key != SOLUTION else []
    everyone = Cohort(prints)

    strong, weak = list[Pair](), list[Pair]()
    for pair in everyone.pairs:
        (strong if everyone.is_strong(pair) else weak).append(pair)
    strong.sort(reverse=True)
    joins, groups = _join([pair for pair in strong if pair.second != SOLUTION])
    group_of = {key: number for number, group in enumerate(groups) for key in group}
    apart = (it for it in weak if group_of.get(it.first, -1) != group_of.get(it.second, -2))
    kinds = [
        (True, [pair for pair in strong if pair.second == SOLUTION]),
        (True, joins),
        (False, heapq.nlargest(MOST_RANKED, (pair for pair in weak if pair.second == SOLUTION))),
        (False, heapq.nlargest(MOST_RANKED, (pair for pair in apart if pair.second != SOLUTION))),
    ]
    matches = [
        Match(keys=[pair.first, pair.second], likeness=pair.likeness, is_strong=is_strong, sides=[])
        for is_strong, pairs in kinds
        for pair in pairs
    ]
    _add_sides(matches, group_of, job, given)
    too_short = sum(everyone.code_of(key) < min(LEAST_CODE) for key in everyone.students)
    return Comparison(matches=matches, groups=groups, too_short=too_short, cut=cut)


def _join(pairs: list[Pair]) -> tuple[list[Pair], list[list[str]]]:
    """The first pairs that join each group, among which is each member's best; and the groups."""
    group_of: dict[str, set[str]] = {}
    joins = []
    for pair in pairs:
        first, second = (group_of.get(key, {key}) for key in (pair.first, pair.second))
        if first is not second:
            joins.append(pair)
            group_of |= dict.fromkeys(joined := first | second, joined)
    return joins, [sorted(group) for key, group in sorted(group_of.items()) if key == min(group)]


def _add_sides(matches: list[Match], groups: dict[str, int], job: Job, given: list[Stream]) -> None:
    """One match stands for a whole group."""
    shown: dict[tuple[bool, bool], set[tuple[int | str, ...]]] = {}
    for match in matches:
        of_its_kind = shown.setdefault((match["is_strong"], SOLUTION in match["keys"]), set())
        who = tuple(groups.get(key, key) for key in match["keys"])
        if who not in of_its_kind and len(of_its_kind) < MOST_SHOWN:
            of_its_kind.add(who)
            first, second = (Source(job["files"][key]) for key in match["keys"])
            match["sides"] = [side(first, second, given), side(second, first, given)]


if __name__ == "__main__":
    json.dump(compare(json.load(sys.stdin)), sys.stdout)
