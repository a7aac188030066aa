"""The notebook: its magics, and that it runs in a Jupyter kernel."""

import base64
import json
import os
import re
from dataclasses import replace

import pytest

from install.installing import build_wheel, new_venv, run
from support import LAST_QUICK_LAB
from workbook.model import copies, excerpts
from workbook.model.labs import all_labs, find_lab
from workbook.notebook import magics, write


def without_heading(path):
    return path.read_text().partition("\n")[2]


def test_a_cell_keeps_its_line_numbers_and_loses_no_work_done_elsewhere(student, monkeypatch):
    lab = replace(find_lab("4"), root=student.root)
    monkeypatch.setattr(magics, "find_lab", lambda _: lab)
    path, saved = lab.folder / "matmul.cu", lab.folder / "saved"
    magics.file_of("4 matmul.cu", "first try\n")
    magics.file_of("4 matmul.cu", "line two\n")
    assert path.read_text().splitlines()[1:] == ["line two"]
    assert not saved.exists()

    path.write_text("typed in an editor")
    magics.file_of("4 matmul.cu", "line two\n")
    assert [copy.read_text() for copy in saved.glob("*/matmul.cu")] == ["typed in an editor"]


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_each_link_of_a_page_becomes_a_magic_that_works(lab):
    text = magics.page(lab.name).text
    assert ".md)" not in re.sub(r"https://\S+", "", text)  # A link to the web stays a link.
    assert "./workbook" not in text
    for name in re.findall(r"`%page ([\w-]+)`", text):
        assert magics.page(name).text.startswith("# ")


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_a_page_holds_its_figures_whole(lab):
    named = re.findall(r"\]\(([^)]*\.svg)\)", lab.page.read_text())
    shown = magics.page(lab.name).text
    held = re.findall(r'<img alt="[^"]+" src="data:image/svg\+xml;base64,([^"]+)">', shown)
    assert [*map(base64.b64decode, held)] == [(lab.page.parent / it).read_bytes() for it in named]


def files_with_a_cell(path):
    first_lines = (cell["source"][0].split() for cell in json.loads(path.read_text())["cells"])
    return [(int(words[1]), words[2]) for words in first_lines if words[0] == "%%file_of"]


def test_each_file_of_each_lab_has_its_cell():
    wanted = [(lab.short_number, file) for lab in all_labs() for file in lab.files]
    cells = files_with_a_cell(write.NOTEBOOK)
    assert sorted(cells) == wanted
    by_stage = ["row_maxima.cu", "scale.cu", "transpose.cu", "column_sums.cu", "mat_vec.cu"]
    assert [file for number, file in cells if number == 7] == by_stage


def test_a_handout_s_notebook_has_its_own_labs_alone(workbook, tmp_path):
    assert workbook("handout", tmp_path, "--labs", 4, 12).returncode == 0
    notebook = tmp_path / excerpts.NOTEBOOK
    assert files_with_a_cell(notebook) == [(4, "matmul.cu"), (12, "matmul.cu")]
    assert re.findall(r"## Lab (\d+)", notebook.read_text()) == ["04", "12"]
    assert "# @title Set up" in notebook.read_text()


EARLY = [lab for lab in all_labs() if lab.short_number <= LAST_QUICK_LAB]
LATER = [find_lab("1"), find_lab("4"), *(lab for lab in all_labs() if lab not in EARLY)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "chosen", [EARLY, pytest.param(LATER, marks=pytest.mark.sweep)], ids=["early", "later"]
)
def test_every_cell_runs_in_a_real_kernel(tmp_path, chosen):
    """With lab 04 solved in its cell, and the others as they start."""
    solved = find_lab("4")
    notebook = json.loads(copies.files(chosen, with_solutions=False)[excerpts.NOTEBOOK])
    magic = "%%file_of 4 matmul.cu\n"
    (edited,) = (cell for cell in notebook["cells"] if cell["source"][0] == magic)
    edited["source"] = [magic, without_heading(solved.solution / "matmul.cu")]

    home = tmp_path / "cahiers d'été"
    home.mkdir()
    programs = new_venv(tmp_path / "venv", "nbclient", "ipykernel")
    build_wheel(programs, home)
    (home / "labs.ipynb").write_text(json.dumps(notebook))
    path = os.pathsep.join([str(programs), *os.get_exec_path()])
    private = {name: tmp_path / name for name in ("JUPYTER_DATA_DIR", "IPYTHONDIR")}
    run("jupyter-execute", "--inplace", "labs.ipynb", cwd=home, PATH=path, **private)

    outputs = {
        cell["source"][0].strip(): json.dumps(cell["outputs"])
        for cell in json.loads((home / "labs.ipynb").read_text())["cells"]
        if cell["cell_type"] == "code"
    }
    assert "All is well" in outputs["# @title Set up"]
    for lab in chosen:
        number, points = lab.short_number, lab.points if lab == solved else 0
        assert f"# Lab {lab.number}" in outputs[f"%page {number}"]
        assert f"Score: {points}/{lab.points}" in outputs[f"%workbook check {number}"]
        assert f"Lab {lab.number}" in outputs[f"%workbook profile {number}"]
        assert "<iframe" in outputs[f"%workbook show {number}"]
        saved = home / "cuda-labs" / "labs" / lab.name
        assert lab.digest(saved) == lab.digest(lab.solution if lab == solved else lab.starter)
    assert "Stuck? %workbook hint 1" in outputs["%workbook check 1"]
    assert "tiled_matmul" in outputs["%workbook profile 4"]
    assert "&lt;svg" in outputs["%workbook show 4"]
    assert not (home / "cuda-labs" / "solutions").exists()
