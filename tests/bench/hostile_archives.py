"""Grades a class with hostile archives in it: the grader's own process stays below 100 MB.

Run it from anywhere: python3 tests/bench/hostile_archives.py
Exit status: 0 the targets are met, and only the hostile go without a grade; 1 otherwise.
"""

import re
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "common"), str(ROOT / "tests")]

from course import bombs, classes  # noqa: E402
from workbook.course import archives, unpacking  # noqa: E402
from workbook.course.settings import Limits  # noqa: E402

MOST_MB = 100
MOST_SECONDS_TO_UNPACK = 10  # For a class of honest zips.
STUDENTS = 300


def write_download(path: Path) -> None:
    files = {
        "honest.zip": classes.zipped({"matmul.cu": classes.RIGHT}),
        "bzip2.zip": bombs.zip_of_zeros(zipfile.ZIP_BZIP2, 1000, declared=100),
        "long_name.tgz": bombs.tgz_with_a_long_header(b"L", 1000),
        "pax.tgz": bombs.tgz_with_a_long_header(b"x", 1000),
        "holes.tgz": bombs.tgz_with_an_endless_map_of_holes(1000),
        "dictionary.tar.xz": bombs.xz_with_a_dictionary_of_4_gb(),
        "overlap.zip": bombs.zip_of_overlapping_members(20_000),
    }
    member = "member/matmul.cu"  # Of the download's own zip.
    path.write_bytes(bombs.zip_of_zeros(zipfile.ZIP_LZMA, 500, member, 100, files))


def peak_mb(run: subprocess.Popen[bytes]) -> float:
    """Without its children, which wait4 would count."""
    peak = 0
    while run.poll() is None:
        with suppress(OSError):
            status = Path(f"/proc/{run.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
        time.sleep(0.02)
    return peak / 1024


def seconds_to_unpack(folder: Path) -> float:
    classes.written(folder, {"lab04.zip": classes.zipped({"matmul.cu": classes.RIGHT})})
    began = time.monotonic()
    for _ in range(STUDENTS):
        (work,) = unpacking.select(archives.list_folder(folder), [classes.LAB], Limits()).values()
        assert work.files
    return time.monotonic() - began


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        seconds = seconds_to_unpack(Path(name, "one"))
        download, out = Path(name, "submissions.zip"), Path(name, "out")
        write_download(download)
        words = ["grade", download, "--labs", "4", "--out", out, "--backend", "cpu"]
        with subprocess.Popen([sys.executable, ROOT / "workbook", *words]) as run:
            peak = peak_mb(run)
        outcomes = classes.outcomes(out)

    is_right = outcomes.pop("honest") == ("graded", "10")
    is_right &= {*outcomes.values()} == {("not graded", "")}
    print(f"\n{len(outcomes)} hostile archives; the grades are {'right' if is_right else 'wrong'}")
    print(f"{peak:.0f} MB in the grader's own process at the peak (at most {MOST_MB})")
    print(f"{seconds:.1f} s to unpack {STUDENTS} honest zips (at most {MOST_SECONDS_TO_UNPACK})")
    return int(not is_right or peak > MOST_MB or seconds > MOST_SECONDS_TO_UNPACK)


if __name__ == "__main__":
    sys.exit(main())
