"""What must hold for every lab."""

import difflib
import os
import re
import shlex

import pytest

from support import attempt, each_lab, edited, grade, judges, needs_gpu, needs_nvcc
from workbook.base.errors import SetupError
from workbook.base.paths import ROOT
from workbook.model import starters
from workbook.model.labs import all_labs, find_lab, read_manifest
from workbook.tools import build, pipeline

# Unlike each_lab, it marks none as slow.
every_lab = pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)


def indentation(line):
    return len(line) - len(line.lstrip())


def outside_gaps(starter):
    """The text between gaps. A gap runs from its TODO to a blank or less indented line."""
    pieces, gap_depth = [""], None
    for line in starter.splitlines(keepends=True):
        if gap_depth is not None and (not line.strip() or indentation(line) < gap_depth):
            gap_depth = None
        if gap_depth is None and line.lstrip().startswith("// TODO(stage "):
            gap_depth = indentation(line)
            pieces.append("")
        if gap_depth is None:
            pieces[-1] += line
    return pieces


@every_lab
def test_starter_and_solution_differ_only_inside_the_gaps(lab):
    for file in lab.files:
        pieces = outside_gaps((lab.starter / file).read_text())
        solution = (lab.solution / file).read_text()
        if len(pieces) > 1:
            assert re.fullmatch("(?s)" + ".*?".join(map(re.escape, pieces)), solution), (
                f"outside its gaps, the starter's {file} differs from the solution's"
            )
        else:  # A piece to debug: a gap would show where the bug is.
            changes = difflib.ndiff(pieces[0].splitlines(), solution.splitlines())
            assert 1 <= sum(line[0] in "+-" for line in changes) <= 8, f"{file} has no gap"
        assert "TODO" not in solution


@every_lab
def test_a_lab_is_complete(lab):
    assert 2 <= len(lab.stages) <= max(4, len(lab.files))
    for stage in lab.stages:
        assert len(set(stage.hints)) == 3, f"stage {stage.number} needs three different hints"
        assert stage.points > 0, f"stage {stage.number} needs points"
    page, notes = lab.page.read_text(), (lab.solution / "NOTES.md").read_text()
    assert f"./workbook check {lab.short_number}" in page
    for stage in lab.stages:
        assert stage.name in page, f"the page does not name the stage {stage.name!r}"

    def numbered(text, heading):
        assert f"\n## {heading}\n" in text, f"the section {heading} is missing"
        section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        return re.findall(r"^(\d+)\. ", section, re.MULTILINE)

    assert numbered(page, "Questions") == numbered(notes, "Answers") != []


@every_lab
def test_a_lab_s_page_links_only_to_what_a_handout_can_hold(lab):
    """There an own lab's files lie among the workbook's."""
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", lab.page.read_text())
    links = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    places = [os.path.normpath(f"docs/labs/{link}") for link in links]
    assert [it for it in places if not (lab.root / it).exists() and not (ROOT / it).exists()] == []


@every_lab
def test_an_own_lab_s_starter_is_the_one_that_was_edited(lab):
    """Our labs' folders may hold somebody's work, so .ci/lint looks at those."""
    assert not (lab.is_own and (difference := starters.difference(lab))), difference


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("points = 3", 'points = "3"', "stage 2, points: must be a number"),
        ("points = 3", "pionts = 3", "stage 2, points: is missing"),
        ("hints = [", 'hints = "One"\nrest = [', "stage 1, hints: must be a list of texts"),
        ("minutes = 90", 'minutes = 90\nadvanced = "no"', "advanced: must be true or false"),
        ("minutes = 90", 'minutes = 90\nafter = "8"', "after: must be a number"),
        ("[[stage]]", "[[stages]]", "stage: is missing"),
        ("format = 1", "format = 2", "format 2: update the workbook"),
    ],
)
def test_a_mistake_in_a_manifest_names_the_key(tmp_path, old, new, message):
    (tmp_path / "lab.toml").write_text(edited(find_lab("4").folder / "lab.toml", [(old, new)]))
    with pytest.raises(SetupError, match=message):
        read_manifest(tmp_path / "lab.toml")


@each_lab
def test_the_starter_compiles_and_scores_nothing(lab):
    result = grade(lab, lab.starter)
    assert [stage.status for stage in result.stages] == ["not started"] * len(lab.stages)


@each_lab
@pytest.mark.parametrize(
    "seed", [1, pytest.param(2**63, marks=[pytest.mark.slow, pytest.mark.sweep])]
)
def test_the_solution_gets_full_marks_with_no_warning(lab, seed):
    result = grade(lab, lab.solution, seed=seed)
    assert result.score == lab.points, result.first_failure and result.first_failure.failure["text"]
    assert [w for stage in result.stages for w in stage.verdict["warnings"]] == []
    assert result.waste is None


@each_lab
def test_the_driver_accepts_the_solution(lab, workbook):
    backend = "cpu" if judges(lab)["cpu"] else "gpu"
    done = workbook("run", lab.name, "--solution", "--backend", backend)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "warning:" not in done.stderr
    if backend == "cpu":
        assert not re.search(r"\d GFLOP/s|GFlopsS: \d| ms \(est", done.stdout)  # nvcc is off.


@pytest.mark.slow
@needs_nvcc
@every_lab
@pytest.mark.parametrize("version", ["starter", "solution"])
def test_the_page_s_nvcc_command_builds_it_without_a_warning(lab, version, tmp_path):
    line = re.search(r"^nvcc (.*\\\n)*.*", lab.page.read_text(), re.MULTILINE)
    assert line, "the page has no line that starts with nvcc"
    words = shlex.split(line[0].replace("\\\n", " "))
    sources = words.index(f"labs/{lab.name}/*.cu")
    words[sources : sources + 1] = [
        f"-I{lab.folder}",
        lab.folder / "main.cu",
        *(getattr(lab, version) / file for file in lab.files),
    ]
    words[words.index("-o") + 1] = tmp_path / "program"
    words = ["-arch=sm_75" if word == "-arch=native" else word for word in words]
    done = attempt(*words, cwd=ROOT)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.slow
@needs_nvcc
@every_lab
def test_the_solution_links_into_a_gpu_runner(lab, workbook):
    assert build.judge_command(lab, "gpu")
    stages = workbook.json("check", lab.name, "--solution", "--backend", "gpu")["labs"][0]["stages"]
    assert [stage["failure"] for stage in stages] == [None] * len(lab.stages)


@pytest.mark.slow
@needs_gpu
@pytest.mark.parametrize("number", ["9", "10", "12"])
def test_the_code_for_sm_75_is_right_on_this_card_through_its_ptx(number):
    lab = find_lab(number)
    result = pipeline.grade(
        pipeline.Job(lab, lab.solution, "gpu"),
        pipeline.prepare(lab, "gpu"),
        run=lambda command: pipeline.run_judge([*command, "--flag=-arch=compute_75"]),
    )
    assert result.exit_status == 0, result.first_failure and result.first_failure.failure["text"]
