"""Reveal one more hint for the first stage that does not pass."""

import argparse
import textwrap

from workbook.base.errors import PASSED
from workbook.base.paths import command_line, short
from workbook.commands.check import check
from workbook.model import progress
from workbook.model.labs import find_lab
from workbook.terminal.console import out
from workbook.tools import pipeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lab", metavar="LAB")
    parser.add_argument("--stage", type=int, metavar="N", help="for this stage instead")


def main(arguments: argparse.Namespace) -> int:
    lab = find_lab(arguments.lab)
    if not any(stage.hints for stage in lab.stages):
        out.print(f"Lab {lab.number} comes without hints, so that the work is all your own.")
        out.print(f"Its page has what you need: {short(lab.page)}")
        out.print(f"To see what to mend first: {command_line('check', lab.short_number)}")
        return PASSED
    if arguments.stage is None and not progress.load().is_current(lab):
        check(pipeline.Job(lab, short(lab.folder), arguments.backend))

    with progress.editing() as so_far:
        asked = arguments.stage
        stage = so_far.first_unpassed(lab) if asked is None else lab.stage(asked)
        if stage is None:
            out.print(f"Every stage of lab {lab.number} passes, so there is nothing to hint at.")
            return PASSED
        entry = so_far.of(lab, stage)
        shown = entry.hints_shown = min(entry.hints_shown + 1, len(stage.hints))

    out.print(f"Lab {lab.number}, stage {stage.number}: {stage.name}\n", style="bold")
    for number, hint in enumerate(stage.hints[:shown], start=1):
        text = textwrap.fill(f"Hint {number} of {len(stage.hints)}: {hint}", min(out.width, 100))
        out.print(f"{text}\n", style=None if number == shown else "dim")
    if not stage.hints:
        out.print(f"This stage has no hints. The idea is explained in {short(lab.page)}.")
    elif shown < len(stage.hints):
        stage_option = [] if asked is None else ["--stage", asked]
        out.print(f"For a stronger one: {command_line('hint', lab.short_number, *stage_option)}")
    else:
        out.print(f"That was the last hint. The idea is explained in {short(lab.page)}.")
        if lab.symptoms_only:
            explain = command_line("check", lab.short_number, "--stage", stage.number, "--explain")
            out.print(f"For all that the check has found: {explain}")
    return PASSED
