"""Takes a lab's hints out of a handout."""

import json
import re
from pathlib import Path

from workbook.model.excerpts import bytes_of, text_of
from workbook.model.labs import Lab
from workbook.model.toml_table import read_toml
from workbook.releases.trees import Tree

# A page's clause or sentence that offers them.
OFFER = re.compile(r"`\./workbook hint \d+` (?:[^.`\n]*, and (?=`)|[^.\n]*\. ?)")


def files_without(lab: Lab, files: Tree) -> dict[Path, bytes]:
    """The manifest is written afresh, since a comment in it may be a hint too."""
    settings = read_toml(lab.folder / "lab.toml").values
    lines = _pairs({key: value for key, value in settings.items() if key != "stage"})
    for stage in settings["stage"]:
        lines += ["", "[[stage]]", *_pairs({**stage, "hints": []})]
    made = {Path("labs", lab.name, "lab.toml"): bytes_of("\n".join(lines) + "\n")}
    if (page := lab.page.relative_to(lab.root)) in files:
        made[page] = bytes_of(OFFER.sub("", text_of(files[page])))
    return made


def _pairs(table: dict[str, object]) -> list[str]:
    """JSON writes texts, numbers, flags and lists as TOML does. The workbook reads no others."""
    return [
        f"{key} = {json.dumps(value, ensure_ascii=False)}"
        for key, value in table.items()
        if re.fullmatch(r"\w+", key, re.ASCII) and _is_plain(value)
    ]


def _is_plain(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return isinstance(value, str | int | float)
