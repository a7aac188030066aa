"""The labs, as their folders and lab.toml files describe them."""

import hashlib
import re
import shutil
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from workbook.base.errors import SetupError, UsageError
from workbook.base.paths import ROOT, command_line, short
from workbook.model import build_settings, own_folder
from workbook.model.toml_table import TomlTable, read_toml

MANIFEST_FORMAT = 1
MOST_POINTS = 10_000
INSTRUCTORS_NUMBERS = (*range(15, 21), *range(50, 100))  # No release will ever use one.
NAME = re.compile(r"[0-9]{2}_[a-z][a-z0-9]*(_[a-z0-9]+)*")
HIDDEN_CHECKS = Path("tests", "grading", "hidden")
HEADER_SUFFIXES = (".h", ".cuh", ".hpp", ".inc")
LAB_KEYS = (
    *("format", "title", "minutes", "stage", "advanced", "after", "speed_target"),
    *("symptoms_only", "case_pattern"),
)
STAGE_KEYS = ("name", "points", "hints", "driver_arguments")


@dataclass(frozen=True)
class Stage:
    number: int
    name: str
    points: float
    hints: tuple[str, ...]
    driver_arguments: tuple[str, ...] = ()  # With which the driver runs this stage alone.


@dataclass(frozen=True)
class Lab:
    name: str  # NN_name
    title: str
    minutes: int
    advanced: bool  # Outside the default course.
    stages: tuple[Stage, ...]
    speed_target: float = 0  # Its page's, in percent of cuBLAS at 4096. It earns no points.
    after: int | None = None  # Puts it on the second track, which is offered after that lab.
    symptoms_only: bool = False  # To find a failure's cause is the student's work.
    case_pattern: str = ""  # Its groups turn the words for a case into the driver's arguments.
    root: Path = ROOT  # Or the instructor's own folder, which has the same layout.

    @property
    def number(self) -> str:
        return self.name[:2]

    @property
    def short_number(self) -> int:
        return int(self.number)

    @property
    def folder(self) -> Path:
        return self.root / "labs" / self.name

    @property
    def starter(self) -> Path:
        return self.folder / ".starter"

    @property
    def starters(self) -> list[Path]:
        """Today's, then the earlier ones that it keeps, on which work may have begun."""
        return [self.starter, *sorted(filter(Path.is_dir, self.starter.glob("*")))]

    @property
    def solution(self) -> Path:
        return self.root / "solutions" / self.name

    @property
    def page(self) -> Path:
        return self.root / "docs" / "labs" / f"{self.name}.md"

    @property
    def is_own(self) -> bool:
        return self.root != ROOT

    @property
    def checks(self) -> Path:
        return self.root / "tests" / "grading" / "labs" / f"{self.name}.cpp"

    @property
    def hidden_checks(self) -> Path | None:
        """Any lab may have them, in the own folder or in the workbook. Its judge holds them."""
        return next(iter(_hidden_checks_of(self)), None)

    @property
    def adapters(self) -> list[Path]:
        """Those that its meson.build names. An own lab may use the workbook's."""
        names = dict.fromkeys(build_settings.adapters_in(self.folder / "meson.build"))
        places = (Path("tests", "grading", "adapters", name) for name in names)
        return [ROOT / it if _only_in_workbook(it, self.root) else self.root / it for it in places]

    @property
    def mistakes(self) -> Path:
        """The answers that prove its checks."""
        return self.root / "tests" / "mistakes" / f"{self.name}.toml"

    @property
    def workload(self) -> Path | None:
        """What `bench` times in place of a product."""
        path = self.root / "tests" / "bench" / "gpu" / "workloads" / f"{self.name}.cu"
        return path if path.is_file() else None

    @property
    def is_in_course(self) -> bool:
        return not self.advanced and self.after is None

    @property
    def opened_by(self) -> "Lab | None":
        """The lab that `after` names, unless this copy lacks it."""
        return next((lab for lab in all_labs() if lab.short_number == self.after), None)

    @property
    def files(self) -> list[str]:
        """The names of the files that a student edits."""
        return sorted(path.name for path in self.starter.glob("*.cu"))

    @property
    def given_headers(self) -> list[Path]:
        """Those in the lab's folder that its starter or driver needs, and so not a user's own."""
        sources = [self.folder / "main.cu", *(self.starter / file for file in self.files)]
        headers = [path for path in self.folder.glob("*") if path.suffix in HEADER_SUFFIXES]
        for source in sources:  # It grows, since a header may name another.
            text = source.read_bytes()
            sources += [
                it for it in headers if f'"{it.name}"'.encode() in text and it not in sources
            ]
        return sorted(header for header in headers if header in sources)

    @property
    def points(self) -> float:
        return sum(stage.points for stage in self.stages)

    @property
    def is_started(self) -> bool:
        return self.digest(self.folder) not in map(self.digest, self.starters)

    @property
    def is_as_starter(self) -> bool:
        """As today's. An earlier starter is not, though it is not started either."""
        return self.digest(self.folder) == self.digest(self.starter)

    def stage(self, number: int) -> Stage:
        if not 1 <= number <= len(self.stages):
            valid = ", ".join(f"{stage.number} ({stage.name})" for stage in self.stages)
            raise UsageError(f"lab {self.number} has no stage {number}. Its stages are {valid}.")
        return self.stages[number - 1]

    def digest(self, folder: Path) -> str:
        """Changes whenever one of the lab's files in that folder does."""
        paths = [folder / file for file in self.files]
        contents = [path.read_bytes() if path.is_file() else b"" for path in paths]
        return hashlib.sha256(b"\0".join(contents)).hexdigest()


@cache
def all_labs() -> tuple[Lab, ...]:
    """The workbook's, and those in the own folder that are not broken."""
    labs = [*map(read_manifest, ROOT.glob("labs/*/lab.toml")), *_own_labs()[0]]
    return tuple(sorted(labs, key=lambda lab: lab.name))


def faults() -> list[str]:
    """Whatever keeps a lab, or a file of hidden checks, from being used."""
    found = [*_own_labs()[1].values(), *map(_fault_of, all_labs())]
    found += map(_stray_fault, _stray_hidden_checks())
    return [fault for fault in dict.fromkeys(found) if fault]


def require_usable(lab: Lab) -> None:
    if fault := _fault_of(lab):
        raise SetupError(fault)


def first_track() -> list[Lab]:
    """All but those of the second track, unless a copy has no others."""
    if broken := [*_own_labs()[1].values(), *filter(None, map(_clash, all_labs()))]:
        raise SetupError(broken[0])
    return [lab for lab in all_labs() if lab.after is None] or list(all_labs())


def find_lab(word: str) -> Lab:
    """Takes 4, 04, lab04, the name, NN_name, or the folder as a shell completes it."""
    wanted = Path(word).name.lower().replace("-", "_")

    def is_meant(name: str) -> bool:
        numbers = (name[:2], name[:2].removeprefix("0"))
        return wanted in (name, name[3:]) or wanted.removeprefix("lab") in numbers

    for lab in all_labs():
        if is_meant(lab.name):
            if clash := _clash(lab):
                raise SetupError(clash)
            return lab
    for name, fault in _own_labs()[1].items():
        if is_meant(name.lower()):
            raise SetupError(fault)
    valid = "\n".join(f"  {lab.name}" for lab in all_labs())
    raise UsageError(f"there is no lab {word!r}. Give the number or the name of one of:\n{valid}")


def solution_of(lab: Lab) -> Path:
    if not lab.solution.is_dir():
        raise UsageError(f"this copy of the workbook has no solution to lab {lab.number}")
    return lab.solution


def source_folder(lab: Lab, use_solution: bool) -> Path:
    return short(solution_of(lab) if use_solution else lab.folder)


def files_in(folder: Path, lab: Lab) -> Path:
    """The folder itself, or the lab's own folder inside it, as in a copy of labs/."""
    if not folder.is_dir():
        raise UsageError(f"--from takes a folder, and {folder} is none")
    for candidate in (folder / lab.name, folder / "labs" / lab.name, folder):
        if any((candidate / file).is_file() for file in lab.files):
            return candidate
    raise UsageError(f"{folder} holds no {' or '.join(lab.files)}, which lab {lab.number} needs")


def keep_copy(lab: Lab, work: list[Path]) -> Path:
    """Returns the new folder that holds it."""
    saved = lab.folder / "saved"
    saved.mkdir(exist_ok=True)
    copy = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d_%H%M%S_"), dir=saved))
    for path in work:
        shutil.copy2(path, copy)
    return copy


def read_manifest(path: Path, root: Path = ROOT) -> Lab:
    try:
        top = read_toml(path)
        if (version := top.whole("format", 1, 1000)) != MANIFEST_FORMAT:
            raise ValueError(f"it has format {version}: update the workbook")
        if root != ROOT:  # Release 1.0 let a lab inside the workbook have any other key.
            top.allow(*LAB_KEYS)
            for table in top.tables("stage"):
                table.allow(*STAGE_KEYS)
        stages = tuple(_stage(number, table) for number, table in enumerate(top.tables("stage"), 1))
        if not any(stage.points for stage in stages):
            raise top.error("stage", "at least one must have points")
        minutes = top.whole("minutes", 0, 100_000)
        target = top.number("speed_target", 0, 10_000, default=0)
        title, advanced = top.text("title"), top.flag("advanced")
        after = top.whole("after", 0, 99) if "after" in top.values else None
        if after is not None and path.parent.name.startswith(f"{after:02}_"):
            raise top.error("after", "must be the number of another lab")
        symptoms_only = top.flag("symptoms_only")
        name, pattern = path.parent.name, _case_pattern(top)
        return Lab(
            name, title, minutes, advanced, stages, target, after, symptoms_only, pattern, root
        )
    except ValueError as error:
        raise SetupError(f"{short(path)}: {error}") from error


def _own_labs() -> tuple[list[Lab], dict[str, str]]:
    """Those that can be used, and by name what is wrong with each of the others."""
    labs, broken = [], {}
    for root in own_folder.roots()[1:]:
        for folder in sorted(root.glob("labs/[!.]*")):
            if any(map(Path.is_file, folder.glob("[!.]*"))):  # Git leaves saved/ behind.
                try:
                    labs.append(_read_own_lab(folder, root))
                except SetupError as error:
                    broken[folder.name] = str(error)
    return labs, broken


def _read_own_lab(folder: Path, root: Path) -> Lab:
    if not NAME.fullmatch(folder.name):
        raise SetupError(f"{folder} needs a name like 15_my_lab: two digits, then a-z, 0-9 and _")
    manifest, build_file = folder / "lab.toml", folder / "meson.build"
    if fault := _lack(folder.name, manifest, build_file, folder / "main.cu"):
        raise SetupError(fault)
    lab = read_manifest(manifest, root)
    try:
        files = _files_named_by(lab)
    except ValueError as error:
        raise SetupError(f"{short(build_file)}: {error}") from error
    a_starter = lab.starter / (lab.files or files)[0]
    if fault := _lack(lab.name, a_starter, lab.checks, *lab.adapters):
        raise SetupError(fault)
    return lab


def _files_named_by(lab: Lab) -> list[str]:
    lines = build_settings.read(lab.folder / "meson.build")
    return sorted(line[1] for line in lines if line[0] == "files")


def _fault_of(lab: Lab) -> str:
    hidden = _hidden_checks_of(lab)
    if len(hidden) > 1:
        return f"{lab.name} has hidden checks in both {hidden[0]} and {hidden[1]}: keep one file"
    for stray in _stray_hidden_checks():
        if _may_be_for(lab, stray):
            return _stray_fault(stray)
    if lab.is_own and (named := _files_named_by(lab)) != lab.files:
        return (
            f"{short(lab.folder / 'meson.build')} names {', '.join(named)}, but the lab's .starter "
            f"holds {', '.join(lab.files)}. Mend the one, or renew the other: "
            f"{command_line('own', '--starter', lab.short_number)}"
        )
    return (
        _clash(lab)
        or _lack(lab.name, lab.folder / "meson.build", lab.checks)
        or _lack(lab.name, *lab.adapters)
    )


def _clash(lab: Lab) -> str:
    pattern = f"labs/{lab.number}*/lab.toml"
    same = [short(it.parent) for root in own_folder.roots() for it in sorted(root.glob(pattern))]
    cure = "renumber one, or if it is only a copy, move it out of labs/"
    return f"{same[0]} and {same[1]} have the same number: {cure}" if same[1:] else ""


def _lack(name: str, *paths: Path) -> str:
    missing = [path for path in paths if not path.is_file()]
    return f"{short(missing[0])} is missing, and lab {name} needs it" if missing else ""


def _only_in_workbook(place: Path, root: Path) -> bool:
    return (ROOT / place).is_file() and not (root / place).is_file()


def _hidden_checks_of(lab: Lab) -> list[Path]:
    paths = (root / HIDDEN_CHECKS / f"{lab.name}.cpp" for root in own_folder.roots())
    return [path for path in paths if path.is_file()]


def _stray_hidden_checks() -> list[Path]:
    """A file with a misspelt name, or in another folder, would never run, and nobody would see."""
    roots = own_folder.roots()
    names = {f"{folder.name}.cpp" for root in roots for folder in root.glob("labs/*")}
    found = {it for root in roots for it in (root / HIDDEN_CHECKS).rglob("[!.]*") if _is_checks(it)}
    used = {root / HIDDEN_CHECKS / name for root in roots for name in names}
    for own in roots[1:]:
        found |= {path for path in own.glob("tests/**/*.cpp") if path.name in names}
        used |= {own / "tests/grading/labs" / f"{it.name}.cpp" for it in own.glob("labs/*")}
    return sorted(found - used)


def _is_checks(path: Path) -> bool:
    """Whatever an editor has called it. A header, a note or a backup is not."""
    if not path.is_file() or path.name.endswith(
        (*HEADER_SUFFIXES, ".md", "~", "#", ".bak", ".orig")
    ):
        return False
    return path.suffix == ".cpp" or b"TEST_CASE" in path.read_bytes()


def _may_be_for(lab: Lab, stray: Path) -> bool:
    """A name that is not like a lab's, such as week3.cpp, may be meant for any."""
    name = stray.stem
    return not NAME.fullmatch(name) or name[:2] == lab.number or name[3:] == lab.name[3:]


def _stray_fault(path: Path) -> str:
    return (
        f"{short(path)} would never run: hidden checks go straight in {HIDDEN_CHECKS}, "
        "in a file that is named as the lab's folder, with .cpp"
    )


def _case_pattern(top: TomlTable) -> str:
    pattern = top.text("case_pattern") if "case_pattern" in top.values else ""
    try:
        return re.compile(pattern).pattern
    except re.error as error:
        raise top.error("case_pattern", f"must be a regular expression: {error}") from error


def _stage(number: int, table: TomlTable) -> Stage:
    points = table.number("points", 0, MOST_POINTS)
    arguments = table.texts("driver_arguments", default=[])
    return Stage(number, table.text("name"), points, table.texts("hints"), arguments)
