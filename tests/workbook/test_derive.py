"""The script that writes the lists of labs, the notebook and the starters' copies."""

import json
import shutil
import sys

import pytest

from course.classes import written
from support import attempt
from workbook.model import copies
from workbook.model.labs import all_labs, find_lab

LAB = find_lab("4")
OWN, UNTOUCHED = f"labs/{LAB.name}/matmul.cu", f"labs/{LAB.name}/.starter/matmul.cu"
STARTER = (LAB.starter / "matmul.cu").read_text()
EDITED = f"{STARTER}// Edited.\n"


@pytest.fixture
def copy(tmp_path):
    copies.copy_workbook(tmp_path, all_labs(), with_solutions=True)
    return tmp_path


def derive(root, *words):
    command = [sys.executable, "-B", "-m", "workbook.derive", *words]
    return attempt(*command, cwd=root, env={"PYTHONPATH": "common"})


def contents(root):
    return {str(it.relative_to(root)): it.read_bytes() for it in root.rglob("*") if it.is_file()}


def changed_since(before, root):
    return sorted({name for name, _ in before.items() ^ contents(root).items()})


def add_lab(root, name):
    for folder in ("labs", "solutions"):
        shutil.copytree(root / folder / LAB.name, root / folder / name)
    written(root, {f"docs/labs/{name}.md": "# Mine"})


def test_all_that_is_derived_is_up_to_date(copy):
    done = derive(copy, "--check")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_lab_is_listed_when_it_comes_and_no_longer_when_it_goes(copy):
    lists = ["docs/index.md", "docs/workbook.ipynb", "mkdocs.yml"]
    original = contents(copy)
    add_lab(copy, "99_mine")
    before = contents(copy)
    checked = derive(copy, "--check")
    assert checked.returncode == 1 and all(name in checked.stderr for name in lists)
    assert changed_since(before, copy) == []

    assert derive(copy).returncode == derive(copy, "--check").returncode == 0
    assert changed_since(before, copy) == lists
    assert all("99_mine" in (copy / name).read_text() for name in lists)

    shutil.rmtree(copy / "labs" / "99_mine")
    derive(copy)
    assert not {*lists} & {*changed_since(original, copy)}


def test_an_instructor_s_own_row_is_kept(copy):
    add_lab(copy, "99_mine")
    index = copy / "docs" / "index.md"
    text = index.read_text() + "\n| [Extra](labs/99_mine.md) | my own words | |\n"
    index.write_text(text)
    assert derive(copy).returncode == 0
    assert index.read_text() == text


def test_work_in_a_lab_is_neither_copied_nor_written_over(copy):
    before = contents(written(copy, {OWN: "MY WORK"}))
    assert derive(copy).returncode == derive(copy, "--starter", 5).returncode == 0
    checked = derive(copy, "--check")
    assert checked.returncode == 1 and f"{LAB.name} differs from its .starter" in checked.stderr
    assert changed_since(before, copy) == []


def test_a_named_starter_reaches_its_copy_and_the_notebook_and_the_old_one_is_kept(copy):
    written(copy, {OWN: EDITED, f"labs/{LAB.name}/scratch.cu": "MY WORK"})
    assert derive(copy, "--starter", 4).returncode == derive(copy, "--check").returncode == 0
    assert contents((copy / UNTOUCHED).parent) == {"matmul.cu": EDITED.encode()}
    assert "// Edited." in (copy / "docs" / "workbook.ipynb").read_text()
    assert [path.read_text() for path in copy.glob("labs/*/saved/*/*")] == [STARTER]


@pytest.mark.parametrize("sign", ["the solution", "a passed stage", "a handout"])
def test_an_answer_never_becomes_a_starter(copy, sign):
    answer = (LAB.solution / "matmul.cu").read_text() if sign == "the solution" else EDITED
    written(copy, {OWN: answer})
    if sign == "a passed stage":
        stage = {"status": "passed", "digest": LAB.digest((copy / OWN).parent)}
        so_far = {"format": 1, "labs": {LAB.name: {"1": stage}}}
        written(copy, {".workbook/progress.json": json.dumps(so_far)})
    elif sign == "a handout":
        shutil.rmtree(copy / "solutions")
    before = contents(copy)
    assert derive(copy, "--starter", 4).returncode == 2
    assert changed_since(before, copy) == []
