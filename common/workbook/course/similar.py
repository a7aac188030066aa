"""Says whose work is like another's, or like the solution. It has no say in any score."""

import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it import MarkdownIt

from workbook.base import extras
from workbook.base.errors import SetupError
from workbook.base.files import write_whole
from workbook.base.paths import ROOT
from workbook.base.untyped import Json
from workbook.course.pages import TEMPLATES
from workbook.course.similar_formats import FORMAT, SOLUTION, Comparison, Job
from workbook.course.store import Store
from workbook.model.labs import INSTRUCTORS_NUMBERS, Lab


@dataclass
class Report:
    notes: dict[str, list[str]] = field(default_factory=dict)  # By key. Not for students' eyes.
    notices: list[str] = field(default_factory=list)
    page: Path | None = None
    pairs: list[Json] = field(default_factory=list)


def report(results: Store, lab: Lab, labels: Mapping[str, str]) -> Report:
    """`labels` has the name, by key, of each submission that has files in the store."""
    folders = {key: results.place(key, lab) for key in sorted(labels)} | {SOLUTION: lab.solution}
    files = {key: _files_in(folder, lab) for key, folder in folders.items()}
    names = {**labels, SOLUTION: _name_of_solution(lab)}
    solution = _words(files[SOLUTION])
    exact = [key for key in labels if _words(files[key]) == solution]
    made = Report({key: [f"is {names[SOLUTION]}, word for word"] for key in exact})
    page = results.folder / f"similar-{lab.number}.html"
    try:
        job = Job(given=given_texts(lab), files=files)
        found = _compare(job, results.records / "similar" / f"{lab.name}.json")
    except SetupError as error:
        page.unlink(missing_ok=True)
        made.notices.append(f"lab {lab.number} was not searched for copies: {error}")
        return made

    _add_notes(made.notes, found, names)
    made.notices += [
        f"lab {lab.number}: the code of {names[key]} is too long to compare to its end"
        for key in found["cut"]
    ]
    made.pairs = [
        {"lab": lab.name, "key": match["keys"][0], "other": match["keys"][1] or None}
        | {"likeness": match["likeness"], "strong": match["is_strong"]}
        for match in found["matches"]
    ]
    template = TEMPLATES.get_template("similar.html")
    write_whole(page, template.generate(lab=lab, names=names, solution=SOLUTION, **found))
    made.page = page
    return made


def given_texts(lab: Lab) -> list[str]:
    """The code that a student may take with a clear conscience."""
    paths = [starter / name for starter in lab.starters for name in lab.files]
    paths += [lab.folder / "main.cu", *lab.given_headers]
    paths += sorted(ROOT.glob("common/include/*.*h"))
    texts = [path.read_text("utf-8", errors="replace") for path in paths if path.is_file()]
    pages = [hint for stage in lab.stages for hint in stage.hints]
    pages += [lab.page.read_text("utf-8", errors="replace")] if lab.page.is_file() else []
    blocks = [block for page in pages for block in MarkdownIt().parse(page)]
    parts = (part for block in blocks for part in block.children or [block])
    return texts + [it.content for it in parts if it.type in ("fence", "code_block", "code_inline")]


def _files_in(folder: Path, lab: Lab) -> list[str]:
    return [str((folder / name).absolute()) for name in lab.files if (folder / name).is_file()]


def _words(paths: list[str]) -> list[bytes]:
    return [word for path in paths for word in Path(path).read_bytes().split()]


def _name_of_solution(lab: Lab) -> str:
    is_private = lab.is_own or lab.short_number in INSTRUCTORS_NUMBERS
    return "the solution" if is_private else "the published solution"


def _compare(job: Job, kept: Path) -> Comparison:
    digest = _digest(job)
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(kept.read_bytes())
        if (stored["format"], stored["digest"]) == (FORMAT, _seal(digest, stored["comparison"])):
            earlier: Comparison = stored["comparison"]
            return earlier
    found = _run(job)
    stored = {"format": FORMAT, "digest": _seal(digest, found), "comparison": found}
    write_whole(kept, json.dumps(stored))
    return found


def _digest(job: Job) -> str:
    """Of all that the comparison depends on, which includes the code that makes it."""
    code = [str(path) for path in sorted(Path(__file__).parent.glob("similar_*.py"))]
    contents = [
        [key, Path(path).name, hashlib.sha256(Path(path).read_bytes()).hexdigest()]
        for key, paths in [*job["files"].items(), ("", code)]
        for path in paths
    ]
    return hashlib.sha256(
        json.dumps([job["given"], [*job["files"]], contents]).encode()
    ).hexdigest()


def _seal(digest: str, found: object) -> str:
    """Covers the result too, so that one that was damaged is made again."""
    return hashlib.sha256(json.dumps([digest, found]).encode()).hexdigest()


def _run(job: Job) -> Comparison:
    if not extras.has("copydetect"):
        raise SetupError(f"copydetect is missing: {extras.advice()}")
    here = Path(__file__).parents[2]
    settings = {"PYTHONPATH": os.pathsep.join([str(here), *filter(None, sys.path)])}
    settings |= {"OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg"}  # copydetect loads both.
    done = subprocess.run(
        [sys.executable, "-m", "workbook.course.similar_matches"],
        input=json.dumps(job),
        cwd=here,  # Python would import from the current folder, which may hold students' files.
        env=os.environ | settings,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise SetupError(f"the comparison ended with status {done.returncode}. {last_line}".strip())
    found: Comparison = json.loads(done.stdout)
    return found


def _add_notes(notes: dict[str, list[str]], found: Comparison, names: Mapping[str, str]) -> None:
    """Each gets one note on the solution and one on their closest match, at most."""
    sizes = {key: len(group) for group in found["groups"] for key in group}
    for match in (match for match in found["matches"] if match["is_strong"]):
        (first, second), alike = match["keys"], f"is {match['likeness']}% like"
        if second == SOLUTION:
            notes.setdefault(first, [f"{alike} {names[SOLUTION]}"])
            continue
        for key, other in ((first, second), (second, first)):
            if size := sizes.pop(key, 0):
                group = f", in a group of {size}" if size > 2 else ""
                notes.setdefault(key, []).append(f"{alike} the code of {names[other]}{group}")
