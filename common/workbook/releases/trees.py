"""A handout's files, held in memory, and what each path in one is for."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from workbook.model import debriefs, own_answers

Tree = Mapping[Path, bytes]
Changes = dict[Path, bytes | None]  # None removes the file.

STARTER = ".starter"
# What git, the command, Python and desktops leave in a folder. No update reads or writes it.
NO_PART = re.compile(
    r"(.*/)?(\.git|__pycache__|__MACOSX|\.DS_Store|\._[^/]*|\.ipynb_checkpoints)(/.*)?"
    r"|(\.workbook|\.cache|\.?venv|build|build[-_][^/.]*|dist|site|saved|labs/[^/]+/saved)(/.*)?"
    r"|lab\d\d|lab[^/]*\.zip|(.*/)?show-[^/]*\.html",
    re.IGNORECASE | re.DOTALL,
)


def is_a_part(name: Path) -> bool:
    return not NO_PART.fullmatch(name.as_posix())


def names_in(root: Path) -> Iterator[Path]:
    """Of its files and links."""
    for folder, folders, files in os.walk(root):
        here = Path(folder).relative_to(root)
        links = [name for name in folders if (root / here / name).is_symlink()]
        folders[:] = [name for name in folders if is_a_part(here / name)]
        yield from filter(is_a_part, (here / name for name in (*files, *links)))


def fingerprint(data: bytes) -> str:
    """Git and editors change line ends, which is no edit."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:12]


def is_same(one: bytes | None, other: bytes | None) -> bool:
    if one is None or other is None:
        return one is other
    return one == other or fingerprint(one) == fingerprint(other)


def changed(tree: Tree, changes: Changes) -> dict[Path, bytes]:
    return {name: data for name, data in {**tree, **changes}.items() if data is not None}


def labs_in(tree: Tree) -> list[str]:
    return sorted(name.parts[1] for name in tree if _inside_lab(name) == ("lab.toml",))


def is_answers(name: Path) -> bool:
    return [part.lower() for part in _inside_lab(name)] == [own_answers.FILE]


def is_debrief(name: Path) -> bool:
    return len(_inside_lab(name)) == 1 and name.match(debriefs.FILE_NAME.format(number="*"))


def work_begun_on(name: Path) -> Path | None:
    """The student's file, if this is a starter: today's, or an earlier one."""
    inside = _inside_lab(name)
    is_a_starter = inside[:1] == (STARTER,) and name.suffix == ".cu"
    return Path(*name.parts[:2], name.name) if is_a_starter else None


def starter_of(work: Path) -> Path:
    return work.parent / STARTER / work.name


def starters_in(tree: Tree) -> dict[Path, bytes]:
    """Today's, by the path of the file that a student edits."""
    works = ((work_begun_on(name), name) for name in tree)
    return {work: tree[name] for work, name in works if work and name == starter_of(work)}


def work_in(tree: Tree) -> list[Path]:
    """The files in which somebody has begun a lab."""
    starters = starters_in(tree)
    return sorted(it for it in starters if it in tree and not is_same(tree[it], starters[it]))


def earlier_starters(lab: str, old: Tree, new: Tree) -> dict[Path, bytes]:
    """What `new` must gain, so that the checks still tell work on `old`'s starter from none."""
    folder = Path("labs", lab, STARTER)
    todays = {name.name: data for name, data in new.items() if name.parent == folder}
    kept = {name.parent for name in new if name.parent.parent == folder}
    # Each earlier starter is a whole one.
    whole = {it / file: new.get(it / file, data) for it in kept for file, data in todays.items()}
    before = {file: old.get(folder / file, data) for file, data in sorted(todays.items())}
    have = {**new, **whole}
    if not any(all(is_same(have[it / f], before[f]) for f in before) for it in (folder, *kept)):
        place = folder / f"before_{fingerprint(b''.join(before.values()))[:7]}"
        whole |= {place / file: data for file, data in before.items()}
    return {name: data for name, data in whole.items() if name not in new}


def _inside_lab(name: Path) -> tuple[str, ...]:
    return name.parts[2:] if name.parts[:1] == ("labs",) else ()
