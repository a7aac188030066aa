"""The launcher, missing packages, and `workbook doctor`."""

import os
import sys

import pytest

from support import attempt, write_script
from workbook import bootstrap
from workbook.base import extras, system
from workbook.base.errors import SetupError
from workbook.base.paths import ROOT
from workbook.commands import doctor
from workbook.model.labs import find_lab
from workbook.model.toml_table import read_toml
from workbook.tools import build, gpu


@pytest.fixture
def fake_program(tmp_path, monkeypatch):
    """Puts a shell script on a PATH that has no real apt, sudo or nvcc."""
    (tmp_path / "env").symlink_to("/usr/bin/env")
    monkeypatch.setenv("PATH", str(tmp_path))
    return lambda name, script: write_script(tmp_path / name, script)


def test_the_launcher_asks_for_what_the_package_declares():
    project = read_toml(ROOT / "pyproject.toml").values["project"]
    assert {*bootstrap.MODULES.values(), *bootstrap.PROGRAMS.values()} == {*project["dependencies"]}
    optional = project["optional-dependencies"]
    assert {*extras.MODULES.values()} == {*optional["grade"]}
    assert {*bootstrap.TEST_MODULES.values(), *optional["grade"]} == {*optional["test"]}


def test_a_missing_header_names_its_package(monkeypatch):
    assert system.missing_packages() == []
    monkeypatch.setitem(system.GRADING_HEADERS, "libabsent-dev", "absent/absent.h")
    assert system.missing_packages() == ["libabsent-dev"]


def test_packages_are_installed_through_apt(fake_program, tmp_path):
    fake_program("sudo", 'shift; exec "$@"')
    fake_program("apt-get", f'echo "$@" >> {tmp_path}/calls')
    system.install(["g++", "doctest-dev"])
    assert (tmp_path / "calls").read_text().splitlines()[-1].endswith("g++ doctest-dev")


def test_where_apt_cannot_be_used_the_exact_command_is_given(fake_program, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    fake_program("apt-get", "exit 0")
    fake_program("sudo", "echo 'a password is required' >&2; exit 1")
    with pytest.raises(SetupError, match="sudo apt-get install -y doctest-dev"):
        system.install(["doctest-dev"])


def test_at_a_terminal_no_means_no(fake_program, monkeypatch, tmp_path):
    fake_program("sudo", 'exec "$@"')
    fake_program("apt-get", f"echo > {tmp_path}/calls")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"n\n")
    with os.fdopen(terminal) as typed, os.fdopen(os.dup(terminal), "w") as shown:
        monkeypatch.setattr(sys, "stdin", typed)
        monkeypatch.setattr(sys, "stderr", shown)
        with pytest.raises(SetupError, match="apt-get install"):
            system.install(["doctest-dev"])
        monkeypatch.undo()
    assert not (tmp_path / "calls").exists()


def test_doctor_proves_the_cpu_back_end(workbook):
    done = workbook("doctor", "--backend", "cpu")
    assert done.returncode == 0
    assert "a known-good kernel gives the right result" in done.stdout


@pytest.mark.parametrize(
    ("release", "card", "advice"),
    [
        ("13.0", gpu.Card("T4", 75, (12, 4)), "newer than the driver"),
        ("13.0", gpu.Card("V100", 70, (13, 0)), "does not support sm_70: install CUDA 12"),
        ("11.5", gpu.Card("T4", 75, (12, 4)), "need 12 or 13"),
        (None, gpu.Card("T4", 75, (12, 4)), "nvcc is not on the PATH|it was not found"),
    ],
)
def test_doctor_explains_a_toolkit_that_does_not_fit(
    fake_program, monkeypatch, release, card, advice
):
    if release:
        fake_program("nvcc", f"echo 'Cuda compilation tools, release {release}, V{release}.88'")
    monkeypatch.setattr(gpu, "first_card", lambda: card)
    with pytest.raises(SetupError, match=advice):
        doctor.examine_toolkit()


def test_asking_for_an_absent_gpu_is_a_broken_set_up_and_no_zero(workbook):
    done = workbook("check", 1, "--solution", "--backend", "gpu", CUDA_VISIBLE_DEVICES="")
    assert done.returncode == 3
    assert "failed" not in done.stdout


def test_getting_a_judge_runs_ninja_once(monkeypatch):
    runs, ninja = [], build._ninja
    monkeypatch.setattr(build, "_ninja", lambda targets: (runs.append(targets), ninja(targets)))
    assert build.judge_command(find_lab("4"), "cpu")[0].endswith("judge04")
    assert runs == [("grading04_cpu",)]


def test_a_lab_may_say_that_only_a_gpu_can_judge_it(with_a_gpu_only_lab):
    done = with_a_gpu_only_lab("check", 4, "--backend", "cpu")
    assert "Score: cannot be judged here" in done.stdout
    assert "Not run: this lab needs a GPU" in done.stdout


def test_a_lab_s_flags_are_read_from_its_judge_s_command():
    judge = ["judge", "--lab=/a=b", "--flag=-arch=sm_90a", "--flagrant=1", "--flag=-lcuda"]
    assert build.lab_flags(judge) == ["-I/a=b", "-arch=sm_90a", "-lcuda"]


def test_a_folder_with_an_apostrophe_is_built_only_once(student):
    assert "'" in str(student.root)
    assert student("check", "4", "--solution", "--stage", "1", "--backend", "cpu").returncode == 0
    built = student.root / ".workbook" / "build"
    assert "no work to do" in attempt("ninja", "-C", built, "grading04_cpu").stdout

    (student.root / "tests" / "grading" / "runner" / "adapter.h").touch()
    assert "adapter04" in attempt("ninja", "-C", built, "-n", "grading04_cpu").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("workbook-stamp.json", ""),
        ("workbook-stamp.json", "[]"),
        ("meson-info/intro-tests.json", ""),
        ("meson-info/intro-tests.json", '[{"cmd": ['),
        ("meson-info/intro-buildsystem_files.json", ""),
        ("build.ninja", ""),
        ("meson-private/coredata.dat", ""),
        ("common/compile-cpu", ""),
        ("common/cpu/build_paths.h", ""),
    ],
)
def test_a_damaged_build_is_set_up_again(tmp_path, monkeypatch, name, content):
    folder = tmp_path / "build"
    for constant in ("STAMP", "TESTS"):
        path = getattr(build, constant).relative_to(build.BUILD)
        monkeypatch.setattr(build, constant, folder / path)
    monkeypatch.setattr(build, "BUILD", folder)
    build.make("cpu")
    (folder / name).write_text(content)
    assert build.supports(find_lab("4"), "cpu")
    assert (folder / name).read_bytes() != content.encode()
