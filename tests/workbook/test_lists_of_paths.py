"""A file that has moved must never drop out of a list unnoticed."""

import shutil
from dataclasses import replace

import pytest

from support import Workbook
from workbook.base.errors import SetupError
from workbook.course import sandbox
from workbook.course.settings import Limits
from workbook.model import copies, grader_sources
from workbook.model.labs import find_lab
from workbook.mutation.trial import Trial

LAB = find_lab("4")


def digest(lab):
    """Without its cache."""
    return grader_sources.checks_digest.__wrapped__(replace(lab, root=grader_sources.ROOT))


@pytest.fixture
def handout(tmp_path, monkeypatch):
    """A handout of one lab, in which the grader's sources are now looked for."""
    copies.copy_workbook(tmp_path, [LAB], with_solutions=False)
    monkeypatch.setattr(grader_sources, "ROOT", tmp_path)
    return tmp_path


def test_a_verdict_lasts_until_its_own_checks_or_the_flags_change(handout):
    def changes_it(name):
        before = digest(LAB)
        with (handout / name).open("a") as file:
            file.write("changed")
        return digest(LAB) != before

    (handout / "tests/grading/labs/a.h").touch()
    (handout / "tests/grading/labs/04_tiling.cpp").write_text('#include "a.h"\n')
    checks = [f"tests/grading/{it}" for it in ("judge/a.h", "labs/04_tiling.cpp", "labs/a.h")]
    flags = ["meson.build", "meson_options.txt", "common/compile.sh.in"]
    flags += [f"{it}/meson.build" for it in ("common", "common/cpu", "labs", "tests/grading")]
    assert [name for name in checks + flags if not changes_it(name)] == []
    assert not changes_it("tests/grading/labs/05.cpp")


@pytest.mark.parametrize(
    "name", ["common/cpu", "common/compile.sh.in", "tests/grading/labs/04_tiling.cpp"]
)
def test_a_source_of_the_grader_that_has_moved_is_an_error(handout, name):
    shutil.move(handout / name, handout / "moved")
    with pytest.raises(SetupError, match=f"{name} is missing"):
        digest(LAB)


def test_the_mutants_fingerprint_needs_all_that_the_judge_names(tmp_path):
    with pytest.raises(SetupError, match="absent is missing"):
        _ = Trial(LAB, [__file__, f"--runner={tmp_path / 'absent'}"]).fingerprint


@pytest.mark.parametrize(
    "listing", ["FILES", "FOLDERS", "WITH_SOLUTIONS", "GIVEN_FILES", "FOR_INSTRUCTORS"]
)
def test_no_copy_is_begun_if_a_part_is_missing(tmp_path, monkeypatch, listing):
    monkeypatch.setattr(copies, listing, (*getattr(copies, listing), "absent"))
    with pytest.raises(SetupError, match="absent is missing"):
        copies.copy_workbook(tmp_path, [LAB], with_solutions=True)
    assert not list(tmp_path.iterdir())


def test_a_handout_can_be_copied_without_what_it_never_had(handout, tmp_path_factory):
    from_handout = Workbook(handout)("init", tmp_path_factory.mktemp("copy"))
    assert from_handout.returncode == 0, from_handout.stderr


def test_the_sandbox_refuses_to_go_without_what_a_compiler_needs(tmp_path, monkeypatch):
    confined, cell = sandbox.Sandbox(True, False, Limits()), sandbox.Cell(tmp_path, None)
    with pytest.raises(SetupError, match="runner is missing"):
        confined.prefix(cell, [tmp_path / "runner"])
    monkeypatch.setattr(sandbox, "HEADERS", (tmp_path / "include",))
    with pytest.raises(SetupError, match="include is missing"):
        confined.prefix(cell, [])
