"""An instructor's folder of labs and hidden checks: attaching it, and what may be wrong in it."""

import json
import re
import shutil
from pathlib import Path

import pytest

from course.classes import written
from support import Workbook, attempt
from workbook.base.errors import SetupError, UsageError
from workbook.base.paths import ROOT
from workbook.model import (
    build_settings,
    copies,
    grader_sources,
    labs,
    new_lab,
    own_folder,
    starters,
)
from workbook.model.labs import find_lab

TILING = find_lab("4")
BUILD_FILE = "labs/15_mine/meson.build"
HIDDEN = "tests/grading/hidden"


@pytest.fixture
def own(tmp_path, monkeypatch):
    """It has labs 15 and 50, and this process sees it."""
    folder = tmp_path / "Zoë's labs"
    folder.mkdir()
    monkeypatch.setenv(own_folder.SETTING, str(folder))
    monkeypatch.setattr(labs, "all_labs", labs.all_labs.__wrapped__)  # Without its cache.
    new_lab.write("15_mine", False, folder)
    new_lab.write("50_other", True, folder)
    return folder


@pytest.fixture
def fork(tmp_path, monkeypatch):
    """A copy that is never built, and goes by what it remembers."""
    monkeypatch.delenv(own_folder.SETTING)
    copies.copy_workbook(tmp_path / "fork", [TILING], with_solutions=True)
    shutil.copytree(new_lab.TEMPLATES, tmp_path / "fork/tests/templates")
    return Workbook(tmp_path / "fork")


def contents(root):
    """What git would see."""
    files = (path for path in root.rglob("*") if path.is_file())
    ignored = {".workbook", "__pycache__"}
    return {path: path.read_bytes() for path in files if ignored.isdisjoint(path.parts)}


def test_a_folder_is_remembered_until_it_is_detached_and_changes_no_file(fork, tmp_path):
    before = contents(fork.root)
    assert "none is attached" in fork("new", "15_mine").stderr
    written(tmp_path, {"my läbs/": ""})
    assert fork("own", "../my läbs").returncode == fork("new", "15_mine").returncode == 0
    assert "15 Mine" in fork("status", cwd=tmp_path).stdout
    assert "15 Mine" not in fork("status", WORKBOOK_OWN_FOLDER="none").stdout
    assert re.search(r"my läbs\n +labs +15_mine\n", fork("own").stdout)

    (tmp_path / "my läbs").rename(tmp_path / "moved")
    lost = fork("check", 4)
    assert lost.returncode == 3 and "my läbs, is not there. If it has moved" in lost.stderr
    assert "Did you mean" in fork("own", "../moved/labs").stderr
    assert "15_mine" in fork("own", "../moved").stdout
    assert fork("own", "--detach").returncode == 0
    assert "15 Mine" not in fork("status").stdout
    assert contents(fork.root) == before


@pytest.mark.parametrize("place", ["absent", ROOT, ROOT / "labs", ROOT.parent, "holder"])
def test_a_wrong_folder_is_not_attached(own, monkeypatch, place):
    monkeypatch.setattr(own_folder, "FILE", own.parent / "remembered.json")
    with pytest.raises(UsageError):
        own_folder.attach(own.parent if place == "holder" else own / place)
    assert not own_folder.FILE.exists()


@pytest.mark.parametrize(
    ("stored", "words"),
    [("", "damaged"), ("[]", "damaged"), ('{"format": 2, "folder": "."}', "update the workbook")],
)
def test_a_damaged_memory_is_an_error_and_not_no_folder(tmp_path, monkeypatch, stored, words):
    monkeypatch.delenv(own_folder.SETTING)
    monkeypatch.setattr(own_folder, "FILE", written(tmp_path, {"file": stored}) / "file")
    with pytest.raises(SetupError, match=words):
        own_folder.attached()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("labs/15_mine/lab.toml", "title = ", "15_mine/lab.toml: "),
        ("labs/15_mine/lab.toml", "format = 1\nadvnced = true", "did you mean advanced"),
        ("labs/15_mine/lab.toml", "format = 1\n[[stage]]\nafter = 8", "1, after: unknown key"),
        ("labs/15_mine/lab.toml", None, "lab.toml is missing, and lab 15_mine"),
        ("labs/15_mine/main.cu", None, "main.cu is missing, and lab 15_mine"),
        ("labs/15_mine/.starter/mirror.cu", None, "mirror.cu is missing, and lab 15_mine"),
        ("tests/grading/labs/15_mine.cpp", None, "15_mine.cpp is missing"),
        ("tests/grading/adapters/15_mine.cu", None, "adapters/15_mine.cu is missing"),
        (BUILD_FILE, None, "meson.build is missing, and lab 15_mine"),
        (BUILD_FILE, "", "meson.build: it names no files"),
        (BUILD_FILE, "lab = {'files': ", "meson.build: line 1"),
        (BUILD_FILE, "lab = {'files': {'mirror.cu': \"15_mine.cu\"}}", "in single quotes"),
        (BUILD_FILE, "lab = {'files': {'a.cu': 'b.cu'}, 'gpu_only': True}", "true or false"),
        (BUILD_FILE, "lab = {'files': {'a.cu': 'b.cu'}, 'library': []}", "library: unknown key"),
        (BUILD_FILE, "lab = {'files': {'a.cu': 'b.cu'}, 'libraries': '-lm'}", "it cannot be"),
        (BUILD_FILE, "message('hello')", "all that it may do is set lab"),
    ],
)
def test_a_broken_lab_is_named_and_leaves_the_others(own, name, text, words):
    (own / name).unlink() if text is None else written(own, {name: text})
    with pytest.raises(SetupError, match=words):
        find_lab("15")
    with pytest.raises(SetupError, match=words):
        labs.first_track()  # A handout of every lab must not lack one unnoticed.
    assert [words in fault for fault in labs.faults()] == [True]
    for word in ("4", "50"):
        labs.require_usable(find_lab(word))


def test_a_student_s_file_can_be_renamed(own):
    for folder in ("labs", "solutions"):
        (own / folder / "15_mine/mirror.cu").rename(own / folder / "15_mine/blur.cu")
    written(own, {BUILD_FILE: "lab = {'files': {'blur.cu': '15_mine.cu'}}"})
    with pytest.raises(SetupError, match=r"names blur.cu, but .* holds mirror.cu.*--starter 15"):
        labs.require_usable(find_lab("15"))
    starters.take(find_lab("15"))
    assert find_lab("15").files == ["blur.cu"] and labs.faults() == []


def test_a_folder_with_a_bad_name_is_told_and_what_git_leaves_behind_is_not(own):
    written(own, {"labs/16_gone/saved/then/work.cu": "", "labs/notes.md": ""})
    assert labs.faults() == []
    (own / "labs/15_mine").rename(own / "labs/15 Mine")
    assert ["15 Mine needs a name like" in fault for fault in labs.faults()] == [True]


def test_two_labs_with_one_number_are_both_named_and_leave_the_others(own):
    written(own, {"labs/04_mine/lab.toml": ""})
    for word in ("4", "tiling"):
        with pytest.raises(SetupError, match=r"04_tiling and .*/04_mine have the same number"):
            find_lab(word)
    labs.require_usable(find_lab("15"))


@pytest.mark.parametrize(
    ("name", "stopped"),
    [
        ("04_tiling.cpp", ""),
        *((name, "") for name in ("helpers.h", "04_tiling.cpp~", "notes.md", "51_later.cpp")),
        ("04_tilling.cpp", "4"),
        ("51_mine.cpp", "15"),
        *((name, "4") for name in ("04_tiling", "04_tiling.c", "week3/04_tiling.cpp")),
        *((name, "4") for name in ("../labs/04_tiling.cpp", "../../hidden/04_tiling.cpp")),
        *((name, "4 15") for name in ("4_tiling.cpp", "04_tiling.cpp.rtf", "Mine.cu", "week3.cpp")),
    ],
)
def test_hidden_checks_that_would_never_run_stop_their_lab(own, name, stopped):
    (own / HIDDEN).mkdir()
    written(own, {f"{HIDDEN}/{name}": "TEST_CASE"})
    for word in ("4", "15"):
        if word in stopped.split():
            with pytest.raises(SetupError, match=f"{Path(name).name} would never run"):
                labs.require_usable(find_lab(word))
        else:
            labs.require_usable(find_lab(word))


def test_a_verdict_lasts_until_that_lab_s_own_or_hidden_files_change(own):
    def changed_by(name, included=""):
        def digests():
            return {it: grader_sources.checks_digest.__wrapped__(find_lab(it)) for it in numbers}

        numbers = ("4", "15", "50")
        before = digests()
        written(own, {name: f'// {name}\n#include "{included}"'})
        return " ".join(number for number, now in digests().items() if now != before[number])

    assert changed_by(f"{HIDDEN}/04_tiling.cpp", "cases/sizes.hpp") == "4"
    assert changed_by(f"{HIDDEN}/cases/sizes.hpp") == "4"
    assert changed_by("tests/grading/adapters/15_mine.cu") == "15"
    assert changed_by("tests/bench/gpu/workloads/15_mine.cu") == "15"
    assert changed_by("tests/grading/labs/50_other.cpp", "shared.h") == "50"
    assert changed_by("tests/grading/labs/shared.h", "limits.inc") == "50"
    assert changed_by("labs/50_other/limits.inc") == "50"


def test_a_copy_has_the_headers_that_are_included_and_hidden_ones_only_when_asked(own):
    hidden = {f"{HIDDEN}/15_mine.cpp": '#include "sizes.hpp"', f"{HIDDEN}/sizes.hpp": ""}
    given = {"labs/15_mine/a.hpp": '#include "b.h"', "labs/15_mine/b.h": '#include "a.hpp"'}
    written(own, hidden | given | {f"{HIDDEN}/another_lab.h": "", "labs/15_mine/scratch.h": ""})
    written(own, {"labs/15_mine/.starter/mirror.cu": '#include "a.hpp"'})
    written(own, {"tests/grading/labs/15_mine.cpp": '#include "../hidden/sizes.hpp"'})
    lab = find_lab("15")
    assert lab.given_headers == [own / name for name in given]
    for asked, wanted in ((False, set()), (True, {*hidden})):
        names = map(str, copies.contents([lab], False, with_hidden_checks=asked))
        assert {name for name in names if name.startswith(HIDDEN)} == wanted


def test_a_link_from_an_own_page_leads_to_the_workbook_s(own):
    page = find_lab("15").page
    assert own_folder.located(page) == page
    assert own_folder.located(own / "docs/checks.md") == ROOT / "docs/checks.md"


def test_meson_makes_the_same_of_a_lab_in_either_place_and_survives_broken_ones(fork, tmp_path):
    """Three of our labs have every kind of setting between them."""
    own, moved = (
        tmp_path / "own labs",
        {f"6{n}_a": find_lab(it) for n, it in enumerate(("13", "21", "11"), 1)},
    )
    for root, tens in ((own, "6"), (fork.root, "7")):
        for name, lab in moved.items():
            shutil.copytree(lab.folder, root / "labs" / f"{tens}{name[1:]}")
            written(root, {f"tests/grading/labs/{tens}{name[1:]}.cpp": ""})
    for adapter in (adapter for lab in moved.values() for adapter in lab.adapters):
        shutil.copy(adapter, fork.root / "tests/grading/adapters")
    for name in ("15_one", "15_two"):
        shutil.copytree(TILING.folder, fork.root / "labs" / name)
    shutil.copytree(TILING.folder, own / "labs/16_no_checks")
    written(own, {"labs/17_bad/lab.toml": "", "labs/17_bad/meson.build": "lab = {"})

    done = attempt("meson", "setup", "build", "-Down_folder=../own labs", cwd=fork.root)
    assert done.returncode == 0, done.stdout
    for words in ("labs/15_one and ", "16_no_checks.cpp is missing", "17_bad/meson.build: line 1"):
        assert words in done.stdout
    clash = attempt("meson", "compile", "-C", "build", "lab15", cwd=fork.root)
    assert clash.returncode != 0 and "15_two have the same number" in clash.stdout

    def options(name):
        [test] = [it for it in tests if it["name"] == name]
        return [re.sub(r"=/.*", "", word) for word in test["cmd"][1:]]

    tests = json.loads((fork.root / "build/meson-info/intro-tests.json").read_bytes())
    assert "--count-branches" in options("lab62 cpu") and "--flag=-lcublas" in options("lab63 cpu")
    assert options("lab04 cpu")
    for name in [it["name"] for it in tests if it["name"].startswith("lab6")]:
        assert options(name) == options(name.replace("lab6", "lab7"))


@pytest.mark.parametrize("lab", labs.all_labs(), ids=lambda lab: lab.name)
def test_a_lab_s_adapters_are_found(lab):
    assert lab.adapters and all(map(Path.is_file, lab.adapters))


def test_the_keys_that_an_own_lab_may_have_are_those_that_meson_explains():
    explained = re.findall(r"(?m)^#   (\w+) ", (ROOT / "labs" / "meson.build").read_text())
    assert sorted(explained) == sorted(build_settings.KEYS)


@pytest.mark.slow
def test_no_lab_of_the_workbook_s_has_an_instructor_s_number():
    """In a fork, it fails for a lab that belongs in an own folder: see docs/adding-a-lab.md."""
    assert [it.name for it in labs.all_labs() if it.short_number in labs.INSTRUCTORS_NUMBERS] == []
    assert (*range(15, 21), *range(50, 100)) == labs.INSTRUCTORS_NUMBERS
