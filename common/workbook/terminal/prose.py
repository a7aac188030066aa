"""Sets the manual's Markdown, and people's plain text, to a terminal's width."""

import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.table import Table
from rich.text import Text

from workbook.base.paths import short
from workbook.model import own_folder
from workbook.terminal.console import out

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node


def wrapped(text: str, width: int, first: str = "", later: str = "") -> list[str]:
    """A path or an address stays whole, so that it can be copied."""
    return textwrap.wrap(
        text,
        max(width, len(later) + 10),
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )


def plain_lines(text: str, width: int) -> list[str]:
    """Keeps the writer's own line ends, and reads nothing as markup."""
    lines = text.expandtabs(4).splitlines()
    return [part for line in lines for part in wrapped(line, width) or [""]]


def markdown_lines(text: str, width: int, folder: Path) -> list[str]:
    """Links are relative to `folder`. Each address follows its paragraph whole, unlike in rich."""
    # It takes a moment to import, which no other command should pay for.
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").parse(text)
    return _blocks(SyntaxTreeNode(tokens).children, width, folder)


def _blocks(nodes: Sequence["Node"], width: int, folder: Path) -> list[str]:
    return [line for node in nodes for line in ("", *_block(node, width, folder))][1:]


def _block(node: "Node", width: int, folder: Path) -> Iterator[str]:
    if node.type in ("paragraph", "heading"):
        yield from wrapped(_words(node), width)
        links = (it.attrs.get("href") or it.attrs.get("src") for it in node.walk())
        yield from (_address(it, folder) for it in map(str, filter(None, links)) if it[0] != "#")
    elif node.type in ("fence", "code_block"):
        yield from (f"  {line}".rstrip() for line in node.content.splitlines())
    elif node.type == "table":
        yield from _table(node, width)
    elif node.type in ("bullet_list", "ordered_list"):
        for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            marker = "- " if node.type == "bullet_list" else f"{number}. "
            lines = _blocks(item.children, width - len(marker), folder)
            for index, line in enumerate(lines):
                yield ((" " * len(marker) if index else marker) + line).rstrip()
    else:
        yield from _blocks(node.children, width, folder)


def _words(node: "Node") -> str:
    if node.type in ("softbreak", "hardbreak"):
        return " "
    if node.type == "code_inline":
        return f"`{node.content}`"
    words = node.content if node.type == "text" else "".join(map(_words, node.children))
    return f"A figure: {words}" if node.type == "image" else words


def _address(target: str, folder: Path) -> str:
    if re.match(r"\w+:", target):
        return target
    page, mark, section = target.partition("#")
    return f"{short(own_folder.located(Path(os.path.normpath(folder / page))))}{mark}{section}"


def _table(node: "Node", width: int) -> list[str]:
    rows = [[Text(_words(cell)) for cell in it.children] for it in node.walk() if it.type == "tr"]
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for _ in rows[0]:
        table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    lines = out.render_lines(table, out.options.update(width=width), pad=False)
    return ["".join(segment.text for segment in line).rstrip() for line in lines]
