"""A judge's JSON, as tests/grading/judge writes it, and the two parts that no judge can write."""

from typing import Literal, TypedDict

Status = Literal["passed", "failed", "not started", "not run"]


class Note(TypedDict):
    file: str  # Empty if it has no place.
    line: int
    message: str


class Finding(Note):
    kind: str
    notes: list[Note]
    text: str


class _Killed(TypedDict, total=False):
    killed: bool  # From outside. Only whoever confines the code can tell whose fault that was.


class Failure(_Killed):
    check: str
    file: str
    shape: str
    findings: list[Finding]  # Never empty.
    cells: list[str]
    output: str
    text: str


class _Launched(TypedDict, total=False):
    kernels: list[str]  # Those that its checks launched. Release 1.0.0 did not say.


class _Hidden(TypedDict, total=False):
    hidden_checks: list[str]  # All that it has. Each name ends in " (hidden)", here and elsewhere.
    only_hidden: bool  # It was not run, since it has no other checks and those were not at hand.


class StageVerdict(_Launched, _Hidden):
    number: int
    status: Status
    reason: str  # Why it was not run.
    needs_cpu_backend: bool
    passed_checks: list[str]
    warnings: list[Finding]
    failure: Failure | None


class Verdict(TypedDict):
    format: int
    lab: str
    backend: str
    device: str
    seed: int
    seen_by_nvcc: bool
    broken: str  # If it is not empty, there are no stages.
    waste: Finding | None
    stages: list[StageVerdict]


def not_run(number: int, reason: str) -> StageVerdict:
    """For a stage that has no judge on this machine."""
    return StageVerdict(
        number=number,
        status="not run",
        reason=reason,
        needs_cpu_backend=False,
        passed_checks=[],
        warnings=[],
        failure=None,
    )


def blamed_on(failure: Failure, kind: str, message: str) -> Failure:
    """The same failure, with a cause that the judge could not see in place of its findings."""
    text = f"error: {kind}: {message}"
    cause = Finding(kind=kind, file="", line=0, notes=[], message=message, text=text)
    return {**failure, "text": text, "findings": [cause]}
