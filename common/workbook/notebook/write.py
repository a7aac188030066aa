"""Makes docs/workbook.ipynb from the starters. workbook.derive keeps that file up to date."""

import json
from collections.abc import Iterator
from pathlib import Path

from workbook.base.paths import ROOT
from workbook.model.labs import Lab, all_labs

NOTEBOOK = ROOT / "docs" / "workbook.ipynb"
SET_UP_CELL = Path(__file__).with_name("set_up_cell.txt")

Cell = tuple[str, str]  # Its type and its text.

INTRODUCTION = """\
# CUDA matrix-multiplication workbook

Run the set-up cell once in each session. Then, for each lab: show its page, fill the gaps in its
file, run that cell to save it, and check. Your work lives in this notebook, so save a copy of it.

No GPU is needed: a CPU back end grades your code and names mistakes by line. In Colab, *Runtime >
Change runtime type* gives you a real one, and your code then runs on that too. Turn on the editor's
line numbers: those in a message are the cell's own.

To make a kernel fast, run its `%workbook bench` cell. With no GPU it estimates the speed on an
H100, and names the line that limits it. Change that, and run both cells again.

`%workbook WORDS` runs any command, such as `%workbook hint LAB` or `%workbook run LAB`, with a
lab's number for LAB. The headers that a lab's file includes are in `cuda-labs/labs` and
`cuda-labs/common/include`."""

ENDING = """\
## What next

`%workbook` shows your progress, and `%workbook submit LAB` makes the zip to hand in. Download it
before the session ends."""


def notebook_text() -> str:
    set_up = SET_UP_CELL.read_text(encoding="utf-8")
    opening = [("markdown", INTRODUCTION), ("code", set_up), ("code", "%page primer")]
    cells = [
        *map(_as_json, opening),
        *(_as_json(cell, lab) for lab in all_labs() if not lab.is_own for cell in _cells_of(lab)),
        *map(_as_json, [("markdown", ENDING), ("code", "%workbook")]),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": kernel, "colab": {"toc_visible": True}},
        "cells": cells,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _cells_of(lab: Lab) -> Iterator[Cell]:
    number = lab.short_number
    yield "markdown", f"## Lab {lab.number}: {lab.title}\n\n{_standing_of(lab)}"
    yield "code", f"%page {number}"
    texts = {file: (lab.starter / file).read_text(encoding="utf-8") for file in lab.files}
    for file in sorted(texts, key=texts.__getitem__):  # A heading names its file's stage.
        _heading, _, rest = texts[file].partition("\n")
        yield "code", f"%%file_of {number} {file}\n{rest}"
    yield "code", f"%workbook check {number}"
    if lab.symptoms_only:
        arguments = " ".join(lab.stages[0].driver_arguments)
        yield "code", f"%workbook run {number} --backend cpu -- {arguments}"
    for command in ("profile", "show"):
        yield "code", f"%workbook {command} {number}"
    if lab.speed_target or lab.workload:
        yield "code", f"%workbook bench {number}"


def _standing_of(lab: Lab) -> str:
    if lab.after is not None:
        return f"This lab is on the second track. It builds on lab {lab.after:02}."
    return "This lab is advanced, and outside the default course." if lab.advanced else ""


def _as_json(cell: Cell, lab: Lab | None = None) -> dict[str, object]:
    """A handout tells its own labs' cells by their tag."""
    kind, text = cell
    metadata = {"tags": [lab.name]} if lab else {}
    lines = text.rstrip().splitlines(keepends=True)
    unrun: dict[str, object] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": metadata, "source": lines, **unrun}


if __name__ == "__main__":
    NOTEBOOK.write_text(notebook_text(), encoding="utf-8")
