"""What is kept of grading one student's lab: the JSON of records/students/*/*/result.json."""

from typing import TypedDict

from workbook.model.results import LabJson


class _Timed(TypedDict, total=False):
    tflops: float
    cublas_tflops: float
    gpu: str
    # A workload has these in place of the first two, for its slowest case.
    case: str
    peer: str
    rate: float
    peer_rate: float
    unit: str


class Speed(_Timed):
    share: float  # Of cuBLAS's speed, or the peer's.
    failure: str  # If it is not empty, there are no figures.


class _Run(TypedDict, total=False):
    speed: Speed | None
    isolation: str
    workbook: str  # The version that graded it. Release 1.0.0 did not say.


class Record(_Run):
    result: LabJson | None
    problem: str  # If it is not empty, it is why `result` is no grade.


class StoredRecord(Record):
    format: int
    fingerprint: str


def ungraded(problem: str) -> Record:
    """The record of work that was never run."""
    return {"result": None, "problem": problem}
