"""Clears away what a killed run has left: copies of students' work, processes, and a Slurm job."""

import os
from contextlib import suppress
from pathlib import Path

from workbook.base.files import is_draft
from workbook.course import cells, slurm
from workbook.course.store import OUTPUTS, Store


def clear(results: Store) -> None:
    """For the start of a run, with the store opened: its lock shows that no draft is in use."""
    slurm.cancel_abandoned(results)
    cells.clear_abandoned()
    paths = [*results.folder.iterdir()]
    # Any other folder there is the instructor's.
    for folder in (results.records, *(results.folder / name for name in OUTPUTS)):
        if not folder.is_symlink():
            paths += (Path(at, name) for at, _, names in os.walk(folder) for name in names)
    for path in filter(is_draft, paths):
        with suppress(OSError):
            path.unlink()
