"""A student takes a handout's updates, and loses nothing."""

import io
import os
import re
import shutil
import signal
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from course.classes import written
from releases.handouts import (
    CORRECTION,
    UNTOUCHED,
    WORK,
    append,
    command,
    commit_all,
    dead_links,
    files_of,
    first_release,
    git,
)
from support import Workbook, attempt
from workbook.base.paths import ROOT
from workbook.model.excerpts import NOTEBOOK
from workbook.model.labs import find_lab
from workbook.releases import hints, packing, record, trees

DRIVER, ANSWERS = WORK.with_name("main.cu"), WORK.with_name("answers.md")
OWN = {ANSWERS: "1. Mine.", WORK.with_name("scratch.cu"): "// Mine.", "notes.txt": "Mine."}
UNSEEN = {WORK.parent / "saved/1/matmul.cu": "// Kept.", ".workbook/progress.json": "{}"}


def begin_work(copy):
    append(copy / WORK, "// My work.\r\n")
    written(copy, {str(name): text for name, text in (OWN | UNSEEN).items()})
    return {Path(name): (copy / name).read_bytes() for name in (WORK, *OWN, *UNSEEN)}


def assert_has(copy, week, work):
    """All of that week's handout, and the work as it was."""
    assert {name: (copy / name).read_bytes() for name in work} == work
    here, given = files_of(copy), files_of(week)
    assert [it for it in {*here, *given} - {*work} if here.get(it) != given.get(it)] == []


def update(copy, *words):
    return command("update", *words, "--into", copy)


@pytest.fixture
def copy(term, tmp_path):
    return shutil.copytree(term / "week1", tmp_path / "Zoë's labs")


class Site:
    """The instructor's repository, and a clone of it from week 1."""

    def __init__(self, term, folder):
        self.handout, self.address, self.clone = (
            term / "Zoë's class",
            folder / "c.git",
            folder / "a b",
        )
        git(folder, "init", "--quiet", "--bare", "--initial-branch", "main", self.address)
        self.publish("week1")
        git(folder, "clone", "--quiet", self.address, self.clone)

    def publish(self, week):
        git(self.handout, "push", "--quiet", self.address, f"{week}:refs/heads/main")

    def changed(self):
        return {line[3:] for line in git(self.clone, "status", "--porcelain").splitlines()}


@pytest.fixture
def site(term, tmp_path):
    return Site(term, tmp_path)


def test_a_lab_without_hints_offers_none_when_a_check_fails(student):
    lab = find_lab("4")
    manifest = student.root / "labs" / lab.name / "lab.toml"
    written(manifest.parent, {"matmul.cu": "not CUDA"})
    try:
        (bare,) = hints.files_without(lab, {}).values()
        manifest.write_bytes(bare)
        done = student("check", 4, "--backend", "cpu")
    finally:
        shutil.copy(lab.folder / "lab.toml", manifest)
    assert "Again:" in done.stdout and "hint" not in done.stdout + done.stderr


def test_work_stays_and_the_starter_s_change_is_shown(term, copy):
    work = begin_work(copy)
    times = {name: (copy / name).stat().st_mtime_ns for name in trees.names_in(copy)}
    before = files_of(copy)
    done = Workbook(copy)("update", term / "week2.zip")
    assert (done.returncode, done.stderr) == (0, "")
    assert f"You have begun {WORK}" in done.stdout and f"  +{CORRECTION}" in done.stdout
    assert str(UNTOUCHED) not in done.stdout and "Lab 03: new" in done.stdout
    assert_has(copy, term / "week2", work)
    for name, data in before.items():
        assert ((copy / name).stat().st_mtime_ns == times[name]) == (
            (copy / name).read_bytes() == data
        )
    earlier = [path.read_bytes() for path in (copy / WORK.parent).glob(".starter/*/matmul.cu")]
    assert earlier == [before[trees.starter_of(WORK)]]
    assert "Nothing is new" in update(copy, term / "week2.zip").said


def zip_of(path, files, name_of=str):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name_of(name), data)
    return path


@pytest.mark.parametrize("form", ["folder", "tar", "flat zip", "windows zip", "mac zip", "git"])
def test_any_form_of_the_handout_will_do_and_weeks_can_be_skipped(term, copy, tmp_path, form):
    files, download = files_of(term / "week3"), tmp_path / "labs (1)"
    litter = {"__MACOSX/common/handout.json/._x": "", ".DS_Store": "", ".git/config": ""}
    source = {
        "folder": lambda: term / "week3",
        "tar": lambda: shutil.make_archive(download, "tar", term / "week3"),
        "flat zip": lambda: zip_of(download, files),
        "windows zip": lambda: zip_of(download, files, lambda it: f"a/b/{it}".replace("/", "\\")),
        "mac zip": lambda: zip_of(download, files | litter),
        "git": lambda: (term / "Zoë's class").as_uri(),
    }[form]()
    work = begin_work(copy)
    assert update(copy, source).status == 0
    assert_has(copy, term / "week3", work)
    assert os.access(copy / "workbook", os.X_OK) and not (copy / ".git").exists()


def test_an_edited_file_is_kept_whether_or_not_it_is_replaced(term, copy):
    unchanged = UNTOUCHED.with_name("main.cu")
    for name in (
        DRIVER,
        unchanged,
        NOTEBOOK,
        "syllabus.md",
        "labs/03_device_query/device_query.cu",
    ):
        append(copy / name, "// Mine.")
    (copy / "docs/primer.md").unlink()
    before = files_of(copy)
    done = update(copy, term / "week2.zip")
    (saved,) = copy.glob("saved/*")
    (beside,) = copy.glob("docs/workbook-*.ipynb")
    assert str(saved) in done.said and str(beside) in done.said
    assert files_of(saved) == {name: before[name] for name in (DRIVER, Path("syllabus.md"))}
    here, given = files_of(copy), files_of(term / "week2")
    stayed = {unchanged, NOTEBOOK, Path("labs/03_device_query/device_query.cu")}
    assert {name for name in given if here[name] != given[name]} == stayed
    assert all(here[name] == before[name] for name in stayed)
    assert beside.read_bytes() == given[NOTEBOOK]


@pytest.mark.parametrize("packed_by", ["handout", "hand"])
def test_a_form_that_is_filled_in_stays(copy, tmp_path, term, packed_by):
    def publish(name):
        assert fork("handout", copy, "--update", "--archive", tmp_path / name).returncode == 0
        return tmp_path / name

    fork, form = Workbook(term / "fork"), WORK.with_name("report.md")
    written(copy, {str(form): "Name:", "syllabus.md": "Mondays."})
    shutil.unpack_archive(publish("1.zip"), tmp_path / "home")
    (mine,) = (tmp_path / "home").iterdir()
    if packed_by == "hand":
        shutil.rmtree(mine / ".workbook")
    append(mine / form, " Zoë")
    append(copy / "syllabus.md", " And Fridays.")
    assert update(mine, publish("2.zip")).status == 0
    assert (mine / form).read_text() == "Name: Zoë"
    assert (mine / "syllabus.md").read_text().endswith("Fridays.")
    assert (mine / "saved").exists() == (packed_by == "hand")

    append(copy / form, "\nDate:")
    assert "is as you left it" in update(mine, publish("3.zip")).said
    assert "Name:\nDate:" in [it.read_text() for it in mine.glob("labs/*/report-*.md")]
    (copy / form).unlink()
    assert update(mine, publish("4.zip")).status == 0
    shutil.unpack_archive(tmp_path / "3.zip", tmp_path / "home")
    assert (mine / form).read_text() == "Name: Zoë"


@pytest.mark.parametrize("source", ["itself", "its backup"])
def test_an_update_from_one_s_own_copy_does_not_make_one_s_work_the_handout_s(term, copy, source):
    for name in (NOTEBOOK, "notes.txt", *[WORK] * (source != "itself")):
        append(copy / name, "Mine.")
    work = {name: (copy / name).read_bytes() for name in (NOTEBOOK, "notes.txt")}
    own = copy if source == "itself" else shutil.copytree(copy, copy.with_name("backup"))
    (copy / "docs/primer.md").unlink()
    assert update(copy, own).status == 0 == update(copy, term / "week2.zip").status
    assert {name: (copy / name).read_bytes() for name in work} == work


def test_work_behind_a_link_stays(term, copy, tmp_path):
    work = begin_work(copy)
    (copy / WORK.parent).symlink_to(shutil.move(copy / WORK.parent, tmp_path / "synced"))
    assert update(copy, term / "week2").status == 0
    assert (copy / WORK).read_bytes() == work[WORK]
    assert (tmp_path / "synced/main.cu").read_text().endswith(CORRECTION)


def test_a_classmate_s_copy_gives_none_of_her_work(term, copy, tmp_path):
    hers = shutil.copytree(term / "week2", tmp_path / "hers")
    begin_work(hers)
    assert update(copy, hers).status == 0
    assert files_of(copy).keys().isdisjoint(map(Path, OWN))
    assert (copy / WORK).read_bytes() == (term / "week2" / WORK).read_bytes()


def with_a_link(path, files):
    with tarfile.open(path, "w") as archive:
        link = tarfile.TarInfo("docs/more")
        link.type, link.linkname = tarfile.SYMTYPE, ".."
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo(str(record.FILE)), io.BytesIO())
    return path


def cut_short(path, files):
    path.write_bytes(packing.pack(Path("x.tgz"), "labs", files)[:100_000])
    return path


def another_course(path, files):
    command("handout", path, "--labs", 4)
    return path


BAD_SOURCES = {
    "it has a file named '../x'": lambda path, files: zip_of(path, files | {"../x": ""}),
    "it has a file named '/x'": lambda path, files: zip_of(path, files | {"/x": ""}),
    "is a link": with_a_link,
    "is a file and a folder": lambda path, files: zip_of(path, files | {"workbook/x": ""}),
    "not a whole zip or tar": cut_short,
    "is not a handout": lambda path, files: zip_of(path, {"04_tiling/matmul.cu": ""}),
    "it lacks labs/01": lambda path, files: zip_of(
        path, {name: data for name, data in files.items() if ".starter" not in name.parts}
    ),
    "from a newer workbook": lambda path, files: zip_of(path, {record.FILE: '{"format": 2}'}),
    "is another handout": another_course,
    "there is no file": lambda path, files: path.with_suffix(".zip"),
    "git cannot read it": lambda path, files: path,
}


def test_a_bad_source_is_refused_and_changes_nothing(term, copy, tmp_path):
    files = files_of(term / "week2")
    for number, (cause, make) in enumerate(BAD_SOURCES.items()):
        done = update(copy, make(tmp_path / f"source{number}", files))
        assert done.status == 2 and cause in done.said
    assert files_of(copy) == files_of(term / "week1")


def test_a_source_past_the_limit_is_refused(term, copy, monkeypatch):
    monkeypatch.setattr(packing, "MOST_MB", 1)
    assert "it has over 1 MB" in update(copy, term / "week2.zip").said


def test_an_older_handout_is_taken_only_on_purpose_and_work_outlives_its_lab(term, tmp_path):
    copy = shutil.copytree(term / "week3", tmp_path / "copy")
    append(copy / "labs/04_tiling/matmul.cu", "// Mine.")
    done = update(copy, term / "week2.zip")
    assert done.status == 2 and "it is edition 2, and you have 3" in done.said
    assert "Lab 04: withdrawn" in update(copy, term / "week2.zip", "--switch").said
    assert [path.name for path in (copy / "labs/04_tiling").iterdir()] == ["matmul.cu"]


def test_the_whole_workbook_is_not_updated(term):
    assert "this is the whole workbook" in update(term / "fork", term / "week2.zip").said


def test_a_student_who_never_commits_just_follows_the_instructor(term, site):
    work = begin_work(site.clone)
    git(site.clone, "add", WORK)
    for week in ("week2", "week3"):
        site.publish(week)
        assert Workbook(site.clone)("update").returncode == 0
        assert_has(site.clone, term / week, work)
    assert git(site.clone, "rev-parse", "HEAD") == git(site.clone, "rev-parse", "origin/main")
    assert site.changed() == {*map(str, (WORK, *OWN))}
    assert "// My work." in git(site.clone, "show", f":{WORK}")


@pytest.mark.parametrize("history", ["shared", "of a template"])
def test_a_student_who_commits_can_push_and_pull_afterwards(term, site, tmp_path, history):
    if history == "of a template":
        git(site.clone, "commit", "--quiet", "--amend", "--message", "Initial commit")
    git(tmp_path, "init", "--quiet", "--bare", "mine.git")
    git(site.clone, "remote", "set-url", "origin", tmp_path / "mine.git")
    work = begin_work(site.clone)
    for week in ("week2", "week3"):
        commit_all(site.clone)
        git(site.clone, "push", "--quiet")
        append(site.clone / WORK, "// Not committed.\n")
        work[WORK] = (site.clone / WORK).read_bytes()
        site.publish(week)
        # The address is needed only once.
        done = Workbook(site.clone)("update", *[site.address] * (week == "week2"))
        assert (done.returncode, done.stderr) == (0, "")
        assert_has(site.clone, term / week, work)
        assert site.changed() == {str(WORK)}
    git(site.clone, "push", "--quiet")
    assert "up to date" in git(site.clone, "pull", "--no-rebase", site.address)


def test_an_address_is_remembered_even_if_it_has_nothing_new(term, site, tmp_path):
    git(tmp_path, "init", "--quiet", "--bare", "mine.git")
    git(site.clone, "remote", "set-url", "origin", tmp_path / "mine.git")
    work = begin_work(site.clone)
    commit_all(site.clone)
    git(site.clone, "push", "--quiet")
    done = update(site.clone, "origin")
    assert done.status == 2 and "your instructor's address" in done.said
    assert "Nothing is new" in update(site.clone, site.address).said
    site.publish("week2")
    assert Workbook(site.clone)("update").returncode == 0
    assert_has(site.clone, term / "week2", work)


def test_an_archive_one_week_and_git_the_next(term, site):
    work = begin_work(site.clone)
    assert update(site.clone, term / "week2.zip").status == 0
    site.publish("week3")
    assert update(site.clone, "origin").status == 0
    assert_has(site.clone, term / "week3", work)
    assert site.changed() == {*map(str, (WORK, *OWN))} and not (site.clone / "saved").exists()


def test_work_from_another_machine_is_left_to_git_pull(site, tmp_path):
    git(tmp_path, "clone", "--quiet", site.clone, "laptop")
    begin_work(tmp_path / "laptop")
    commit_all(tmp_path / "laptop")
    done = update(site.clone, tmp_path / "laptop")
    assert done.status == 2 and "use git pull" in done.said


def test_a_pull_that_stopped_at_a_conflict_must_be_undone_first(term, site):
    work = begin_work(site.clone)
    commit_all(site.clone)
    site.publish("week2")
    with pytest.raises(AssertionError, match="CONFLICT"):
        git(site.clone, "pull", "--no-rebase")
    assert "git merge --abort" in update(site.clone, "origin").said
    git(site.clone, "merge", "--abort")
    assert update(site.clone, "origin").status == 0
    assert "// My work." in (site.clone / WORK).read_text() and site.changed() == set()
    assert_has(site.clone, term / "week2", work | {WORK: (site.clone / WORK).read_bytes()})


KILLED = """
import os, runpy, sys
left = int(sys.argv.pop(1))
def count(event, details):
    global left
    if event == "os.rename" and "swap" in str(details[0]) and (left := left - 1) == 0:
        os.kill(os.getpid(), 9)
sys.addaudithook(count)
sys.argv.pop(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@pytest.mark.parametrize("renames", [2, 8], ids=["before any change", "half way"])
def test_a_killed_update_is_finished_by_the_next_and_spares_work_begun_since(term, site, renames):
    work = begin_work(site.clone)
    site.publish("week2")
    killed = attempt(sys.executable, "-c", KILLED, renames, site.clone / "workbook", "update")
    assert killed.returncode == -signal.SIGKILL
    append(site.clone / UNTOUCHED, "// Begun since.")
    work[UNTOUCHED] = (site.clone / UNTOUCHED).read_bytes()
    done = Workbook(site.clone)("update")
    assert done.returncode == 0 and ("stopped" in done.stderr) == (renames > 2)
    assert_has(site.clone, term / "week2", work)
    assert site.changed() == {*map(str, (WORK, UNTOUCHED, *OWN))}


@pytest.mark.slow
def test_a_handout_of_the_first_release_moves_over_as_the_manual_says(tmp_path):
    handout, lab10 = tmp_path / "class", Path("labs/10_pipelining/matmul.cu")
    Workbook(first_release(tmp_path / "1.0.0"))("handout", handout, "--labs", 1, 10)
    git(handout, "init", "--quiet")
    append(handout / "README.md", "Welcome.")
    append(handout / "docs/primer.md", "An edit.")
    commit_all(handout)
    git(tmp_path, "clone", "--quiet", handout, "mine")
    copy = tmp_path / "mine"
    shutil.copy(ROOT / "tests/released/1.0.0/lab10/half_done/matmul.cu", copy / lab10)
    work = begin_work(copy) | {lab10: (copy / lab10).read_bytes()}

    done = command("handout", handout, "--update", "--labs", 4)
    assert "may have had edits of yours: docs/primer.md\n" in done.said
    assert "added some to stay hidden" in done.said
    assert next(handout.glob("saved/*/docs/primer.md")).read_text().endswith("An edit.")
    assert (handout / "README.md").read_text().endswith("Welcome.") and dead_links(handout) == []
    command("handout", tmp_path / "fresh", "--labs", 1, 4, 10)
    extra = files_of(handout).keys() - files_of(tmp_path / "fresh").keys()
    assert [
        it for it in extra if not re.search(r"include/hopper|hopper.md|/before_", str(it))
    ] == []
    commit_all(handout)

    page = (ROOT / "docs/install.md").read_text()
    steps = re.search(r"### A copy that has no `update`\n.*?```sh\n(.*?)```", page, re.DOTALL)[1]
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    moved = attempt("sh", "-ec", steps, cwd=copy, env=Workbook(copy).environment(**path))
    assert moved.returncode == 0, moved.stderr
    assert f"You have begun {lab10}" in moved.stdout and not (copy / "saved").exists()
    assert_has(copy, handout, work)
    assert "Nothing is new in origin" in Workbook(copy)("update").stdout


@pytest.mark.slow
def test_an_update_builds_only_the_new_lab_s_judge(term, copy):
    def steps_since(earlier):
        lines = (copy / ".workbook/build/.ninja_log").read_text().splitlines()[1:]
        return {line.split("\t")[3] for line in lines} - earlier

    def times():
        return {it: it.stat().st_mtime_ns for it in copy.glob(".workbook/build/**/*.[oa]")}

    student, starter = Workbook(copy), (copy / WORK).read_text()
    (copy / WORK).write_text(f"// Begun on the old starter.\n{starter}")
    assert "not started" in student("check", 1, "--backend", "cpu").stdout
    built, before = times(), steps_since(set())
    assert student("update", term / "week2.zip").returncode == 0
    for lab in (1, 3):
        assert "not started" in student("check", lab, "--backend", "cpu").stdout
    assert built.items() <= times().items()
    new = steps_since(before) - {"build.ninja"}
    assert len(before) > 20 and len({Path(step).name for step in new}) == 3
    assert all("03" in step for step in new)
