"""What a killed run leaves behind, and the next one clears."""

import os
import select
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from course.classes import before_launch, needs_bubblewrap, needs_root, written
from workbook.base.files import is_draft, write_whole
from workbook.base.paths import ROOT
from workbook.course import cells, leftovers, watchdog
from workbook.course.store import Store

GRADE_ONE = """
import sys
from course.classes import LAB
from support import judges
from workbook.course import grader, sandbox, settings
confined = sandbox.choose(settings.Limits(seconds=100), sys.argv[1])
one = grader.Grader(settings.Assignment(LAB, (1, 1, 1)), judges(LAB), confined, 1, "cpu")
one.grade({"matmul.cu": sys.argv[2].encode()})
"""
# The child leaves its group, which is all that the judge ends.
LINGERING = before_launch(
    'if (!fork()) { setsid(); if (!fopen("scratch/begun", "w")) abort(); } sleep(100);', "unistd.h"
)


@pytest.fixture
def temporary(monkeypatch):
    """Not under pytest's folder, which a cell's own user could not enter."""
    with tempfile.TemporaryDirectory(prefix="Zoë's ") as name:
        Path(name).chmod(0o755)
        monkeypatch.setenv("TMPDIR", name)
        monkeypatch.setattr(tempfile, "tempdir", name)
        yield Path(name)


def has_ended(process, seconds):
    return bool(select.select([process], [], [], seconds)[0])


@pytest.mark.parametrize(
    "isolation",
    [
        pytest.param("bubblewrap", marks=needs_bubblewrap),
        pytest.param("user", marks=needs_root),
        "limits",
    ],
)
def test_a_killed_runs_cell_and_processes_go_and_a_live_runs_stay(temporary, isolation):
    paths = os.pathsep.join(str(ROOT / folder) for folder in ("common", "tests"))
    command = [sys.executable, "-c", GRADE_ONE, isolation, LINGERING]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": paths}) as run:
        try:
            while not [*temporary.glob("*/scratch/begun")]:
                assert run.poll() is None
                time.sleep(0.05)
            judge, *others = map(os.pidfd_open, watchdog.descendants(run.pid))
            cells.clear_abandoned()
            assert [*temporary.glob("*/04_tiling/matmul.cu")]
            assert not any(has_ended(process, 0) for process in (judge, *others))
        finally:
            run.kill()
    assert has_ended(judge, 30) and [*temporary.iterdir()]
    if isolation == "bubblewrap":
        assert all(has_ended(process, 30) for process in others)

    cells.clear_abandoned()
    assert all(has_ended(process, 30) for process in others) and not [*temporary.iterdir()]
    for process in (judge, *others):
        os.close(process)


def test_only_this_users_cells_of_this_machine_are_cleared(temporary, tmp_path):
    here, elsewhere = cells.PREFIX_HERE, f"{cells.PREFIX}0-"
    kept = [f"{elsewhere}new", "workbook-other"]
    gone = [f"{here}dead", f"{elsewhere}old"]
    written(temporary, {f"{name}/scratch/work": "" for name in kept + gone})
    os.utime(temporary / f"{elsewhere}old", (0, 0))
    target = written(tmp_path, {"thesis": "mine"})
    (temporary / f"{here}link").symlink_to(target)
    (temporary / f"{here}dead/scratch/link").symlink_to(target)
    (temporary / f"{here}dead/scratch").chmod(0)
    if os.geteuid() == 0:
        kept.append(f"{here}theirs")
        os.chown(written(temporary / kept[-1], {"work": ""}), 12345, 12345)
    sleeping = ["sleep", "60"]  # As the instructor's shell, after a look at the cell.
    with subprocess.Popen(sleeping, cwd=temporary / f"{here}dead") as bystander:
        cells.clear_abandoned()
        assert bystander.poll() is None
        bystander.kill()
    assert {path.name for path in temporary.iterdir()} == {*kept, f"{here}link"}
    assert (target / "thesis").read_text() == "mine"


def test_a_cell_that_is_cleared_before_it_is_locked_is_made_again(temporary, monkeypatch):
    make, made = tempfile.mkdtemp, []

    def overtaken(**options):
        made.append(make(**options))
        if len(made) == 1:
            cells.clear_abandoned()
        return made[-1]

    monkeypatch.setattr(tempfile, "mkdtemp", overtaken)
    with cells.opened(with_own_user=False) as cell:
        assert str(cell.folder) == made[1] and cell.scratch.is_dir()


def test_drafts_are_cleared_and_the_instructors_files_are_not(temporary, tmp_path):
    def name_the_draft():
        yield next(tmp_path.glob(".*")).name

    write_whole(tmp_path / "plot.png", name_the_draft())
    draft = (tmp_path / "plot.png").read_text()
    assert is_draft(tmp_path / draft)

    gone = [draft, f"feedback/{draft}", "records/students/ann/04_tiling/.matmul.cu.71.71"]
    kept = [".notes.2026.10", "manual.csv", f"replacements/ann/{draft}", f"week 2/records/{draft}"]
    out = written(tmp_path / "out", dict.fromkeys(gone + kept, ""))
    (out / "records/link").symlink_to(written(tmp_path / "elsewhere", {draft: ""}))
    written(temporary, {f"{cells.PREFIX_HERE}dead/work": ""})
    leftovers.clear(Store(out))
    assert [name for name in gone + kept if (out / name).exists()] == kept
    assert (tmp_path / "elsewhere" / draft).exists() and not [*temporary.iterdir()]
