"""What `handout` tells an instructor."""

from collections.abc import Sequence
from pathlib import Path

from workbook.model.labs import Lab
from workbook.releases import editions, summary, trees
from workbook.releases.debriefing import debrief_of
from workbook.releases.record import Record
from workbook.releases.trees import Changes, Tree


def what_it_has(folder: Path, labs: Sequence[Lab], debriefed: Sequence[Lab]) -> list[str]:
    return [
        f"Wrote {folder}, with no solutions. Labs: {_numbers(labs)}",
        f"Debriefs, whose answers students can read: {_numbers(debriefed)}"
        if debriefed
        else "It has no debriefs. After a deadline, add one with --add-debriefs LAB.",
    ]


def what_changed(folder: Path, old: Tree, changes: Changes, now: Record) -> list[str]:
    if not changes:
        return [f"{folder} is up to date, at edition {len(now.editions)}."]
    return [
        f"Updated {folder} to edition {len(now.editions)}.",
        *(f"  {line}" for line in summary.lines(old, changes)),
        "Commit and push it, or post its --archive. Students then run ./workbook update",
    ]


def on_starters(labs: Sequence[Lab]) -> list[str]:
    """An edit there is either the instructor's trial, or a correction in the wrong place."""
    edited = [lab for lab in labs if not lab.is_as_starter]
    note = f"note: your edits to the files of lab {_numbers(edited)} are not handed out. "
    return [f"{note}A correction goes in the lab's .starter"] if edited else []


def options_in_force(labs: Sequence[Lab], options: Record) -> list[str]:
    groups = {
        "Without hints": [lab for lab in labs if lab.name in options.without_hints],
        "With private questions": [lab for lab in labs if options.private_questions(lab.name)],
    }
    return [f"{title}: {_numbers(group)}" for title, group in groups.items() if group]


def warnings(
    old: Tree, changes: Changes, before: Record, options: Record, labs: Sequence[Lab]
) -> list[str]:
    now = trees.changed(old, changes)
    found = [
        f"{name} is not as its starter. Delete it and update again, before you "
        "commit it. A correction goes in the workbook's .starter"
        for name in trees.work_in(now)
    ]
    traces = editions.traces_in(now, labs)
    found += [f"{name} names {lab.name}, which is not handed out" for name, lab in traces]
    for lab in labs:
        asked, asks = (it.private_questions(lab.name) for it in (before, options))
        if asked and not asks:
            found.append(f"lab {lab.number} now asks its public questions, as the course file says")
        is_stale = asked != asks or Path("labs", lab.name, "main.cu") in changes
        if is_stale and debrief_of(lab) in old and debrief_of(lab) not in changes:
            found.append(
                f"the debrief of lab {lab.number} is of its earlier questions or driver. "
                f"Make it again with --add-debriefs {lab.short_number}"
            )
    return [f"warning: {warning}" for warning in found]


def _numbers(labs: Sequence[Lab]) -> str:
    return ", ".join(lab.number for lab in labs)
