"""Makes other people's text harmless to a terminal, a page or a table."""

import re
from collections.abc import Sequence

# C0 but for tabs and line ends, C1, and what breaks a line or turns its direction.
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def printable(text: str, also: str = "") -> str:
    """Control characters become ?, apart from line ends, tabs and those in `also`."""
    odd = {*text} - {*"\n\t", *also}
    return text.translate({ord(c): "?" for c in odd if not c.isprintable()})


def without_controls(text: str) -> str:
    """Unlike printable, it leaves the joiners and odd spaces that some people's names need."""
    return CONTROLS.sub("?", text)


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def encodable(text: str) -> str:
    """Replaces the bytes that were not UTF-8, which Python keeps in a name as lone surrogates."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def first_few(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def describe(error: Exception) -> str:
    """An error that nobody foresaw, in one short line."""
    return one_line(f"{type(error).__name__}: {error}"[:300]).removesuffix(":")
