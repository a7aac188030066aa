"""The terminal. Colour follows it and NO_COLOR, and text is never read as markup."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment
from rich.text import Text

from workbook.base.text import printable, without_controls


class _HarmlessConsole(Console):
    """No text can steer the terminal. Colour and the cursor's moves travel beside the text."""

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterator[Segment]:
        for piece in super().render(renderable, options):
            yield piece if piece.control else Segment(without_controls(piece.text), piece.style)


out = _HarmlessConsole(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = _HarmlessConsole(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

LABEL_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}
STATUS_STYLES = {"passed": "green", "failed": "red", "not started": "dim", "not run": "yellow"}


def print_diagnostics(lines: str) -> None:
    """To stderr, as a compiler would. A program's own escape codes are made harmless."""
    text = Text(printable(lines))
    for label, style in LABEL_STYLES.items():
        text.highlight_regex(rf"\b{label}:", style)
    err.print(text)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def busy(activity: str) -> AbstractContextManager[object]:
    """A spinner, at a terminal, that leaves no trace."""
    return err.status(Text(activity)) if err.is_terminal else nullcontext()
