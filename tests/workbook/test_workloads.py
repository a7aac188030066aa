"""`workbook bench` for work that is not a product, tried with the example of the guide."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from course.classes import written
from support import judges, lab_marks, needs_gpu, needs_nvcc, write_script
from workbook.base.errors import UsageError
from workbook.base.paths import ROOT
from workbook.course import grader, marks, sandbox, settings, speed
from workbook.course.work import Work
from workbook.model.cards import chosen_card
from workbook.model.labs import all_labs, find_lab
from workbook.tools import bench, bench_workloads, copy_limiters, pipeline
from workbook.tools.bench_estimates import capped_peer
from workbook.views import bench_chart, bench_table

SVG = "{http://www.w3.org/2000/svg}"
HOST = find_lab("1")  # It has no product that bench knows.
WORKLOADS = [lab for lab in all_labs() if lab.workload]
each_workload = pytest.mark.parametrize(
    "lab", [pytest.param(lab, id=lab.name, marks=lab_marks(lab)) for lab in WORKLOADS]
)

NEGATE = """#include "common.h"
__global__ void negate_each(const float* in, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = -in[i];
}
void negate(const float* in, float* out, int count) {
  negate_each<<<(count + 255) / 256, 256>>>(in, out, count);
}
"""


@pytest.fixture
def bench_negate(student):
    """Gives lab 01 a workload. Returns a function that runs bench on some source."""
    example = (ROOT / "tests" / "workbook" / "programs" / "negate_workload.cu").read_text()
    recorded = '.target = 0.9, .recorded = {"OLD CARD", 200e-6}'
    name = f"tests/bench/gpu/workloads/{HOST.name}.cu"
    example = example.replace(".target = 0.9", recorded)
    (student.root / ".workbook" / "estimates.json").unlink(missing_ok=True)

    def run(source, *words, first_case=""):
        workload = example.replace("return {{", f"return {{{first_case}{{")
        written(student.root, {name: workload, f"labs/{HOST.name}/matmul.cu": source})
        return student("bench", "--backend", "cpu", *words)

    yield run
    (student.root / name).unlink()


@pytest.mark.slow
@pytest.mark.usefixtures("with_nvcc")
def test_a_started_lab_is_estimated_beside_its_recorded_peer(bench_negate):
    report = json.loads(
        bench_negate(NEGATE.replace("255) / 256, 256", "31) / 32, 32"), "--json").stdout
    )
    assert report["results"] == report["estimates"] == report["workloads"] == []
    (slow,) = report["workload_estimates"]
    assert (slow["lab"], slow["case"], slow["size"]) == (HOST.name, "fractions", 2**26)
    assert slow["rate"] == pytest.approx(8 * 2**26 / slow["seconds"] / 1e9, rel=1e-4)
    assert slow["share"] == pytest.approx(200e-6 / slow["seconds"], rel=1e-4)
    assert (slow["limiter"], slow["peer_card"]) == ("starting blocks", "OLD CARD")

    shown = bench_negate(NEGATE).stdout
    assert float(re.search(rf"{slow['rate']:.1f} → (\S+)", shown)[1]) > 3 * slow["rate"]
    assert "estimated for an" in shown and "as recorded on an OLD CARD" in shown

    (small,) = json.loads(bench_negate(NEGATE, "--shape=1000", "--json").stdout)[
        "workload_estimates"
    ]
    assert (small["size"], small["limiter"]) == (1000, "launch")
    assert small["share"] is small["target_share"] is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("= -in[i]", "= in[i]", 'the result of "fractions" is wrong for 5,000 floats'),
        ("if (i < count) ", "", "matmul.cu:4: error"),
        ("  negate_each<<<", "  static int calls = 0;\n  if (calls++) cudaMemset(out, 0, 4);\n"
         "  else negate_each<<<", "is wrong"),
    ],
    ids=["wrong", "unsafe", "wrong the second time"],
)  # fmt: skip
def test_wrong_work_gets_no_speed(bench_negate, old, new, said):
    done = bench_negate(NEGATE.replace(old, new), "--json")
    assert done.returncode == 1 and said in done.stderr
    assert list(json.loads(done.stdout)["failed"]) == [HOST.name]


@pytest.mark.slow
def test_a_case_that_ends_the_program_leaves_the_others(bench_negate):
    tiny = '{.name = "tiny", .run = negate_fractions, .size = 7, .checked_size = 7},'
    picky = NEGATE.replace("  negate_each<<<", "  if (count == 7) std::exit(0);\n  negate_each<<<")
    done = bench_negate(picky, first_case=tiny)
    assert done.returncode == 1 and "ends early" in done.stderr
    assert "is right on the CPU back end for: fractions (5,000 floats)" in done.stdout


def test_a_size_is_one_number(bench_negate):
    done = bench_negate(NEGATE, "--shape", "2x3x4")
    assert done.returncode == 2 and "takes one number" in done.stderr


def timing(case, share, target=0.9, correct=True):
    """Made up, as workload_bench.cu writes one."""
    peers = [{"name": "up", "seconds": 1e-3}, {"name": "down", "seconds": 2e-3}]
    figures = {"rate": 100 * share, "peer_rate": 100, "share": share, "spread": 0.01}
    words = {"case": case, "size_of": "bytes", "unit": "GB/s", "peer": "the slowest"}
    return (
        words | figures | {"size": 4096, "target_share": target, "correct": correct, "peers": peers}
    )


def lines_of(*timings):
    card = {"gpu": "X", "cuda": "13.0", "cublas": "13.1"}
    return "\n".join(map(json.dumps, [card, *timings]))


def timed(folder, script):
    write_script(folder / "program", script)
    rung = bench.Rung(find_lab("4"), Path("mine", "matmul.cu"))
    report = bench.Report([rung])
    bench_workloads.time_cases(report, rung, folder / "program", [])
    return report


def test_times_are_shown_and_drawn_and_stay_out_of_the_products_results(tmp_path, capsys):
    lines = lines_of(timing("<b>", 0.5), timing("alike", 2, target=None))
    report = timed(tmp_path, f"echo '{lines}' >\"$2\"")

    data = report.to_json()
    assert (data["gpu"], data["results"], data["failed"]) == ("X", [], {})
    assert [entry["case"] for entry in data["workloads"]] == ["<b>", "alike"]
    bench_table.show(report)
    shown = " ".join(capsys.readouterr().out.split())
    assert (
        "<b> 4,096 50.0 GB/s 1.0% 100.0 50% 90% alike 4,096 200.0 GB/s 1.0% 100.0 200% -" in shown
    )
    assert "the slowest (up 1 ms, down 2 ms)" in shown
    picture = ElementTree.fromstring(bench_chart.draw(report))
    slow, fast = (
        float(bar.get("width")) for bar in picture.findall(f"{SVG}rect[@class='fill-blue']")
    )
    assert fast == pytest.approx(4 * slow, rel=0.01)


def test_a_case_that_is_wrong_on_a_card_fails_the_lab(tmp_path):
    lines = lines_of(timing("one", 1), timing("two", 9, correct=False))
    data = timed(tmp_path, f"echo '{lines}' >\"$2\"; exit 1").to_json()
    assert [entry["case"] for entry in data["workloads"]] == ["one"]
    assert '"two" is wrong for 4,096 bytes' in data["failed"]["04_tiling"]


def test_a_size_that_a_case_does_not_take_is_wrong_usage(tmp_path):
    with pytest.raises(UsageError, match="a multiple of 64"):
        timed(tmp_path, "echo 'a multiple of 64' >&2; exit 2")


@pytest.mark.parametrize(
    ("up", "kernel", "down", "whole", "memory", "limiter"),
    [
        (3, 2, 1, 6.0, "pageable memory", ("pageable memory", 1)),
        (3, 2, 1, 6.0, "the link to the host", ("too little overlap", 1)),
        (3, 2, 1, 3.2, "the link to the host", ("the link to the host", 1)),
        (2, 3, 1, 3.2, "the link to the host", ("the kernels", 2)),
        (0.1, 3, 0.1, 3.2, "pageable memory", None),
    ],
)
def test_the_part_that_sets_the_pace_is_blamed(up, kernel, down, whole, memory, limiter):
    copy = {"estimated_limiter": memory, "file": "mine.cu"}
    events = [
        copy | {"direction": "HtoD", "estimated_seconds": up, "line": 1},
        {"estimated_seconds": kernel, "file": "mine.cu", "line": 2},
        copy | {"direction": "DtoH", "estimated_seconds": down, "line": 3},
    ]
    found = copy_limiters.find(events, whole)
    assert (found and (found["limiter"], found["line"])) == limiter


@pytest.mark.parametrize(
    ("timings", "score", "is_flagged"),
    [
        ([timing("a", 5), timing("b", 3), timing("no target", 0.1, target=None)], 2, False),
        ([timing("a", 5), timing("b", 2.9)], 0, False),
        ([timing("a", 5)], 2, False),
        ([timing("a", 50)], 2, True),
        ([timing("a", 5), timing("b", 5, correct=False)], 0, True),
    ],
)
def test_a_course_counts_the_slowest_case_that_has_a_target(timings, score, is_flagged):
    assignment = settings.Assignment(HOST, (), settings.SpeedTarget(2, 3, size=0))
    record = {"result": None, "problem": "", "speed": speed.summarise(lines_of(*timings))}
    mark = marks.mark_lab(assignment, Work(), record)
    assert (mark.score, bool(mark.review)) == (score, is_flagged)
    assert mark.stages[-1].name == "Speed: 300% of its peer"


@pytest.mark.parametrize("lab", WORKLOADS[:1], ids=lambda lab: lab.name)
def test_a_course_names_a_share_of_the_peer(tmp_path, lab):
    table = f"[labs.{lab.short_number}.speed]\npoints = 2\n"
    written(tmp_path, {"a.toml": table + "share_of_peer = 3", "b.toml": table + "size = 64"})
    assert settings.load(tmp_path / "a.toml", []).assignments[0].speed.share == 3
    with pytest.raises(UsageError, match="size: unknown key"):
        settings.load(tmp_path / "b.toml", [])


def test_each_workload_is_named_as_a_lab():
    assert sorted(ROOT.glob("tests/bench/gpu/workloads/*.cu")) == [it.workload for it in WORKLOADS]


@each_workload
@pytest.mark.usefixtures("with_nvcc")
def test_each_solution_s_cases_have_an_estimate_and_a_recorded_peer(student, lab):
    report = student.json("bench", lab.name, "--solution", "--backend", "cpu")
    assert report["failed"] == report["skipped"] == {}
    cases = report["workload_estimates"]
    assert cases and [case["problem"] for case in cases if case["problem"]] == []
    assert all(case["share"] > 0.8 * case["target_share"] for case in cases if case["target_share"])


@pytest.mark.slow
@pytest.mark.usefixtures("with_nvcc")
def test_the_large_copies_of_a_pipeline_count_in_its_limiter(student):
    report = student.json("bench", "streams", "--solution", "--backend", "cpu", "--shape=16")
    long_kernels, even_parts = (estimate["limiter"] for estimate in report["workload_estimates"])
    assert long_kernels == "the kernels"
    assert even_parts in ("the kernels", "the link to the host")


@pytest.mark.slow
@pytest.mark.sweep
@needs_nvcc
@pytest.mark.parametrize("lab", WORKLOADS, ids=lambda lab: lab.name)
def test_each_workload_links_for_a_card(lab):
    rung = bench.Rung.of(lab, lab.solution)
    with bench.linked([rung], "gpu"):
        assert rung.failure is None


@pytest.mark.slow
@pytest.mark.sweep
@needs_nvcc
@pytest.mark.parametrize("lab", WORKLOADS[-1:], ids=lambda lab: lab.name)
def test_it_links_in_the_sandbox_and_without_a_card_is_no_zero(lab, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    bench.make_harness("gpu", [lab])
    assignment = settings.Assignment(lab, (0,) * len(lab.stages), settings.SpeedTarget(2, 1, 0))
    both = judges(lab) | {"gpu": pipeline.prepare(lab, "gpu")["gpu"]}
    timer = grader.Grader(assignment, both, sandbox.choose(settings.Limits()), 1)
    files = {name: (lab.solution / name).read_bytes() for name in lab.files}
    assert "it could not be timed: no GPU" in timer.grade(files)["problem"]


@needs_gpu
@each_workload
def test_on_a_gpu_each_case_is_timed_beside_its_peer(workbook, lab):
    cases = workbook.json("bench", lab.name, "--solution", "--backend", "gpu")["workloads"]
    assert cases and all(case["rate"] > 0 and case["peer_rate"] > 0 for case in cases)


@pytest.mark.parametrize(
    ("unit", "recorded_on", "times_the_bandwidth", "is_capped"),
    [
        ("GB/s", "OTHER CARD", 2, True),
        ("GB/s", "OTHER CARD", 0.5, False),
        ("GB/s", chosen_card().name, 2, False),
        ("TFLOP/s", "OTHER CARD", 2, False),
    ],
)
def test_another_card_s_peer_is_capped_by_memory(unit, recorded_on, times_the_bandwidth, is_capped):
    most = chosen_card().figures["memory_gb_per_second"]
    figures = {"unit": unit, "rate": most / 4, "peer_card": recorded_on, "peer_seconds": 1}
    figures["peer_rate"] = times_the_bandwidth * most
    changes = {"peer_rate": most, "peer_seconds": 2, "share": 0.25} if is_capped else {}
    assert capped_peer(figures, chosen_card()) == changes | {"peer_is_capped": is_capped}
