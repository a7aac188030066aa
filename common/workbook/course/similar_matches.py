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

# docs/instructors/copies.md states these, and tests/bench/copies.py measures what comes of them.
STRONG = 85  # Percent.
WORTH_RANKING = 50
LEAST_TOKENS = 60
LEAST_RARE_RUNS = 30
RARE = 0.1  # A run is rare if no more than this share of the other students has it.
MOST_RANKED = 25  # Of the matches that are not strong: so many pairs, and as many to the solution.
MOST_SHOWN = 8  # Side by side, of each of the four kinds.


class Pair(NamedTuple):
    likeness: int
    wording: int
    first: str
    second: str


class Class:
    def __init__(self, prints: dict[str, list[Print]]) -> None:
        self.prints = prints  # Of the shape, then of the wording.
        self.students = [key for key in prints if key != SOLUTION]
        self.near = {key: {key} for key in prints}
        self.pairs = list(self._pairs())
        for pair in self.pairs:
            if pair.likeness >= STRONG:
                self.near[pair.first].add(pair.second)
                self.near[pair.second].add(pair.first)
        self.rare = {key: self._rare_runs(key) for key in prints if len(self.near[key]) > 1}

    def _pairs(self) -> Iterator[Pair]:
        for first, second in combinations(sorted(self.prints, reverse=True), 2):
            shape, wording = map(_likeness, self.prints[first], self.prints[second])
            if max(shape, wording) >= WORTH_RANKING:
                yield Pair(max(shape, wording), wording, first, second)

    def _rare_runs(self, key: str) -> Print:
        """Those that few have, apart from the students who have nearly all of its runs."""
        shape = self.prints[key][0]
        others = [other for other in self.students if other not in self.near[key]]
        holders = np.zeros(len(shape.runs), dtype=int)
        for other in others:
            holders[np.searchsorted(shape.runs, shape.shared_with(self.prints[other][0]))] += 1
        return Print(shape.runs[holders <= RARE * len(others)], shape.size)

    def is_strong(self, pair: Pair) -> bool:
        """With other names or comments, two may have met on the way that everyone goes."""
        if pair.likeness < STRONG or pair.wording >= STRONG:
            return pair.likeness >= STRONG
        return len(self.rare[pair.first].shared_with(self.rare[pair.second])) >= LEAST_RARE_RUNS


def _likeness(first: Print, second: Print) -> int:
    """The share of the shorter that is in the longer, so that padding hides nothing."""
    if min(first.size, second.size) < LEAST_TOKENS:
        return 0
    return 100 * len(first.shared_with(second)) // min(len(first.runs), len(second.runs))


def compare(job: Job) -> Comparison:
    given, prints, cut = given_streams(job["given"]), {}, []
    for key, paths in job["files"].items():
        source = Source(paths)
        prints[key] = [mine.print(known) for mine, known in zip(source.streams, given, strict=True)]
        cut += [key] if source.is_cut and key != SOLUTION else []
    everyone = Class(prints)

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
    sizes = (max(each.size for each in prints[key]) for key in everyone.students)
    too_short = sum(size < LEAST_TOKENS for size in sizes)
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
