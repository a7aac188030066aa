"""Times a student's work beside its peer, with the program of `workbook bench`, in the sandbox."""

import json
import math
import os
from dataclasses import dataclass
from pathlib import Path

from workbook.base.errors import BROKEN_SETUP, WRONG_USAGE, SetupError
from workbook.base.untyped import Json
from workbook.course import watchdog
from workbook.course.cards import Cards
from workbook.course.cells import Cell
from workbook.course.records import Speed
from workbook.course.sandbox import Sandbox
from workbook.course.settings import SpeedTarget
from workbook.model.labs import Lab
from workbook.tools import bench

MOST_SECONDS = 300
LIMITED = ("prlimit", "--core=0", f"--fsize={256 << 20}")


@dataclass(frozen=True)
class Rig:
    lab: Lab
    judge: list[str]  # The GPU judge's command, which has the lab's flags.
    readable: list[Path]
    sandbox: Sandbox
    cards: Cards


def measure(rig: Rig, target: SpeedTarget, cell: Cell) -> Speed:
    """The `share` of the peer's speed, or the `failure` that leaves the student without one."""
    readable = [*rig.readable, *bench.harness("gpu", rig.lab)]
    prefix = [*rig.sandbox.prefix(cell, readable, with_gpu=True), *LIMITED]
    program = cell.scratch / "bench"
    link = bench.link_command(bench.Rung.of(rig.lab, Path(rig.lab.name)), rig.judge, "gpu", program)
    done = watchdog.run([*prefix, *link], cell, rig.sandbox.limits, MOST_SECONDS, {})
    if done.status != 0:
        raise SetupError(f"it could not be built for timing: {done.stderr[:1000]}")

    # Read through a descriptor, since student code could put a link in the file's place.
    report = cell.scratch / "bench.jsonl"
    report.unlink(missing_ok=True)
    with report.open("x+", errors="replace") as lines, rig.cards.take(alone=True) as environment:
        os.fchmod(lines.fileno(), 0o666)
        command = [*prefix, str(program), "--out", str(report)]
        command += [str(target.size)] if target.size else []
        done = watchdog.run(command, cell, rig.sandbox.limits, MOST_SECONDS, environment)
        written = lines.read(1 << 16)
    if done.status in (WRONG_USAGE, BROKEN_SETUP):
        raise SetupError(f"it could not be timed: {done.stderr[:1000]}")
    return summarise(written if done.status == 0 else "")


def summarise(lines: str) -> Speed:
    try:
        card, *timings = map(json.loads, lines.splitlines())
        speed = _slowest_case(timings) if "case" in timings[0] else _slowest_product(timings)
        if math.isfinite(speed["share"]) and all(timing["correct"] for timing in timings):
            speed["gpu"] = str(card["gpu"])
            return speed
    except (ValueError, LookupError, TypeError, ArithmeticError):
        pass
    return {"share": 0, "failure": "the timed run ended early, or its result was wrong"}


def _slowest_product(timings: list[Json]) -> Speed:
    """A lab with several element types is as fast as its slowest."""
    slowest = min(timings, key=lambda timing: timing["tflops"] / timing["cublas_tflops"])
    own, cublas = float(slowest["tflops"]), float(slowest["cublas_tflops"])
    return Speed(share=own / cublas, tflops=own, cublas_tflops=cublas, failure="")


def _slowest_case(timings: list[Json]) -> Speed:
    """Of those for which the lab's page has a target, if it has any."""
    counted = [timing for timing in timings if timing["target_share"]] or timings
    slowest = min(counted, key=lambda timing: timing["share"])
    return Speed(
        share=float(slowest["share"]),
        rate=float(slowest["rate"]),
        peer_rate=float(slowest["peer_rate"]),
        case=str(slowest["case"]),
        peer=str(slowest["peer"]),
        unit=str(slowest["unit"]),
        failure="",
    )
