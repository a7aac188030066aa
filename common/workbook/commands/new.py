"""Start a lab of your own, in your own folder. It passes its tests at once."""

import argparse

from workbook.base.errors import PASSED, UsageError
from workbook.base.paths import command_line, short
from workbook.model import new_lab, own_folder
from workbook.terminal.console import out


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NN_NAME", help="as in 15_stencil")
    parser.add_argument("--product", action="store_true", help="its task is a matrix product")


def main(arguments: argparse.Namespace) -> int:
    root = own_folder.attached()
    if root is None:
        raise UsageError(
            "your labs go in a folder of their own, and none is attached. Make one, and attach it:"
            f"\n  git init ../my-labs\n  {command_line('own', '../my-labs')}"
        )
    written = new_lab.write(arguments.name, arguments.product, root)
    out.print(f"Wrote lab {arguments.name} into {short(root)}:")
    for path in written:
        out.print(f"  {path.relative_to(root)}")
    proof = command_line("test", arguments.name[:2])
    out.print(f"\nChange it one part at a time, the solution first. To prove it, run {proof}")
    return PASSED
