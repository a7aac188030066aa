"""Whatever an archive does, it costs one student's grade, and says why."""

import ctypes
import fcntl
import io
import os
import random
import signal
import tarfile
import time
import tracemalloc
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course import bombs
from course.classes import LAB, RIGHT, written, zipped
from workbook.course import archives, selection, unpacking
from workbook.course.archives import Entry
from workbook.course.settings import Limits

TIGHT = Limits(seconds=1, memory_mb=24)
each_method = pytest.mark.parametrize(
    "method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA], ids=["bzip2", "lzma"]
)


@pytest.fixture(autouse=True)
def no_least_time(monkeypatch):
    monkeypatch.setattr(unpacking, "LEAST_SECONDS", 1)


def entry(name, data):
    return Entry((name,), len(data), lambda: io.BytesIO(data))


def unpacked(*entries, limits=TIGHT):
    return unpacking.select(entries, [LAB], limits)[LAB]


def member(data):
    return [*archives.list_zip(zipfile.ZipFile(io.BytesIO(data)))][-1]


BOMBS = {
    "bzip2": ("a.zip", lambda: bombs.zip_of_zeros(zipfile.ZIP_BZIP2, 40, declared=9), "Bad CRC"),
    "lzma": ("a.zip", lambda: bombs.zip_of_zeros(zipfile.ZIP_LZMA, 40, declared=9), "Bad CRC"),
    "long name": ("a.tgz", lambda: bombs.tgz_with_a_long_header(b"L", 1000), "a header past"),
    "long link": ("a.tgz", lambda: bombs.tgz_with_a_long_header(b"K", 1000), "a header past"),
    "pax": ("a.tgz", lambda: bombs.tgz_with_a_long_header(b"x", 1000), "a header past"),
    "global pax": ("a.tgz", lambda: bombs.tgz_with_a_long_header(b"g", 1000), "a header past"),
    "long path": ("a.tgz", lambda: bombs.tgz_with_a_long_header(b"L", 1), "a path is longer"),
    "endless headers": (
        "a.tgz",
        lambda: bombs.tgz(b"", bombs.tar_header("a", 0, tarfile.GNUTYPE_LONGNAME), 1000),
        "cannot be read",
    ),
    "holes": (
        "a.tgz",
        lambda: bombs.tgz(bombs.tar_header("matmul.cu", **{"GNU.sparse.realsize": str(1 << 40)})),
        "unpacks to more",
    ),
    "map of holes": ("a.tgz", lambda: bombs.tgz_with_an_endless_map_of_holes(1000), "the limit of"),
    "negative size": ("a.tgz", lambda: bombs.tgz(bombs.tar_header("a.zip", -512)), "a.tgz"),
    "xz dictionary": ("a.tar.xz", bombs.xz_with_a_dictionary_of_4_gb, "limit of 24 MB"),
    # Later releases of zipfile notice the overlap themselves.
    "overlap": ("a.zip", lambda: bombs.zip_of_overlapping_members(20_000), ""),
}


@pytest.mark.parametrize(("name", "make", "cause"), BOMBS.values(), ids=BOMBS)
def test_a_bomb_is_not_graded_and_names_its_cause(name, make, cause):
    work = unpacked(entry(name, make()))
    assert (work.status, work.files) == ("not graded", {})
    assert cause in work.reason and len(work.reason) < 300


def failing(error):
    def fail():
        raise error

    return fail


@pytest.mark.parametrize(
    ("opener", "cause"),
    [
        (failing(KeyError("odd\x1b")), "KeyError"),
        (failing(SystemExit(0)), "crashed (status 1)"),
        (lambda: os._exit(0), "crashed (status 0)"),
        (lambda: signal.signal(signal.SIGSEGV, signal.SIG_DFL) or ctypes.string_at(0), "crashed"),
        (lambda: signal.raise_signal(signal.SIGKILL), "killed from outside"),
        (lambda: bytes(1 << 30), "limit of 24 MB"),
        (lambda: sum(iter(int, 1)), "limit of 1 s of processor time"),
        (lambda: time.sleep(60), "not read after 3 s"),
    ],
    ids=["error", "exit", "silence", "crash", "kill", "memory", "loop", "stall"],
)
def test_any_end_of_the_reader_is_told(monkeypatch, opener, cause):
    monkeypatch.setattr(unpacking, "MOST_SECONDS_FOR_EACH_SECOND", 3 if "read" in cause else 60)
    work = unpacked(Entry(("matmul.cu",), 1, opener))
    assert work.status == "not graded" and cause in work.reason


def test_no_process_can_be_started(monkeypatch):
    monkeypatch.setattr(os, "fork", failing(BlockingIOError("no more processes")))
    assert "no more processes" in unpacked(entry("matmul.cu", b"x")).reason
    assert signal.pthread_sigmask(signal.SIG_BLOCK, ()) == set()


def test_what_comes_back_is_bounded(monkeypatch):
    files = [entry(name, b"x" * 600_000) for name in ("matmul.cu", "answers.md")]
    assert unpacked(*files).status == "graded"
    monkeypatch.setattr(unpacking, "MOST_CHOSEN_MB", 1)
    assert "limit of 1 MB" in unpacked(*files).reason


def test_a_heap_of_answers_is_left_out_and_the_code_is_graded():
    files = {f"v{i}x/answers.md": str(i) * 1_000_000 for i in range(5)} | {"matmul.cu": RIGHT}
    work = unpacked(entry("a.zip", zipped(files)), limits=Limits())
    assert (work.status, work.answers) == ("graded", "") and "4 MB" in work.answers_problem


def test_ctrl_c_ends_the_reader_and_the_run(tmp_path):
    def interrupt():
        (tmp_path / "reader").write_text(str(os.getpid()))
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(60)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        unpacked(Entry(("matmul.cu",), 1, interrupt))
    signal.signal(signal.SIGINT, before)
    assert not Path("/proc", (tmp_path / "reader").read_text()).exists()


def test_the_reader_holds_none_of_the_runs_locks(tmp_path):
    """It may outlive a killed run by some seconds."""

    def locks():
        return io.BytesIO(Path(f"/proc/self/fdinfo/{lock.fileno()}").read_bytes())

    with (tmp_path / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert b"FLOCK" in locks().read()
        assert b"FLOCK" not in unpacked(Entry(("matmul.cu",), 1, locks)).files["matmul.cu"]


def test_members_of_one_download_are_read_in_turn_by_readers_and_the_grader(tmp_path):
    noise = random.Random(1)
    texts = {f"s{i:02}": noise.randbytes(noise.randrange(1, 9000)).hex() for i in range(30)}
    written(tmp_path, {"all.zip": zipped({f"{s}/matmul.cu": text for s, text in texts.items()})})
    with zipfile.ZipFile(tmp_path / "all.zip") as download:
        members = [*archives.list_zip(download)]
        for one, other in zip(members, members[1:] + members[:1], strict=True):
            assert one.read(5).decode() == texts[one.parts[0]][:6]
            assert unpacked(other).files["matmul.cu"].decode() == texts[other.parts[0]]
            assert one.read(1 << 20).decode() == texts[one.parts[0]]


def test_the_answer_is_that_of_selection():
    files = {"matmul.cu": RIGHT, "answers.md": "Yes", "plot.png": b"\x89PNG\r\n\x1a\n"}
    work = entry("work.zip", zipped(files))
    assert unpacked(work) == selection.select([work], [LAB])[LAB]


@each_method
@pytest.mark.parametrize("declared", [None, 9], ids=["true size", "understated"])
def test_a_read_in_the_graders_own_process_unpacks_only_what_it_asks_for(method, declared):
    receipt = member(bombs.zip_of_zeros(method, 30, declared=declared))
    tracemalloc.start()
    try:
        assert receipt.read(1000) == bytes(1001)
    except archives.DAMAGE:
        assert declared
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 15 << 20


@each_method
@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.binary(max_size=50), st.integers(0, 500), st.integers(0, 10_000), st.binary(max_size=2))
def test_a_member_is_read_whole_or_is_damaged(method, piece, times, place, damage):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        archive.writestr("a", piece * times)
    whole, packed = data.getvalue(), archive.getinfo("a").compress_size
    assert member(whole).read(1 << 20) == piece * times
    place = 31 + place % (packed - 1)
    try:
        read = member(whole[:place] + damage + whole[place + len(damage) :]).read(1 << 20)
    except archives.DAMAGE:
        return
    assert read == piece * times


def test_a_dictionary_is_no_larger_than_its_member():
    work = unpacked(entry("a.zip", bombs.lzma_zip_with_a_dictionary_of_4_gb(RIGHT)))
    assert work.files == {"matmul.cu": RIGHT.encode()}
