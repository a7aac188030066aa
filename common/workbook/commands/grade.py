"""Grade a whole class: a gradebook, a report, and feedback for each student."""

import argparse
import os
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.commands import options

MOST_JOBS = 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "submissions",
        type=Path,
        metavar="SUBMISSIONS",
        help="a folder with a subfolder or zip for each student, or a course site's download",
    )
    options.add_course(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the results")
    parser.add_argument(
        "--gradebook", type=Path, metavar="FILE.csv", help="the site's export, to fill in a copy"
    )
    parser.add_argument("--column", metavar="NAME", help="the gradebook's column for the grades")
    parser.add_argument(
        "--comments", metavar="NAME", help="its column for feedback, if not English"
    )
    parser.add_argument(
        "--roster", type=Path, metavar="FILE.csv", help="whose each repository is, and the groups"
    )
    parser.add_argument(
        "--again",
        nargs="+",
        default=[],
        metavar="STUDENT",
        help="grade these afresh, and take your own marks to be about their latest work",
    )
    cores = min(MOST_JOBS, len(os.sched_getaffinity(0)))
    parser.add_argument(
        "--jobs",
        type=options.whole_number(1, MOST_JOBS),
        default=cores,
        metavar="N",
        help="default: all cores",
    )
    parser.add_argument(
        "--isolation",
        choices=("bubblewrap", "user", "limits"),
        help="insist on this protection; default: the strongest that works",
    )
    parser.add_argument("--slurm", action="store_true", help="grade on a cluster, as a job array")
    parser.add_argument(
        "--sbatch",
        action="append",
        default=[],
        metavar="OPTION",
        help="passed on, as in --sbatch=--gres=gpu:1; may be repeated",
    )


def main(arguments: argparse.Namespace) -> int:
    from workbook.course import whole_class  # Here, so that the students' commands start fast.

    if (arguments.column or arguments.comments) and not arguments.gradebook:
        raise UsageError("--column and --comments go with --gradebook")
    if arguments.sbatch and not arguments.slurm:
        raise UsageError("--sbatch goes with --slurm")
    return whole_class.grade(arguments)
