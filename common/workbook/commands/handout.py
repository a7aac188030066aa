"""Write the students' copy of the workbook, which has no solutions, or bring one up to date."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from workbook.base.errors import PASSED, UsageError
from workbook.base.files import write_whole
from workbook.base.version import STAMP, release
from workbook.model import copies, debriefs
from workbook.model.labs import Lab, all_labs, find_lab, first_track, require_usable
from workbook.releases import (
    debriefing,
    editions,
    git,
    memory,
    notices,
    options,
    packing,
    record,
    summary,
    swap,
    trees,
)
from workbook.releases.record import Given, Record
from workbook.releases.trees import Changes, Tree
from workbook.terminal.console import out, print_diagnostics

DEBRIEF_COMMAND = "common/workbook/commands/debrief.py"
NOT_WITH_ADD_DEBRIEFS = ("labs", "debriefs", "update", "no_hints", "hints")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def add_labs(option: str, count: str, does: str) -> None:
        parser.add_argument(option, nargs=count, metavar="LAB", help=does)

    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    add_labs("--labs", "+", "default: all but the second track. With --update, the labs to add")
    parser.add_argument("--update", action="store_true", help="DIR is a handout: correct it")
    parser.add_argument(
        "--course", type=Path, metavar="FILE.toml", help="its questions and their points"
    )
    add_labs("--no-hints", "*", "leave out the hints of these labs, or else of all")
    add_labs("--hints", "*", "with --update, give them back")
    add_labs("--debriefs", "*", "include the debriefs, with their answers, of these labs or of all")
    add_labs("--add-debriefs", "+", "add these to the handout in DIR, and change nothing else")
    parser.add_argument("--archive", type=Path, metavar="FILE", help="also pack it: .zip, .tar.gz")


def main(arguments: argparse.Namespace) -> int:
    folder: Path = arguments.folder
    _check_usage(arguments)
    is_new = not arguments.update and not arguments.add_debriefs
    if not folder.is_dir():
        if not is_new or folder.exists():
            raise UsageError(f"{folder} is not {'an empty folder' if is_new else 'a handout'}")
        # Nothing is made before everything is known to be in order.
        changes, report = _write(arguments, {}, Record())
        folder.mkdir(parents=True)
        swap.apply(folder, {}, changes)
    else:
        with swap.changing(folder):
            old, before = ({}, _require_empty(folder)) if is_new else _read_handout(folder)
            make = _add_debriefs if arguments.add_debriefs else _write
            changes, report = make(arguments, old, before)
            swap.apply(folder, old, changes)
    for line in report:
        (print_diagnostics if line.startswith(("warning:", "note:")) else out.print)(line)
    if arguments.archive:
        _pack(folder, arguments.archive, is_new)
    return PASSED


def _check_usage(arguments: argparse.Namespace) -> None:
    copies.require_outside(arguments.folder)
    others = [name for name in NOT_WITH_ADD_DEBRIEFS if vars(arguments)[name] not in (None, False)]
    if arguments.add_debriefs and others:
        raise UsageError(f"--add-debriefs does not go with --{others[0].replace('_', '-')}")
    archive = arguments.archive
    if archive and (not archive.name.lower().endswith(packing.SUFFIXES) or archive.is_dir()):
        raise UsageError(f"the archive's name must end in .zip or .tar.gz, and not be {archive}")
    for path in filter(None, (archive, arguments.course)):
        if path.resolve().is_relative_to(arguments.folder.resolve()):
            raise UsageError(f"{path} would become a part of the handout: put it beside that")


def _require_empty(folder: Path) -> Record:
    """Whatever is there would be handed out too. A new repository is as good as empty."""
    if {path.name for path in folder.iterdir()} - {".git"}:
        advice = ". To add to that handout, use --update" if (folder / "workbook").is_file() else ""
        raise UsageError(
            f"{folder} is not an empty folder, and a handout writes over nothing{advice}"
        )
    return Record()


def _read_handout(folder: Path) -> tuple[Tree, Record | None]:
    has_record = (folder / record.FILE).is_file()
    if not has_record and (
        not any(folder.glob("labs/*/lab.toml")) or (folder / "mkdocs.yml").exists()
    ):
        raise UsageError(f"{folder} is not a handout")
    names = list(trees.names_in(folder))
    if links := [name for name in names if (folder / name).is_symlink()]:
        print_diagnostics(
            f"warning: students' update refuses a handout that has links: {summary.listed(links)}"
        )
    old = {name: (folder / name).read_bytes() for name in names if (folder / name).is_file()}
    return old, record.read(old.get(record.FILE), folder)


def _write(
    arguments: argparse.Namespace, old: Tree, before: Record | None
) -> tuple[Changes, list[str]]:
    folder, had = arguments.folder, _labs_of(old, arguments.folder)
    labs = _named([*(lab.name for lab in had), *(arguments.labs or ())])
    labs = labs if arguments.update else labs or first_track()
    for lab in labs:
        require_usable(lab)
    _require_no_older(old, folder)
    course = options.read_course(arguments.course)
    chosen = _with_hints(options.for_labs(before or Record(), labs, had), arguments, labs)
    chosen = options.with_questions(chosen, course, labs, had)
    revision = editions.revise(old, before, labs, chosen)

    debriefed = _chosen(arguments.debriefs, labs, "--debriefs")
    if arguments.debriefs == []:
        debriefed = [lab for lab in labs if debriefs.exists(lab)]
    changes = revision.changes | debriefing.files_for(debriefed, chosen, course, old)
    if arguments.update:
        report = notices.what_changed(folder, old, changes, revision.record)
    else:
        report = notices.what_it_has(folder, labs, debriefed)
    report += notices.on_starters(labs) if arguments.update else []
    report += notices.options_in_force(labs, chosen)
    report += notices.warnings(old, changes, before or Record(), chosen, labs)
    if course is not None and course.keys().isdisjoint(labs):
        report.append(f"warning: {arguments.course} has a table for none of the handout's labs")
    if before is None:  # That release's way to hide a check was to add it after the handout.
        report.append(
            "warning: it now has every check in tests/grading/labs. If you added some to stay "
            "hidden, move them before you publish it: see docs/instructors/hidden-checks.md"
        )
    if revision.kept:
        report.append(
            f"warning: you edited these in the handout, so they lack the workbook's changes: "
            f"{summary.listed(revision.kept)}\nTo take those, delete the file and update again."
        )
    if revision.replaced:
        saved = swap.place_for_copies(folder)
        changes |= {saved / name: old[name] for name in revision.replaced}
        report.append(
            f"note: these were replaced or removed, and may have had edits of yours: "
            f"{summary.listed(revision.replaced)}\nThey are kept in {folder / saved}"
        )
    return changes, report


def _add_debriefs(
    arguments: argparse.Namespace, old: Tree, before: Record | None
) -> tuple[Changes, list[str]]:
    folder, labs = arguments.folder, _named(arguments.add_debriefs)
    for lab in labs:
        if lab.name not in trees.labs_in(old):
            raise UsageError(f"{folder} is not a handout that has lab {lab.number}")
    if Path(DEBRIEF_COMMAND) not in old:
        raise UsageError(
            f"{folder} is from a release with no debrief command: "
            "use --update --debriefs, or make a new handout"
        )
    changes = debriefing.files_for(
        labs, before or Record(), options.read_course(arguments.course), {}
    )
    return changes, [f"Wrote {folder / name}" for name in changes]


def _labs_of(old: Tree, folder: Path) -> list[Lab]:
    known = {lab.name: lab for lab in all_labs()}
    for name in trees.labs_in(old):
        if name not in known:
            raise UsageError(
                f"{folder} has {name}, which this workbook lacks. Attach or mend the folder that "
                f"holds it. Or, to withdraw the lab, delete {folder / 'labs' / name}"
            )
    return [known[name] for name in trees.labs_in(old)]


def _require_no_older(old: Tree, folder: Path) -> None:
    theirs = old.get(STAMP, b"").decode(errors="replace").partition("+")[0].strip()
    ours, needed = ([*map(int, re.findall(r"\d+", it))] for it in (release(), theirs))
    if ours < needed:
        raise UsageError(
            f"{folder} is from release {theirs}, and this workbook is only {release()}"
        )


def _with_hints(chosen: Record, arguments: argparse.Namespace, labs: Sequence[Lab]) -> Record:
    """What is said of named labs wins over what is said of all."""
    said = {"--no-hints": arguments.no_hints, "--hints": arguments.hints}
    if arguments.no_hints == arguments.hints == []:
        raise UsageError("--hints and --no-hints cannot both be for all labs")
    for option in sorted(said, key=lambda option: bool(said[option])):
        are_given = option == "--hints"
        chosen = options.with_hints(chosen, _chosen(said[option], labs, option), are_given)
        chosen = replace(chosen, hints_in_new_labs=are_given) if said[option] == [] else chosen
    return chosen


def _pack(folder: Path, archive: Path, is_new: bool) -> None:
    """Without what the instructor has written while trying the labs, or has told git to ignore."""
    files = packing.read_folder(folder)
    found = record.read(files.get(record.FILE), folder) or Record()
    given = found.names_given(files)
    answers = sorted(filter(trees.is_answers, files))
    left_out = {*answers}
    if repository := git.at(folder):
        left_out |= repository.names("ls-files", "-z", "-o", "-i", "--exclude-standard") - given
    files = {name: it for name, it in files.items() if name not in left_out}
    files |= trees.starters_in(files)
    # A later archive's folder has another name, so that to unpack it writes over nobody's work.
    top, contents = folder.resolve().name, Given()
    contents.add_files(files)
    remembered = memory.Memory(marks=memory.marks_of(sorted(files), contents)).to_bytes()
    top += "" if is_new else f"-{trees.fingerprint(remembered)[:7]}"
    write_whole(archive, packing.pack(archive, top, files | {memory.FILE: remembered}))
    own = sorted(files.keys() - given)
    out.print(f"Wrote {archive}" + (f", with these of yours: {summary.listed(own)}" if own else ""))
    if answers:
        print_diagnostics(f"note: it lacks what may be your answers: {summary.listed(answers)}")


def _chosen(words: Sequence[str] | None, labs: Sequence[Lab], option: str) -> list[Lab]:
    """An option with no labs after it means all of them."""
    chosen = list(labs) if words == [] else _named(words or ())
    if strays := [lab for lab in chosen if lab not in labs]:
        raise UsageError(f"{option} names lab {strays[0].number}, which --labs leaves out")
    return chosen


def _named(words: Sequence[str]) -> list[Lab]:
    wanted = {*map(find_lab, words)}
    return [lab for lab in all_labs() if lab in wanted]
