"""Links labs with the programs in tests/bench/gpu, runs them, and gathers what they measured."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from workbook import build, gpu, processes
from workbook.build import Backend
from workbook.console import busy
from workbook.errors import BROKEN_SETUP, WRONG_USAGE, SetupError, UsageError
from workbook.labs import Lab
from workbook.paths import BUILD
from workbook.programs import UNSUPPORTED

Json = dict[str, Any]

PRODUCT_SIGNATURE = re.compile(r"^void matmul\((const float\*|\w*Matrix)", re.MULTILINE)


class Shape(NamedTuple):
    m: int
    n: int
    k: int

    def __str__(self) -> str:
        return f"{self.m}x{self.n}x{self.k}"


# Whole tiles for every lab. With one SM, a lab that picks its tile by shape picks its largest.
TRAFFIC_SHAPE = Shape(256, 256, 64)
TRAFFIC_DEVICE = '[{"multiProcessorCount": 1}]'


@dataclass
class Rung:
    """One lab's place on the ladder."""

    lab: Lab
    source: Path
    timings: list[Json] = field(default_factory=list)  # As matmul_bench.cu writes them.
    traffic: Json | None = None
    skipped: dict[str, str] = field(default_factory=dict)  # The reason, for each back end.
    failure: str | None = None


@dataclass
class Report:
    rungs: list[Rung]
    gpu: Json | None = None  # The first line that matmul_bench.cu writes.

    def to_json(self) -> Json:
        untimed = TRAFFIC_SHAPE._asdict() | {"tflops": None, "cublas_tflops": None}
        results = [
            {"lab": rung.lab.name, "source": str(rung.source), **timing, "traffic": rung.traffic}
            for rung in self.rungs
            for timing in rung.timings or ([untimed] if rung.traffic and not self.gpu else [])
        ]
        return {
            "format": 1,
            **(self.gpu or {"gpu": None}),
            "results": results,
            "failed": {rung.lab.name: rung.failure for rung in self.rungs if rung.failure},
            "skipped": {rung.lab.name: rung.skipped for rung in self.rungs if rung.skipped},
        }


def product_file(lab: Lab) -> str | None:
    """The student's file that defines a matmul of floating-point numbers, if there is one."""
    for file in lab.files:
        if PRODUCT_SIGNATURE.search((lab.starter / file).read_text(encoding="utf-8")):
            return file
    return None


def is_started(lab: Lab) -> bool:
    return lab.digest(lab.folder) != lab.digest(lab.starter)


def time_on_gpu(report: Report, shapes: list[Shape], rounds: int) -> None:
    for rung in report.rungs:
        if reason := _unsuited_card(rung.lab):
            rung.skipped["gpu"] = reason
    with linked(report.rungs, "gpu") as programs:
        for rung, program in programs:
            lines = program.with_suffix(".jsonl")
            options = ["--rounds", str(rounds), "--out", str(lines)]
            options += ["--ceilings"] if report.gpu is None else []
            with busy(f"Timing lab {rung.lab.number}"):
                done = processes.capture([program, *options, *map(str, shapes)])
            if done.returncode == WRONG_USAGE:
                raise UsageError(done.stderr.strip())
            if done.returncode == BROKEN_SETUP:
                raise SetupError(done.stderr.strip())

            records = _read_lines(lines)
            report.gpu = report.gpu or next(iter(records), None)
            rung.timings = [timing for timing in records[1:] if timing["correct"]]
            if len(rung.timings) < len(records[1:]):
                rung.failure = f"{rung.source}: error: the product is wrong, so it gets no speed"
            elif done.returncode != 0 or len(rung.timings) < len(shapes):
                rung.failure = f"{done.stderr}{rung.source}: error: the program ended early"


def count_traffic(report: Report) -> None:
    with linked(report.rungs, "cpu") as programs:
        for rung, program in programs:
            lines = program.with_suffix(".jsonl")
            settings = {"CUCPU_REPORT": str(lines), "CUCPU_DEVICES": TRAFFIC_DEVICE}
            with busy(f"Counting the traffic of lab {rung.lab.number}"):
                done = processes.capture([program, *map(str, TRAFFIC_SHAPE)], os.environ | settings)
            launches = [event for event in _read_lines(lines) if event["event"] == "launch"]
            if done.returncode == BROKEN_SETUP:
                rung.skipped["cpu"] = done.stderr.strip()
            elif done.returncode != 0:
                verdict = "error: the product is wrong or unsafe, so it is not measured"
                rung.failure = f"{done.stderr}{rung.source}: {verdict}"
            elif not any(launch["global_load_bytes"] for launch in launches):
                rung.failure = f"{rung.source}: error: no kernel read the matrices"
            else:
                rung.traffic = _traffic(launches)


def _traffic(launches: list[Json]) -> Json:
    multiply_adds = TRAFFIC_SHAPE.m * TRAFFIC_SHAPE.n * TRAFFIC_SHAPE.k

    def for_each_multiply_add(counter: str) -> float:
        return float(sum(launch[counter] for launch in launches)) / multiply_adds

    return {
        "global_load_bytes": for_each_multiply_add("global_load_bytes"),
        # A word counts once between two barriers, since nvcc keeps what it has read in a register.
        "shared_words_read": for_each_multiply_add("distinct_shared_words_read"),
    }


def _unsuited_card(lab: Lab) -> str | None:
    wanted, card = build.lab_capability(lab), gpu.first_card()
    least = int(wanted.rstrip("a"))
    if card is None or card.capability == least or (card.capability > least and wanted.isdecimal()):
        return None
    return f"it needs an sm_{least} card, and this one is sm_{card.capability}"


@contextmanager
def linked(rungs: list[Rung], backend: Backend) -> Iterator[list[tuple[Rung, Path]]]:
    """Builds them all before any runs, so that no compiler disturbs a timing."""
    compiler = build.compiler(backend)
    build.make(backend, f"bench_{backend}")
    shared_half = BUILD / "tests" / "bench" / "gpu" / f"bench_{backend}.o"
    libraries = ["-lcublas"] if backend == "gpu" else []
    jobs = []
    for rung in rungs:
        flags = build.lab_flags(rung.lab, backend)
        if flags is None:
            rung.skipped[backend] = "it runs only on a GPU"
        elif backend not in rung.skipped and rung.failure is None:
            jobs.append((rung, flags))

    with tempfile.TemporaryDirectory(prefix="workbook-") as folder:

        def link(job: tuple[Rung, list[str]]) -> Path | None:
            rung, flags = job
            program = Path(folder) / rung.lab.name
            done = processes.capture(
                [compiler, rung.source, shared_half, *flags, *libraries, "-o", program],
                os.environ | {"TMPDIR": folder},
            )
            if backend == "cpu" and done.returncode in (BROKEN_SETUP, UNSUPPORTED):
                rung.skipped[backend] = done.stderr.strip()
            elif done.returncode != 0:
                rung.failure = (
                    f"{done.stdout}{done.stderr}{rung.source}: error: it does not compile"
                )
            return program if done.returncode == 0 else None

        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            with busy("Compiling"):
                built = list(pool.map(link, jobs))
        finally:
            pool.shutdown(cancel_futures=True)
        yield [(rung, program) for (rung, _), program in zip(jobs, built, strict=True) if program]


def _read_lines(path: Path) -> list[Json]:
    text = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]
