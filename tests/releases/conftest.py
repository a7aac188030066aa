import shutil

import pytest

from releases.handouts import CORRECTION, UNTOUCHED, WORK, append, commit_all, git
from support import Workbook
from workbook.model import copies
from workbook.model.labs import find_lab
from workbook.releases.trees import starter_of


@pytest.fixture(autouse=True)
def _git_knows_nobody(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")


@pytest.fixture(scope="session")
def term(tmp_path_factory):
    """A handout in three weeks, as the folders, tags and zips week1 to week3.

    Week 2 brings lab 03, a syllabus, and corrections to two starters and a driver. Week 3 brings
    lab 04, and corrections to a page, a lab's checks and its hints.
    """
    if shutil.which("git") is None:
        pytest.skip("needs git")
    base = tmp_path_factory.mktemp("term")
    fork, handout = Workbook(base / "fork"), base / "Zoë's class"
    copies.copy_workbook(fork.root, [*map(find_lab, "1234")], with_solutions=True)
    git(base, "init", "--quiet", "--initial-branch", "main", handout)

    def publish(week, *words):
        done = fork("handout", handout, *words, "--archive", base / f"{week}.zip")
        assert done.returncode == 0, done.stderr
        (base / f"{week}.txt").write_text(done.stdout + done.stderr)
        commit_all(handout)
        git(handout, "tag", week)
        shutil.copytree(handout, base / week, ignore=shutil.ignore_patterns(".git"))

    publish("week1", "--labs", 1, 2)
    for name in (starter_of(WORK), starter_of(UNTOUCHED), WORK.with_name("main.cu")):
        append(fork.root / name, CORRECTION)
    append(handout / "syllabus.md", "Mondays.")
    append(handout / "README.md", "Welcome.")
    publish("week2", "--update", "--labs", 3)
    append(fork.root / "docs/labs/01_first_kernel.md", "\nA correction.\n")
    append(fork.root / "tests/grading/labs/03_device_query.cpp", CORRECTION)
    append(fork.root / "labs/03_device_query/lab.toml", "# A correction.\n")
    append(fork.root / "common/workbook/model/students_readme.md", "More advice.\n")
    publish("week3", "--update", "--labs", 4)
    return base
