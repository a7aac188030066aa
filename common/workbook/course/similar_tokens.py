"""A submission as two streams of tokens, in which neither layout nor functions' order counts."""

import re
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from pygments.lexer import Lexer, include
from pygments.lexers.c_like import CudaLexer
from pygments.token import Comment, Name, Punctuation, String, Whitespace

RUN = 12  # Fewer tokens in a row than this are alike by chance.
MOST_TOKENS = 30_000  # In a stream. The longest solution has a tenth as many.
MOST_SECONDS = 2  # Of processor time, for one submission.
FIXED_NAME = re.compile(r"__\w+|cu[a-z]+[A-Z]\w*|CU[A-Z]+_\w+|atomic[A-Z]\w*|CHECK")


class Token(NamedTuple):
    text: str
    file: int
    start: int
    end: int


GAP = Token("", 0, 0, 0)


@dataclass
class Streams:
    """Each function and comment stands between gaps, so that no run spans two of them."""

    shape: list[Token] = field(default_factory=list)  # No comments, and every name the same.
    wording: list[Token] = field(default_factory=list)  # As written, with the comments last.
    is_cut: bool = False


class _FlatLexer(CudaLexer):
    """Seeks no function headers, which is slow and depends on the layout, and reads macros too."""

    tokens = {  # noqa: RUF012
        "whitespace": [
            (r"\s+|\\\r?\n|\ufeff|#[ \t]*(?:include|pragma)[^\n/]*", Whitespace),
            (r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)", Comment),
        ],
        "root": [
            include("whitespace"),
            (r"[-{};#]", Punctuation),  # Or -1 would differ from - 1.
            include("statements"),
        ],
    }


LEXER: Lexer = _FlatLexer()  # type: ignore[no-untyped-call]


def read(texts: Sequence[str]) -> Streams:
    streams, comments = Streams(is_cut=True), list[Token]()
    with suppress(_TooLongError), _time_limit():
        for file, text in enumerate(texts):
            _read_file(text, file, streams, comments)
        streams.is_cut = False
    streams.shape += [GAP] * RUN
    streams.wording += [*comments, *[GAP] * RUN]
    return streams


def _read_file(source: str, file: int, streams: Streams, comments: list[Token]) -> None:
    depth, is_between, recent = 0, True, ["", ""]
    for start, kind, text in LEXER.get_tokens_unprocessed(source):
        if len(streams.shape) > MOST_TOKENS:
            raise _TooLongError
        if kind is Comment:
            _add_comment(Token(text, file, start, start + len(text)), comments)
        if kind is Comment or not text.strip():
            continue
        gap = [GAP] * RUN if is_between else []
        token = Token(text, file, start, start + len(text))
        streams.wording += [*gap, token]
        is_member = recent[-1] == "." and text in ("x", "y", "z", "w")
        is_chosen = kind in (Name, Name.Function, Name.Class) and not FIXED_NAME.fullmatch(text)
        if kind is String or (is_chosen and not is_member):
            token = token._replace(text="name")
        streams.shape += [*gap, token]
        if kind is Punctuation:
            opens = text == "{" and "namespace" not in recent
            depth = max(0, depth + opens - (text == "}"))
        is_between = kind is Punctuation and depth == 0 and text in "{};"
        recent = [recent[-1], text]


def _add_comment(comment: Token, comments: list[Token]) -> None:
    comments += [GAP] * RUN if len(comments) < MOST_TOKENS else []
    for word in re.finditer(r"\w+", comment.text):
        if len(comments) >= MOST_TOKENS:
            return
        start, end = comment.start + word.start(), comment.start + word.end()
        comments.append(Token(word[0], comment.file, start, end))


class _TooLongError(Exception):
    pass


@contextmanager
def _time_limit() -> Iterator[None]:
    """Some texts take the lexer's patterns a time that grows with the square of their length."""

    def stop(*_: object) -> None:
        raise _TooLongError

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
