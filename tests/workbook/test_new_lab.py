"""`workbook new`, and what can be done with the lab that it writes."""

import re
import shutil
import subprocess
import sys

import pytest

from course.classes import outcomes, written
from support import attempt, write_script
from workbook.base.errors import UsageError
from workbook.base.paths import ROOT
from workbook.model import copies, new_lab, own_folder
from workbook.model.labs import all_labs, find_lab

SOME_PROOFS = (r"full_marks.*15_my_lab", r"scores_nothing\[50_product", r"wrong_answer.*\[50 ")
FAILING = """#include "checks.h"
TEST_CASE("a secret" * grading::stage(1)) { REQUIRE_MESSAGE(false, "it is never right"); }
"""


@pytest.fixture
def own(tmp_path, monkeypatch):
    folder = tmp_path / "my läbs"
    folder.mkdir()
    monkeypatch.setenv(own_folder.SETTING, str(folder))
    return folder


def texts(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text() for path in files}


@pytest.mark.parametrize("is_product", [False, True])
def test_a_new_lab_speaks_of_no_other(own, is_product):
    new_lab.write("61_box_blur", is_product, own)
    everything = str(texts(own))
    assert {*re.findall(r"(?i)(?:lab|workbook \w+) ?(\d+)", everything)} == {"61"}
    assert not re.search(r"(?i)new.lab", everything)
    assert 'title = "Box blur"' in everything


@pytest.mark.parametrize(
    ("name", "words"),
    [
        *((name, "as in 16_my_lab") for name in ("blur", "16", "16_Blur", "16_a b", "16_é", "")),
        *((name, "cannot be") for name in ("16_a/../b", "160_a", "16_a\n", "16_" + "a" * 300)),
        *((f"{number}_a", "Yours are 15 to 20") for number in ("00", "04", "14", "21", "49")),
        ("15_mine", "taken by .*15_mine. The first free one is 16"),
        ("15_again", "taken by .*15_mine"),
        ("16_tiling", "the name tiling is taken by .*04_tiling"),
        ("17_begun", "17_begun.md is in the way"),
    ],
)
def test_a_bad_or_taken_name_is_refused_and_nothing_is_written(own, name, words):
    new_lab.write("15_mine", False, own)
    before = texts(written(own, {"docs/labs/17_begun.md": "My draft"}))
    with pytest.raises(UsageError, match=words):
        new_lab.write(name, False, own)
    assert texts(own) == before


def test_a_run_that_was_stopped_can_be_made_again(own):
    new_lab.write("15_mine", True, own)
    whole = texts(own)
    for name in ("labs/15_mine/lab.toml", "tests/mistakes/15_mine.toml"):
        (own / name).unlink()
    new_lab.write("15_mine", True, own)
    assert texts(own) == whole


def test_no_template_is_handed_out():
    handed_out = copies.contents(all_labs(), with_solutions=False).values()
    assert [path for path in handed_out if path.is_relative_to(new_lab.TEMPLATES)] == []


@pytest.mark.slow
def test_the_guide_can_be_followed_with_either_kind_of_lab(student, tmp_path):
    guide = (ROOT / "docs" / "adding-a-lab.md").read_text()
    steps = re.search(r"(?s)```sh\n(.*?)```", guide)[1].replace("../my-labs", '"$0"')
    steps = steps.replace("./workbook", f"{sys.executable} workbook")
    own, remembered = tmp_path / "my läbs", {own_folder.SETTING: ""}
    try:
        environment = student.environment(**remembered)
        subprocess.run(["sh", "-ec", steps, own], cwd=student.root, env=environment, check=True)
        assert student("new", "50_product", "--product", **remembered).returncode == 0
        quick = "not nvcc and not gpu"  # Those, and the mutants, are in the sweep.
        done = student("test", 15, 50, "--", "-n0", "-rp", "-k", quick, **remembered)
        assert done.returncode == 0, done.stdout + done.stderr
        assert all(re.search(f"PASSED .*{test}", done.stdout) for test in SOME_PROOFS)

        written(own, {"labs/15_my_lab/mirror.cu": "// Not yet in .starter."})
        done = student("test", 15, "--", "-n0", "-k", "edited", **remembered)
        assert done.returncode == 1 and "own --starter 15" in done.stdout
        assert student("own", "--starter", 15, **remembered).returncode == 0
        assert (own / "labs/15_my_lab/.starter/mirror.cu").read_text() == "// Not yet in .starter."
    finally:
        student("own", "--detach", **remembered)


@pytest.mark.slow
@pytest.mark.sweep
@pytest.mark.parametrize("kind", [[], ["--product"]], ids=["other", "product"])
def test_a_new_lab_passes_its_whole_proof(student, own, kind):
    assert student("new", "15_mine", *kind).returncode == 0
    done = student("test", 15)
    assert done.returncode == 0 and "Holes: 0" in done.stdout, done.stdout + done.stderr


@pytest.mark.slow
def test_a_lab_or_hidden_checks_come_and_go_and_no_tool_is_built_again(student, own):
    def built_for(lab, score):
        log = student.root / ".workbook" / "build" / ".ninja_log"

        def steps():
            lines = log.read_text().splitlines()[1:] if log.exists() else []
            rows = (line.split("\t") for line in lines)
            return {((start, end), output) for start, end, _, output, _ in rows}

        before = steps()
        [result] = student.json("check", lab, "--solution", "--backend=cpu")["labs"]
        assert result["score"] == score
        return {"/".join(name.split("/")[:2]) for _, name in steps() - before} - {"build.ninja"}

    built_for(4, 10)
    new_lab.write("15_mine", False, own)
    assert built_for(4, 10) == set()
    assert built_for(15, 10) == {"labs/judge15", "labs/judge15.p", "labs/adapter15_cpu_mirror.o"}
    written(own, {"tests/grading/hidden/15_mine.cpp": FAILING})
    assert built_for(15, 4) == {"labs/judge15_hidden", "labs/judge15_hidden.p"}
    shutil.rmtree(own / "tests/grading/hidden")
    assert built_for(15, 10) <= {"labs/judge15", "labs/judge15.p"}
    shutil.rmtree(own / "labs")
    assert built_for(4, 10) == set()


@pytest.mark.slow
def test_every_command_takes_an_own_lab(student, own, tmp_path):
    new_lab.write("15_mine", False, own)
    work, solution = own / "labs/15_mine/mirror.cu", own / "solutions/15_mine/mirror.cu"

    def output(*words, **environment):
        done = student("--backend=cpu", *words, cwd=tmp_path, **environment)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "Hint 1 of 3" in output("hint", 15)
    shutil.copy(solution, work)
    assert "Score: 10/10" in output("check", "mine")
    assert "The result is right" in output("run", 15, "--", 3, 5)
    assert "none wasted" in output("profile", 15, "--", 32)
    output("show", 15, "--out", "page.html", "--", 32)
    assert "mirror_rows" in (tmp_path / "page.html").read_text()
    assert str(student.root / "docs/profiling.md") in output("debrief", 15)
    assert "2 mutants" in output("mutate", 15, "--count", 2)
    assert "will score 10/10" in output("submit", 15, "--out", "class/ann.zip")
    output("reset", 15)
    assert "TODO" in work.read_text()

    written(tmp_path, {"class/bob/mirror.cu": f'#include "{solution}"\n'})
    run_here = "echo 7; SLURM_ARRAY_TASK_ID=0 env -u WORKBOOK_OWN_FOLDER sh grade.sh >&2"
    write_script(tmp_path / "bin/sbatch", run_here)
    path = f"{tmp_path}/bin:{student.environment()['PATH']}"
    output("grade", "class", "--labs", 15, "--out", "out", "--slurm", PATH=path)
    assert outcomes(tmp_path / "out")["ann"] == ("graded", "10")
    if "bubblewrap" in (tmp_path / "out/records/students/bob/15_mine/result.json").read_text():
        assert outcomes(tmp_path / "out")["bob"] == ("graded", "0")


@pytest.mark.slow
def test_a_lab_that_is_made_inside_the_workbook_as_release_1_0_said_works(student):
    name = "77_my_product"
    places = "labs/{} solutions/{} tests/grading/labs/{}.cpp tests/mistakes/{}.toml docs/labs/{}.md"
    copying = [f"cp -r {it.format(find_lab('6').name)} {it.format(name)}" for it in places.split()]
    derive = f"PYTHONPATH=common {sys.executable} -m workbook.derive"
    try:
        assert attempt("sh", "-ec", "\n".join([*copying, derive]), cwd=student.root).returncode == 0
        assert student("check", 77, "--solution", "--stage=1", "--backend=cpu").returncode == 0
    finally:
        removal = f"rm -rf {places.replace('{}', name)}; {derive}"
        subprocess.run(["sh", "-c", removal], cwd=student.root, check=True)
