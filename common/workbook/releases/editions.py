"""Makes a handout's next edition, and finds what must change in the folder that holds it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.base.version import STAMP, version
from workbook.model import copies, excerpts, needs, own_folder
from workbook.model.excerpts import NOTEBOOK, bytes_of, text_of
from workbook.model.labs import INSTRUCTORS_NUMBERS, Lab, all_labs
from workbook.releases import asking, hints, record, trees, withholding
from workbook.releases.record import Given, Record
from workbook.releases.trees import Changes, Tree, fingerprint, is_same

# An instructor is expected to edit these in the handout.
INSTRUCTORS_OWN = (Path("README.md"), Path(".gitignore"))
# The set-up cell's field, in the notebook's JSON. An instructor may fill it in.
ADDRESS = re.compile(rb'(?<="source = )\\".*?\\"(?= +# @param)')
NO_ADDRESS = rb"\"\""


@dataclass
class Revision:
    changes: Changes = field(default_factory=dict)
    kept: list[Path] = field(default_factory=list)  # Edited there, and changed here too.
    replaced: list[Path] = field(default_factory=list)  # Perhaps edited there. Keep a copy.
    record: Record = field(default_factory=Record)


def files_for(labs: Sequence[Lab], options: Record, old: Tree) -> dict[Path, bytes]:
    """All but the record and the debriefs."""
    headers = [name for name in old if str(name).startswith(needs.HEADERS)]
    sources = withholding.sources_for(labs, copies.contents(labs, with_solutions=False), headers)
    pages = {lab: lab.page.relative_to(lab.root) for lab in labs}
    for lab, page in pages.items():
        figures = needs.shown_on(page, "\n".join(options.private_questions(lab.name)))
        sources |= needs.follow(figures, own_folder.roots()[-1])
    files = {name: it.read_bytes() for name, it in sources.items() if name != record.FILE}
    files = withholding.from_the_manual(labs, excerpts.with_lists_of(labs, files))
    for lab, page in pages.items():
        if lab.name in options.without_hints:
            files |= hints.files_without(lab, files)
        if questions := options.questions.get(lab.name):
            files[page] = bytes_of(asking.on_page(lab, text_of(files.get(page, b"")), questions))
    return excerpts.without_dead_links(files) | {STAMP: f"{version()}\n".encode()}


def traces_in(files: Tree, labs: Sequence[Lab]) -> Iterator[tuple[Path, Lab]]:
    """Where an instructor's words name a lab of theirs that is not handed out."""
    for lab in all_labs():
        if lab not in labs and lab.short_number in INSTRUCTORS_NUMBERS:
            yield from ((name, lab) for name, data in files.items() if lab.name.encode() in data)


def revise(old: Tree, before: Record | None, labs: Sequence[Lab], options: Record) -> Revision:
    """`before` is None for a handout of release 1.0.0, which cannot tell whose an edit is."""
    given = Given()
    given.add_record(before)
    new = files_for(labs, options, old)
    names = {lab.name for lab in labs}
    for name, data in old.items():
        work = trees.work_begun_on(name)
        if work and name != trees.starter_of(work) and name.parts[1] in names:
            new.setdefault(name, data)  # An earlier starter.

    revision = Revision()
    marks = {str(name): fingerprint(data) for name, data in new.items()}
    gone = [name for name in old if name not in new and _was_given(name, given, before)]
    for name in (*new, *gone):
        there, wanted = old.get(name), new.get(name)
        if name == NOTEBOOK and there and (address := ADDRESS.search(there)):
            there = there[: address.start()] + NO_ADDRESS + there[address.end() :]
            if is_same(there, wanted):
                continue
            wanted = _with_address(new[name], address[0])
        if is_same(there, wanted):
            continue
        if there is None or given.has(name, there) or name == STAMP:
            revision.changes[name] = wanted
        elif wanted is not None and given.has(name, new[name]):
            continue  # Only the instructor has changed it.
        elif wanted is None or (before is None and name not in INSTRUCTORS_OWN):
            revision.changes[name] = wanted
            revision.replaced.append(name)
        else:
            revision.kept.append(name)
            if before and name not in INSTRUCTORS_OWN:  # So that the next update warns again.
                marks[str(name)] = before.files.get(str(name), "")
    _require_options_met(revision.kept, labs, before or Record(), options)

    for lab in labs:
        earlier = trees.earlier_starters(lab.name, old, trees.changed(old, revision.changes))
        revision.changes |= earlier
        marks |= {str(name): fingerprint(data) for name, data in earlier.items()}
    _number(revision, before or Record(), replace(options, files=dict(sorted(marks.items()))))
    return revision


def _with_address(notebook: bytes, address: bytes) -> bytes:
    return ADDRESS.sub(lambda _: address, notebook, count=1)


def _was_given(name: Path, given: Given, before: Record | None) -> bool:
    """Release 1.0.0 also handed out the adapters and headers of an instructor's other labs."""
    return given.has_name(name) or (
        before is None and str(name).startswith((needs.CHECKS, needs.ADAPTERS))
    )


def _require_options_met(
    kept: Sequence[Path], labs: Sequence[Lab], before: Record, options: Record
) -> None:
    """To keep an edit must not keep hints or questions that are meant to go."""
    for lab in labs:
        blocked = []
        if lab.name in options.without_hints and lab.name not in before.without_hints:
            blocked.append((Path("labs", lab.name, "lab.toml"), "its hints cannot be taken out"))
        if options.questions.get(lab.name) != before.questions.get(lab.name):
            blocked.append((lab.page.relative_to(lab.root), "its questions cannot be changed"))
        for name, trouble in blocked:
            if name in kept:
                raise UsageError(
                    f"{name} was edited in the handout, so {trouble}. Make that edit in the "
                    "workbook, delete the handout's file, and run this again"
                )


def _number(revision: Revision, before: Record, now: Record) -> None:
    """A change to a lab that is not handed out changes the version, and makes no new edition."""

    def gist(it: Record) -> Record:
        return replace(it, editions=[], files={**it.files, str(STAMP): ""})

    if gist(now) == gist(before) and revision.changes.keys() <= {STAMP}:
        revision.changes.clear()
        revision.record = before
        return
    edition = fingerprint(replace(now, editions=before.editions).to_bytes())
    revision.record = replace(now, editions=[*before.editions, edition])
    revision.changes[record.FILE] = revision.record.to_bytes()
