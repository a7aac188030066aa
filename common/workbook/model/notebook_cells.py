"""A lab's cells in the notebook."""

from collections.abc import Iterator

from workbook.base.untyped import Json
from workbook.model.labs import Lab

Cell = tuple[str, str]  # Its type and its text.


def cells_of(lab: Lab) -> list[Json]:
    return [as_json(cell, lab) for cell in _texts_of(lab)]


def _texts_of(lab: Lab) -> Iterator[Cell]:
    number = lab.short_number
    yield "markdown", f"## Lab {lab.number}: {lab.title}\n\n{_standing_of(lab)}"
    yield "code", f"%page {number}"
    texts = {file: (lab.starter / file).read_text("utf-8-sig", "replace") for file in lab.files}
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


def as_json(cell: Cell, lab: Lab | None = None) -> dict[str, object]:
    """A handout tells its own labs' cells by their tag."""
    kind, text = cell
    metadata = {"tags": [lab.name]} if lab else {}
    lines = text.rstrip().splitlines(keepends=True)
    unrun: dict[str, object] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return {"cell_type": kind, "metadata": metadata, "source": lines, **unrun}
