"""The rows of "The commonest mistakes", on real verdicts."""

import json

import pytest

from course.classes import LAB
from support import edited_solution, grade
from workbook.base.paths import ROOT
from workbook.course import causes
from workbook.model.verdicts import blamed_on

NO_FIRST_BARRIER = ("__syncthreads();  // Both", "// Both")
NO_SECOND_BARRIER = ("__syncthreads();  // Everyone", "// Everyone")
LAST_TILE_DROPPED = ("k0 < k; k0 +=", "k0 + kTile <= k; k0 +=")
NO_SEMICOLON = ("float sum = 0.0f;", "float sum = 0.0f")
# Another student's names, lines and tile size.
OTHER_HABITS = [
    *[("kTile = 32", "kTile = 8"), ("kTile", "TILE"), ("tiled_matmul", "my_kernel")],
    *[("a_tile", "As"), ("b_tile", "Bs"), ("sum", "acc"), ("row", "y0"), ("\n\n", "\n\n\n")],
]
# Each is a row of its own, whose title has these words.
MISTAKES = {
    "barrier after the writes": NO_FIRST_BARRIER,
    "barrier after the reads": NO_SECOND_BARRIER,
    "last tile along K": LAST_TILE_DROPPED,
    "b was read transposed": ("b[(k0 + ty) * n + col]", "b[col * k + k0 + ty]"),
    "read at the edge of a": ("(row < m && k0 + tx < k) ?", "true ?"),
    "write at the edge of c": ("if (row < m && col < n) c", "c"),
    "no first value": ("float sum = 0.0f;", "float sum;"),
    "semicolon": NO_SEMICOLON,
    "not declared": ("= sum;", "= sums;"),
    "read-only variable": ("float sum =", "const float sum ="),
    "no shared memory is read": (
        "sum += a_tile[ty][i] * b_tile[i][tx];",
        "if (row < m && col < n && k0 + i < k) sum += a[row * k + k0 + i] * b[(k0 + i) * n + col];",
    ),
}


def failures(folder, *edits):
    result = grade(LAB, edited_solution(LAB, folder, edits))
    return [stage.failure for stage in result.stages if stage.failure]


@pytest.mark.slow
def test_a_mistake_is_one_row_whoever_makes_it_and_no_other_shares_that_row(tmp_path):
    rows = set()
    for words, edit in MISTAKES.items():
        one = causes.of(failures(tmp_path, edit)[0])
        other = causes.of(failures(tmp_path, edit, *OTHER_HABITS)[0])
        assert (one, one.title) == (other, other.title)
        assert words in one.title
        rows.add(one)
    assert len(rows) == len(MISTAKES)


def test_the_same_missing_barrier_is_one_row_whichever_check_fails(tmp_path):
    one = failures(tmp_path, NO_SECOND_BARRIER)
    other = failures(tmp_path, NO_SECOND_BARRIER, *OTHER_HABITS)
    assert one[0]["check"] != other[0]["check"]
    assert len({causes.of(failure) for failure in one + other}) == 1


@pytest.mark.parametrize(("student", "edit"), [("ben", LAST_TILE_DROPPED), ("dee", NO_SEMICOLON)])
def test_a_released_record_is_in_the_row_of_today_s(student, edit, tmp_path):
    kept = ROOT / "tests/released/1.0.0/results/records/students" / student / LAB.name
    stages = json.loads((kept / "result.json").read_bytes())["result"]["stages"]
    earlier = {causes.of(stage["failure"]) for stage in stages if stage["failure"]}
    assert earlier == {causes.of(failures(tmp_path, edit)[0])}


@pytest.mark.parametrize(
    ("kind", "one", "same", "different"),
    [
        (
            "cuda-error",
            "cudaSetDevice(mine + 1) failed with cudaErrorInvalidDevice: invalid device ordinal",
            "cudaSetDevice(7) failed with cudaErrorInvalidDevice: invalid device ordinal",
            "cudaMalloc(&p, n) failed with cudaErrorMemoryAllocation: out of memory",
        ),
        (
            "compile-error",
            'nvcc refuses this: identifier "total" is undefined',
            "‘acc’ was not declared in this scope",
            "redeclaration of 'float acc'",
        ),
        ("a-new-kind", "1 key gets {lost}", "24 keys get {lost}", "24 keys are doubled"),
    ],
)
def test_a_message_s_figures_and_names_make_no_row(kind, one, same, different):
    one, same, different = (causes.of(blamed_on({}, kind, it)) for it in (one, same, different))
    assert one == same != different
