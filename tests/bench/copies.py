"""Compares classes of 300 for copies: each in a minute, on a small page, with few false alarms.

Run it where copydetect is, or after a `workbook grade`: python3 tests/bench/copies.py
Exit status: 0 every target is met; 1 otherwise.
"""

import random
import re
import resource
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "common"), str(ROOT / "tests")]

from course import habits  # noqa: E402
from workbook.base import extras  # noqa: E402
from workbook.course import similar  # noqa: E402
from workbook.course.store import Store  # noqa: E402
from workbook.model.labs import Lab, find_lab  # noqa: E402

STUDENTS = 300
COPIES = 20  # Among the honest, each of another student's work, in disguise.
FIRST_SEED = 1000  # The thresholds were chosen on seeds 0 to 299.

MOST_SECONDS = 60
MOST_SECONDS_AGAIN = 2
MOST_PAGE_KB = 1000
MOST_MB = 250  # Of the program that compares.
MOST_FALSE_ALARMS = 6  # Students.


def measure(title: str, lab: Lab, works: dict[str, str]) -> tuple[set[str], bool]:
    """Who is flagged, and whether the targets for time and size are met."""
    with tempfile.TemporaryDirectory() as folder:
        results, seconds = Store(Path(folder)), []
        for key, work in works.items():
            results.place(key, lab).mkdir(parents=True)
            (results.place(key, lab) / lab.files[0]).write_text(work)
        for _ in range(2):
            began = time.monotonic()
            made = similar.report(results, lab, {key: key for key in works})
            seconds.append(time.monotonic() - began)
        if not made.page:
            sys.exit("\n".join(made.notices))
        size = made.page.stat().st_size / 1000
    print(f"{title}: {seconds[0]:.1f} s, and {seconds[1]:.1f} s again; a page of {size:.0f} kB")
    is_quick = seconds[0] <= MOST_SECONDS and seconds[1] <= MOST_SECONDS_AGAIN
    return {*made.notes}, is_quick and size <= MOST_PAGE_KB


def honest_class(number: str, write) -> bool:
    works = {f"honest{i}": write(FIRST_SEED + i) for i in range(STUDENTS - COPIES)}
    copies = {f"copy{i}": habits.disguised(works[f"honest{i}"]) for i in range(COPIES)}
    flagged, is_met = measure(f"Lab {number}, honest", find_lab(number), works | copies)
    wrongly = flagged - {f"{who}{i}" for who in ("copy", "honest") for i in range(COPIES)}
    print(f"  {len(flagged & {*copies})} of {COPIES} disguised copies are flagged,", end=" ")
    print(f"and {len(wrongly)} of the {STUDENTS - 2 * COPIES} students who had no part in one")
    return is_met and len(wrongly) <= MOST_FALSE_ALARMS


def class_of_copies(number: str, changed: float) -> bool:
    """Each has the solution, with a statement put in before that share of the statements."""
    lab, chance = find_lab(number), random.Random(1)
    solution = (lab.solution / lab.files[0]).read_text()

    def change(end: re.Match[str]) -> str:
        return end[0] + f"(void){chance.randrange(10**6)};\n" * (chance.random() < changed)

    works = {f"s{i}": f"// {i}\n" + re.sub(";\n", change, solution) for i in range(STUDENTS)}
    flagged, is_met = measure(f"Lab {number}, copies with {changed:.0%} changed", lab, works)
    print(f"  {len(flagged)} are flagged")
    return is_met and (changed > 0 or len(flagged) == STUDENTS)


def main() -> int:
    sys.path.append(str(extras.FOLDER))
    met = [honest_class("01", habits.first_kernel), honest_class("04", habits.tiling)]
    met += [class_of_copies("10", 0), class_of_copies("10", 0.2), class_of_copies("13", 0.05)]
    own, compared = (
        resource.getrusage(who).ru_maxrss / 1024
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(f"{compared:.0f} MB at the peak in the program that compares, and {own:.0f} MB here")
    return int(not all(met) or compared > MOST_MB)


if __name__ == "__main__":
    sys.exit(main())
