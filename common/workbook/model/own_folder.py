"""An instructor's labs and checks, in a folder outside the workbook that has the same layout."""

import json
import os
from pathlib import Path

from workbook.base.errors import SetupError, UsageError
from workbook.base.files import write_whole
from workbook.base.paths import ROOT, STATE, command_line, short

SETTING = "WORKBOOK_OWN_FOLDER"  # It overrides the file: a path, or "none".
FILE = STATE / "own-folder.json"
FORMAT = 1
SIGNS = ("labs/*/lab.toml", "tests/grading/hidden/*.cpp")


def attached() -> Path | None:
    """One that has gone is an error, since to grade without its hidden checks would be wrong."""
    folder = named()
    if folder is not None and not folder.is_dir():
        cure = (
            f"Mend {SETTING}, which names it"
            if os.environ.get(SETTING)
            else f"If it has moved, run {command_line('own', 'DIR')}. "
            f"To do without it, run {command_line('own', '--detach')}"
        )
        raise SetupError(f"your own folder, {folder}, is not there. {cure}")
    return None if folder == ROOT else folder


def roots() -> list[Path]:
    """Wherever labs and checks lie."""
    return [ROOT, *filter(None, [attached()])]


def located(path: Path) -> Path:
    """An own lab's page links to the workbook's files as if it lay among them."""
    own = attached()
    is_absent = own is not None and path.is_relative_to(own) and not path.exists()
    return ROOT / path.relative_to(own) if own and is_absent else path


def named() -> Path | None:
    """Whether or not it is there."""
    if setting := os.environ.get(SETTING):
        return None if setting == "none" else Path(setting).expanduser().resolve()
    try:
        stored = json.loads(FILE.read_bytes())
        if stored["format"] != FORMAT:
            raise SetupError(f"{short(FILE)} has format {stored['format']}: update the workbook")
        return Path(stored["folder"]).resolve()
    except FileNotFoundError:
        return None
    except (ValueError, TypeError, KeyError) as error:
        again = command_line("own", "DIR")
        raise SetupError(f"{short(FILE)} is damaged. Attach your folder again: {again}") from error


def attach(folder: Path) -> None:
    """A slip must not attach an empty folder in place of the one with the hidden checks."""
    place = folder.resolve()
    if not place.is_dir():
        raise UsageError(f"there is no folder {folder}. Clone it, or make it with git init")
    if place.is_relative_to(ROOT) or ROOT.is_relative_to(place) or (place / "workbook").is_file():
        raise UsageError(
            f"{folder} cannot be your own folder: choose one beside the workbook, like ../my-labs"
        )
    if not _is_in_use(place):
        is_a_part = place.name in ("labs", "solutions", "docs", "tests")
        near = [place.parent] if is_a_part else sorted(place.glob("*"))
        if meant := list(filter(_is_in_use, near)):
            raise UsageError(f"{folder} has no labs and no hidden checks. Did you mean {meant[0]}?")
    write_whole(FILE, json.dumps({"format": FORMAT, "folder": str(place)}) + "\n")


def detach() -> None:
    FILE.unlink(missing_ok=True)


def _is_in_use(folder: Path) -> bool:
    return any(any(folder.glob(sign)) for sign in SIGNS)
