"""Attach the folder that holds your own labs and hidden checks, or show which is attached."""

import argparse
import os
from pathlib import Path

from workbook.base.errors import BROKEN_SETUP, PASSED, UsageError
from workbook.base.paths import command_line
from workbook.model import labs, own_folder, starters
from workbook.terminal.console import out, print_diagnostics


def add_arguments(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="attach this one")
    mode.add_argument("--detach", action="store_true", help="forget it; its files stay")
    mode.add_argument("--starter", metavar="LAB", help="make that lab's files its new starter")


def main(arguments: argparse.Namespace) -> int:
    if arguments.starter is not None:
        out.print(starters.take(labs.find_lab(arguments.starter)))
        return PASSED
    if (arguments.folder or arguments.detach) and os.environ.get(own_folder.SETTING):
        raise UsageError(f"{own_folder.SETTING} is set, and would override this: unset it first")
    if arguments.detach:
        own_folder.detach()
    elif arguments.folder:
        own_folder.attach(arguments.folder.expanduser())
    return _show()


def _show() -> int:
    root = own_folder.attached()
    if root is None:
        out.print(f"No folder of your own is attached. To attach one: {command_line('own', 'DIR')}")
        return PASSED
    source = f", as {own_folder.SETTING} says" if os.environ.get(own_folder.SETTING) else ""
    out.print(f"Your own folder is {root}{source}")
    own = [lab.name for lab in labs.all_labs() if lab.is_own]
    hidden = [lab.name for lab in labs.all_labs() if lab.hidden_checks]
    out.print(f"  labs           {', '.join(own) or 'none'}")
    out.print(f"  hidden checks  {', '.join(hidden) or 'none'}")
    faults = labs.faults()
    for fault in faults:
        print_diagnostics(f"error: {fault}")
    return BROKEN_SETUP if faults else PASSED
