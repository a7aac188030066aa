"""Show your progress, and what to do next. This is the default."""

import argparse

from workbook.base.errors import PASSED
from workbook.base.paths import command_line, short
from workbook.model import debriefs, progress
from workbook.model.labs import Lab, all_labs, faults
from workbook.terminal.console import out, print_diagnostics
from workbook.views import progress_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none."""


def main(arguments: argparse.Namespace) -> int:
    so_far = progress.load()
    out.print("CUDA matrix-multiplication workbook\n", style="bold")
    progress_table.show(so_far)

    lab = so_far.next_lab()
    if lab is None:
        out.print("\nYou have passed every lab of the course that this machine can run.")
    else:
        _show_next_step(lab, so_far)
    if other := next((it for it in so_far.open_labs() if it != lab), None):
        track = "in the course" if other.is_in_course else "on the second track"
        out.print(f"Or, {track}: {short(other.page)}")
    _point_to_a_debrief(so_far)
    for fault in faults():
        print_diagnostics(f"warning: {fault}")
    return PASSED


def _show_next_step(lab: Lab, so_far: progress.Progress) -> None:
    check = command_line("check", lab.short_number)
    stage = so_far.first_unpassed(lab)
    if stage is None or not so_far.is_current(lab):
        out.print(f"\nNext: lab {lab.number} has changed since its last check. Run {check}")
        return
    files = str(short(lab.folder / lab.files[0] if len(lab.files) == 1 else lab.folder))
    out.print(f"\nNext: lab {lab.number}, stage {stage.number}: {stage.name}")
    out.print(f"  read   {short(lab.page)} (the lab takes about {lab.minutes} minutes)")
    out.print(f"  edit   {files}\n  check  {check}")


def _point_to_a_debrief(so_far: progress.Progress) -> None:
    passed = [lab for lab in all_labs() if so_far.has_passed(lab) and debriefs.exists(lab)]
    if passed:
        debrief = command_line("debrief", passed[-1].short_number)
        out.print(
            f"Lab {passed[-1].number}'s answers, and your work beside the solution: {debrief}"
        )
