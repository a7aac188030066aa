"""What the tests of handouts and their updates share."""

import contextlib
import io
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import attempt
from workbook import cli
from workbook.base.errors import WorkbookError
from workbook.base.paths import ROOT
from workbook.releases import trees

FIRST_RELEASE = "575b93f"
WORK = Path("labs/01_first_kernel/matmul.cu")
UNTOUCHED = Path("labs/02_unified_memory/matmul.cu")
CORRECTION = "// A correction.\n"

needs_git = pytest.mark.skipif(shutil.which("git") is None, reason="needs git")


@dataclass
class Outcome:
    status: int
    said: str


def command(*words):
    """This checkout's command, without the second that it takes to start."""
    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        try:
            arguments = cli.parse([*map(str, words)])
            return Outcome(arguments.main(arguments), said.getvalue())
        except WorkbookError as error:
            return Outcome(error.status, str(error))


def git(folder, *words):
    done = attempt("git", "-c", "user.name=x", "-c", "user.email=x@x", "-C", folder, *words)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit_all(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "More")


def files_of(folder):
    return {name: (folder / name).read_bytes() for name in trees.names_in(folder)}


def append(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text)


def dead_links(folder):
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}

    dead = []
    for page in folder.glob("docs/**/*.md"):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                dead.append(f"{page.name}: {path}#{anchor}")
    return dead


def first_release(folder):
    """Its tree, from this repository's history."""
    archive = folder.with_suffix(".tar")
    if attempt("git", "-C", ROOT, "archive", "--output", archive, FIRST_RELEASE).returncode != 0:
        pytest.skip("needs the project's history")
    folder.mkdir()
    assert attempt("tar", "-xf", archive, "-C", folder).returncode == 0
    return folder
