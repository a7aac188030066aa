"""Writes a lab into the own folder, from a small one in tests/templates that passes its tests."""

import re
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.base.files import write_whole
from workbook.base.paths import ROOT, files_under, short
from workbook.model import labs, own_folder

TEMPLATES = ROOT / "tests" / "templates"  # They hold solutions, so no handout has them.
MOST_LETTERS = 40
IGNORED = "labs/*/saved/\nshow-*.html\n"


def write(name: str, is_product: bool, root: Path) -> list[Path]:
    """Writes over nothing. A run that was stopped can be made again."""
    template = TEMPLATES / ("product" if is_product else "other")
    if not template.is_dir():
        raise UsageError("this copy of the workbook has no solutions, and so no lab to start from")
    _require_free(name, root)
    texts = {root / place: text for place, text in _filled_in(template, name).items()}
    for path, text in texts.items():
        is_ours = path.is_file() and path.read_bytes() == text.encode()
        if (path.exists() or path.is_symlink()) and not is_ours:
            raise UsageError(f"{short(path)} is in the way: move it, or choose another name")
    if not (root / ".gitignore").exists():
        write_whole(root / ".gitignore", IGNORED)
    # The folder is a lab once it has a lab.toml, so that comes last.
    for path in sorted(texts, key=lambda path: path.name == "lab.toml"):
        write_whole(path, texts[path])
    return sorted(texts)


def _require_free(name: str, root: Path) -> None:
    folders = [it for base in own_folder.roots() for it in sorted(base.glob("labs/[0-9]*/"))]
    folders = [it for it in folders if it != root / "labs" / name or (it / "lab.toml").exists()]
    free = [n for n in labs.INSTRUCTORS_NUMBERS if all(it.name[:2] != str(n) for it in folders)]
    advice = f"The first free one is {free[0]}" if free else "None is free"

    if not labs.NAME.fullmatch(name) or len(name) > MOST_LETTERS:
        raise UsageError(
            f"{name!r:.60} cannot be a lab's name. Give two digits and then words in a-z and 0-9, "
            f"joined by _, as in {next(iter(free), 15)}_my_lab: {MOST_LETTERS} letters at most"
        )
    if int(name[:2]) not in labs.INSTRUCTORS_NUMBERS:
        raise UsageError(
            f"number {name[:2]} is the workbook's. Yours are 15 to 20 and 50 to 99. {advice}"
        )
    for folder in folders:
        if folder.name[:2] == name[:2]:
            raise UsageError(f"number {name[:2]} is taken by {short(folder)}. {advice}")
        if folder.name[3:] == name[3:]:  # Commands take a lab's name without its number.
            raise UsageError(f"the name {name[3:]} is taken by {short(folder)}")


def _filled_in(template: Path, name: str) -> dict[Path, str]:
    """By each file's place in the own folder."""
    title = name[3:].replace("_", " ").capitalize()
    words = {"99_new_lab": name, "New lab": title, "99": name[:2]}

    def filled(text: str) -> str:
        return re.sub(r"99_new_lab|New lab|(?<!\d)99(?!\d)", lambda old: words[old[0]], text)

    texts = {
        Path(filled(str(path.relative_to(template)))): filled(path.read_text(encoding="utf-8"))
        for path in files_under(template)
    }
    folder = Path("labs", name)
    starters = [it for it in texts if it.match(f"{folder}/*.cu") and it.name != "main.cu"]
    return texts | {folder / ".starter" / place.name: texts[place] for place in starters}
