"""Keeps the manual true: its links, its commands, and the output that it quotes."""

import argparse
import importlib
import re
import shlex
import subprocess
import sys

import pytest

from workbook import cli
from workbook.base.paths import ROOT
from workbook.model.labs import all_labs, find_lab

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_some_other_page_links_to_every_page():
    everything = "".join(page.read_text() for page in PAGES)
    assert [page for page in PAGES[1:] if f"{page.name})" not in everything] == []


def test_the_glossary_s_words_are_on_the_pages_that_it_names():
    glossary = (ROOT / "docs" / "glossary.md").read_text()
    rows = re.findall(r"^\| ([^|]+) \|[^|]+\| \[\w+\]\(([^)]+)\)", glossary, re.MULTILINE)
    assert len(rows) == glossary.count(".md)") > 0
    missing = []
    for words, page in rows:
        text = " ".join((ROOT / "docs" / page).read_text().lower().split())
        missing += [(word, page) for word in words.split(", ") if word.lower() not in text]
    assert missing == []


def test_every_command_on_a_page_is_one_that_the_workbook_takes():
    tried = 0
    for page in PAGES:
        text = page.read_text().replace("\\\n", " ")
        for line in re.findall(r"\./workbook ([^`#|>\n]+)", text):
            is_a_pattern = re.search(r"\[|\.\.\.|…|\$|\b(LAB|N|COMMAND)\b", line)
            names_a_command = line.strip() in cli.COMMANDS
            if is_a_pattern or names_a_command or page.name == "adding-a-lab.md":
                continue
            arguments = cli.parse(shlex.split(line))
            for word in getattr(arguments, "labs", None) or []:
                find_lab(word)
            tried += 1
    assert tried > 3 * len(all_labs())


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_the_reference_has_every_command_and_option(name):
    parser = argparse.ArgumentParser(add_help=False)
    importlib.import_module(f"workbook.commands.{name}").add_arguments(parser)
    section = (
        (ROOT / "docs" / "commands.md").read_text().split(f"\n## {name}\n")[1].split("\n## ")[0]
    )
    options = re.findall(r"--[a-z][a-z-]*", parser.format_usage())
    assert [option for option in options if option not in section] == []


def quoted_runs():
    """A ```console block is a command and lines that it prints. "..." stands for any text."""
    for page in PAGES:
        for block in re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL):
            for command, output in re.findall(
                r"^\$ \./workbook (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE
            ):
                marks = [] if page.name == "README.md" else [pytest.mark.slow]
                yield pytest.param(command, output, id=f"{page.name} {command}", marks=marks)


@pytest.mark.parametrize(("command", "quoted"), list(quoted_runs()))
def test_quoted_output_is_what_the_command_prints(student, command, quoted, request):
    if "estimate" in quoted:
        request.getfixturevalue("with_nvcc")
    done = student(*shlex.split(command))
    for line in quoted.splitlines():
        pattern = ".*".join(map(re.escape, line.rstrip().split("...")))
        assert re.search(pattern, done.stdout + done.stderr), done.stdout + done.stderr


@pytest.mark.slow
def test_the_site_builds_strictly_and_is_searchable(tmp_path):
    pytest.importorskip("material", reason="mkdocs-material is not installed")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--quiet", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    assert "bank conflict" in (tmp_path / "search" / "search_index.json").read_text()
