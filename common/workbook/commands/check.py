"""Grade labs, stage by stage."""

import argparse
from pathlib import Path

from workbook.base.errors import FAILED, PASSED, SetupError
from workbook.base.paths import short
from workbook.commands import options
from workbook.model import progress, symptoms
from workbook.model.labs import Lab, files_in, find_lab, source_folder
from workbook.model.results import CheckJson, LabResult
from workbook.terminal.console import busy, out, print_diagnostics, print_json
from workbook.tools import pipeline
from workbook.views.feedback import show_result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labs", nargs="+", metavar="LAB", help="its number, name or folder")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--solution", action="store_true", help="grade the solution")
    source.add_argument(
        "--from", dest="folder", type=Path, metavar="DIR", help="take the lab's files from DIR"
    )
    parser.add_argument("--stage", type=int, metavar="N", help="only this stage")
    parser.add_argument(
        "--seed",
        type=options.seed,
        default=pipeline.DEFAULT_SEED,
        metavar="N",
        help="other random data",
    )
    parser.add_argument(
        "--explain", action="store_true", help="name the cause, in a lab that gives only symptoms"
    )
    options.add_json(parser)


def main(arguments: argparse.Namespace) -> int:
    labs = dict.fromkeys(find_lab(word) for word in arguments.labs)
    jobs = [_job(lab, arguments) for lab in labs]
    results = []
    for job in jobs:
        result = check(job, arguments.explain)
        results.append(result)
        if not arguments.json:
            out.print("\n" if len(results) > 1 else "", end="")
            show_result(result, _source_options(arguments, job.source), job.backend)
        elif result.first_failure and result.first_failure.failure:
            print_diagnostics(result.first_failure.failure["text"])

    statuses = {result.exit_status for result in results}
    status = FAILED if FAILED in statuses else max(statuses)
    if arguments.json:
        report: CheckJson = {
            "format": 1,
            "passed": status == PASSED,
            "score": sum(result.score for result in results),
            "max_score": sum(result.max_score for result in results),
            "labs": [result.to_json() for result in results],
        }
        print_json(report)
    return status


def check(job: pipeline.Job, explain: bool = False) -> LabResult:
    """Grades, and records the result if it is the student's own work."""
    judges = pipeline.prepare(job.lab, job.backend)
    job = pipeline.with_nvcc(job, judges)
    digest = job.lab.digest(job.source)
    with busy(f"Checking lab {job.lab.number}"):
        result = pipeline.grade(job, judges)
    if job.source.resolve() == job.lab.folder.resolve():
        try:
            progress.record(result, digest, on_gpu_alone=job.backend == "gpu")
        except (SetupError, OSError) as problem:
            print_diagnostics(f"warning: your progress was not recorded: {problem}")
    return symptoms.of_result(result) if job.lab.symptoms_only and not explain else result


def _job(lab: Lab, arguments: argparse.Namespace) -> pipeline.Job:
    stages = [] if arguments.stage is None else [lab.stage(arguments.stage).number]
    source = source_folder(lab, arguments.solution)
    if arguments.folder is not None:
        source = short(files_in(arguments.folder, lab))
    return pipeline.Job(lab, source, arguments.backend, arguments.seed, stages)


def _source_options(arguments: argparse.Namespace, source: Path) -> list[str]:
    if arguments.folder:
        return ["--from", str(source)]
    return ["--solution"] if arguments.solution else []
