"""Grades one student's files for one lab, in a sandbox, through the one pipeline."""

import json
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from workbook.base.errors import SetupError
from workbook.base.paths import BUILD
from workbook.base.text import describe
from workbook.base.version import version
from workbook.course import record_shape, speed, watchdog
from workbook.course.cards import Cards
from workbook.course.cells import Cell
from workbook.course.records import Record
from workbook.course.sandbox import Sandbox
from workbook.course.settings import Assignment
from workbook.model import own_folder
from workbook.model.labs import solution_of
from workbook.model.results import LabResult
from workbook.model.verdicts import (
    Failure,
    Verdict,
    blamed_on,
)
from workbook.tools import pipeline
from workbook.tools.build import Backend, option_values
from workbook.tools.nvcc import Nvcc

# The judge's limit is on address space, of which the CPU back end reserves far more than it uses.
RESERVED_MB = 2048
LEAST_FREE_DISK = 32 << 20
MOST_SECONDS_FOR_EACH_SECOND = 180  # By the clock, for a whole lab, against the limit for a call.
DAMAGED_VERDICT = "the judge's verdict is cut off or damaged"


@dataclass
class Grader:
    assignment: Assignment
    judges: pipeline.Judges
    sandbox: Sandbox
    seed: int
    backend: Backend | None = None
    cards: Cards = field(default_factory=lambda: Cards([]))
    nvcc: Nvcc | None = None

    def prove(self) -> str:
        """Raises SetupError unless the solution gets every point. Returns a warning, if any."""
        lab = self.assignment.lab
        record = self.grade({name: (solution_of(lab) / name).read_bytes() for name in lab.files})
        result, timed = record["result"], record["speed"]
        stages = result["stages"] if result else []
        faults = [record["problem"], *(s["failure"]["text"] for s in stages if s["failure"])]
        if (fault := next(filter(None, faults), "")) or result is None:
            kinds = {it["kind"] for s in stages if s["failure"] for it in s["failure"]["findings"]}
            if self.nvcc and (result is None or "compile-error" in kinds):
                fault += (
                    "\nIn the course file, add nvcc's folders to `visible`, or set nvcc = false"
                )
            raise SetupError(f"the solution of lab {lab.number} does not pass here: {fault}")
        if timed and (fault := timed["failure"]):
            raise SetupError(f"the solution of lab {lab.number} cannot be timed here: {fault}")

        on_gpu = [stage["gpu"] for stage in stages if stage["gpu"]]
        troubles = [result["gpu_problem"]]
        troubles += [verdict["failure"]["text"] for verdict in on_gpu if verdict["failure"]]
        troubles += [verdict["reason"] for verdict in on_gpu if not verdict["needs_cpu_backend"]]
        if trouble := next(filter(None, troubles), ""):
            # A card that fails the solution would flag the whole class, so go without it.
            if result["gpu_problem"] or len(on_gpu) == len(stages):
                self.judges, self.backend = {"cpu": self.judges["cpu"], "gpu": None}, "cpu"
            return f"lab {lab.number} is not confirmed on the GPU: {trouble}"
        target = self.assignment.speed
        if target and timed and (share := timed["share"]) < target.share:
            return f"the solution of lab {lab.number} misses the speed target, at {share:.0%}"
        return ""

    def grade(self, files: Mapping[str, bytes]) -> Record:
        """Whatever goes wrong is the record's `problem`, and costs no other student a grade."""
        record = Record(
            result=None, speed=None, isolation=self.sandbox.name, workbook=version(), problem=""
        )
        lab = self.assignment.lab
        try:
            with self.sandbox.cell() as cell:
                source = cell.folder / lab.name
                source.mkdir()
                source.chmod(0o755)
                for name, data in files.items():
                    (source / name).write_bytes(data)
                    (source / name).chmod(0o644)
                # With stages named, a lab's files compile one at a time.
                stages = [stage.number for stage in lab.stages]
                job = pipeline.Job(lab, Path(lab.name), self.backend, self.seed, stages, self.nvcc)
                result = pipeline.grade(job, self.judges, lambda words: self._judge(words, cell))
                record["result"] = result.to_json()
                self._require_verdicts(result)
                has_failed = any(stage.verdict["failure"] for stage in result.stages)
                if (target := self.assignment.speed) and not has_failed:
                    record["speed"] = speed.measure(self._rig(), target, cell)
        except (SetupError, OSError) as error:
            record["problem"] = str(error) or describe(error)
        except Exception as error:
            record["problem"] = unforeseen(error)
        if not record_shape.is_sound({**record}, lab):
            record["result"], record["speed"] = None, None
            record["problem"] = record["problem"] or DAMAGED_VERDICT
        return record

    def _require_verdicts(self, result: LabResult) -> None:
        for stage, points in zip(result.stages, self.assignment.points, strict=True):
            if stage.status == "not run" and points:
                reason = result.gpu_problem or stage.verdict["reason"]
                raise SetupError(f"stage {stage.stage.number} was not run: {reason}")

    def _rig(self) -> speed.Rig:
        if self.judges["gpu"] is None:
            raise SetupError("the speed target needs a GPU and nvcc")
        judge = self.judges["gpu"]
        return speed.Rig(self.assignment.lab, judge, self.needs(judge), self.sandbox, self.cards)

    def needs(self, command: list[str]) -> list[Path]:
        """What a compiler must see. The build's own labs/ holds compiled solutions too."""
        adapters = [Path(value.split("=", 1)[1]) for value in option_values(command, "--file")]
        runner = Path(option_values(command, "--runner")[0])
        # The CPU runner is a thin archive, whose objects lie in a folder beside it.
        objects = [runner.with_name(f"{runner.name}.p")] if runner.suffix == ".a" else []
        return [BUILD / "common", runner, *objects, *adapters, *self.assignment.lab.given_headers]

    def _judge(self, command: list[str], cell: Cell) -> Verdict:
        limits, on_gpu = self.sandbox.limits, option_values(command, "--backend") == ["gpu"]
        prefix = self.sandbox.prefix(cell, self.needs(command), on_gpu)
        options = [f"--scratch={cell.scratch}", f"--seconds={limits.seconds}"]
        options += [f"--memory-mb={limits.memory_mb + RESERVED_MB}"]
        options += [f"--confine={word}" for word in prefix]
        seconds = MOST_SECONDS_FOR_EACH_SECOND * max(limits.seconds, 10)
        with ExitStack() as stack:
            # A lab that only a GPU can grade has floors on speed.
            is_timed = self.judges["cpu"] is None
            environment = stack.enter_context(self.cards.take(alone=is_timed)) if on_gpu else {}
            done = watchdog.run([*command, *options], cell, limits, seconds, environment)

        if shutil.disk_usage(cell.folder).free < LEAST_FREE_DISK:
            raise SetupError(f"the disk that holds {cell.folder.parent} is full")
        text = done.stdout
        for folder in (cell.folder, *own_folder.roots()):
            text = text.replace(json.dumps(f"{folder}/", ensure_ascii=False)[1:-1], "")
        verdict = _whole_verdict(text, done)
        for stage in verdict["stages"]:
            if stage["failure"]:
                cause = stage["failure"]["findings"][0]
                cause["message"] = cause["message"] or "it has no message"  # A pragma can do that.
                stage["failure"] = _with_kill_explained(stage["failure"], done.breach)
        return verdict


def unforeseen(error: Exception) -> str:
    return f"the grader failed on this submission ({describe(error)})"


def _whole_verdict(text: str, done: watchdog.Finished) -> Verdict:
    if text and not text.endswith("\n"):
        raise SetupError(f"{DAMAGED_VERDICT}, and its status is {done.status}")
    try:
        verdict = pipeline.read_verdict(text, done.status, done.stderr)
    except (ValueError, LookupError, TypeError) as error:
        raise SetupError(DAMAGED_VERDICT) from error
    if not record_shape.fits(verdict, Verdict):
        raise SetupError(DAMAGED_VERDICT)
    return verdict


def _with_kill_explained(failure: Failure, breach: watchdog.Breach | None) -> Failure:
    """The judge sees only that a process was killed. Unless we did it, the student is blameless."""
    was_killed = failure.pop("killed", False)  # It is settled here, so no record holds it.
    if breach and (was_killed or failure["findings"][0]["kind"] == "compile-error"):
        return blamed_on(failure, breach.kind, f"your code was stopped: {breach.message}")
    if was_killed:
        raise SetupError("a process was killed from outside, perhaps for lack of memory")
    return failure
