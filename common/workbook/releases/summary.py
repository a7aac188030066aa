"""Says what an update changes."""

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbook.base.text import first_few
from workbook.base.version import STAMP
from workbook.model import needs
from workbook.model.excerpts import text_of
from workbook.releases import record, trees
from workbook.releases.trees import Changes, Tree

MOST_NAMES = 6
PARTS = ("starter", "page", "checks", "stages or hints", "given code", "debrief")
TOOLS = ("common/", "tests/", "labs/", "meson", "workbook", "pyproject.toml", "environment.yml")


def lines(old: Tree, changes: Changes) -> Iterator[str]:
    had, has = trees.labs_in(old), trees.labs_in(trees.changed(old, changes))
    names = {name for name in changes if name not in (record.FILE, STAMP)}
    for lab in sorted({*had, *has}):
        own = {name for name in names if lab in str(name)}
        names -= own
        if lab not in had or lab not in has:
            yield f"Lab {lab[:2]}: {'new' if lab in has else 'withdrawn'}"
        elif parts := {_part_of(name, old, changes) for name in own} - {""}:
            yield f"Lab {lab[:2]}: changed {', '.join(part for part in PARTS if part in parts)}"

    if had != has:  # What comes and goes with a lab, and the lists that name it, are no news.
        with_labs = (*needs.LABS_FOLDERS, needs.HEADERS)
        names = {
            name
            for name in names
            if not str(name).startswith(with_labs) or (name in old and changes[name] is not None)
        } - {Path("labs", "compile_flags.txt")}
    tools = {name for name in names if str(name).startswith(TOOLS)}
    manual = {name for name in names if name.parts[0] == "docs"}
    for title, group in (("Tools", tools), ("Manual", manual), ("Also", names - tools - manual)):
        if group:
            yield f"{title}: {listed(sorted(group))}"


def listed(names: Sequence[Path]) -> str:
    return first_few([*map(str, names)], MOST_NAMES)


def difference(old: bytes, new: bytes) -> list[str]:
    """As diff -u gives it, without the names."""
    texts = (text_of(data).splitlines() for data in (old, new))
    return list(difflib.unified_diff(next(texts), next(texts), lineterm="", n=2))[2:]


def _part_of(name: Path, old: Tree, changes: Changes) -> str:
    if work := trees.work_begun_on(name):
        return "starter" if name == trees.starter_of(work) else ""
    if trees.starter_of(name) in old or trees.starter_of(name) in changes:
        return "starter"
    if name.parts[0] == "docs":
        words = (_without_links(data or b"") for data in (old.get(name), changes[name]))
        return "page" if len({*words}) > 1 else ""
    if name.parts[0] == "tests" or name.name == "meson.build":
        return "checks"
    if trees.is_debrief(name):
        return "debrief"
    return "stages or hints" if name.name == "lab.toml" else "given code"


def _without_links(page: bytes) -> bytes:
    """A link that comes alive is no correction."""
    return re.sub(rb"\[([^\[\]]*)\]\([\w./-]+\.md[^)]*\)", rb"\1", page)
