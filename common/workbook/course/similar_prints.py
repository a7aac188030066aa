"""The fingerprints of what a student added to the given code, as copydetect takes them."""

import io
import re
import zlib
from bisect import bisect
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from copydetect import CodeFingerprint, compare_files
from numpy.typing import NDArray

from workbook.course import similar_tokens
from workbook.course.similar_formats import Line, Side
from workbook.course.similar_tokens import GAP, RUN, Token

MOST_LINES = 200
WIDEST_LINE = 160


@dataclass(frozen=True)
class Print:
    """All that is kept of a stream while the class is compared."""

    runs: NDArray[np.int64]  # The hashes of those that are not in the given code.
    size: int  # How many tokens are the student's own.

    def shared_with(self, other: "Print") -> NDArray[np.int64]:
        return np.intersect1d(self.runs, other.runs, assume_unique=True)

    def likeness(self, other: "Print") -> int:
        """The percentage of the shorter that is in the longer, so that padding hides nothing."""
        return 100 * len(self.shared_with(other)) // max(1, min(len(self.runs), len(other.runs)))


class Stream:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        # One character for each token, so that a run is counted in tokens. copydetect's own
        # filter would make threadIdx.x like threadIdx.y, and leave macros out.
        letters = "".join(chr(zlib.crc32(token.text.encode()) % 0x110000) for token in tokens)
        self.fingerprint = CodeFingerprint("", RUN, 1, filter=False, fp=io.StringIO(letters))

    def found_in(self, other: "Stream") -> set[int]:
        """The places of its tokens that lie in a run which the other has too."""
        _, _, (slices, _) = compare_files(self.fingerprint, other.fingerprint)
        return {place for start, end in slices.T for place in range(start, end)}

    def own(self, given: "Stream") -> list[int]:
        known = self.found_in(given)
        return [i for i, token in enumerate(self.tokens) if token is not GAP and i not in known]

    def print(self, given: "Stream") -> Print:
        runs = self.fingerprint.hashes - given.fingerprint.hashes
        return Print(np.array(sorted(runs), dtype=np.int64), len(self.own(given)))


class Source:
    def __init__(self, paths: list[str]) -> None:
        self.names = [Path(path).name for path in paths]
        texts = [Path(path).read_text("utf-8", errors="replace") for path in paths]
        # No compiler reads these. Two starters that were saved as UTF-16 would look like copies.
        self.texts = ["" if "\0" in text[:100] else text for text in texts]
        read = similar_tokens.read(self.texts)
        self.streams, self.is_cut = (Stream(read.shape), Stream(read.wording)), read.is_cut


def given_streams(texts: list[str]) -> list[Stream]:
    each = [similar_tokens.read([text]) for text in texts]
    shape = Stream([token for read in each for token in read.shape])
    return [shape, Stream([token for read in each for token in read.wording])]


def side(source: Source, other: Source, given: list[Stream]) -> Side:
    """The lines that hold anything of the student's own, with what the other has too marked."""
    shown: set[tuple[int, int]] = set()  # Files and lines.
    starts = [[0, *(end.end() for end in re.finditer("\n", text))] for text in source.texts]
    marks = [bytearray(len(text)) for text in source.texts]
    for mine, theirs, known in zip(source.streams, other.streams, given, strict=True):
        own = (mine.tokens[place] for place in mine.own(known))
        shown |= {(token.file, bisect(starts[token.file], token.start)) for token in own}
        for _, file, start, end in (mine.tokens[place] for place in mine.found_in(theirs)):
            marks[file][start:end] = b"\1" * (end - start)
    lines = []
    for file, number in sorted(shown)[:MOST_LINES]:
        start = starts[file][number - 1]
        text = source.texts[file][start : start + WIDEST_LINE + 1].partition("\n")[0]
        text = text if len(text) <= WIDEST_LINE else text[: WIDEST_LINE - 1] + "…"
        parts = _parts(text, marks[file][start : start + len(text)])
        lines.append(Line(file=source.names[file], number=number, parts=parts))
    return Side(lines=lines, lines_left_off=len(shown) - len(lines))


def _parts(text: str, marks: bytearray) -> list[str]:
    for i in range(1, len(text)):
        marks[i] |= text[i].isspace() and marks[i - 1]
    runs = groupby(zip(text, marks, strict=True), key=lambda pair: pair[1])
    return [""] * any(marks[:1]) + ["".join(letter for letter, _ in run) for _, run in runs]
