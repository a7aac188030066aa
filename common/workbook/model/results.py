"""A graded lab: the judge's verdicts, with the names and points of lab.toml."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from workbook.base.errors import BROKEN_SETUP, FAILED, PASSED
from workbook.model.labs import Lab, Stage
from workbook.model.verdicts import (
    Failure,
    Finding,
    StageVerdict,
    Status,
)


class StageJson(StageVerdict):
    name: str
    score: float
    max_score: float
    gpu: StageVerdict | None


class LabJson(TypedDict):
    """In a record from release 1.0.0, `nvcc` and `waste` are absent."""

    lab: str
    source: str
    seed: int
    backend: str
    device: str
    gpu_device: str
    gpu_problem: str
    nvcc: str | None
    waste: Finding | None
    passed: bool
    score: float
    max_score: float
    stages: list[StageJson]


class CheckJson(TypedDict):
    format: int
    passed: bool
    score: float
    max_score: float
    labs: list[LabJson]


@dataclass(frozen=True)
class StageResult:
    stage: Stage
    verdict: StageVerdict  # The judge's, on the back end that grades.
    gpu_verdict: StageVerdict | None = None  # Its second, on a GPU, for a stage that had passed.

    @property
    def status(self) -> Status:
        return self.verdict["status"]

    @property
    def score(self) -> float:
        return self.stage.points if self.status == "passed" else 0

    @property
    def is_unmeasured(self) -> bool:
        """Its results are right on a GPU, which cannot judge the technique that it asks for."""
        return self.verdict["needs_cpu_backend"]

    @property
    def is_only_hidden(self) -> bool:
        """Nothing in this copy can judge it, and nothing is wrong with that."""
        return self.verdict.get("only_hidden", False)

    @property
    def fails_on_gpu_alone(self) -> bool:
        return self.gpu_verdict is not None and self.gpu_verdict["failure"] is not None

    @property
    def failure(self) -> Failure | None:
        verdict = self.gpu_verdict if self.gpu_verdict and self.fails_on_gpu_alone else self.verdict
        return verdict["failure"]

    def to_json(self) -> StageJson:
        return {
            "name": self.stage.name,
            "score": self.score,
            "max_score": self.stage.points,
            **self.verdict,
            "gpu": self.gpu_verdict,
        }


@dataclass(frozen=True)
class LabResult:
    lab: Lab
    source: Path
    seed: int
    backend: str
    device: str
    stages: list[StageResult]
    gpu_device: str = ""  # The card of the second run.
    gpu_problem: str = ""  # Why a card that is present could not be used.
    nvcc: str | None = None  # The version that has seen the code.
    waste: Finding | None = None  # On code that is right but far too slow. It costs nothing.
    symptoms_only: bool = False  # Its failures have lost their lines and causes.

    @property
    def score(self) -> float:
        return sum(stage.score for stage in self.stages)

    @property
    def max_score(self) -> float:
        return sum(stage.stage.points for stage in self.stages)

    @property
    def is_unseen_by_nvcc(self) -> bool:
        return self.backend == "cpu" and self.nvcc is None and not self.gpu_device

    @property
    def first_failure(self) -> StageResult | None:
        return next((stage for stage in self.stages if stage.failure), None)

    @property
    def exit_status(self) -> int:
        if self.first_failure:
            return FAILED
        # With --backend gpu, the user has chosen to go without what only the CPU can measure.
        is_complete = all(
            stage.status == "passed" or stage.is_unmeasured or stage.is_only_hidden
            for stage in self.stages
        )
        has_run = any(stage.verdict["passed_checks"] for stage in self.stages)
        return PASSED if is_complete and has_run else BROKEN_SETUP

    def to_json(self) -> LabJson:
        return {
            "lab": self.lab.name,
            "source": str(self.source),
            "seed": self.seed,
            "backend": self.backend,
            "device": self.device,
            "gpu_device": self.gpu_device,
            "gpu_problem": self.gpu_problem,
            "nvcc": self.nvcc,
            "waste": self.waste,
            "passed": self.exit_status == PASSED,
            "score": self.score,
            "max_score": self.max_score,
            "stages": [stage.to_json() for stage in self.stages],
        }
