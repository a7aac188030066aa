"""Links labs with the programs in tests/bench/gpu, runs them, and gathers what they measured."""

import os
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from workbook.base import processes
from workbook.base.errors import BROKEN_SETUP, WRONG_USAGE, SetupError, UsageError
from workbook.base.paths import BUILD
from workbook.base.untyped import Json
from workbook.model.labs import Lab
from workbook.terminal.console import busy
from workbook.tools import bench_sweep, build, gpu
from workbook.tools.bench_sweep import Shape
from workbook.tools.build import Backend
from workbook.tools.programs import CANNOT_BUILD
from workbook.tools.recording import read_json_lines

PRODUCT_SIGNATURE = re.compile(r"^void matmul\((const float\*|\w*Matrix)", re.MULTILINE)


# Whole tiles for every lab. With one SM, a lab that picks its tile by shape picks its largest.
TRAFFIC_SHAPE = Shape(256, 256, 64)
TRAFFIC_DEVICE = '[{"multiProcessorCount": 1}]'
TRAFFIC_DEVICE_FOR_CLUSTERS = '[{"multiProcessorCount": 2}]'


@dataclass(eq=False)
class Rung:
    """One lab's place on the ladder."""

    lab: Lab
    source: Path  # A file, or the folder of a workload's several files.
    timings: list[Json] = field(default_factory=list)  # As matmul_bench.cu writes them.
    traffic: Json | None = None
    is_library_call: bool = False  # Its product is right, and has no kernel whose traffic counts.
    uses_wgmma: bool = False  # Known once the traffic is.
    estimates: list[Json] = field(default_factory=list)  # One for each shape.
    skipped: dict[str, str] = field(default_factory=dict)  # The reason, for each back end.
    failure: str | None = None
    refused: dict[Shape, str] = field(default_factory=dict)  # What the lab said as it ended.
    # A lab with a workload has these, and neither timings, traffic nor estimates.
    checked_cases: dict[int, Json] = field(default_factory=dict)  # The right ones, by number.
    case_timings: list[Json] = field(default_factory=list)  # As workload_bench.cu writes them.
    case_estimates: list[Json] = field(default_factory=list)

    @classmethod
    def of(cls, lab: Lab, folder: Path) -> "Rung":
        files = timed_files(lab)
        return cls(lab, folder / files[0] if len(files) == 1 else folder)

    @property
    def folder(self) -> Path:
        return self.source.parent if len(timed_files(self.lab)) == 1 else self.source

    @property
    def files(self) -> list[Path]:
        names = timed_files(self.lab)
        return [self.source] if len(names) == 1 else [self.source / name for name in names]

    @property
    def has_figures(self) -> bool:
        return any(
            (self.timings, self.traffic, self.estimates, self.checked_cases, self.case_timings)
        )

    def labelled(self, entries: list[Json]) -> list[Json]:
        return [{"lab": self.lab.name, "source": str(self.source), **entry} for entry in entries]


@dataclass
class Report:
    rungs: list[Rung]
    gpu: Json | None = None  # The first line that matmul_bench.cu writes.
    why_no_estimates: str = ""
    sweep_seed: int | None = None

    def summaries(self) -> dict[str, Json]:
        return {r.lab.name: bench_sweep.summary(r.timings) for r in self.rungs if r.timings}

    def to_json(self) -> Json:
        untimed = TRAFFIC_SHAPE._asdict() | {"tflops": None, "cublas_tflops": None}
        results = [
            {"lab": rung.lab.name, "source": str(rung.source), **timing, "traffic": rung.traffic}
            for rung in self.rungs
            for timing in rung.timings or ([untimed] if rung.traffic and not self.gpu else [])
        ]
        return {
            "format": 1,
            **(self.gpu or {"gpu": None}),
            "results": results,
            "estimates": [it for rung in self.rungs for it in rung.labelled(rung.estimates)],
            "workloads": [it for rung in self.rungs for it in rung.labelled(rung.case_timings)],
            "workload_estimates": [
                it for rung in self.rungs for it in rung.labelled(rung.case_estimates)
            ],
            "why_no_estimates": self.why_no_estimates,
            "failed": {rung.lab.name: rung.failure for rung in self.rungs if rung.failure},
            "skipped": {rung.lab.name: rung.skipped for rung in self.rungs if rung.skipped},
            "refused": [
                {"lab": rung.lab.name, **shape._asdict(), "reason": reason}
                for rung in self.rungs
                for shape, reason in rung.refused.items()
            ],
            "sweep": None
            if self.sweep_seed is None
            else {"seed": self.sweep_seed, "labs": self.summaries()},
        }


def product_file(lab: Lab) -> str | None:
    """The student's file that defines a matmul of floating-point numbers, if there is one."""
    for file in lab.files:
        if PRODUCT_SIGNATURE.search((lab.starter / file).read_text(encoding="utf-8")):
            return file
    return None


def timed_files(lab: Lab) -> list[str]:
    """The student's files that are timed: none, if the lab has neither a workload nor a product."""
    return lab.files if lab.workload else list(filter(None, [product_file(lab)]))


def harness(backend: Backend, lab: Lab) -> list[Path]:
    """A measuring program's objects, but for the student's. Each one's Ninja target is its stem."""
    shared = BUILD / "tests" / "bench" / "gpu"
    if not lab.workload:
        return [shared / f"bench_{backend}.o"]
    return [shared / f"workload_{backend}.o", BUILD / "labs" / f"workload{lab.number}_{backend}.o"]


def make_harness(backend: Backend, labs: list[Lab]) -> None:
    build.make(backend, *{path.stem for lab in labs for path in harness(backend, lab)})


def link_command(rung: Rung, judge: list[str], backend: Backend, program: Path) -> list[str]:
    libraries = ["-lcublas"] if backend == "gpu" else []
    paths = (build.compiler_script(backend), *rung.files, *harness(backend, rung.lab))
    return [*map(str, paths), *build.lab_flags(judge), *libraries, "-o", str(program)]


def time_on_gpu(report: Report, shapes: list[Shape], rounds: int, shortcuts: bool = True) -> None:
    """Times the products. A sweep adds its own shapes to those given."""
    with linked([rung for rung in report.rungs if not rung.lab.workload], "gpu") as programs:
        for rung, program in programs:
            command = [str(program), "--rounds", str(rounds)]
            command += [] if shortcuts else ["--no-shortcuts"]
            kinds = dict.fromkeys(shapes, "given")
            if report.sweep_seed is not None:
                command += ["--loops"]
                kinds = bench_sweep.shapes(report.sweep_seed, _takes_16_bits(rung.lab)) | kinds
            with busy(f"Timing lab {rung.lab.number}"):
                time_shapes(report, rung, command, kinds)


def time_shapes(report: Report, rung: Rung, command: list[str], kinds: dict[Shape, str]) -> None:
    """A lab that ends the program at one shape is started again at the next."""
    lines = Path(command[0]).with_suffix(".jsonl")
    shapes = list(kinds)
    while shapes:
        lines.unlink(missing_ok=True)
        options = ["--out", str(lines), *(["--ceilings"] if report.gpu is None else [])]
        done = processes.capture([*command, *options, *map(str, shapes)])
        if done.returncode == WRONG_USAGE:
            raise UsageError(done.stderr.strip())
        if done.returncode == BROKEN_SETUP:
            raise SetupError(done.stderr.strip())

        records = read_json_lines(lines)
        report.gpu = report.gpu or next(iter(records), None)
        timings = records[1:]
        rung.timings += [t | {"kind": kinds[Shape.of(t)]} for t in timings if t["correct"]]
        shapes = shapes[len(timings) :]
        if not all(timing["correct"] for timing in timings):
            rung.failure = f"{rung.source}: error: the product is wrong, so it gets no speed"
        elif done.returncode != 0 or shapes:
            ended_early = f"{done.stderr}{rung.source}: error: the program ended early"
            rung.failure = rung.failure or ended_early
        if not records:  # It never came to a shape.
            return
        if shapes:
            said = done.stderr.strip().splitlines() or [f"exit status {done.returncode}"]
            rung.refused[shapes.pop(0)] = said[0]


def _takes_16_bits(lab: Lab) -> bool:
    starter = (lab.starter / str(product_file(lab))).read_text(encoding="utf-8")
    return not {*PRODUCT_SIGNATURE.findall(starter)} & {"const float*", "Matrix"}


def count_traffic(rung: Rung, program: Path) -> None:
    """It also verifies the product, so that wrong code gets no speed."""
    lines = program.with_suffix(".jsonl")
    device = TRAFFIC_DEVICE_FOR_CLUSTERS if _is_for_hopper(rung.lab) else TRAFFIC_DEVICE
    settings = {"CUCPU_REPORT": str(lines), "CUCPU_DEVICES": device}
    done = processes.capture([program, *map(str, TRAFFIC_SHAPE)], os.environ | settings)
    events = read_json_lines(lines)
    launches = [event for event in events if event["event"] == "launch"]
    if done.returncode == BROKEN_SETUP:
        rung.skipped["cpu"] = done.stderr.strip()
    elif done.returncode != 0:
        verdict = "error: the product is wrong or unsafe, so it is not measured"
        rung.failure = f"{done.stderr}{rung.source}: {verdict}"
    elif any(event["event"] == "library" for event in events):
        rung.is_library_call = True
    elif not (traffic := _traffic(launches))["global_load_bytes"]:
        rung.failure = f"{rung.source}: error: no kernel read the matrices"
    else:
        rung.traffic = traffic
        rung.uses_wgmma = any(launch["wgmma_multiply_adds"] for launch in launches)


def _is_for_hopper(lab: Lab) -> bool:
    judge = build.unbuilt_judge_command(lab, "cpu") or []
    return any("sm_90a" in flag for flag in build.option_values(judge, "--nvcc-flag"))


def _traffic(launches: list[Json]) -> Json:
    multiply_adds = TRAFFIC_SHAPE.m * TRAFFIC_SHAPE.n * TRAFFIC_SHAPE.k

    def for_each_multiply_add(counter: str) -> float:
        return float(sum(launch[counter] for launch in launches)) / multiply_adds

    return {
        "global_load_bytes": sum(
            map(for_each_multiply_add, ("global_load_bytes", "tma_load_bytes"))
        ),
        # A word counts once between two barriers, since nvcc keeps what it has read in a register.
        "shared_words_read": for_each_multiply_add("distinct_shared_words_read"),
    }


@contextmanager
def linked(
    rungs: list[Rung], backend: Backend, as_checked: bool = False
) -> Iterator[list[tuple[Rung, Path]]]:
    """Builds them all before any runs, so that no compiler disturbs a timing.

    `as_checked` adds the flags that `check` builds with.
    """
    with_libraries = backend == "cpu" and any(build.links_libraries(rung.lab) for rung in rungs)
    build.compiler(backend, with_libraries)  # Brings it up to date.
    ready, judges = [], []
    for rung in rungs:
        judge = build.unbuilt_judge_command(rung.lab, backend)
        if judge is None:
            rung.skipped[backend] = "it runs only on a GPU"
        elif backend == "gpu" and (reason := _unsuited_card(judge)):
            rung.skipped[backend] = reason
        elif rung.failure is None:
            ready.append(rung)
            judges.append(judge)
    make_harness(backend, [rung.lab for rung in ready])

    with tempfile.TemporaryDirectory(prefix="workbook-") as folder:
        link = partial(_link, backend=backend, folder=Path(folder), as_checked=as_checked)
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            with busy("Compiling"):
                built = list(pool.map(link, ready, judges))
        finally:
            pool.shutdown(cancel_futures=True)
        yield [(rung, program) for rung, program in zip(ready, built, strict=True) if program]


def _link(
    rung: Rung, judge: list[str], backend: Backend, folder: Path, as_checked: bool
) -> Path | None:
    program = Path(tempfile.mkdtemp(dir=folder), rung.lab.name)  # A lab may be there twice.
    command = link_command(rung, judge, backend, program)
    if backend == "cpu" and not any(flag.startswith("-l") for flag in build.lab_flags(judge)):
        command.append("--no-libraries")
    command += build.option_values(judge, "--check-flag") if as_checked else []
    done = processes.capture(command, os.environ | {"TMPDIR": str(folder)})
    if backend == "cpu" and done.returncode in CANNOT_BUILD:
        rung.skipped[backend] = done.stderr.strip()
    elif done.returncode != 0:
        rung.failure = f"{done.stdout}{done.stderr}{rung.source}: error: it does not compile"
    return program if done.returncode == 0 else None


def _unsuited_card(judge: list[str]) -> str | None:
    (wanted,) = build.option_values(judge, "--capability")  # 75 is sm_75 or later; 90a is sm_90.
    least, card = int(wanted.rstrip("a")), gpu.first_card()
    if card is None or card.capability == least or (card.capability > least and wanted.isdecimal()):
        return None
    return f"it needs an sm_{least} card, and this one is sm_{card.capability}"
