"""Fetches the handout that a student updates from, and refuses one that will not do."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.releases import git, packing, record, summary, trees
from workbook.releases.record import Record
from workbook.releases.trees import Tree
from workbook.terminal.console import print_diagnostics

NEEDED = ("workbook", "meson", "common/", "tests/", "labs/")  # An instructor may delete the rest.
ARCHIVE_SUFFIXES = (*packing.SUFFIXES, ".tar", ".tar.xz", ".tar.bz2")


@dataclass(frozen=True)
class Source:
    name: str  # As the student gave it.
    files: Tree
    record: Record
    address: str = ""  # If it came through git.
    commit: str = ""  # If that is now in the student's own repository.
    has_work: bool = False  # It is somebody's copy, and so may have that person's edits.


def fetch(name: str, own: git.Repository | None) -> Source:
    path = Path(name).expanduser() if name.startswith("~/") else Path(name)
    is_a_remote = own is not None and name in own.ask("remote").split()
    address = commit = ""
    if is_a_remote:
        address = name
    elif path.is_file():
        files = packing.read_archive(path)
    elif path.is_dir() and not _has_commits(path):
        files = packing.read_folder(path) if (path / record.FILE).is_file() else {}
    elif not path.exists() and name.lower().endswith(ARCHIVE_SUFFIXES):
        raise UsageError(f"there is no file {name}. Download the archive, and give its path")
    else:
        address = str(path.resolve()) if path.exists() else name
    if address and own:
        commit = own.fetch(address)
        files = own.read_handout(commit, name)
    elif address:
        with tempfile.TemporaryDirectory() as scratch:
            borrowed = git.Repository(Path(scratch))
            borrowed.run("init", "--quiet", "--bare")
            files = borrowed.read_handout(borrowed.fetch(address), name)
    found = _record_of(files, name)
    if work := trees.work_in(files):
        if commit:
            require_no_work(name, work)
        files = {it: files[it] for it in found.names_given(files)} | trees.starters_in(files)
    there = path / record.FILE
    if address and there.is_file() and not trees.is_same(there.read_bytes(), files[record.FILE]):
        print_diagnostics(f"note: {name} has an update that is not committed, and so not taken")
    return Source(name, files, found, address, commit, bool(work))


def require_no_work(name: str, work: list[Path]) -> None:
    """To record a merge without that work would drop it."""
    if work:
        raise UsageError(
            f"{name} has somebody's work in {work[0]}, so it is no instructor's handout.\n"
            "If it is your own repository, use git pull. Give update your instructor's address."
        )


def require_later(source: Source, own: Record | None, own_labs: list[str]) -> None:
    """Release 1.0.0 kept no record, so there only the labs can tell."""
    theirs, ours = source.record.editions, own.editions if own else []
    lost = [] if own else [lab for lab in own_labs if lab not in trees.labs_in(source.files)]
    if theirs[: len(ours)] == ours and not lost:
        return
    if ours[: len(theirs)] == theirs:
        why = f"is older than your copy: it is edition {len(theirs)}, and you have {len(ours)}"
    else:
        why = "is another handout than yours" + (f": it has no lab {lost[0][:2]}" if lost else "")
    raise UsageError(
        f"{source.name} {why}.\n"
        "Nothing was changed. If your instructor says to take it, add --switch."
    )


def _has_commits(folder: Path) -> bool:
    if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
        return True  # A bare repository.
    repository = git.at(folder)
    return repository is not None and bool(repository.head())


def _record_of(files: Tree, name: str) -> Record:
    found = record.read(files.get(record.FILE), name)
    if found is None:
        raise UsageError(
            f"{name} is not a handout, or is one from before there were updates: "
            f"it has no {record.FILE}"
        )
    if missing := [
        Path(it) for it in found.files if it.startswith(NEEDED) and Path(it) not in files
    ]:
        raise UsageError(f"{name} is not a whole handout: it lacks {summary.listed(missing)}")
    return found
