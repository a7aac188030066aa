"""Copies are flagged, and honest work is not. The files in programs/honest are model-written."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from course import habits
from course.classes import LAB, STARTER, solution_with, written
from workbook.base import extras
from workbook.course import similar
from workbook.course.store import Store
from workbook.model.labs import INSTRUCTORS_NUMBERS, all_labs, find_lab

SOLUTION = solution_with()
HONEST = {it.stem: it.read_text() for it in Path(__file__).parent.glob("programs/honest/04_*.cu")}
MINE = HONEST["04_plain"]


def files_of(lab, folder, change=str):
    return {name: change((folder / name).read_text()) for name in lab.files}


@pytest.fixture
def compare(tmp_path):
    def run(works, lab=LAB, labels=None):
        """A work is its files, or the contents of its only one."""
        results = Store(tmp_path / "Zoë's results")
        for key, work in works.items():
            written(results.place(key, lab), work if type(work) is dict else {lab.files[0]: work})
        return similar.report(results, lab, {key: key.title() for key in works} | (labels or {}))

    return run


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_the_solution_with_one_more_comment_is_flagged_and_no_starter_is(lab, compare):
    works = {"copy": files_of(lab, lab.solution, lambda it: it.replace("{\n", "{\n// Mine.\n", 1))}
    for number, starter in enumerate(lab.starters * 2):
        works[f"idle{number}"] = files_of(lab, starter)
    made = compare(works, lab)
    whose = "the" if lab.short_number in INSTRUCTORS_NUMBERS else "the published"  # In a fork.
    assert made.notes == {"copy": [f"is 100% like {whose} solution"]}
    assert made.pairs == [
        {"lab": lab.name, "key": "copy", "other": None, "likeness": 100, "strong": True}
    ]


def test_copies_are_found_among_honest_work_whatever_their_disguise(compare):
    padding = "".join(f"int f{i}(int p) {{ return p % {i} ^ {i}; }}\n" for i in range(1, 60))
    made = compare(
        HONEST
        | {"twin": HONEST["04_textbook"], "renamed": habits.disguised(MINE)}
        | {"padded": habits.disguised(HONEST["04_helpers"]) + padding}
        | {"finder": habits.disguised(SOLUTION)}
    )
    assert made.notes == {
        "finder": ["is 100% like the published solution"],
        "twin": ["is 100% like the code of 04_Textbook"],
        "04_textbook": ["is 100% like the code of Twin"],
        "renamed": ["is 100% like the code of 04_Plain"],
        "04_plain": ["is 100% like the code of Renamed"],
        "padded": ["is 100% like the code of 04_Helpers"],
        "04_helpers": ["is 100% like the code of Padded"],
    }
    assert {"04_terse"} == {it["key"] for it in made.pairs if not it["strong"] and not it["other"]}


def test_in_the_lab_with_least_to_write_twins_are_flagged_but_one_mended_line_is_not(compare):
    lab = find_lab("7")
    own = files_of(lab, lab.solution, lambda it: re.sub("//.*", "", it).replace("twin", "copy"))
    little = files_of(lab, lab.starter, lambda it: it.replace("col * a.width", "col * out.stride"))
    assert little != files_of(lab, lab.starter)
    made = compare({"ada": own, "ben": own, "cy": little, "dee": little}, lab)
    assert {*made.notes} == {"ada", "ben"}
    assert "2 added too little" in made.page.read_text()


def test_a_pledge_that_everyone_pastes_in_flags_nobody(compare):
    pledge = "".join(f"// I promise, under rule {i}, that this work is mine.\n" for i in range(40))
    begun = STARTER.replace("// TODO", "\n".join(MINE.splitlines()[5:10]) + "\n// TODO", 1)
    works = HONEST | {"idle": STARTER, "idler": STARTER, "begun": begun}
    assert compare({key: pledge + work for key, work in works.items()}).notes == {}


def test_code_that_the_page_shows_is_nobody_s_own(compare, tmp_path):
    lab = replace(LAB, root=tmp_path / "own")
    files = {f"labs/{lab.name}/.starter/matmul.cu": STARTER, f"labs/{lab.name}/main.cu": ""}
    files |= {f"solutions/{lab.name}/matmul.cu": SOLUTION}
    written(lab.root, files | {f"docs/labs/{lab.name}.md": f"Begin so:\n\n```cuda\n{MINE}```\n"})
    made = compare({"ada": MINE, "ben": MINE, "cy": SOLUTION}, lab)
    assert made.notes == {"cy": ["is the solution, word for word"]}


def test_the_page_shows_students_text_as_text_and_leaves_the_starter_out(compare):
    work = MINE.replace("float sum = 0.0f;", "float sum = 0.0f;  // </pre><script>\x1b alert(1)")
    page = compare({"ada": work, "ben": work}, labels={"ada": "<i>Ada"}).page.read_text()
    assert not re.search("<script|<i>Ada|\x1b", page)
    assert "Ben and &lt;i&gt;Ada" in page
    assert page.count("<mark>int aCol = t * kTile + threadIdx.x;</mark>") >= 2
    assert "const float* a" not in page
    assert "Short kernels are often alike" in page


def test_a_class_of_copies_is_one_group_on_a_small_page(compare):
    made = compare({f"s{i}": f"// Student {i}\n{MINE}" for i in range(40)})
    assert all(notes[0].endswith("in a group of 40") for notes in made.notes.values())
    assert (len(made.notes), len(made.pairs)) == (40, 39)
    assert made.page.read_text().count('class="sides"') == 1


@pytest.mark.slow
def test_no_file_stops_the_comparison(compare):
    mebibyte = 1 << 20
    made = compare(
        {
            "latin": ("// Zoë\n" + SOLUTION).replace("\n", "\r\n").encode("latin-1"),
            "marked": "\ufeff" + SOLUTION,
            "buried": "/*" + " " * mebibyte + "*/" + SOLUTION,
            "wide": STARTER.encode("utf-16"),
            "wider": STARTER.encode("utf-16"),
            "empty": "",
            "bytes": bytes(range(1, 256)) * (mebibyte // 256),
            "slow": 'R"x(\n' * (mebibyte // 5),
        }
    )
    assert {*made.notes} == {"latin", "marked", "buried"}
    assert all("published solution" in notes[0] for notes in made.notes.values())
    assert [re.search("code of (.*) is too long", it)[1] for it in made.notices] == [
        "Bytes",
        "Slow",
    ]
    assert made.page.stat().st_size < 200_000


def test_a_comparison_is_kept_until_a_file_changes(compare, monkeypatch):
    first = compare({"ada": MINE, "ben": MINE})
    with monkeypatch.context() as patch:
        patch.setattr(similar, "_run", None)
        assert compare({"ada": MINE, "ben": MINE}) == first
    kept = first.page.parent / "records" / "similar" / f"{LAB.name}.json"
    kept.write_text(json.dumps(json.loads(kept.read_text()) | {"comparison": []}))
    assert compare({"ada": MINE, "ben": MINE}) == first
    assert compare({"ada": MINE, "ben": STARTER}).notes == {}


def test_without_the_library_a_notice_takes_the_page_s_place(compare, monkeypatch):
    page = compare({"ada": MINE}).page
    monkeypatch.setattr(extras, "has", lambda module: False)
    made = compare({"ada": MINE, "ben": SOLUTION})
    assert made.notes == {"ben": ["is the published solution, word for word"]}
    assert (made.page, page.exists()) == (None, False)
    assert re.search("not searched for copies.*pip install .*copydetect", made.notices[0])
