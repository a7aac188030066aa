"""A student's progress: what the last checks found, and which hints have been shown."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from workbook.base.errors import SetupError
from workbook.base.files import locked, write_whole
from workbook.base.paths import STATE, short
from workbook.model.labs import Lab, Stage, all_labs
from workbook.model.results import LabResult, StageResult

FILE = STATE / "progress.json"
FORMAT = 1
UNMEASURED = "unmeasured"  # Unlike a stage that is "not run", it is still work to do.
HIDDEN = "hidden"  # Only the instructor's checks can judge it. It is no pass, and holds nothing up.


@dataclass
class StageProgress:
    status: str = "not started"
    digest: str = ""  # Of the lab's files when they got that status.
    hints_shown: int = 0


@dataclass
class Progress:
    labs: dict[str, dict[str, StageProgress]] = field(default_factory=dict)
    passed_before: list[str] = field(default_factory=list)  # Labs that passed, and then did not.

    def of(self, lab: Lab, stage: Stage) -> StageProgress:
        return self.labs.setdefault(lab.name, {}).setdefault(str(stage.number), StageProgress())

    def first_unpassed(self, lab: Lab) -> Stage | None:
        unpassed = (stage for stage in lab.stages if self.of(lab, stage).status != "passed")
        return min(unpassed, key=lambda stage: self.of(lab, stage).status == HIDDEN, default=None)

    def is_done(self, lab: Lab) -> bool:
        """Whether it passes all that a student can check."""
        return {self.of(lab, stage).status for stage in lab.stages} - {HIDDEN} == {"passed"}

    def has_passed(self, lab: Lab) -> bool:
        """At any time: a page's questions may ask for a change that makes the lab fail."""
        return lab.name in self.passed_before or self.is_done(lab)

    def score(self, lab: Lab) -> float:
        return sum(s.points for s in lab.stages if self.of(lab, s).status == "passed")

    def is_current(self, lab: Lab) -> bool:
        """Whether each stage's status is that of the files as they are now."""
        now = lab.digest(lab.folder)
        unchecked = "" if lab.is_started else now
        return all((self.of(lab, stage).digest or unchecked) == now for stage in lab.stages)

    def has_work(self, lab: Lab) -> bool:
        """Whether something is left that this machine can judge."""
        statuses = {self.of(lab, stage).status for stage in lab.stages}
        return bool(statuses - {"passed", "not run", HIDDEN}) or not self.is_current(lab)

    def is_offered(self, lab: Lab) -> bool:
        """Nothing is locked, so a lab of the second track that has been started counts too."""
        if lab.after is None or lab.advanced:
            return lab.is_in_course
        opener = lab.opened_by
        return opener is None or self.is_done(opener) or lab.is_started

    def open_labs(self) -> list[Lab]:
        """The lab to work on in the course, and then that on the second track, if there is one."""
        waiting = [lab for lab in all_labs() if self.has_work(lab) and self.is_offered(lab)]
        course = [lab for lab in waiting if lab.is_in_course]
        second = sorted((lab for lab in waiting if lab not in course), key=_started_first)
        return course[:1] + second[:1]

    def next_lab(self) -> Lab | None:
        return min(self.open_labs(), key=_started_first, default=None)


def _started_first(lab: Lab) -> bool:
    return not lab.is_started


def load() -> Progress:
    if not FILE.exists():
        return Progress()
    try:
        stored = json.loads(FILE.read_text(encoding="utf-8-sig"))
        if stored["format"] != FORMAT:
            raise SetupError(f"{short(FILE)} is from a newer workbook (format {stored['format']})")
        return Progress(
            {
                lab: {number: StageProgress(**fields) for number, fields in stages.items()}
                for lab, stages in stored["labs"].items()
            },
            list(stored.get("passed_before", [])),
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SetupError(
            f"{short(FILE)} is damaged ({error}). It holds none of your code: "
            "move it away, and check the labs again."
        ) from error


@contextmanager
def editing() -> Iterator[Progress]:
    with locked(FILE.with_suffix(".lock")):
        progress = load()
        yield progress
        stored = {"format": FORMAT, **asdict(progress)}
        if not progress.passed_before:
            del stored["passed_before"]
        write_whole(FILE, json.dumps(stored, indent=1))


def record(result: LabResult, digest: str, on_gpu_alone: bool) -> None:
    with editing() as progress:
        had_passed = progress.has_passed(result.lab)
        for stage in result.stages:
            entry = progress.of(result.lab, stage.stage)
            # A GPU sees no race, so its pass does not undo a failure of these very files.
            is_weaker = on_gpu_alone and entry.status in ("failed", "not started")
            if entry.digest == digest and (stage.status == "not run" or is_weaker):
                continue
            entry.status, entry.digest = status_of(stage), digest
        if had_passed and not progress.has_passed(result.lab):
            progress.passed_before.append(result.lab.name)


def status_of(stage: StageResult) -> str:
    if stage.fails_on_gpu_alone:
        return "failed"
    if stage.is_only_hidden:
        return HIDDEN
    return UNMEASURED if stage.is_unmeasured else stage.status
