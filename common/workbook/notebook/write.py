"""Makes docs/workbook.ipynb from the starters. workbook.derive keeps that file up to date."""

import json
from pathlib import Path

from workbook.base.paths import ROOT
from workbook.model.labs import all_labs
from workbook.model.notebook_cells import as_json, cells_of

NOTEBOOK = ROOT / "docs" / "workbook.ipynb"
SET_UP_CELL = Path(__file__).with_name("set_up_cell.txt")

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
        *map(as_json, opening),
        *(cell for lab in all_labs() if not lab.is_own for cell in cells_of(lab)),
        *map(as_json, [("markdown", ENDING), ("code", "%workbook")]),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": kernel, "colab": {"toc_visible": True}},
        "cells": cells,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    NOTEBOOK.write_text(notebook_text(), encoding="utf-8")
