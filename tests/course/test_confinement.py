"""What stays secret inside a visible folder, and what is said when Ubuntu blocks bubblewrap."""

import os

import pytest

from course.classes import needs_bubblewrap, written
from support import write_script
from workbook.base import processes
from workbook.base.errors import SetupError
from workbook.course import sandbox
from workbook.course.settings import Limits
from workbook.model import own_folder


@needs_bubblewrap
@pytest.mark.parametrize("visible", ["home", "link"])
def test_an_own_folder_is_hidden_but_for_what_the_compiler_needs(tmp_path, monkeypatch, visible):
    needed = "own/tests/grading/adapters/bias.cu"
    secrets = ["own/solutions/15_bias/bias.cu", "own/tests/grading/hidden/04_tiling.cpp"]
    home = written(tmp_path / "home", dict.fromkeys(["tool", needed, *secrets], ""))
    (tmp_path / "link").symlink_to(home)
    monkeypatch.setenv(own_folder.SETTING, str(home / "own"))
    confined = sandbox.Sandbox(True, False, Limits(), (str(tmp_path / visible),))
    with confined.cell() as cell:
        find = [*confined.prefix(cell, [home / needed]), "find", tmp_path, "-type", "f"]
        seen = processes.capture(find).stdout.splitlines()
    assert {*seen} == {str(tmp_path / visible / "tool"), str(home / needed)}


@pytest.mark.parametrize(
    ("complaint", "has_cure"),
    [
        ("loopback: Failed RTM_NEWADDR: Operation not permitted", True),
        ("setting up uid map: Permission denied", True),
        ("No permissions to create new namespace", False),
    ],
)
def test_ubuntus_block_points_to_its_cure(tmp_path, monkeypatch, complaint, has_cure):
    write_script(tmp_path / "bwrap", f"echo 'bwrap: {complaint}' >&2; exit 1")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with pytest.raises(SetupError) as refusal:
        sandbox.choose(Limits(), "bubblewrap")
    for message in (sandbox.choose(Limits()).warning, str(refusal.value)):
        assert complaint in message and ("instructors/security.md" in message) == has_cure
