"""The files that list or link to labs, cut down for a copy that holds only some of them."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from workbook.base import markdown
from workbook.base.untyped import Json
from workbook.model.labs import Lab, all_labs
from workbook.model.needs import beside
from workbook.model.notebook_cells import cells_of

NOTEBOOK = Path("docs", "workbook.ipynb")
INDEX = Path("docs", "index.md")
EDITORS_FLAGS = Path("labs", "compile_flags.txt")
CLOSING_CELLS = 2
SECOND_TRACK = "## The second track"
# A section of prose and a table, if the table has no row.
EMPTY_SECTION = re.compile(r"^## .*\n(?:[^|#\n].*\n|\n)*\|.*\n\|[-:|]+\n(?!\|)\n?", re.MULTILINE)
INDEX_ROW = re.compile(r"\| \[.*\]\(labs/(\d\d[^/]*?)\.md\)")
CODE_OR_LINK = re.compile(
    r"^ *```(?s:.*?)^ *```|`[^`\n]*`"
    r"|(?P<image>!?)\[(?P<words>[^\[\]]*)\]"
    r"\((?=[^)])(?P<file>[\w%./-]*)(?:#(?P<anchor>[^)\s]*))?(?: \"[^\"\n]*\")?\)",
    re.MULTILINE,
)


def text_of(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="surrogateescape").replace("\r\n", "\n")


def bytes_of(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def with_lists_of(labs: Sequence[Lab], files: Mapping[Path, bytes]) -> dict[Path, bytes]:
    """The index, the notebook and the editors' flags get those labs, and no others."""
    makers = {NOTEBOOK: _notebook_of, INDEX: _index_of, EDITORS_FLAGS: _flags_of}
    made = {name: make(labs, text_of(files[name])) for name, make in makers.items()}
    return {**files, **{name: bytes_of(text) for name, text in made.items()}}


def without_dead_links(files: Mapping[Path, bytes]) -> dict[Path, bytes]:
    """A link to what the copy lacks becomes its plain words, and such a picture goes."""
    pages = {name: text_of(data) for name, data in files.items() if name.suffix == ".md"}
    anchors = {name: _anchors_in(text) for name, text in pages.items()}
    places = {*files, *(folder for name in files for folder in name.parents)}
    titles = {lab.name: lab.title for lab in all_labs()}

    def mended(page: Path, link: re.Match[str]) -> str:
        if link["words"] is None:
            return link[0]
        target = beside(page, unquote(link["file"])) if link["file"] else page
        has_anchor = (
            target not in anchors or not link["anchor"] or link["anchor"] in anchors[target]
        )
        if target in places and has_anchor:
            return link[0]
        if target in places and target != page:
            return f"[{link['words']}]({link['file']})"
        if target not in places and titles.get(target.stem, "\0") in link["words"]:
            return "a later lab"
        return "" if link["image"] else link["words"]

    def mended_page(page: Path) -> bytes:
        text = CODE_OR_LINK.sub(lambda link: mended(page, link), pages[page])
        return files[page] if text == pages[page] else bytes_of(text)

    return {**files, **{page: mended_page(page) for page in pages if page.parts[0] == "docs"}}


def _anchors_in(text: str) -> set[str]:
    lines = (line for line, is_code in markdown.lines_of(text) if not is_code)
    headings = (line.lstrip("#").strip().lower() for line in lines if line.startswith("#"))
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


def _flags_of(labs: Sequence[Lab], text: str) -> str:
    folders = {f"-I../labs/{lab.name}" for lab in labs}
    lines = text.splitlines(keepends=True)
    return "".join(it for it in lines if not it.startswith("-I../labs/") or it.strip() in folders)


def _notebook_of(labs: Sequence[Lab], text: str) -> str:
    """A lab's cells have its name as a tag. The others, and an instructor's edits, stay."""
    notebook, names = json.loads(text), {lab.name for lab in labs}
    cells: list[Json] = notebook["cells"]
    for lab in labs:
        fresh = cells_of(lab)
        if not any(_lab_of(cell) == lab.name for cell in cells):
            earlier = [at for at, cell in enumerate(cells, 1) if "" < _lab_of(cell) < lab.name]
            place = earlier[-1] if earlier else len(cells) - CLOSING_CELLS
            cells[place:place] = fresh
        # A starter may have been corrected since the notebook was derived.
        starters = {_saved_by(cell): cell for cell in fresh if _saved_by(cell)}
        cells = [starters.get(_saved_by(cell), cell) for cell in cells]
    notebook["cells"] = [cell for cell in cells if _lab_of(cell) in ("", *names)]
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _lab_of(cell: Json) -> str:
    return next((tag for tag in cell["metadata"].get("tags", ()) if re.match(r"\d\d_", tag)), "")


def _saved_by(cell: Json) -> str:
    first_line = "".join(cell["source"]).partition("\n")[0]
    return first_line if first_line.startswith("%%file_of") else ""


def _index_of(labs: Sequence[Lab], text: str) -> str:
    lines = text.split("\n")
    for lab in labs:
        rows = {row[1]: at for at, line in enumerate(lines) if (row := INDEX_ROW.match(line))}
        if rows and lab.name not in rows:
            _add_row(lab, rows, lines)
    names = {lab.name for lab in labs}
    kept = [line for line in lines if not (row := INDEX_ROW.match(line)) or row[1] in names]
    return EMPTY_SECTION.sub("", "\n".join(kept))


def _add_row(lab: Lab, rows: dict[str, int], lines: list[str]) -> None:
    """By its number, in its own track's table."""
    border = lines.index(SECOND_TRACK) if SECOND_TRACK in lines else len(lines)
    table = {name: at for name, at in rows.items() if (at > border) == (lab.after is not None)}
    table = table or rows
    earlier = [at + 1 for name, at in table.items() if name < lab.name]
    place = max(earlier, default=min(table.values()))
    title = lab.title.translate({ord("|"): "&#124;", ord("["): "&#91;", ord("]"): "&#93;"})
    after = f" lab {lab.after:02} |" if lab.after is not None and place > border else ""
    lines.insert(place, f"| [{lab.number} {title}](labs/{lab.name}.md) | |{after}")
