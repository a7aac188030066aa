"""Writes what follows from the labs' folders: the lists of pages, and the notebook.

A lab's own files may hold somebody's work, so they are never written to, and are copied into
.starter only for a lab that --starter names.
"""

import argparse
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from workbook.base.errors import FAILED, PASSED, SetupError, WorkbookError
from workbook.base.files import write_whole
from workbook.base.paths import ROOT, existing, short
from workbook.model import own_folder, starters
from workbook.model.labs import Lab, all_labs, find_lab
from workbook.notebook import write as notebook

COMMAND = "PYTHONPATH=common python3 -m workbook.derive"
LISTED_PAGE = re.compile(r"(?:\| \[| +- ).*?\blabs/(\d\d[^/]*?)\.md")
SECOND_TABLE = "| lab | the new idea | after |"  # The head of the second track's table.


def main() -> int:
    parser = argparse.ArgumentParser(prog=COMMAND, description=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="write nothing, and fail if it would")
    mode.add_argument(
        "--starter", nargs="+", default=[], metavar="LAB", help="its files are its new starter"
    )
    arguments = parser.parse_args()
    os.environ[own_folder.SETTING] = "none"  # No file of the workbook may name a private lab.
    try:
        if arguments.check:
            return check()
        for word in arguments.starter:
            print(starters.take(find_lab(word)))
        return write()
    except WorkbookError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.status


def check() -> int:
    faults = [f"{short(path)} is out of date. Run: {COMMAND}" for path in _out_of_date()]
    faults += _unlike_their_starters()
    for fault in faults:
        print(f"error: {fault}", file=sys.stderr)
    return FAILED if faults else PASSED


def write() -> int:
    for path, text in _out_of_date().items():
        write_whole(path, text)
        print(f"Wrote {short(path)}")
    for difference in _unlike_their_starters():
        print(f"note: {difference}", file=sys.stderr)
    return PASSED


def _unlike_their_starters() -> list[str]:
    return list(filter(None, map(starters.difference, all_labs())))


def _out_of_date() -> dict[Path, str]:
    """Each file's new text."""
    existing(*(lab.page for lab in all_labs()))
    makers: dict[Path, Callable[[str], str]] = {
        ROOT / "docs" / "index.md": lambda text: _with_pages(text, _row_of_index),
        ROOT / "mkdocs.yml": lambda text: _with_pages(text, _row_of_site),
        notebook.NOTEBOOK: lambda _: notebook.notebook_text(),
    }
    stale = {}
    for path in existing(*makers):
        text = path.read_text(encoding="utf-8")
        try:
            if (derived := makers[path](text)) != text:
                stale[path] = derived
        except LookupError as error:
            raise SetupError(f"{short(path)} has no {error}") from error
    return stale


def _with_pages(text: str, new_row: Callable[[Lab], str]) -> str:
    """One row for each lab. A row that is there keeps its place and its words."""
    labs = {lab.name: lab for lab in all_labs()}
    lines = [line for line in text.split("\n") if _lab_listed_in(line) in (None, *labs)]
    for name, lab in labs.items():
        rows = {found: at for at, line in enumerate(lines) if (found := _lab_listed_in(line))}
        if not rows:
            raise LookupError("list of the labs' pages")
        if name not in rows:
            lines.insert(_place_of(lab, rows, lines), new_row(lab))
    return "\n".join(lines)


def _place_of(lab: Lab, rows: dict[str, int], lines: list[str]) -> int:
    """By its number; and within its own track's table, where a page has two."""
    first = min(rows.values())
    if SECOND_TABLE in lines:
        start = lines.index(SECOND_TABLE) + 2
        is_second = lab.after is not None
        rows = {name: at for name, at in rows.items() if (at >= start) == is_second}
        first = start if is_second else first
    earlier = [other for other in rows if other < lab.name]
    return rows[max(earlier)] + 1 if earlier else first


def _lab_listed_in(line: str) -> str | None:
    return found[1] if (found := LISTED_PAGE.match(line)) else None


def _row_of_index(lab: Lab) -> str:
    after = "" if lab.after is None else f" lab {lab.after:02} |"
    return f"| [{lab.number} {lab.title}](labs/{lab.name}.md) | |{after}"


def _row_of_site(lab: Lab) -> str:
    return f"      - labs/{lab.name}.md"


if __name__ == "__main__":
    sys.exit(main())
