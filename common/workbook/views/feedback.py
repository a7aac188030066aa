"""Shows a graded lab: the stages, one failure, and a way forward."""

from rich.text import Text

from workbook.base.paths import command_line, short
from workbook.model import debriefs, symptoms
from workbook.model.labs import Lab, all_labs
from workbook.model.results import LabResult, StageResult
from workbook.model.verdicts import (
    Failure,
)
from workbook.terminal.console import STATUS_STYLES, err, out, print_diagnostics
from workbook.terminal.nvcc_advice import with_advice
from workbook.terminal.titles import where, whose_code
from workbook.tools import nvcc
from workbook.tools.build import Backend


def show_result(result: LabResult, source_options: list[str], asked: Backend | None) -> None:
    """A repeat of this check needs `source_options`, such as --solution, and the back end asked."""
    lab = result.lab
    place = where(result.backend, result.device)
    if result.gpu_device:
        place += f", then on {where('gpu', result.gpu_device)}"
    out.print(
        f"Lab {lab.number}, {lab.title}: {whose_code(lab, result.source)} on {place}\n",
        style="bold",
    )
    width = max(len(stage.name) for stage in lab.stages)
    for stage in result.stages:
        out.print(_stage_line(stage, width))
    out.print(f"\nScore: {_score(result)}")

    has_checks = not all(stage.is_only_hidden for stage in result.stages)
    if result.is_unseen_by_nvcc:
        out.print(nvcc.not_seen_notice(), style="yellow")
    elif result.backend == "cpu" and result.nvcc and has_checks:
        out.print(f"nvcc {result.nvcc} has seen this code.", style="dim")
    _show_reasons(result)
    failed = result.first_failure
    if failed and failed.failure:
        options = source_options + (["--backend", asked] if asked else [])
        _show_failure(result, failed, failed.failure, options)
        return
    warnings = (warning["text"] for stage in result.stages for warning in stage.verdict["warnings"])
    for warning in dict.fromkeys(warnings):
        print_diagnostics(warning)
    if result.waste:
        print_diagnostics(f"{result.waste['text']}\nnote: this costs no points, only speed")
    if any(stage.is_unmeasured for stage in result.stages):
        _show_what_is_left(lab, source_options)
    elif result.score == lab.points and result.source == short(lab.folder):
        _show_next_step(lab)


def _score(result: LabResult) -> str:
    """Points that could not be judged are not lost points."""
    unjudged = sum(stage.stage.points for stage in result.stages if stage.status == "not run")
    if unjudged == result.max_score:
        return "cannot be judged here"
    rest = f", and {unjudged} more cannot be judged here" if unjudged else ""
    return f"{result.score}/{result.max_score - unjudged}{rest}"


def _stage_line(result: StageResult, width: int) -> Text:
    stage = result.stage
    score = "-" if result.status == "not run" else result.score
    line = Text.assemble(
        "  ",
        (f"{result.status:<11}", STATUS_STYLES[result.status]),
        f"  {stage.number}  {stage.name:<{width}}  {score}/{stage.points}",
    )
    if hidden := len(result.verdict.get("hidden_checks", [])):
        line.append(f"  with {hidden} hidden check{'s' * (hidden > 1)}", "dim")
    if result.fails_on_gpu_alone:
        line.append("  but it fails on the GPU", "red")
    return line


def _show_reasons(result: LabResult) -> None:
    for reason in dict.fromkeys(stage.verdict["reason"] for stage in result.stages):
        if reason:
            out.print(f"Not run: {reason}")
    skipped = (stage.gpu_verdict for stage in result.stages if stage.gpu_verdict)
    for reason in dict.fromkeys(v["reason"] for v in skipped if not v["needs_cpu_backend"]):
        if reason:
            out.print(f"Not run on the GPU: {reason}")
    if result.gpu_problem:
        out.print(f"Not run on the GPU: {result.gpu_problem}. Try {command_line('doctor')}")


def _show_failure(
    result: LabResult, stage: StageResult, failure: Failure, options: list[str]
) -> None:
    lab, number = result.lab, stage.stage.number
    if stage.status == "not started":
        out.print(
            f"\nStage {number} is not started. Read {short(lab.page)}, "
            f"then edit {result.source / failure['file']}."
        )
    err.print()
    print_diagnostics(with_advice(failure["text"]))
    if failure["output"]:
        print_diagnostics(f"\nYour code printed:\n{failure['output']}")

    out.print()
    if failure["findings"][0]["kind"] not in ("compile-error", "missing-file"):
        out.print(f"Failed check: {failure['check']}")
    if failure["shape"]:
        out.print(f"Smallest failing case: {failure['shape']}")
    again = ["check", lab.short_number, *options, "--stage", number, "--seed", result.seed]
    if result.symptoms_only and symptoms.is_withheld(failure):
        _show_way_to_the_cause(result, stage, failure["shape"])
    out.print(f"Again: {command_line(*again)}")
    if stage.stage.hints:
        out.print(f"Stuck? {command_line('hint', lab.short_number)}")


def _show_way_to_the_cause(result: LabResult, stage: StageResult, case: str) -> None:
    lab, arguments = result.lab, symptoms.driver_arguments(result.lab, stage.stage, case)
    if result.source != short(lab.folder):  # `run` takes no other folder.
        out.print("That is only the symptom. For the cause, add --explain.")
        return
    run, rest = ["run", lab.short_number], ["--", *arguments] if arguments else []
    backend = "gpu" if stage.fails_on_gpu_alone else "cpu"
    out.print(f"Find the cause: {command_line(*run, '--backend', backend, *rest)}")
    out.print(f"Step through it: {command_line(*run, '--gdb', *rest)}")


def _show_what_is_left(lab: Lab, source_options: list[str]) -> None:
    command = command_line("check", lab.short_number, *source_options)
    out.print(
        "\nThis is not a full pass: the results are right, but a GPU alone cannot judge technique "
        f"or find races. The CPU back end grades: {command}",
        style="yellow",
    )


def _show_next_step(lab: Lab) -> None:
    out.print(f"All stages pass. See it run: {command_line('run', lab.short_number)}")
    if debriefs.exists(lab):
        debrief = command_line("debrief", lab.short_number)
        out.print(f"Answer the page's questions, and then compare: {debrief}")
    track = [other for other in all_labs() if (other.after is None) == (lab.after is None)]
    if later := [other for other in track if other.name > lab.name]:
        out.print(f"Next: {short(later[0].page)}")
    opened = [other for other in all_labs() if other.opened_by == lab and other not in later]
    if opened:
        out.print(f"Or, on the second track: {short(opened[0].page)}")
