"""Gradescope's autograder: the zip, and the two steps that its scripts run."""

import json
import stat
from dataclasses import asdict, replace
from pathlib import Path

from workbook.base.errors import SetupError, UsageError
from workbook.base.files import write_whole, write_zip
from workbook.base.paths import ROOT
from workbook.base.untyped import Json
from workbook.base.version import STAMP, version
from workbook.course import (
    archives,
    batch,
    gradescope_results,
    reports,
    sandbox,
    settings,
    store,
    unpacking,
)
from workbook.course.grader import Grader
from workbook.course.gradescope_results import Outcome
from workbook.course.marks import mark_lab
from workbook.course.pages import TEMPLATES
from workbook.course.records import ungraded
from workbook.course.sandbox import Sandbox
from workbook.course.settings import Assignment, Course, Limits
from workbook.course.statuses import GRADED
from workbook.model import copies
from workbook.model.labs import Lab, find_lab, solution_of
from workbook.terminal.console import out
from workbook.tools import build, nvcc_wheels, pipeline
from workbook.tools.nvcc import Nvcc

# The smallest container has 768 MB, and the grader itself must live to write the result.
STUDENTS_MEMORY_MB = 512
SPARE_SECONDS = 30


def write_autograder(
    path: Path, course_file: Path | None, lab_words: list[str], seed: int | None, minutes: int
) -> None:
    if path.suffix.lower() != ".zip" or path.is_dir():
        raise UsageError(f"the autograder is a file whose name ends in .zip, not {path}")
    whole = settings.load(course_file, lab_words)
    course = whole.code_only()
    for assignment in course.assignments:
        if assignment.speed or not build.supports(assignment.lab, "cpu"):
            what = "the speed target of lab" if assignment.speed else "lab"
            raise UsageError(f"{what} {assignment.lab.number} needs a GPU, and Gradescope has none")

    sources = copies.contents(course.labs, with_solutions=False, with_hidden_checks=True)
    for lab in course.labs:
        sources |= {Path("solutions", lab.name, f): solution_of(lab) / f for f in lab.files}
    files = {f"workbook/{name}": source.read_bytes() for name, source in sources.items()}
    for name in ("setup.sh", "run_autograder"):
        script = TEMPLATES.get_template(name).render(seconds=60 * minutes - SPARE_SECONDS)
        files[name] = script.encode()
    # Not the course file itself, which may hold private questions and their answers.
    facts = {
        "format": store.FORMAT,
        "version": version(),
        "labs": [lab.name for lab in course.labs],
        "points": [assignment.points for assignment in course.assignments],
        "limits": asdict(course.limits),
        "nvcc": course.wants_nvcc,
        "seed": store.new_seed() if seed is None else seed,
    }
    files["autograder.json"] = json.dumps(facts).encode()
    files[f"workbook/{STAMP}"] = version().encode()
    write_zip(path, files)
    _say_what_to_set(path, whole)


def _say_what_to_set(path: Path, course: Course) -> None:
    for_code = course.code_only().max_score
    out.print(f"Wrote {path}. Set the assignment's autograder points to {for_code:g}.")
    if written := round(course.max_score - for_code, 2):
        out.print(f"Written answers carry {written:g} more: add those under Manual Grading.")
    if any(assignment.due for assignment in course.assignments):
        out.print("Due dates and late penalties are not in the zip: Gradescope has its own.")
    for lab in course.labs:
        if lab.hidden_checks:
            out.print(f"Lab {lab.number} has hidden checks, so its score waits for the due date.")
    out.print("It holds the solutions and the seed: keep it from students.")


def set_up(base: Path) -> None:
    """Builds the judges and proves them, so that a faulty autograder never gets its image."""
    course, facts = _read_settings(base)
    judges = {lab.name: pipeline.prepare(lab, "cpu") for lab in course.labs}
    nvcc, warning = batch.choose_nvcc(course, "cpu")
    seen_by = reports.describe_nvcc(nvcc.version if nvcc else None)
    out.print(f"warning: {warning}" if warning else seen_by)
    graders = _graders(course, judges, _sandbox(base, course, nvcc), facts["seed"], nvcc)
    if ROOT.is_relative_to(base.resolve()):  # A benchmark runs this step in a checkout.
        needed = {path for it in graders for path in it.needs(it.judges["cpu"] or [])}
        # A compiler stops at a folder of its search path that it cannot enter.
        passable = {lab.folder for lab in course.labs}
        _close_all_but(ROOT, {ROOT / "common", nvcc_wheels.FOLDER, *needed}, passable)
    for grader in graders:
        grader.prove()
        out.print(f"The solution of lab {grader.assignment.lab.number} passes.")
    # An image rounds its files' times, after which Ninja might build everything again.
    write_whole(base / "source" / "judges.json", json.dumps(judges))
    write_whole(base / "source" / "nvcc.json", json.dumps(nvcc and [str(nvcc.path), nvcc.version]))


def _close_all_but(folder: Path, needed: set[Path], passable: set[Path]) -> None:
    """Leaves other users what bubblewrap would show them, and so no check, judge or hint."""
    for path in folder.iterdir():
        if path in needed or path.is_symlink():
            continue
        if any(kept.is_relative_to(path) for kept in needed | passable):
            _close_all_but(path, needed, passable)
        else:
            path.chmod(path.stat().st_mode & stat.S_IRWXU)


def run(base: Path) -> None:
    course, facts = _read_settings(base)
    judges = json.loads((base / "source" / "judges.json").read_bytes())
    chosen = json.loads((base / "source" / "nvcc.json").read_bytes())
    nvcc = Nvcc(Path(chosen[0]), chosen[1]) if chosen else None
    confined = _sandbox(base, course, nvcc)
    out.print(f"Workbook {facts['version']} confines student code by {confined.name}.")
    entries = archives.list_folder(base / "submission")
    works = unpacking.select(entries, course.labs, confined.limits)

    outcomes: dict[Lab, Outcome] = {}
    for assignment in course.assignments:
        lab, work = assignment.lab, works[assignment.lab]
        unfinished = mark_lab(assignment, work, ungraded("the autograder ran out of time"))
        has_preview = lab.hidden_checks and work.status == GRADED
        outcomes[lab] = Outcome(work, unfinished, unfinished if has_preview else None)

    def save() -> None:
        about = (confined.name, nvcc.version if nvcc else None, facts["version"])
        results = gradescope_results.to_json([*outcomes.values()], *about)
        write_whole(base / "results" / "results.json", json.dumps(results, indent=1))

    save()
    graders = _graders(course, judges, confined, facts["seed"], nvcc)
    waiting = []
    for grader in graders:
        outcome = outcomes[grader.assignment.lab]
        if outcome.work.status != GRADED:
            continue
        first = _without_hidden(grader) if outcome.preview else grader
        mark = mark_lab(grader.assignment, outcome.work, first.grade(outcome.work.files))
        if outcome.preview:
            outcome.preview = mark
        # Code that fails every stage reaches no hidden check, and may be slow to fail again.
        has_failed = mark.status == GRADED and all(stage.failure for stage in mark.stages)
        if outcome.preview and not has_failed:
            waiting.append((grader, outcome))
        else:
            outcome.mark = mark
        save()
    # All that is shown at once is now settled. So nothing that the code prints, stores or breaks
    # during a hidden check can reach it.
    for grader, outcome in waiting:
        outcome.mark = mark_lab(grader.assignment, outcome.work, grader.grade(outcome.work.files))
        save()


def _graders(
    course: Course,
    judges: dict[str, pipeline.Judges],
    confined: Sandbox,
    seed: int,
    nvcc: Nvcc | None,
) -> list[Grader]:
    graders = [
        Grader(assignment, judges[assignment.lab.name], confined, seed, "cpu", nvcc=nvcc)
        for assignment in course.assignments
    ]
    if confined.has_bubblewrap or not any(lab.hidden_checks for lab in course.labs):
        return graders
    if not confined.has_own_user:
        raise SetupError("students' code could read the hidden checks: run the autograder as root")
    # The code is given a hidden check's inputs, and could send them home.
    return [_with_option(grader, "--no-network") for grader in graders]


def _without_hidden(grader: Grader) -> Grader:
    """With no points at stake, a stage that has only hidden checks may go unjudged."""
    unscored = replace(grader.assignment, points=(0,) * len(grader.assignment.points))
    return replace(_with_option(grader, "--without-hidden"), assignment=unscored)


def _with_option(grader: Grader, option: str) -> Grader:
    return replace(grader, judges={"cpu": [*(grader.judges["cpu"] or []), option], "gpu": None})


def _read_settings(base: Path) -> tuple[Course, Json]:
    facts = json.loads((base / "source" / "autograder.json").read_bytes())
    pairs = zip(facts["labs"], facts["points"], strict=True)
    assignments = tuple(Assignment(find_lab(name), tuple(points)) for name, points in pairs)
    return Course(assignments, Limits(**facts["limits"]), wants_nvcc=facts["nvcc"]), facts


def _sandbox(base: Path, course: Course, nvcc: Nvcc | None) -> Sandbox:
    limits = replace(course.limits, memory_mb=min(course.limits.memory_mb, STUDENTS_MEMORY_MB))
    return sandbox.choose(limits, secret=(base / "source",), nvcc=nvcc.path if nvcc else None)
