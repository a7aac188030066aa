"""After a pass: the answers, your figures beside the solution's, and what to read."""

import argparse
from pathlib import Path

from workbook.base.errors import BROKEN_SETUP, FAILED, PASSED, UsageError, WorkbookError
from workbook.base.files import write_whole
from workbook.base.paths import command_line, short
from workbook.commands import options
from workbook.commands.check import check
from workbook.model import debriefs, own_answers, progress
from workbook.model.debriefs import Debrief
from workbook.model.labs import Lab, Stage, find_lab, solution_of
from workbook.model.run_figures import RunFigures
from workbook.terminal.console import out, print_json
from workbook.tools import driver_figures, pipeline
from workbook.tools.build import Backend
from workbook.views import debrief as view
from workbook.views.debrief import Figures


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lab", metavar="LAB")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--solution", action="store_true", help="show it as if your work were the solution"
    )
    mode.add_argument(
        "--export",
        dest="folder",
        type=Path,
        metavar="DIR",
        help="write it into DIR, as one file that students add to their handout",
    )
    options.add_json(parser)


def main(arguments: argparse.Namespace) -> int:
    lab = find_lab(arguments.lab)
    debrief = debriefs.load(lab)
    if arguments.folder is not None:
        return _export(lab, arguments.folder, arguments.json)
    if arguments.solution:
        solution_of(lab)
    had_passed = arguments.solution or progress.load().has_passed(lab)
    left = {} if arguments.solution else _stages_left(lab, arguments.backend)
    is_open = had_passed or not left
    report = {
        "format": 1,
        "lab": lab.name,
        "passed": is_open,
        "left": [{"number": it.number, "name": it.name, "status": left[it]} for it in left],
    }
    if not is_open:
        if arguments.json:
            print_json(report)
        else:
            view.show_what_is_left(lab, left)
        return BROKEN_SETUP if {*left.values()} == {"not run"} else FAILED

    own = own_answers.read(lab, debrief.questions)
    if left:
        why = "Your files have changed since they passed, and do not pass now."
        figures = Figures(absences=[why, "Once they do, their figures appear here."])
    else:
        figures = _figures(lab, debrief, arguments.solution)
    if arguments.json:
        print_json(report | view.to_json(debrief, own, figures))
    else:
        view.show(lab, debrief, own, figures)
    return PASSED


def _stages_left(lab: Lab, backend: Backend | None) -> dict[Stage, str]:
    """For the files as they are now, each with its status."""
    so_far = progress.load()
    statuses = {stage: so_far.of(lab, stage).status for stage in lab.stages}
    if not so_far.is_current(lab):
        result = check(pipeline.Job(lab, short(lab.folder), backend))
        statuses = {stage.stage: progress.status_of(stage) for stage in result.stages}
    settled = ("passed", progress.HIDDEN)
    return {stage: status for stage, status in statuses.items() if status not in settled}


def _figures(lab: Lab, debrief: Debrief, as_solution: bool) -> Figures:
    """Whatever keeps them from being made, the rest of the debrief is still given."""
    if not debriefs.has_notes(lab) and debrief.figures is None:
        return Figures(absences=["This debrief came without the solution's figures."])
    of_solution = as_solution
    try:
        absence = driver_figures.why_no_estimates()
        own = driver_figures.measure(lab, of_solution, not absence)
        of_solution = True
        theirs = own if as_solution else debrief.figures
        theirs = theirs or driver_figures.measure(lab, of_solution, not absence)
    except WorkbookError as problem:
        run = command_line("run", lab.short_number, *["--solution"] * of_solution)
        reason = str(problem).partition("\n")[0].rstrip(".")
        return Figures(absences=[f"There are no figures: {reason}. Try {run} --backend cpu"])
    return _comparable(lab, own, theirs, absence)


def _comparable(lab: Lab, own: RunFigures, theirs: RunFigures, absence: str) -> Figures:
    """Stored figures are from the instructor's machine."""
    if own.driver != theirs.driver:
        driver = short(lab.folder / "main.cu")
        why = f"There are no figures: {driver} is not the driver that the solution was run with."
        return Figures(absences=[why])
    if (not own.kernels and not theirs.kernels) or (own.card and own.card == theirs.card):
        return Figures(own, theirs)
    if absence:
        why = f"There are no estimates of time: they need nvcc, and {absence}."
    elif own.card and theirs.card:
        why = f"There are no estimates of time: the solution's are for {theirs.card}."
    else:
        why = f"There are no estimates of time for {'the solution' if own.card else 'your code'}."
    return Figures(own.without_estimates(), theirs.without_estimates(), [why])


def _export(lab: Lab, folder: Path, as_json: bool) -> int:
    if not folder.is_dir():
        raise UsageError(f"--export takes a folder, and {folder} is none")
    home = debriefs.stored_file(lab)
    path = folder / home.name
    write_whole(path, driver_figures.stored_debrief(lab))
    if as_json:
        print_json({"format": 1, "lab": lab.name, "file": str(path)})
    else:
        out.print(f"Wrote {path}. Anyone who has it can read the answers.")
        out.print(f"Students save it as {home.relative_to(lab.root)}")
    return PASSED
