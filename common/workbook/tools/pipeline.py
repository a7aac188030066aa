"""From a lab, a source folder, a back end and a seed to a result. All grading goes through here."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbook.base import processes
from workbook.base.errors import SetupError
from workbook.model.labs import Lab
from workbook.model.results import LabResult, StageResult
from workbook.model.verdicts import (
    Verdict,
    not_run,
)
from workbook.tools import build, gpu, nvcc
from workbook.tools.build import Backend
from workbook.tools.nvcc import Nvcc

DEFAULT_SEED = 1


@dataclass(frozen=True)
class Job:
    lab: Lab
    source: Path
    backend: Backend | None = None  # None: the CPU back end grades, and then a GPU confirms.
    seed: int = DEFAULT_SEED
    stages: Sequence[int] = ()  # All of them, if empty.
    nvcc: Nvcc | None = None  # It compiles beside the CPU back end, and has the last word.
    may_use_cache: bool = False  # Of nvcc's answers. Only for the user's own code.


# The judge's command for a back end, or None where the lab cannot use that one.
Judges = dict[Backend, list[str] | None]


def prepare(lab: Lab, backend: Backend | None) -> Judges:
    """Builds the judges that a job will need. A class's jobs can share the answer."""
    judges: Judges = {"cpu": None, "gpu": None}
    if backend != "gpu":
        judges["cpu"] = build.judge_command(lab, "cpu")
    # A lab that needs a GPU is at least compiled where there is only nvcc.
    could_compile = judges["cpu"] is None and gpu.nvcc() is not None
    if backend == "gpu" or (backend is None and (could_compile or gpu.is_usable())):
        try:
            judges["gpu"] = build.judge_command(lab, "gpu")
        except SetupError:
            if judges["cpu"] is None:
                raise
    return judges


def with_nvcc(job: Job, judges: Judges) -> Job:
    """The same job of the user's own, with this machine's nvcc if it has one or can fetch one."""
    return replace(job, nvcc=nvcc.find(), may_use_cache=True) if judges["cpu"] else job


def run_judge(command: list[str]) -> Verdict:
    done = processes.capture(command)
    return read_verdict(done.stdout, done.returncode, done.stderr)


def read_verdict(stdout: str, status: int, stderr: str) -> Verdict:
    if not stdout.endswith("\n"):
        raise SetupError(f"the judge ended with status {status}: {stderr.strip()}")
    verdict: Verdict = json.loads(stdout)
    if verdict["broken"]:
        raise SetupError(verdict["broken"])
    return verdict


def grade(job: Job, judges: Judges, run: Callable[[list[str]], Verdict] = run_judge) -> LabResult:
    """`run` may add options of its own to the judge's command, such as a sandbox."""

    def judge(command: list[str], stages: Sequence[int]) -> LabResult:
        options = [f"--source={job.source}", f"--seed={job.seed}", "--json"]
        options += _about_checks(job.lab)
        if job.nvcc:
            options.append(f"--nvcc={job.nvcc.path}")
            options += [f"--nvcc-cache={nvcc.CACHE}"] if job.may_use_cache else []
        verdict = run([*command, *options, *(f"--stage={stage}" for stage in stages)])
        _require_stages(job.lab, stages, verdict)
        results = [
            StageResult(job.lab.stage(stage["number"]), stage) for stage in verdict["stages"]
        ]
        result = LabResult(
            job.lab, job.source, job.seed, verdict["backend"], verdict["device"], results
        )
        compiler = job.nvcc if verdict["backend"] == "cpu" else nvcc.at(gpu.nvcc())
        return replace(
            result, nvcc=compiler.version if compiler else None, waste=verdict.get("waste")
        )

    on_cpu, on_gpu = judges["cpu"], judges["gpu"]
    if on_cpu is None:
        return judge(on_gpu, job.stages) if on_gpu else _not_run(job)

    result = judge(on_cpu, job.stages)
    judged = (stage for stage in result.stages if not stage.is_only_hidden)
    unfailed = [stage.stage.number for stage in judged if stage.failure is None]
    if on_gpu is None:
        if job.backend is None and gpu.first_card() is not None:
            return replace(result, gpu_problem="nvcc is missing, or cannot build the runner")
        return result
    if not unfailed:
        return result
    try:
        return _combine(result, judge(on_gpu, unfailed))
    except SetupError as problem:
        return replace(result, gpu_problem=str(problem))


def _about_checks(lab: Lab) -> list[str]:
    """With these, the judge can tell that a check would go unused, or that a stage has none."""
    options = [f"--last-stage={len(lab.stages)}"]
    if lab.hidden_checks:
        return [*options, "--expect-hidden"]
    # In a handout, a stage with no check has hidden ones: beside the solution it would be an error.
    return options if lab.solution.is_dir() else [*options, "--without-hidden"]


def _require_stages(lab: Lab, asked: Sequence[int], verdict: Verdict) -> None:
    """A stage with no check must not drop out of the score unnoticed."""
    wanted = {*asked} or {stage.number for stage in lab.stages}
    if odd := wanted ^ {stage["number"] for stage in verdict["stages"]}:
        raise SetupError(
            f"stage {min(odd)} of {lab.name} must be both in its lab.toml and in its checks"
        )


def _combine(on_cpu: LabResult, on_gpu: LabResult) -> LabResult:
    second = {stage.stage.number: stage.verdict for stage in on_gpu.stages}
    stages = []
    for stage in on_cpu.stages:
        verdict = second.get(stage.stage.number)
        # What the CPU back end cannot run, the GPU decides.
        if verdict and stage.status == "not run" and verdict["status"] != "not run":
            stages.append(replace(stage, verdict=verdict))
        else:
            stages.append(replace(stage, gpu_verdict=verdict))
    return replace(on_cpu, stages=stages, gpu_device=on_gpu.device)


def _not_run(job: Job) -> LabResult:
    stages = [
        StageResult(stage, not_run(stage.number, "this lab needs a GPU and nvcc"))
        for stage in job.lab.stages
        if not job.stages or stage.number in job.stages
    ]
    return LabResult(job.lab, job.source, job.seed, job.backend or "gpu", "", stages)
