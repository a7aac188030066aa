"""The second track: what `status` offers, and what the lists and a handout hold."""

import json
import re
import shutil
import sys

import pytest

from course.classes import written
from support import Workbook, attempt
from workbook.course import archives, selection
from workbook.model import copies
from workbook.model.labs import all_labs, find_lab

TILING = find_lab("4")
COURSE = [lab for lab in all_labs() if lab.is_in_course]


def copy_of(root, labs):
    copies.copy_workbook(root, labs, with_solutions=True)
    return Workbook(root)


def add_lab(root, name, setting="", title="Mine"):
    for folder in ("labs", "solutions"):
        shutil.copytree(TILING.folder.parents[1] / folder / TILING.name, root / folder / name)
    shutil.copy(TILING.checks, root / "tests/grading/labs" / f"{name}.cpp")
    manifest = root / "labs" / name / "lab.toml"
    text = re.sub(r"(?m)^title = .*", f'title = "{title}"\n{setting}', manifest.read_text())
    written(root, {f"labs/{name}/lab.toml": text, f"docs/labs/{name}.md": "# Mine"})


def pass_labs(root, labs):
    def stages_of(lab):
        passed = {"status": "passed", "digest": lab.digest(lab.starter)}
        return {str(stage.number): passed for stage in lab.stages}

    so_far = {"format": 1, "labs": {lab.name: stages_of(lab) for lab in labs}}
    written(root, {".workbook/progress.json": json.dumps(so_far)})


@pytest.fixture
def two_tracks(tmp_path):
    """Labs 01 and 04, and lab 50, which comes after lab 01."""
    copy = copy_of(tmp_path, [find_lab("1"), TILING])
    add_lab(tmp_path, "50_mine", "after = 1")
    return copy


def test_a_lab_is_offered_once_its_opener_is_passed(two_tracks):
    before = two_tracks().stdout
    assert "Second track, after lab 01" in before and "50_mine" not in before

    pass_labs(two_tracks.root, [find_lab("1")])
    after = two_tracks().stdout
    assert "Next: lab 04" in after
    assert "Or, on the second track: docs/labs/50_mine.md" in after

    pass_labs(two_tracks.root, [find_lab("1"), TILING])
    assert "Next: lab 50, stage 1" in two_tracks().stdout


def test_nothing_is_locked_and_the_lab_that_is_started_comes_first(two_tracks):
    written(two_tracks.root, {"labs/50_mine/matmul.cu": "// Begun."})
    shown = two_tracks().stdout
    assert "Next: lab 50 has changed" in shown
    assert "Or, in the course: docs/labs/01_first_kernel.md" in shown


def test_a_handout_takes_it_only_by_name_and_may_lack_its_opener(two_tracks, tmp_path_factory):
    plain, alone = tmp_path_factory.mktemp("plain"), tmp_path_factory.mktemp("alone")
    assert "Labs: 01, 04\n" in two_tracks("handout", plain).stdout
    index = (plain / "docs" / "index.md").read_text()
    assert re.findall(r"\(labs/(\d+)", index) == ["01", "04"]
    assert "second track" not in index

    assert two_tracks("handout", alone, "--labs", 50).returncode == 0
    shown = Workbook(alone)().stdout
    assert "Next: lab 50, stage 1" in shown and "after lab" not in shown


def test_a_lab_cannot_come_after_itself(two_tracks):
    add_lab(two_tracks.root, "51_loop", "after = 51")
    done = two_tracks()
    assert done.returncode == 3 and "after: must be the number of another lab" in done.stderr


def test_both_tracks_and_an_instructor_s_lab_fit_a_small_terminal(tmp_path):
    copy = copy_of(tmp_path, all_labs())
    add_lab(tmp_path, "20_mine", title="A title that goes on and on, far past its column")
    add_lab(tmp_path, "50_mine", "after = 8")
    pass_labs(tmp_path, COURSE[:8])
    lines = copy(COLUMNS="80").stdout.splitlines()

    assert len(lines) < 24 and max(map(len, lines)) <= 80
    left = [found[1] for line in lines if (found := re.match(r"  (\d\d) ", line))]
    assert left == [*(lab.number for lab in COURSE), "20"]
    assert all(re.search(rf"  {lab.number} \w", "\n".join(lines)) for lab in all_labs())
    assert any(line.startswith("Or, on the second track") for line in lines)


def test_each_lab_s_row_is_in_its_own_track_s_table(tmp_path):
    copy_of(tmp_path, all_labs())
    for name, setting in {"20_a": "", "19_b": "after = 8", "50_c": "after = 4", "60_d": ""}.items():
        add_lab(tmp_path, name, setting)
    derive = [sys.executable, "-B", "-m", "workbook.derive"]
    assert attempt(*derive, cwd=tmp_path, env={"PYTHONPATH": "common"}).returncode == 0

    first, second = (tmp_path / "docs" / "index.md").read_text().split("## The second track")
    rows = [re.findall(r"^\| \[(\d+) ", table, re.MULTILINE) for table in (first, second)]
    assert rows[0] == [*(lab.number for lab in all_labs() if lab.after is None), "20", "60"]
    assert rows[1] == ["19", *(lab.number for lab in all_labs() if lab.after is not None), "50"]
    assert "(labs/50_c.md) | | lab 04 |\n" in second


@pytest.mark.parametrize(
    "lab", [lab for lab in all_labs() if lab.after is not None], ids=lambda lab: lab.name
)
def test_a_folder_that_only_shares_a_lab_s_number_hides_no_work(tmp_path, lab):
    work = (TILING.solution / "matmul.cu").read_text()
    written(tmp_path, {f"{lab.number}/matmul.cu": work})
    chosen = selection.select(archives.list_folder(tmp_path), [TILING, find_lab("6")])
    assert chosen[TILING].files == {"matmul.cu": work.encode()}
