"""A student's progress: what the last checks found, and which hints have been shown."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from workbook.errors import SetupError
from workbook.labs import Lab, Stage
from workbook.paths import STATE, short
from workbook.results import LabResult

FILE = STATE / "progress.json"
FORMAT = 1


@dataclass
class StageProgress:
    status: str = "not started"
    digest: str = ""  # Of the lab's files when they got that status.
    hints_shown: int = 0


@dataclass
class Progress:
    labs: dict[str, dict[str, StageProgress]] = field(default_factory=dict)

    def of(self, lab: Lab, stage: Stage) -> StageProgress:
        return self.labs.setdefault(lab.name, {}).setdefault(str(stage.number), StageProgress())

    def first_unpassed(self, lab: Lab) -> Stage | None:
        return next((s for s in lab.stages if self.of(lab, s).status != "passed"), None)

    def score(self, lab: Lab) -> int:
        return sum(s.points for s in lab.stages if self.of(lab, s).status == "passed")

    def is_current(self, lab: Lab) -> bool:
        """Whether each stage's status is that of the files as they are now."""
        now, untouched = lab.digest(lab.folder), lab.digest(lab.starter)
        return all((self.of(lab, stage).digest or untouched) == now for stage in lab.stages)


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
            }
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SetupError(
            f"{short(FILE)} is damaged ({error}). It holds none of your code: "
            "move it away, and check the labs again."
        ) from error


@contextmanager
def editing() -> Iterator[Progress]:
    STATE.mkdir(exist_ok=True)
    with FILE.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        progress = load()
        yield progress
        draft = FILE.with_suffix(".draft")
        draft.write_text(json.dumps({"format": FORMAT, **asdict(progress)}, indent=1), "utf-8")
        draft.replace(FILE)


def record(result: LabResult, digest: str) -> None:
    with editing() as progress:
        for stage in result.stages:
            entry = progress.of(result.lab, stage.stage)
            if stage.status == "not run" and entry.digest == digest:
                continue  # Another back end has judged these very files.
            entry.status = "failed" if stage.fails_on_gpu_alone else stage.status
            entry.digest = digest
