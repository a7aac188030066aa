"""Takes out of a handout all that belongs to the labs that it does not have."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from workbook.model import needs
from workbook.model.excerpts import EMPTY_SECTION, INDEX, bytes_of, text_of
from workbook.model.labs import Lab, all_labs
from workbook.releases.trees import Tree

# Students may use these in any lab. Any other header comes with the first lab that includes it.
GENERAL_HEADERS = (
    *("common.h", "matrix.h", "async_copy.h", "early_launch.h", "stream.h", "workspace.h"),
    *("driver.h", "driver_data.h", "driver_timeline.h", "product_driver.h"),
)
PAGES_OF_HEADERS = {"docs/hopper.md": "hopper.h", "docs/shortcuts.md": "shortcuts/strips.h"}
ABOUT_SOLUTIONS = ("docs/library.md", "tests/bench/gpu/targets.py")
# Its sections say how the solutions work and how fast they are, apart from these two.
PERFORMANCE, GENERAL_SECTIONS = Path("docs", "performance.md"), ("## Method", "## The command")
USERS_OF_LABS_FILES = ("docs/", "tests/", "common/workbook/", needs.HEADERS)

LAB_NUMBERS = re.compile(r"\blabs?\s+((?:\d\d\b(?:,\s+|\s+(?:and|or|to)\s+)?)+)", re.IGNORECASE)
CELL_OF_A_LAB = re.compile(r"\[[^\]]*\]\(labs/(\d\d)_[^)]*\)")


def sources_for(
    labs: Sequence[Lab], sources: Mapping[Path, Path], headers_given: Collection[Path]
) -> dict[Path, Path]:
    """A header that was handed out once stays, since a student's code may include it."""
    others = [lab for lab in all_labs() if lab not in labs]
    theirs = {name for lab in others for name in needs.of_lab(lab)}
    theirs -= {*headers_given, *(Path(needs.HEADERS, name) for name in GENERAL_HEADERS)}
    theirs |= {name for name in sources if str(name).startswith(needs.LABS_FOLDERS)}
    theirs |= {*map(Path, ABOUT_SOLUTIONS)}
    rest = [name for name in sources if name not in theirs]
    kept = {*rest, *needs.follow(it for it in rest if str(it).startswith(USERS_OF_LABS_FILES))}
    kept -= {
        name for name in kept if name.suffix == ".svg" and _names_any(sources.get(name), others)
    }
    kept |= {name for lab in labs for name in needs.of_lab(lab)}
    for page, header in PAGES_OF_HEADERS.items():
        if Path(needs.HEADERS, header) not in kept:
            kept.discard(Path(page))
    return {name: source for name, source in sources.items() if name in kept}


def from_the_manual(labs: Sequence[Lab], files: Tree) -> dict[Path, bytes]:
    """Without the rows and the sections that are about other labs."""
    others = [lab for lab in all_labs() if lab not in labs]
    absent = {lab.number for lab in others}
    cut = dict(files)
    for name in files:
        if name.parent == Path("docs") and name.suffix == ".md":
            text = "".join(_rows_kept(_sections_kept(name, text_of(files[name]), absent), absent))
            if name == INDEX:
                text = re.sub(r"Labs? \d[^.|]*\.\s", lambda it: _unless_about(absent, it[0]), text)
                text = re.sub(r" [^.\n]*\[[^\]]*\]\(instructors\.md\)\.", "", text)
            for lab in others:  # Links go later. Any other mention is only an example.
                text = re.sub(rf"{re.escape(lab.name)}(?!\.md)", "NN_name", text)
            cut[name] = bytes_of(EMPTY_SECTION.sub("", text))
    return cut


def _names_any(source: Path | None, labs: Sequence[Lab]) -> bool:
    data = source.read_bytes() if source else b""
    return any(lab.name.encode() in data for lab in labs)


def _unless_about(absent: set[str], text: str) -> str:
    named = {number for words in LAB_NUMBERS.findall(text) for number in re.findall(r"\d\d", words)}
    return "" if named & absent else text


def _sections_kept(name: Path, text: str, absent: set[str]) -> str:
    marks = "##" if name == PERFORMANCE else "###?"
    opening, *sections = re.split(rf"^(?={marks} )", text, flags=re.MULTILINE)
    kept = [opening]
    for section in sections:
        heading = section.partition("\n")[0]
        if name == PERFORMANCE and heading not in GENERAL_SECTIONS:
            has_all_rows = "".join(_rows_kept(section, absent)) == section
            kept.append(_unless_about(absent, section) if has_all_rows else "")
        elif _unless_about(absent, heading):
            kept.append(section)
    return "".join(kept)


def _rows_kept(text: str, absent: set[str]) -> Iterator[str]:
    """A row is a lab's if one of its cells is a link to that lab, or by a column headed "lab"."""
    headings: list[str] = []
    number = ""
    for line in text.splitlines(keepends=True):
        cells = [cell.strip() for cell in line.split("|")] if line.startswith("|") else []
        headings, number = (headings or cells, number) if cells else ([], "")
        if cell := dict(zip(headings, cells, strict=False)).get("lab"):  # A blank one means ditto.
            number = cell[:2]
        linked = {link[1] for cell in cells if (link := CELL_OF_A_LAB.fullmatch(cell))}
        if absent.isdisjoint({number, *linked}):
            yield line
