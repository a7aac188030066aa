"""The course's TOML file: labs, points, questions, due dates, limits and speed targets."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from workbook.base.errors import UsageError
from workbook.course import dates, questions
from workbook.course.questions import Question
from workbook.model.labs import MOST_POINTS, Lab, find_lab
from workbook.model.toml_table import TomlTable, read_toml
from workbook.tools import bench

FORMAT = 1


@dataclass(frozen=True)
class Limits:
    seconds: int = 10  # Of processor time, for one call of the student's code.
    memory_mb: int = 2048
    processes: int = 32
    disk_mb: int = 512


@dataclass(frozen=True)
class SpeedTarget:
    points: float
    share: float  # Of cuBLAS's speed, or of that of a workload's peer.
    size: int = 4096  # M, N and K. It is 0 for a workload, whose cases have their own.

    @property
    def peer(self) -> str:
        return "cuBLAS" if self.size else "its peer"


@dataclass(frozen=True)
class LatePolicy:
    percent_per_day: float = 0  # Of the lab's points.
    points_per_day: float = 0
    grace_minutes: int = 0

    def cost_of_a_day(self, max_score: float) -> float:
        return self.points_per_day + max_score * self.percent_per_day / 100


@dataclass(frozen=True)
class Assignment:
    """A lab as this course counts it."""

    lab: Lab
    points: tuple[float, ...]  # For each stage.
    speed: SpeedTarget | None = None
    questions: tuple[Question, ...] = ()  # Empty unless the course file speaks of them.
    has_private_questions: bool = False
    due: datetime | None = None

    @property
    def code_points(self) -> float:
        return sum(self.points) + (self.speed.points if self.speed else 0)

    @property
    def marked_questions(self) -> list[Question]:
        return [question for question in self.questions if question.points]

    @property
    def max_score(self) -> float:
        return self.code_points + sum(question.points for question in self.questions)


@dataclass(frozen=True)
class Course:
    assignments: tuple[Assignment, ...]
    limits: Limits = field(default_factory=Limits)
    visible: tuple[str, ...] = ()  # More folders that the compiler needs.
    wants_nvcc: bool = True
    late: LatePolicy = field(default_factory=LatePolicy)
    zone: ZoneInfo | None = None  # None is this machine's.
    due: datetime | None = None  # Of a lab that has none of its own.
    scale: bool | None = None  # To the gradebook's column. None: unless that is in doubt.
    extra_credit: bool = False

    @property
    def labs(self) -> list[Lab]:
        return [assignment.lab for assignment in self.assignments]

    @property
    def max_score(self) -> float:
        return sum(assignment.max_score for assignment in self.assignments)

    @property
    def has_late_penalty(self) -> bool:
        return any(self.late.cost_of_a_day(one.max_score) for one in self.assignments)

    def code_only(self) -> "Course":
        """For a site that has its own ways with written answers and late work."""
        plain = (replace(one, questions=(), due=None) for one in self.assignments)
        return replace(self, assignments=tuple(plain), late=LatePolicy(), due=None)


def load(path: Path | None, lab_words: Sequence[str]) -> Course:
    """The labs named on the command line, or else all those of the file."""
    course = _read(path) if path else Course(())
    configured = {assignment.lab: assignment for assignment in course.assignments}
    labs = sorted({*map(find_lab, lab_words)} or configured, key=lambda lab: lab.name)
    if not labs:
        raise UsageError("name the labs to grade, with --labs or as [labs.4] in the --course file")
    chosen = (configured.get(lab) or _assignment(lab, TomlTable({}), course) for lab in labs)
    return replace(course, assignments=tuple(chosen))


def _read(path: Path) -> Course:
    try:
        top = read_toml(path)
        if top.values.get("format", FORMAT) != FORMAT:
            raise top.error("format", f"must be {FORMAT}, not {top.values['format']!r}")
        top.allow(
            *("format", "labs", "limits", "visible", "nvcc"),
            *("due", "late", "timezone", "scale", "extra_credit"),
        )
        zone = _zone(top)
        course = Course(
            assignments=(),
            limits=_limits(top.table("limits")),
            visible=_visible(top),
            wants_nvcc="nvcc" not in top.values or top.flag("nvcc"),
            late=_late(top.table("late")),
            zone=zone,
            due=_due(top, zone),
            scale=top.flag("scale") if "scale" in top.values else None,
            extra_credit=top.flag("extra_credit"),
        )
        return replace(course, assignments=_assignments(top, course))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from error


def _assignments(top: TomlTable, course: Course) -> tuple[Assignment, ...]:
    if isinstance(top.values.get("labs"), list):
        raise top.error("labs", "write one table for each lab, such as [labs.4]")
    tables = top.table("labs")
    found: dict[Lab, Assignment] = {}
    for word in tables.values:
        try:
            lab = find_lab(word)
        except UsageError as error:
            raise tables.error(word, str(error)) from error
        if lab in found:
            raise tables.error(word, f"lab {lab.number} has two tables")
        found[lab] = _assignment(lab, tables.table(word), course)
    return tuple(found.values())


def _assignment(lab: Lab, table: TomlTable, course: Course) -> Assignment:
    table.allow("points", "speed", "questions", questions.PREDICTION, "due")
    return Assignment(
        lab,
        _points(lab, table),
        _speed(lab, table),
        questions.read(lab, table),
        questions.are_private(table),
        _due(table, course.zone) or course.due,
    )


def _points(lab: Lab, table: TomlTable) -> tuple[float, ...]:
    if isinstance(table.values.get("points"), list):
        return tuple(table.points_for_each("points", len(lab.stages), MOST_POINTS, "stages"))
    total = table.number("points", 0, MOST_POINTS, lab.points)
    return tuple(stage.points * total / lab.points for stage in lab.stages)


def _due(table: TomlTable, zone: ZoneInfo | None) -> datetime | None:
    value = table.values.get("due")
    if value is None or isinstance(value, date):
        return dates.on_the_clock(value, zone) if value else None
    try:
        return dates.parse(str(value), zone)
    except ValueError as error:
        raise table.error("due", str(error)) from error


def _zone(top: TomlTable) -> ZoneInfo | None:
    if "timezone" not in top.values:
        return None
    name = top.text("timezone")
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise top.error("timezone", f'{name!r} is unknown here; one is "Europe/Paris"') from error


def _late(table: TomlTable) -> LatePolicy:
    table.allow(*(setting.name for setting in fields(LatePolicy)))
    if "percent_per_day" in table.values and "points_per_day" in table.values:
        raise table.error("points_per_day", "give this or percent_per_day, not both")
    percent = table.number("percent_per_day", 0, 100, 0)
    if 0 < percent < 1:
        raise table.error("percent_per_day", f"a tenth is written as 10, not as {percent}")
    return LatePolicy(
        percent,
        table.number("points_per_day", 0, MOST_POINTS, 0),
        table.whole("grace_minutes", 0, 100_000, 0),
    )


def _speed(lab: Lab, parent: TomlTable) -> SpeedTarget | None:
    if "speed" not in parent.values:
        return None
    table = parent.table("speed")
    if not bench.timed_files(lab):
        raise parent.error("speed", f"lab {lab.number} has no matmul to time, and no workload")
    if lab.workload:
        table.allow("points", "share_of_peer")
        points = float(table.number("points", 0, MOST_POINTS))
        return SpeedTarget(points, table.number("share_of_peer", 0.001, 100), size=0)
    table.allow("points", "share_of_cublas", "size")
    return SpeedTarget(
        float(table.number("points", 0, MOST_POINTS)),
        table.number("share_of_cublas", 0.001, 5),
        table.whole("size", 64, 16_384, SpeedTarget.size),
    )


def _limits(table: TomlTable) -> Limits:
    table.allow(*(limit.name for limit in fields(Limits)))
    return Limits(
        table.whole("seconds", 1, 600, Limits.seconds),
        table.whole("memory_mb", 256, 2**20, Limits.memory_mb),
        table.whole("processes", 16, 1024, Limits.processes),
        table.whole("disk_mb", 64, 2**16, Limits.disk_mb),
    )


def _visible(top: TomlTable) -> tuple[str, ...]:
    folders = top.texts("visible", [])
    for folder in folders:
        if not folder.startswith("/"):
            raise top.error("visible", f"{folder!r} is not a full path")
    return folders
