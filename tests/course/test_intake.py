"""Whose files are whose, and which of them are the lab's."""

import io
import stat
import tarfile
import unicodedata
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course.classes import LAB, RIGHT, STARTER, written, zipped
from workbook.base.errors import UsageError
from workbook.course import archives, downloads, selection, students
from workbook.model.labs import find_lab

OTHER = "// other work"


def select(folder, files, labs=(LAB,)):
    return selection.select(archives.list_folder(written(folder, files)), labs)


def tarred(name, content=b"", kind=tarfile.REGTYPE):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        info = tarfile.TarInfo(name)
        info.size, info.type, info.linkname = len(content), kind, "/etc/passwd"
        archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


def zipped_link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return {info: "/etc/passwd"}


def nested(depth):
    files = {"matmul.cu": RIGHT}
    for _ in range(depth):
        files = {"inner.zip": zipped(files)}
    return files


NAMES = [
    *("matmul-1.cu", "matmul (1).cu", "matmul(2).cu", "MatMul.cu", "matmul.CU", "matmul.cu.txt"),
    *("matmul.cu-1.txt", "matmul - Copy.cu", "matmul (1)-2.cu", "matmul 2.cu", "a/b/matmul.cu"),
    *("matmul-0c1d2e3f-aaaa-bbbb-cccc-0123456789ab.cu", "lab1/matmul.cu", "builder/matmul.cu"),
]
BESIDE = [
    *("__MACOSX/._matmul.cu", "._matmul.cu", "build/matmul.cu", "cmake-build-debug/matmul.cu"),
    *(".ipynb_checkpoints/matmul.cu", "saved/2026/matmul.cu", "solutions/04_tiling/matmul.cu"),
    *("labs/05_matrix_stride/matmul.cu", "lab2/matmul.cu", "main.cu", "broken.zip", "old.rar"),
]


@pytest.mark.parametrize(
    "files",
    [
        *({name: RIGHT} for name in NAMES),
        *({"matmul.cu": RIGHT, name: OTHER} for name in BESIDE),
        nested(3),
        {"work.tar.gz": tarred("./work/matmul.cu", RIGHT.encode())},
        {
            "a.zip": zipped(
                {"work\\": "", "work\\matmul.cu": RIGHT, "work\\build\\matmul.cu": OTHER}
            )
        },
        {"a.zip": zipped({"matmul.cu": RIGHT} | zipped_link("venv/bin/python"))},
        {"matmul.cu": RIGHT, "matmul-1.cu": RIGHT, "04_tiling/matmul.cu": STARTER},
    ],
    ids=lambda files: " ".join(files),
)
def test_the_work_is_found(tmp_path, files):
    assert select(tmp_path, files)[LAB].files == {"matmul.cu": RIGHT.encode()}


@pytest.mark.parametrize(
    ("files", "status", "cause"),
    [
        ({"matmul.cu": RIGHT, "old/matmul.cu": OTHER}, "ambiguous", "matmul.cu, old/matmul.cu"),
        ({"lab4.cu": RIGHT}, "ambiguous", "there is lab4.cu"),
        ({"matmul.txt": RIGHT}, "ambiguous", "there is matmul.txt"),
        ({"matmul.cpp": RIGHT}, "ambiguous", "there is matmul.cpp"),
        ({"build/matmul.cu": RIGHT}, "ambiguous", "there is build/matmul.cu"),
        ({"05_matrix_stride/matmul.cu": RIGHT}, "missing", "among 05_matrix_stride/matmul.cu"),
        ({"matmul.cu": RIGHT.encode("utf-16-le")}, "not graded", "UTF-16"),
        ({"matmul.cu": " " * 2**20 + "x"}, "not graded", "limit of 1 MiB"),
        ({"work.7z": "7z"}, "not graded", "neither a zip nor a tar"),
        ({"work.zip": zipped({"matmul.cu": RIGHT})[:-30]}, "not graded", "cannot be read"),
        ({"a.zip": zipped({"x/../../matmul.cu": RIGHT})}, "not graded", "leaves its archive"),
        ({"a.zip": zipped({"/tmp/matmul.cu": RIGHT})}, "not graded", "leaves its archive"),
        ({"a.zip": zipped({"C:\\matmul.cu": RIGHT})}, "not graded", "leaves its archive"),
        ({"a.zip": zipped(zipped_link("matmul.cu"))}, "not graded", "is a link"),
        ({"a.tgz": tarred("matmul.cu", kind=tarfile.LNKTYPE)}, "not graded", "is a link"),
        ({"a.zip": zipped({"d/" * 41 + "matmul.cu": RIGHT})}, "not graded", "more than 40 deep"),
        (nested(4), "not graded", "more than 3 deep"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_graded_names_its_cause(tmp_path, files, status, cause):
    work = select(tmp_path, files)[LAB]
    assert (work.status, work.files) == (status, {})
    assert cause in work.reason


@pytest.mark.parametrize(
    ("limit", "files"),
    [
        ("MOST_FILES", {"a.zip": zipped({"a": "", "b": ""})}),
        ("MOST_UNPACKED_MB", {"a.zip": zipped({"zeros": bytes(2 << 20)})}),
        ("LARGEST_ARCHIVE_MB", {"a.zip": bytes(2 << 20)}),
    ],
    ids=["count", "unpacked", "packed"],
)
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit, files):
    assert select(tmp_path, files | {"matmul.cu": RIGHT})[LAB].status == "graded"
    monkeypatch.setattr(archives, limit, 1)
    assert "the limit of 1 " in select(tmp_path, {})[LAB].reason


def test_a_name_from_a_zips_unicode_field_is_kept():
    with zipfile.ZipFile(io.BytesIO(zipped({"__/matmul.cu": RIGHT}))) as archive:
        archive.infolist()[0].filename = "李明/matmul.cu"  # As zipfile does from Python 3.12 on.
        assert [entry.path for entry in archives.list_zip(archive)] == ["李明/matmul.cu"]


def test_a_link_in_a_folder_is_not_followed(tmp_path):
    (tmp_path / "matmul.cu").symlink_to(LAB.solution / "matmul.cu")
    assert "is a link" in select(tmp_path, {})[LAB].reason


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(["a.zip", "a.tgz"]), st.integers(0, 10_000), st.binary(max_size=4))
def test_a_damaged_archive_is_never_a_crash_a_zero_or_another_text(name, place, damage):
    whole = zipped({"matmul.cu": RIGHT}) if name == "a.zip" else tarred("matmul.cu", RIGHT.encode())
    place %= len(whole)
    data = whole[:place] + damage + whole[place + len(damage) :]
    work = selection.select([archives.Entry((name,), len(data), lambda: io.BytesIO(data))], [LAB])
    assert work[LAB].status != "missing"
    assert work[LAB].status != "graded" or work[LAB].files == {"matmul.cu": RIGHT.encode()}


@pytest.mark.parametrize(("place", "damage"), [(-24, b"x"), (-31, b"."), (-10, b"\0")])
def test_work_that_a_damaged_index_hides_is_not_missing(tmp_path, place, damage):
    whole = zipped({"matmul.cu": RIGHT})
    work = select(tmp_path, {"a.zip": whole[:place] + damage + whole[place + 1 :]})[LAB]
    assert (work.status, work.reason) == ("not graded", "a.zip has a damaged index")


def test_damage_to_the_name_of_another_file_does_not_hold_up_the_work(tmp_path):
    whole = zipped({"matmul.cu": RIGHT, "notes.pdf": "notes"})
    work = select(tmp_path, {"a.zip": whole.replace(b"notes.pdf", b"nxtes.pdf", 1)})[LAB]
    assert work.files == {"matmul.cu": RIGHT.encode()}


def test_labs_that_share_a_file_name_are_told_apart(tmp_path):
    labs = [LAB, find_lab("5"), find_lab("6")]
    files = {"Lab 5/matmul.cu": OTHER, "Lab 5/answers.txt": "Five", "matmul-1.cu": RIGHT}
    four, five, six = select(tmp_path, files, labs).values()
    assert (four.origins, four.answers) == ({"matmul.cu": "matmul-1.cu"}, "")
    assert (five.origins, five.answers) == ({"matmul.cu": "Lab 5/matmul.cu"}, "Five")
    assert six.status == "missing"

    four, five, _ = select(tmp_path, {"matmul-1.cu": "// no first line"}, labs).values()
    assert (four.status, five.status) == ("ambiguous", "graded")
    assert "put it in a folder 04_tiling" in four.reason


def test_a_lab_of_several_files_is_graded_with_those_that_came(tmp_path):
    lab = find_lab("7")
    assert select(tmp_path, {"Scale-1.cu": OTHER}, [lab])[lab].files == {"scale.cu": OTHER.encode()}
    assert select(tmp_path, {"matvec.cu": OTHER}, [lab])[lab].status == "ambiguous"


def test_unreadable_answers_do_not_hold_up_the_code(tmp_path):
    work = select(tmp_path, {"matmul.cu": RIGHT, "answers.md": "Yes".encode("utf-16")})[LAB]
    assert (work.status, work.answers) == ("graded", "")
    assert "UTF-16" in work.answers_problem


def roll(path, site_ids=()):
    with downloads.opened(path, site_ids, ()) as download:
        found = {
            (s.name, s.id, s.late): selection.select(s.attempts[-1].entries(), [LAB])[LAB].status
            for s in download.students
        }
    return found, download.strays


CANVAS = {
    "doejane_4711_90210_matmul-1.cu": RIGHT,
    "doejane_4711_90211_answers.md": "Yes",
    "müllerzoë_LATE_4712_90212_04_tiling.zip": zipped({"matmul.cu": RIGHT}),
    "team_1_4713_90213_matmul.cu": RIGHT,
    "roerick_4714_text.html": "<p>My dog ate it",
    "LATE_anon_x7Yz2_90215_matmul.cu": RIGHT,
    "evil_4716_90216_a.zip": zipped({"../matmul.cu": RIGHT}),
}
CANVAS_ROLL = {
    ("doejane", "4711", False): "graded",
    ("müllerzoë", "4712", True): "graded",
    ("team_1", "4713", False): "graded",
    ("roerick", "4714", False): "missing",
    ("anon", "x7Yz2", True): "graded",
    ("evil", "4716", False): "not graded",
}
MOODLE = {
    "Jane Doe_11_assignsubmission_file/matmul.cu": RIGHT,
    "Jane Doe_11_assignsubmission_onlinetext/onlinetext.html": "<p>Done",
    "Jane Doe_12_assignsubmission_file_/matmul.cu": RIGHT,
    unicodedata.normalize("NFD", "Zoë_13_assignsubmission_file_matmul.cu"): RIGHT,
}
MOODLE_ROLL = {
    ("Jane Doe", "11", False): "graded",
    ("Jane Doe", "12", False): "graded",
    ("Zoë", "13", False): "graded",
}
PLAIN = {
    "ann/matmul.cu": RIGHT,
    "bob.zip": zipped({"matmul.cu": RIGHT}),
    "cy/": "",
    ".DS_Store": "",
}
PLAIN_ROLL = {
    ("ann", "", False): "graded",
    ("bob", "", False): "graded",
    ("cy", "", False): "missing",
}


@pytest.mark.parametrize(
    ("files", "expected"),
    [(CANVAS, CANVAS_ROLL), (MOODLE, MOODLE_ROLL), (PLAIN, PLAIN_ROLL)],
    ids=["canvas", "moodle", "plain"],
)
def test_a_download_is_the_same_zipped_unzipped_and_zipped_again(tmp_path, files, expected):
    files = files | {"list.txt": ""}
    again = {f"class/{name}": data for name, data in files.items()} | {"__MACOSX/._class": ""}
    written(tmp_path, {"download.zip": zipped(files), "again.zip": zipped(again)})
    written(tmp_path / "unzipped", files)
    for name in ("download.zip", "unzipped", "again.zip"):
        assert roll(tmp_path / name) == (expected, ["list.txt"])


def test_the_gradebook_settles_which_number_is_the_canvas_id(tmp_path):
    written(tmp_path, {"room_101_4713_90213_matmul.cu": RIGHT})
    assert roll(tmp_path, {"4713"})[0] == {("room_101", "4713", False): "graded"}


def test_half_a_download_is_an_error(tmp_path):
    written(tmp_path, {"half.zip": zipped(CANVAS)[:500]})
    with pytest.raises(UsageError, match="nor a whole zip"):
        roll(tmp_path / "half.zip")


def test_similar_and_unsafe_names_get_safe_keys_of_their_own():
    keys = [students.Student(name).key for name in ("a b", "a_b", "a/b", "..", "-rf", "é" * 300)]
    assert len({*keys}) == len(keys)
    assert not any("/" in key or key[0] in ".-" or len(key.encode()) > 200 for key in keys)
