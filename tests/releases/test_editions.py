"""An instructor's handout through a term: its updates, its options, and what it leaves out."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from course.classes import written
from releases.handouts import (
    CORRECTION,
    UNTOUCHED,
    WORK,
    append,
    command,
    dead_links,
    files_of,
)
from support import Workbook
from workbook.base.paths import ROOT
from workbook.base.version import release, version
from workbook.model import copies, debriefs, needs, own_folder
from workbook.model.excerpts import NOTEBOOK
from workbook.model.labs import all_labs, find_lab, read_manifest
from workbook.releases import debriefing, hints, packing, record, trees

PAGE = Path("docs/labs/04_tiling.md")
COURSE = '''
[[labs.4.questions]]
text = """Why does $tile <b> need two
barriers?"""
answer = "MODEL ANSWER"
points = 2.5

[[labs.4.questions]]
text = "And three?"
points = 1

[labs.1]
questions = {points}
'''


@pytest.fixture(scope="module")
def first_week(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first_week")
    assert command("handout", folder, "--labs", 1, 2).status == 0
    return folder


@pytest.fixture
def handout(first_week, tmp_path):
    return shutil.copytree(first_week, tmp_path / "class")


def holding(files, text):
    return [name for name, data in files.items() if text in f"{name} {data.decode('latin-1')}"]


def test_the_version_is_the_same_in_a_handout_and_tells_two_states_apart(term, handout):
    assert re.fullmatch(rf"{re.escape(release())}\+[0-9a-f]{{7}}", version())
    assert Workbook(handout)("--version").stdout == f"workbook {version()}\n"
    stamps = [(term / week / "common/version.txt").read_text() for week in ("week2", "week3")]
    assert stamps[0] != stamps[1]


def test_an_update_says_what_changed_and_keeps_the_instructor_s_files(term):
    second, third = ((term / f"{week}.txt").read_text() for week in ("week2", "week3"))
    assert "Lab 01: changed starter, given code\n  Lab 02: changed starter\n  Lab 03: new" in second
    assert "Lab 01: changed page\n  Lab 03: changed checks, stages or hints\n  Lab 04: new" in third
    assert "with these of yours: syllabus.md" in third
    assert "lack the workbook's changes: README.md" in third
    files = files_of(term / "week3")
    assert files[Path("README.md")].endswith(b"Welcome.") and Path("syllabus.md") in files
    assert files[WORK].endswith(CORRECTION.encode())
    assert files[NOTEBOOK].count(CORRECTION.strip().encode()) == 2
    assert packing.read_archive(term / "week3.zip") == files


def test_links_come_alive_with_their_lab_and_none_is_ever_dead(term):
    link = "[lab 03](03_device_query.md)"
    pages = [term / week / "docs/labs/02_unified_memory.md" for week in ("week1", "week2")]
    assert [link in page.read_text() for page in pages] == [False, True]
    assert [dead_links(term / week) for week in ("week1", "week2", "week3")] == [[]] * 3


def test_a_handout_made_week_by_week_is_as_one_made_at_once(handout, tmp_path):
    times = {name: (handout / name).stat().st_mtime_ns for name in trees.names_in(handout)}
    assert "is up to date" in command("handout", handout, "--update").said
    assert times == {name: (handout / name).stat().st_mtime_ns for name in trees.names_in(handout)}
    for lab in (13, 4):
        assert command("handout", handout, "--update", "--labs", lab).status == 0
    command("handout", tmp_path / "whole", "--labs", 1, 2, 4, 13)
    grown, whole = files_of(handout), files_of(tmp_path / "whole")
    assert [name for name in {*grown, *whole} if grown.get(name) != whole.get(name)] == [
        record.FILE
    ]
    assert dead_links(handout) == []


def test_the_notebook_s_address_lasts_through_updates(handout):
    notebook, address = handout / NOTEBOOK, r"source = \"git+https://example.org/labs\""
    notebook.write_text(notebook.read_text().replace(r"source = \"\"", address))
    assert "is up to date" in command("handout", handout, "--update").said
    assert "warning" not in command("handout", handout, "--update", "--labs", 4).said
    assert address in notebook.read_text() and "## Lab 04" in notebook.read_text()


@pytest.mark.parametrize(
    ("obstacle", "words", "cause"),
    [
        ("labs/04_tiling", ["--labs", 4], "where a folder must go"),
        (f"{PAGE}/notes", ["--labs", 4], "is a folder"),
        ("labs/77_gone/lab.toml", [], "which this workbook lacks"),
        ("common/handout.json", [], "is damaged"),
        ("notes", ["--labs", 4, "--no-hints", 5], "--labs leaves out"),
        ("notes", ["--labs", 4, "--archive", "x.rar"], "must end in .zip"),
        ("labs/01_first_kernel/lab.toml", ["--no-hints"], "hints cannot be taken out"),
    ],
)
def test_an_error_leaves_the_handout_as_it_was(handout, obstacle, words, cause):
    append(handout / obstacle, "# Mine")
    before = files_of(handout)
    done = command("handout", handout, "--update", *words)
    assert done.status == 2 and cause in done.said
    assert files_of(handout) == before and not (handout / ".workbook").exists()


def test_a_course_file_with_its_answers_may_not_lie_in_the_handout(handout):
    append(handout / "course.toml", "")
    done = command("handout", handout, "--update", "--course", handout / "course.toml")
    assert done.status == 2 and "would become a part of the handout" in done.said


def test_a_link_that_would_stop_every_student_s_update_is_named(handout):
    (handout / "slides").symlink_to("docs")
    assert "has links: slides" in command("handout", handout, "--update").said


def test_a_correction_that_is_not_in_the_starter_is_not_passed_over(term):
    assert "edits to the files of lab 01, 02 are not" in (term / "week2.txt").read_text()


def test_only_a_handout_is_updated(tmp_path):
    for folder in (tmp_path, tmp_path / "absent", ROOT):
        assert "is not a handout" in command("handout", folder, "--update").said


def test_the_instructor_s_trial_of_a_lab_stays_out_of_the_archive(handout, tmp_path):
    given = files_of(handout)
    for name in (UNTOUCHED, UNTOUCHED.with_name("answers.md"), ".workbook/progress.json"):
        append(handout / name, "MY ANSWER")
    done = command("handout", handout, "--update", "--archive", tmp_path / "labs.tar.gz")
    assert f"warning: {UNTOUCHED} is not as its starter" in done.said
    assert f"may be your answers: {UNTOUCHED.with_name('answers.md')}" in done.said
    assert packing.read_archive(tmp_path / "labs.tar.gz") == given


def test_a_lab_whose_folder_is_deleted_is_withdrawn(handout):
    shutil.rmtree(handout / UNTOUCHED.parent)
    assert command("handout", handout, "--update").status == 0
    assert holding(files_of(handout), "unified_memory") == [] == dead_links(handout)


def test_the_first_week_has_no_trace_of_the_later_labs(handout):
    files = files_of(handout)
    for lab in all_labs()[2:]:
        assert holding(files, lab.name) == []
        assert not [name for name in files if lab.name in str(name)]
        for listing in ("docs/index.md", NOTEBOOK, "docs/glossary.md", "labs/compile_flags.txt"):
            assert not re.search(rf"\b{lab.number}\b|{lab.name}", files[Path(listing)].decode())
    in_labs_folders = [name for name in files if str(name).startswith(needs.LABS_FOLDERS)]
    assert [it for it in in_labs_folders if not re.search("first_k|unified|primer", it.name)] == []
    headers = [name.name for name in files if str(name).startswith(needs.HEADERS)]
    assert {"async_copy.h", "workspace.h"} <= {*headers}
    assert {"hopper.h", "copier.h", "strips.h", "warp_mma.h"}.isdisjoint(headers)
    assert b"TFLOP/s | cuBLAS" not in files[Path("docs/performance.md")]


@pytest.mark.parametrize("number", [10, 14])
def test_a_handout_has_every_header_that_its_files_include(tmp_path, number):
    command("handout", tmp_path, "--labs", number)
    files = files_of(tmp_path)
    lacking = {name.name for name in copies.contents(all_labs(), False)} - {it.name for it in files}
    sources = (data for name, data in files.items() if name.suffix in (".h", ".cu", ".cpp"))
    included = {Path(it).name for data in sources for it in needs.INCLUDE.findall(data.decode())}
    assert included & lacking == set() and dead_links(tmp_path) == []


def own_lab(folder, name):
    """Lab 04 under that name, with a header, an adapter and a figure of its own."""
    word = name[3:]
    shutil.copytree(ROOT / "labs/04_tiling", folder / "labs" / name)
    manifest = (
        (folder / "labs" / name / "lab.toml").read_text().replace("Tiling", f"{word} | title")
    )
    files = {
        f"labs/{name}/lab.toml": manifest,
        f"labs/{name}/meson.build": f"lab = {{'files': {{'matmul.cu': '{word}.cu'}}}}",
        f"tests/grading/adapters/{word}.cu": "",
        f"tests/grading/labs/{name}.cpp": f'#include "{word}.h"\n#include "fast_product.h"',
        f"tests/grading/labs/{word}.h": "",
        f"tests/grading/hidden/{name}.cpp": "// HIDDEN CHECK",
        f"docs/labs/{name}.md": f"# Mine\r\n\r\n![It](../figures/{word}.svg), [next](x.md)\r\n",
        f"docs/figures/{word}.svg": "",
        f"solutions/{name}/matmul.cu": "// PRIVATE SOLUTION",
    }
    written(folder, files)


@pytest.mark.parametrize("place", ["own folder", "fork"])
def test_an_instructor_s_lab_is_whole_once_handed_out_and_unseen_before(term, tmp_path, place):
    fork, own = Workbook(tmp_path / "fork"), tmp_path / place
    shutil.copytree(term / "fork", fork.root)
    for name in ("15_zebra", "50_quagga"):
        own_lab(own, name)
    written(own, {"tests/grading/hidden/01_first_kernel.cpp": "// HIDDEN CHECK"})
    row = "| stripes | a word | [50](labs/50_quagga.md) | |\n"
    append(fork.root / "docs/glossary.md", f"{row}\nSee [quagga | title](labs/50_quagga.md).")
    setting = {own_folder.SETTING: str(own) if own != fork.root else "none"}
    done = fork("handout", tmp_path / "class", "--labs", 1, 15, **setting)
    assert (done.returncode, done.stderr) == (0, "")

    files = files_of(tmp_path / "class")
    for secret in ("quagga", "| stripes", "HIDDEN CHECK", "PRIVATE SOLUTION", str(own)):
        assert holding(files, secret) == []
    parts = ["adapters/zebra.cu", "labs/zebra.h", "labs/15_zebra.cpp", "labs/fast_product.h"]
    assert {Path("tests/grading", part) for part in parts} <= {*files}
    assert Path("docs/figures/zebra.svg") in files and dead_links(tmp_path / "class") == []
    assert b"| [15 zebra &#124; title](labs/15_zebra.md) | |\n" in files[Path("docs/index.md")]
    cells = ["".join(cell["source"]) for cell in json.loads(files[NOTEBOOK])["cells"]]
    assert cells.index("%workbook check 1") < cells.index("%workbook check 15") < len(cells) - 2


def test_an_exam_has_no_hints_until_they_are_given_back(tmp_path):
    def labs_with_hints():
        labs = map(read_manifest, sorted(tmp_path.glob("labs/*/lab.toml")))
        return [lab.short_number for lab in labs if any(stage.hints for stage in lab.stages)]

    command("handout", tmp_path, "--labs", 1, "--no-hints")
    command("handout", tmp_path, "--update", "--labs", *(lab.name for lab in all_labs()))
    everything = b"".join(files_of(tmp_path).values()).decode(errors="replace")
    all_hints = [hint for lab in all_labs() for stage in lab.stages for hint in stage.hints]
    assert [hint for hint in all_hints if hint[:60] in everything] == []
    assert [it for it in tmp_path.glob("docs/labs/*") if "workbook hint" in it.read_text()] == []
    asked = Workbook(tmp_path)("hint", 4)
    assert asked.returncode == 0 and "comes without hints" in asked.stdout

    command("handout", tmp_path, "--update", "--hints", "--no-hints", 4, 7)
    command("handout", tmp_path, "--update", "--hints", 7)
    assert labs_with_hints() == [lab.short_number for lab in all_labs() if lab.number != "04"]


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_a_manifest_loses_nothing_but_its_hints(lab, tmp_path):
    written(tmp_path, {str(name): it for name, it in hints.files_without(lab, {}).items()})
    bare = read_manifest(tmp_path / "labs" / lab.name / "lab.toml", lab.root)
    stages = tuple(replace(stage, hints=()) for stage in lab.stages)
    assert bare == replace(lab, stages=stages)


@pytest.mark.parametrize(
    ("course", "status", "cause"),
    [
        ("", 0, "has a table for none of the handout's labs"),
        ("[[labs.4.questions]]\ntext = ' '\npoints = 1", 2, "question 1 of lab 04 has no text"),
    ],
)
def test_a_course_file_that_asks_nothing_is_not_passed_over(tmp_path, course, status, cause):
    written(tmp_path, {"c.toml": course})
    done = command("handout", tmp_path / "class", "--labs", 4, "--course", tmp_path / "c.toml")
    assert (done.status, (tmp_path / "class").exists()) == (status, not status)
    assert cause in done.said


def test_a_copy_has_hidden_checks_only_if_its_maker_asks(tmp_path, monkeypatch):
    hidden, header = Path("tests/grading/hidden/04_tiling.cpp"), Path("tests/grading/labs/x.h")
    written(tmp_path, {str(hidden): '#include "x.h"', str(header): ""})
    monkeypatch.setenv(own_folder.SETTING, str(tmp_path))
    plain, asked = (copies.contents([find_lab("4")], False, wish) for wish in (False, True))
    assert asked.keys() - plain.keys() == {hidden, header}


def test_private_questions_replace_the_page_s_and_stay(tmp_path, monkeypatch):
    def without_figures(lab):
        return debriefs.to_text(lab, debriefs.load(lab))

    monkeypatch.setattr(debriefing.driver_figures, "stored_debrief", without_figures)
    handout, course = tmp_path / "class", tmp_path / "course.toml"
    count = len(debriefs.load(find_lab("1")).questions)
    course.write_text(COURSE.format(points=[3] + [0] * (count - 1)))
    assert command("handout", handout, "--labs", 1, 4, "--course", course).status == 0
    assert "is up to date" in command("handout", handout, "--update").said
    files = files_of(handout)
    asked = (
        "1. *(2.5 points)* Why does $tile <b> need two\n   barriers?\n\n2. *(1 point)* And three?"
    )
    assert f"answers.md`.\n\n{asked}\n\n## What is next" in files[PAGE].decode()
    assert holding(files, "MODEL ANSWER") == holding(files, "Take out each barrier") == []
    first = debriefs.load(find_lab("1")).questions[1].question.partition("\n")[0]
    assert f"1. *(3 points)* {first}" in files[Path("docs/labs/01_first_kernel.md")].decode()

    for words in (["--update", "--labs", 5], ["--add-debriefs", 4], ["--update", "--debriefs"]):
        done = command("handout", handout, *words)
        assert done.status == 2 and "--course" in done.said and files_of(handout) == files
    assert command("handout", handout, "--add-debriefs", 4, "--course", course).status == 0
    course.write_text("[labs.5]")
    assert command("handout", handout, "--update", "--labs", 5, "--course", course).status == 0
    files = files_of(handout)
    assert holding(files, "MODEL ANSWER") == [Path("labs/04_tiling/debrief-04.json")]
    assert holding(files, "Take out each barrier") == []

    course.write_text("[labs.4]")
    done = command("handout", handout, "--update", "--course", course)
    assert "warning: lab 04 now asks its public questions" in done.said
    assert "warning: the debrief of lab 04 is of its earlier questions" in done.said
