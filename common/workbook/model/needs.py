"""Finds the files that a lab needs outside its folder, by following its includes and links."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from workbook.base.paths import ROOT
from workbook.model import own_folder
from workbook.model.labs import HEADER_SUFFIXES, HIDDEN_CHECKS, Lab

CHECKS, ADAPTERS = "tests/grading/labs/", "tests/grading/adapters/"
WORKLOADS, HEADERS = "tests/bench/gpu/workloads/", "common/include/"
# All that lies in these belongs to some lab.
LABS_FOLDERS = (CHECKS, ADAPTERS, WORKLOADS, "docs/labs/", "docs/figures/")
SOURCE_SUFFIXES = (*HEADER_SUFFIXES, ".cu", ".cpp")
INCLUDE = re.compile(r'#\s*include\s*["<]([^">\n]+)')
LINKED = re.compile(r'\]\(<([^>#\n]+)|\]\(([^\s)#<]+)|\bsrc="([^"\n]+)"')
EXAMPLE = re.compile(r"docs/examples/[\w.-]*\w")


def of_lab(lab: Lab) -> dict[Path, Path]:
    """For each path in a copy, the file to take it from. Hidden checks are not among them."""
    named = (path for place in LABS_FOLDERS for path in (lab.root / place).glob(f"{lab.name}*"))
    starters = (starter / file for starter in lab.starters for file in lab.files)
    first = [path.relative_to(lab.root) for path in (*named, *starters, lab.folder / "main.cu")]
    first += [Path(ADAPTERS, adapter.name) for adapter in lab.adapters]
    return follow(first, lab.root, lab)


def of_hidden_checks(lab: Lab) -> dict[Path, Path]:
    """The same for its hidden checks, which may lie in either root."""
    return follow([HIDDEN_CHECKS / f"{lab.name}.cpp"], own_folder.roots()[-1], lab)


def follow(first: Iterable[Path], root: Path = ROOT, lab: Lab | None = None) -> dict[Path, Path]:
    """Those files and all that they name. Each is looked for in `root`, then in the workbook."""
    found: dict[Path, Path] = {}
    waiting = list(first)
    while waiting:
        name = waiting.pop()
        if name not in found and (source := _source_of(name, root)):
            found[name] = source
            if name.suffix in (".md", *SOURCE_SUFFIXES):
                text = source.read_text(encoding="utf-8", errors="replace")
                is_page = name.suffix == ".md"
                waiting += shown_on(name, text) if is_page else _included(name, text, root, lab)
    return found


def shown_on(page: Path, text: str) -> list[Path]:
    """A page's figures and examples, but not the other pages that it links to."""
    linked = (beside(page, unquote("".join(groups))) for groups in LINKED.findall(text))
    names = [*linked, *map(Path, EXAMPLE.findall(text))]
    return [name for name in names if name.parts[:1] == ("docs",) and name.suffix != ".md"]


def beside(name: Path, relative: str) -> Path:
    return Path(os.path.normpath(name.parent / relative))


def _included(name: Path, text: str, root: Path, lab: Lab | None) -> Iterator[Path]:
    """The tools' own headers are in every copy, and are not followed."""
    own = (f"labs/{lab.name}/",) if lab else ()
    hidden = (f"{HIDDEN_CHECKS}/",) if name.is_relative_to(HIDDEN_CHECKS) else ()
    places = (*own, *hidden, HEADERS, CHECKS, ADAPTERS, WORKLOADS)
    for header in INCLUDE.findall(text):
        guesses = (beside(name, header), *(Path(os.path.normpath(it + header)) for it in places))
        found = next((guess for guess in guesses if _source_of(guess, root)), None)
        if found and str(found).startswith(places):
            yield found


def _source_of(name: Path, root: Path) -> Path | None:
    roots = (ROOT,) if name.parts[:1] == ("common",) else (root, ROOT)
    return next((it / name for it in roots if os.path.isfile(it / name)), None)  # noqa: PTH113
