"""Changes many files of a folder as one step: all of them, or after an error none."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.base.files import mode_for, write_whole
from workbook.releases import finish
from workbook.releases.trees import Changes, Tree

FORMAT = 1


@contextmanager
def changing(root: Path) -> Iterator[None]:
    """Keeps other commands out, and first finishes what a killed one has left."""
    with finish.holding(root):
        finish.finish(root)
        yield


def apply(root: Path, before: Tree, changes: Changes) -> None:
    """A file that no longer is as `before` has it is left alone. So are all the others' times."""
    if not changes:
        return
    for name in changes:
        _require_room(root, name, changes)
    ready, script = root / finish.FOLDER, Path(finish.__file__).read_bytes()
    try:
        ready.mkdir(parents=True)
        steps = []
        # A file must go before a folder can have its name.
        for number, name in enumerate(sorted(changes, key=lambda it: changes[it] is not None)):
            if (data := changes[name]) is not None:
                (ready / str(number)).write_bytes(data)
                (ready / str(number)).chmod(mode_for(data))
            expected = finish.digest(before[name]) if name in before else None
            steps.append((str(name), expected, None if data is None else str(number)))
        write_whole(ready / finish.STEPS, json.dumps({"format": FORMAT, "steps": steps}))
        write_whole(ready / finish.SCRIPT, script)
    finally:
        finish.finish(root)


def place_for_copies(root: Path) -> Path:
    """A new folder, named from the root, for the edited files that are about to be replaced."""
    place = Path("saved", time.strftime("%Y-%m-%d_%H%M%S"))
    while os.path.lexists(root / place):
        place = place.with_name(f"{place.name}+")
    return place


def _require_room(root: Path, name: Path, changes: Changes) -> None:
    if (root / name).is_dir():
        raise UsageError(f"{root / name} is a folder, where a file must go: move it away")
    holder = next(it for it in name.parents if os.path.lexists(root / it))
    if not (root / holder).is_dir():
        if changes.get(holder, b"") is not None:
            raise UsageError(f"{root / holder} is where a folder must go: move it away")
    elif not os.access(root / holder, os.W_OK | os.X_OK):
        raise UsageError(f"you may not write in {root / holder}, so nothing was changed")
