"""Make a working copy of the workbook. No file that is there already is changed."""

import argparse
import filecmp
import shlex
from pathlib import Path

from workbook.base.errors import PASSED, UsageError
from workbook.base.paths import IS_WORKING_COPY, ROOT
from workbook.model import copies
from workbook.model.labs import all_labs
from workbook.terminal.console import out, print_diagnostics

MOST_NAMES_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to put it")
    parser.add_argument("--no-solutions", action="store_true", help="leave the solutions out")


def main(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder.expanduser()
    _check_destination(folder)
    labs = all_labs()
    with_solutions = not arguments.no_solutions and all(lab.solution.is_dir() for lab in labs)
    sources = copies.files(labs, with_solutions)
    kept = copies.copy_workbook(folder, labs, with_solutions)

    written = f"Wrote {len(sources) - len(kept)} files to {folder}"
    out.print(f"{written}{'' if with_solutions else ', with no solutions'}.")
    if kept:
        out.print(f"Left {len(kept)} that were there already as they are.")
    own = {Path("labs", lab.name, file) for lab in labs for file in lab.files}
    _warn_of_differences(folder, {name: sources[name] for name in sources.keys() - own})
    launcher = "./workbook" if IS_WORKING_COPY else "workbook"
    out.print(f"Next: cd {shlex.quote(str(folder))} && {launcher}")
    return PASSED


def _check_destination(folder: Path) -> None:
    place = folder.resolve()
    if place.exists() and not place.is_dir():
        raise UsageError(f"{folder} is a file, and init takes a folder")
    # With another project's file in one of these places, the copy could not work.
    clashes = [name for name in ("workbook", "meson.build") if (place / name).exists()]
    is_a_copy = all((place / it).is_file() for it in ("workbook", "common/workbook/bootstrap.py"))
    if clashes and not is_a_copy and not _is_ours(place, clashes):
        raise UsageError(f"{folder} already has a {clashes[0]} of its own: choose another folder")


def _is_ours(folder: Path, names: list[str]) -> bool:
    """An `init` that was interrupted leaves the first few files."""
    return filecmp.cmpfiles(folder, ROOT, names, shallow=False)[0] == names


def _warn_of_differences(folder: Path, given: dict[Path, bytes]) -> None:
    names = sorted(
        str(name)
        for name, data in given.items()
        if not (folder / name).is_file() or (folder / name).read_bytes() != data
    )
    if names:
        more = ", ..." if len(names) > MOST_NAMES_SHOWN else ""
        print_diagnostics(
            f"warning: these differ from this release's: {', '.join(names[:MOST_NAMES_SHOWN])}"
            f"{more}. docs/install.md says how to update a copy."
        )
