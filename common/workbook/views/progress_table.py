"""The table of `workbook status`: the course on the left, and the labs outside it on the right."""

from itertools import zip_longest

from rich.cells import cell_len
from rich.text import Text

from workbook.model import progress
from workbook.model.labs import Lab, all_labs
from workbook.model.progress import Progress
from workbook.terminal.console import STATUS_STYLES, out

MARKS = {"passed": "#", "failed": "x", "not started": ".", "not run": "-"}
CHANGED, UNMEASURED, HIDDEN = "*", "?", "+"
NOTES = {
    CHANGED: "changed since its last check",
    UNMEASURED: "checked on a GPU alone, which cannot judge technique",
    HIDDEN: "has a stage that only your instructor's hidden checks can judge",
}
LEAST_WIDTH = 80
SHORTEST_TITLE = 8
MARGIN = "  "

Groups = dict[str, list[Lab]]  # By heading. The course itself has none.


def show(so_far: Progress) -> None:
    course: Groups = {"": [lab for lab in all_labs() if lab.is_in_course]}
    columns = [groups for groups in (course, _outside_the_course()) if any(groups.values())]
    out.print(*_fitted(columns, so_far, max(out.width, LEAST_WIDTH)), sep="\n")
    key = "   ".join(f"{mark} {status}" for status, mark in MARKS.items())
    out.print(f"{MARGIN}{key}", style="dim")
    for sign, note in NOTES.items():
        if any(_sign(lab, so_far) == sign for lab in all_labs()):
            out.print(f"{MARGIN}{sign} {note}", style="yellow")


def _outside_the_course() -> Groups:
    groups: Groups = {}
    outside = (lab for lab in all_labs() if not lab.is_in_course)
    for lab in sorted(outside, key=lambda lab: (lab.after is None, lab.after or 0)):
        heading = "Advanced" if lab.after is None else "Second track"
        if lab.opened_by:
            heading += f", after lab {lab.opened_by.number}"
        groups.setdefault(heading, []).append(lab)
    return groups


def _fitted(columns: list[Groups], so_far: Progress, width: int) -> list[Text]:
    """Shortens the longest titles until the columns fit side by side."""
    titles = [max(cell_len(lab.title) for lab in _labs_of(groups)) for groups in columns]
    while True:
        lines = _side_by_side(
            [_column(groups, so_far, most) for groups, most in zip(columns, titles, strict=True)]
        )
        if max(line.cell_len for line in lines) <= width or max(titles) <= SHORTEST_TITLE:
            return lines
        titles[titles.index(max(titles))] -= 1


def _side_by_side(columns: list[list[Text]]) -> list[Text]:
    widths = [max(cell.cell_len for cell in column) for column in columns]
    lines = []
    for cells in zip_longest(*columns, fillvalue=Text()):
        line = Text()
        for cell, width in zip(cells, widths, strict=True):
            line += Text(MARGIN) + cell + " " * (width - cell.cell_len)
        line.rstrip()
        lines.append(line)
    return lines


def _labs_of(groups: Groups) -> list[Lab]:
    return [lab for labs in groups.values() for lab in labs]


def _column(groups: Groups, so_far: Progress, title_width: int) -> list[Text]:
    most_stages = max(len(lab.stages) for lab in _labs_of(groups))
    cells: list[Text] = []
    for heading, labs in groups.items():
        cells += [Text()] if cells else []
        cells += [Text(heading, "dim")] if heading else []
        cells += [_lab_cell(lab, so_far, title_width, most_stages) for lab in labs]
    return cells


def _lab_cell(lab: Lab, so_far: Progress, title_width: int, most_stages: int) -> Text:
    title = Text(lab.title)
    title.truncate(title_width, overflow="ellipsis", pad=True)
    cell = Text(f"{lab.number} ") + title + " "
    for stage in lab.stages:
        status = so_far.of(lab, stage).status
        shown = "not run" if status in (progress.UNMEASURED, progress.HIDDEN) else status
        cell.append(MARKS[shown], STATUS_STYLES[shown])
    cell.append(f"{' ' * (most_stages - len(lab.stages))} {so_far.score(lab):>2}/{lab.points}")
    return cell.append(_sign(lab, so_far), "yellow")


def _sign(lab: Lab, so_far: Progress) -> str:
    if not so_far.is_current(lab):
        return CHANGED
    statuses = {so_far.of(lab, stage).status for stage in lab.stages}
    if progress.UNMEASURED in statuses:
        return UNMEASURED
    return HIDDEN if progress.HIDDEN in statuses else " "
