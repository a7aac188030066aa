"""Speed, memory and linearity of the CPU back end, with all checks and counters on.

Usage: python3 tests/bench/cpu_backend.py BUILD/common/cpu/cucpu
The exit status is 1 if a target is missed. Times are processor time, the best of three runs.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

SOURCE = Path(__file__).with_name("cpu_backend.cu")
LEAST_MILLIONS_A_SECOND = 10
MOST_MEGABYTES = 300
MOST_GROWTH = 13  # At ten times the work.


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(*command: object, report: Path) -> Cost:
    costs = []
    for _ in range(3):
        report.write_text("")
        environment = {**os.environ, "CUCPU_REPORT": str(report)}
        with subprocess.Popen([str(word) for word in command], env=environment) as child:
            _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit(f"{command[0]} failed")
        costs.append(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(costs)


def main(cucpu: str, folder: Path) -> list[str]:
    """Prints the figures, and returns the targets that were missed."""
    checked, unchecked, report = folder / "checked", folder / "unchecked", folder / "report"
    compiling = measure(cucpu, "-o", checked, SOURCE, report=report)
    print(f"translate, compile and link: {compiling.seconds:.2f} s")
    subprocess.run([cucpu, "--unchecked", "-o", unchecked, SOURCE], check=True)

    def product(program: Path, kernel: str, m: int, n: int, k: int) -> Cost:
        cost = measure(program, kernel, m, n, k, report=report)
        print(
            f"{program.name:9} {kernel:9} {f'{m}x{n}x{k}':14} {cost.seconds:6.2f} s "
            f"{m * n * k / cost.seconds / 1e6:7.1f} million multiply-adds a second "
            f"{cost.megabytes:5.0f} MB"
        )
        return cost

    missed = []
    base = product(checked, "tiled", 128, 128, 128)
    if 128**3 / base.seconds < LEAST_MILLIONS_A_SECOND * 1e6:
        missed.append(f"{LEAST_MILLIONS_A_SECOND} million multiply-adds a second")
    for shape in [(1280, 128, 128), (128, 128, 1280)]:
        larger = product(checked, "tiled", *shape)
        if any(big > MOST_GROWTH * small for big, small in zip(larger, base, strict=True)):
            missed.append(f"linear time and memory at {shape}")
    others = [
        product(checked, "naive", 128, 128, 1280),
        product(checked, "registers", 256, 256, 256),
        product(checked, "tiled", 1024, 1024, 32),
    ]
    if max(cost.megabytes for cost in others) > MOST_MEGABYTES:
        missed.append(f"{MOST_MEGABYTES} MB")
    for kernel in ["naive", "tiled", "registers"]:
        product(unchecked, kernel, 512, 512, 512)
    return missed


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        if failures := main(sys.argv[1], Path(scratch)):
            sys.exit("missed: " + "; ".join(failures))
