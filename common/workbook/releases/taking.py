"""Decides what a handout's new edition changes in a student's files. It writes nothing."""

from dataclasses import dataclass, field
from pathlib import Path

from workbook.model.excerpts import NOTEBOOK
from workbook.releases import record, trees
from workbook.releases.record import Given
from workbook.releases.sources import Source
from workbook.releases.trees import Changes, Tree, is_same


@dataclass
class Update:
    changes: Changes = field(default_factory=dict)
    edited: list[Path] = field(default_factory=list)  # They change, so a copy must be kept.
    begun: list[Path] = field(default_factory=list)  # Work whose starter changes.
    beside: dict[Path, Path] = field(default_factory=dict)  # Other work, and its new version.


def concerns(name: Path, source: Source, given: Given) -> bool:
    """Any other file is the student's own, and is not even read."""
    return name in source.files or given.has_name(name) or trees.work_begun_on(name) is not None


def plan(mine: Tree, source: Source, given: Given) -> Update:
    update, theirs = Update(), source.files
    works = trees.starters_in(mine).keys() | trees.starters_in(theirs).keys()
    _take_starters(update, mine, theirs, given, works)
    workbooks = source.record.names_given(theirs)
    for name in sorted({*theirs, *filter(given.has_name, mine)} - works):
        there, wanted = mine.get(name), theirs.get(name)
        if is_same(there, wanted) or (wanted is None and trees.is_debrief(name)):
            continue
        if trees.is_answers(name) and there is not None:
            continue
        if there is None or name == record.FILE or given.has(name, there):
            update.changes[name] = wanted
        elif wanted is not None and given.has(name, wanted):
            continue  # Only the student has changed it.
        elif not _may_hold_work(name, name in workbooks):
            update.changes[name] = wanted
            update.edited.append(name)
        elif wanted is not None:
            update.beside[name] = name.with_stem(f"{name.stem}-{trees.fingerprint(wanted)[:7]}")
            update.changes[update.beside[name]] = wanted

    for lab in trees.labs_in(theirs):
        is_begun = any(work.parent.name == lab for work in update.begun)
        now = trees.changed(mine, update.changes)
        update.changes |= trees.earlier_starters(lab, mine if is_begun else now, now)
    return update


def _may_hold_work(name: Path, is_the_workbook_s: bool) -> bool:
    """In a lab's folder, that may be an instructor's form, or a file of a lab that has gone."""
    is_needed = is_the_workbook_s or name.name == "lab.toml"
    return name == NOTEBOOK or (name.parts[0] == "labs" and not is_needed)


def _take_starters(
    update: Update, mine: Tree, theirs: Tree, given: Given, works: set[Path]
) -> None:
    """Always from .starter, since the source's own file could hold somebody's work."""
    starters = [*theirs.items(), *((name, it) for name, it in mine.items() if given.has(name, it))]
    untouched = {(trees.work_begun_on(name), trees.fingerprint(it)) for name, it in starters}
    for work in sorted(works):
        old, new = mine.get(trees.starter_of(work)), theirs.get(trees.starter_of(work))
        if work not in mine or (work, trees.fingerprint(mine[work])) in untouched:
            if not is_same(mine.get(work), new):
                update.changes[work] = new
        elif old is not None and new is not None and not is_same(old, new):
            update.begun.append(work)
