"""Make the zip to hand in, and say what it will score."""

import argparse
import re
from pathlib import Path

from workbook.base.errors import BROKEN_SETUP, PASSED, SetupError, UsageError, WorkbookError
from workbook.base.files import write_zip
from workbook.base.paths import command_line, short
from workbook.commands.check import check
from workbook.model.labs import Lab, find_lab
from workbook.model.results import LabResult
from workbook.terminal.console import out, print_diagnostics
from workbook.tools import nvcc, pipeline

QUOTED_INCLUDE = re.compile(rb'^\s*#\s*include\s*"([^"\n\0]+)"', re.MULTILINE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labs", nargs="+", metavar="LAB")
    parser.add_argument("--out", type=Path, metavar="FILE.zip", help="default: as in lab04.zip")
    parser.add_argument(
        "--attach",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a PDF or picture to take along, besides those in the lab's folder; may be repeated",
    )


def main(arguments: argparse.Namespace) -> int:
    labs = sorted({*map(find_lab, arguments.labs)}, key=lambda lab: lab.name)
    path = arguments.out or Path(f"lab{'-'.join(lab.number for lab in labs)}.zip")
    if path.suffix.lower() != ".zip" or path.is_dir():
        raise UsageError(f"--out takes a file whose name ends in .zip, not {path}")
    if arguments.attach and len(labs) > 1:
        raise UsageError("--attach goes with one lab: put each file in its own lab's folder")
    files = {name: data for lab in labs for name, data in _files_of(lab, arguments.attach).items()}

    # The zip comes first, so that a broken set-up never makes a student miss a deadline.
    write_zip(path, files)
    out.print(f"Wrote {path}, which holds {', '.join(files)}\n")

    status = PASSED
    for lab in labs:
        try:
            _predict(lab, check(pipeline.Job(lab, short(lab.folder), arguments.backend)))
        except SetupError as problem:
            print_diagnostics(f"error: lab {lab.number} is in the zip, but unchecked: {problem}")
            status = BROKEN_SETUP
    out.print(
        "\nThat is for the code, by this copy's checks. Your instructor may have more of them."
    )
    out.print(f"Hand in {path} as your instructor has asked. Nothing has been sent.")
    return status


def _files_of(lab: Lab, attached: list[Path]) -> dict[str, bytes]:
    """Chosen and vetted as the class's grader will do it."""
    # Here, so that the other commands start fast.
    from workbook.course import archives, attachments, selection, statuses
    from workbook.course.work import ANSWERS, NOT_UTF8

    for path in attached:
        if not path.is_file() or not attachments.is_one(path.name):
            kinds = ", ".join(attachments.SUFFIXES)
            raise UsageError(f"--attach takes a file that exists and ends in {kinds}, not {path}")
    paths = [path for path in sorted(lab.folder.iterdir()) if path.is_file()]
    answers = [path for path in paths if "answers" in path.name.lower()]
    own = [path for path in paths if path.name in lab.files or path in answers] + attached
    others = [
        lab.folder / entry.path
        for entry in archives.list_folder(lab.folder)
        if not (entry.kind == "folder" or entry.is_hidden or entry.is_by_product)
    ]
    own += [path for path in others if attachments.is_one(path.name) and path.is_file()]
    # A student's file may be a link to their work elsewhere.
    entries = (archives.Entry((lab.name, p.name), 0, archives.opener(p)) for p in own)
    work = selection.select(entries, [lab])[lab]
    if work.status == statuses.NOT_GRADED or work.answers_problem:
        raise WorkbookError(work.reason or work.answers_problem)
    for name in lab.files:
        if name not in work.files:
            raise WorkbookError(f"{short(lab.folder / name)} does not exist")
        _refuse_own_headers(lab, name, work.files[name])
    files = work.files | work.attachments
    if work.has_lost_letters:
        print_diagnostics(f"warning: {NOT_UTF8} to a reader: save them as UTF-8")
        files |= {path.name: path.read_bytes() for path in answers}
    elif work.answers.strip():
        files[ANSWERS] = work.answers.encode()
    elif not work.attachments:
        print_diagnostics(f"warning: there are no written answers in {short(lab.folder / ANSWERS)}")
    for path in others:
        is_taken = path in own and f"{lab.name}/{path.name}" not in work.unread
        if attachments.may_hold_answers(path.name) and not is_taken:
            print_diagnostics(f"warning: {short(path)} is left out: to hand it in, make it a PDF")
    return {f"{lab.name}/{name}": data for name, data in files.items()}


def _refuse_own_headers(lab: Lab, name: str, source: bytes) -> None:
    """The file would pass here, and not compile for the instructor."""
    for included in QUOTED_INCLUDE.findall(source):
        header = lab.folder / included.decode(errors="replace")
        is_handed_in = header.parent == lab.folder and header.name in lab.files
        if header.is_file() and header not in lab.given_headers and not is_handed_in:
            raise WorkbookError(
                f"{short(lab.folder / name)} includes {short(header)}, but only "
                f"{', '.join(lab.files)} is graded: move that code into it"
            )


def _predict(lab: Lab, result: LabResult) -> None:
    unjudged = [stage for stage in result.stages if stage.status == "not run"]
    bound = "at least " if unjudged else ""
    out.print(
        f"Lab {lab.number}, {lab.title}: will score {bound}{result.score}/{result.max_score}",
        style="bold",
    )
    for stage in result.stages:
        if stage.status != "passed" or stage.fails_on_gpu_alone:
            status = "fails on the GPU" if stage.fails_on_gpu_alone else stage.status
            reason = f" ({stage.verdict['reason']})" if stage.verdict["reason"] else ""
            out.print(f"  stage {stage.stage.number}, {stage.stage.name}: {status}{reason}")
    if result.is_unseen_by_nvcc:
        out.print(f"  {nvcc.not_seen_notice()}", style="yellow")
    if result.first_failure:
        out.print(f"  To see what fails, run {command_line('check', lab.short_number)}")
