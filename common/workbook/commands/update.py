"""Take your instructor's new labs and corrections. Your own work stays as it is."""

import argparse
from dataclasses import replace
from pathlib import Path

from workbook.base.errors import PASSED, UsageError
from workbook.base.files import write_whole
from workbook.base.paths import ROOT, command_line, short
from workbook.releases import git, memory, record, sources, summary, swap, taking, trees
from workbook.releases.memory import Memory
from workbook.releases.record import Given
from workbook.releases.sources import Source
from workbook.releases.trees import Changes, Tree
from workbook.terminal.console import out, print_diagnostics

MOST_LINES_SHOWN = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        metavar="SOURCE",
        help="a zip or tar file, a folder or a git address. Default: where you cloned from",
    )
    parser.add_argument(
        "--into",
        dest="folder",
        type=Path,
        metavar="DIR",
        help="update the copy in DIR from this one. For a copy that has no update command",
    )
    parser.add_argument("--switch", action="store_true", help="take an older or another handout")


def main(arguments: argparse.Namespace) -> int:
    root = _copy_at(arguments.folder or ROOT)
    with swap.changing(root):
        repository, kept = git.at(root), memory.read(_read(root, memory.FILE))
        name = arguments.source or _usual_source(root, repository, kept)
        source = sources.fetch(name, repository)
        own = record.read(_read(root, record.FILE), short(root))
        if not arguments.switch:
            labs = sorted(path.parent.name for path in root.glob("labs/*/lab.toml"))
            sources.require_later(source, own, labs)
        given = Given()
        given.add_record(own)
        given.add_marks(kept.marks)
        if arguments.source and source.address:
            kept = replace(kept, address=source.address)
        _take(root, source, given, kept, repository)
    return PASSED


def _take(
    root: Path, source: Source, given: Given, kept: Memory, repository: git.Repository | None
) -> None:
    head = repository.head() if repository else ""
    committed: Tree = {}
    if repository and head:
        repository.require_at_rest()
        if source.commit and repository.holds(head, source.commit) and _is_taken(root, source):
            write_whole(root / memory.FILE, kept.to_bytes())
            return _say_up_to_date(source)
        committed = _learn_from_git(repository, head, source, given)

    names = {*trees.names_in(root), *source.files}
    found = {name: _read(root, name) for name in names if taking.concerns(name, source, given)}
    mine = {name: data for name, data in found.items() if data is not None}
    update = taking.plan(mine, source, given)
    commit = ""
    if repository and Path("workbook") in committed:
        commit = _commit(repository, head, source, taking.plan(committed, source, given).changes)

    saved = swap.place_for_copies(root)
    copies: Changes = {saved / name: mine[name] for name in update.edited}
    # What counts as given is later replaced with no copy. A source may be the student's own folder.
    if update.changes and not source.has_work:
        given.add_files(source.files)
    kept = replace(kept, marks=memory.marks_of(source.files, given))
    before = trees.changed(mine, {memory.FILE: _read(root, memory.FILE)})
    swap.apply(root, before, copies | update.changes | {memory.FILE: kept.to_bytes()})

    if update.changes:
        _say_what_changed(root, source, mine, update, saved)
    else:
        _say_up_to_date(source)
    if repository and commit:
        repository.move_to(commit, head, update.changes)
        out.print("\nGit has the update as a commit. None of your own changes went into it.")


def _copy_at(folder: Path) -> Path:
    if not (folder / "workbook").is_file() or not (folder / "labs").is_dir():
        raise UsageError(f"{folder} is no copy of the workbook")
    if any(folder.glob("solutions/*/NOTES.md")) and not (folder / record.FILE).is_file():
        raise UsageError(
            "update is for an instructor's handout, and this is the whole workbook. "
            'See "Upgrading a checkout" in docs/install.md'
        )
    return folder.resolve()


def _read(root: Path, name: Path) -> bytes | None:
    return (root / name).read_bytes() if (root / name).is_file() else None


def _usual_source(root: Path, repository: git.Repository | None, kept: Memory) -> str:
    if root != ROOT:
        return str(ROOT)
    if address := kept.address or (repository.usual_remote() if repository else ""):
        return address
    raise UsageError(
        "this copy was not cloned, so say where the update is, as in: "
        + command_line("update", "../cuda-labs.zip")
    )


def _is_taken(root: Path, source: Source) -> bool:
    return trees.is_same(_read(root, record.FILE), source.files[record.FILE])


def _learn_from_git(repository: git.Repository, head: str, source: Source, given: Given) -> Tree:
    """Adds what the history knows to `given`. Returns the committed files that matter."""
    earlier = repository.read(head, lambda name: name == record.FILE)
    given.add_record(record.read(earlier.get(record.FILE), "your last commit"))
    if source.commit and (base := repository.ask("merge-base", head, source.commit)):
        given.add_files(repository.read(base, trees.is_a_part))
    committed = repository.read(head, lambda name: taking.concerns(name, source, given))
    if source.commit and trees.is_same(earlier.get(record.FILE), source.files[record.FILE]):
        # An instructor's answers.md is a form, which changes only with an edition.
        answers = filter(trees.is_answers, source.files.keys() & committed.keys())
        sources.require_no_work(
            source.name, [name for name in answers if not given.has(name, source.files[name])]
        )
    return committed


def _commit(repository: git.Repository, head: str, source: Source, changes: Changes) -> str:
    """With the instructor's commit as a parent, so that git pull goes on working."""
    if source.commit and repository.holds(source.commit, head) and source.commit != head:
        return source.commit
    is_new = bool(source.commit) and not repository.holds(head, source.commit)
    if not changes and not is_new:
        return ""
    message = f"Update the workbook to edition {len(source.record.editions)}\n"
    return repository.commit([head, source.commit] if is_new else [head], changes, message)


def _say_up_to_date(source: Source) -> None:
    out.print(f"Nothing is new in {source.name}: you have edition {len(source.record.editions)}.")


def _say_what_changed(
    root: Path, source: Source, mine: Tree, update: taking.Update, saved: Path
) -> None:
    out.print(f"Updated to edition {len(source.record.editions)}, from {source.name}")
    news = update.changes.keys() - update.beside.values()
    lines = list(summary.lines(mine, {it: update.changes[it] for it in news}))
    for line in lines:
        out.print(f"  {line}")
    for work in update.begun:
        _show_starter(
            root, work, mine[trees.starter_of(work)], source.files[trees.starter_of(work)]
        )
    if any("checks" in line for line in lines):
        out.print("\nWhere a lab's checks have changed, check it again.")
    for name, new in update.beside.items():
        out.print(f"\n{short(root / name)} is as you left it. The new one is {short(root / new)}")
    if update.edited:
        print_diagnostics(
            f"\nnote: these were not as the handout had them: {summary.listed(update.edited)}\n"
            f"Your versions are kept in {short(root / saved)}"
        )


def _show_starter(root: Path, work: Path, old: bytes, new: bytes) -> None:
    out.print(
        f"\nYou have begun {short(root / work)}, so it is as you left it. Its starter changed:"
    )
    lines = summary.difference(old, new)
    for line in lines[:MOST_LINES_SHOWN]:
        out.print(f"  {line}", style={"+": "green", "-": "red", "@": "dim"}.get(line[0]))
    if more := lines[MOST_LINES_SHOWN:]:
        out.print(f"  ... and {len(more)} more lines. See {short(root / trees.starter_of(work))}")
    reset = f"./workbook reset {work.parent.name[:2].removeprefix('0')}"
    advice = "You can carry on with your file" if more else "Make that change in your file too"
    out.print(f"{advice}, or start again with: {reset} (which keeps a copy)")
