"""Makes a copy of the workbook whose labs are as they start."""

import filecmp
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.base.files import mode_for
from workbook.base.paths import ROOT, existing, files_under
from workbook.model import debriefs, excerpts, needs, own_folder
from workbook.model.labs import HIDDEN_CHECKS, Lab, all_labs, solution_of

# A copy holds what is listed here, so that nothing that a user has added gets in by accident.
FILES = (
    *("workbook", "meson.build", "meson_options.txt", "pyproject.toml", "labs/meson.build"),
    *("LICENSE", ".clang-format", ".gitignore", ".gitattributes"),
    *("environment.yml", ".clangd", "labs/compile_flags.txt"),
    *(".devcontainer/Dockerfile", ".devcontainer/devcontainer.json"),
)
FOLDERS = ("common", "docs", "tests/grading", "tests/bench/gpu")
WITH_SOLUTIONS = ("README.md", "mkdocs.yml", ".clang-tidy", "solutions/compile_flags.txt")
GIVEN_FILES = ("main.cu", "lab.toml", "meson.build")
FOR_INSTRUCTORS = ("docs/instructors", "docs/adding-a-lab.md", "docs/figures/scripts")
OWN_FOLDERS = ("common", "docs", "labs", "solutions", "tests")
LEFTOVERS = ("~", ".orig", ".bak", ".pyc")
STUDENTS_README = Path(__file__).with_name("students_readme.md")


def copy_workbook(destination: Path, labs: Sequence[Lab], with_solutions: bool) -> list[Path]:
    """Never writes over a file. Returns those that were there already."""
    require_outside(destination)
    kept = []
    for name, data in files(labs, with_solutions).items():
        target = destination / name
        if target.exists() or target.is_symlink():
            kept.append(target)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
            target.chmod(mode_for(data))
    return kept


def require_outside(destination: Path) -> None:
    places = (root / name for root in own_folder.roots() for name in OWN_FOLDERS)
    if any(map(destination.resolve().is_relative_to, places)):
        raise UsageError(f"{destination} would become a part of the workbook: choose another place")


def files(labs: Sequence[Lab], with_solutions: bool) -> dict[Path, bytes]:
    """What each file of a copy holds."""
    whole = {name: source.read_bytes() for name, source in contents(labs, with_solutions).items()}
    return excerpts.without_dead_links(excerpts.with_lists_of(labs, whole))


def contents(
    labs: Sequence[Lab], with_solutions: bool, with_hidden_checks: bool = False
) -> dict[Path, Path]:
    """For each path in a copy, the file to take it from. An own lab lies among the others there."""
    sources = [ROOT / name for name in FILES]
    sources += [path for folder in FOLDERS for path in _shipped_from(ROOT / folder)]
    if with_solutions:
        sources += [ROOT / name for name in WITH_SOLUTIONS]
        sources += _shipped_from(ROOT / "solutions" / "library")
        # The project's own tests need every lab.
        has_all = all(lab in labs or lab.is_own for lab in all_labs())
        sources += _shipped_from(ROOT / "tests") if has_all else ()
    # Under another name, these would be handed out. A handout has neither them nor the site's list.
    if (ROOT / "mkdocs.yml").exists():
        existing(*(ROOT / name for name in FOR_INSTRUCTORS))

    left_out = [lab.name for lab in all_labs() if lab not in labs]
    found = {source.relative_to(ROOT): source for source in existing(*sources)}
    chosen = {
        name: source
        for name, source in found.items()
        if (with_solutions or not str(name).startswith(FOR_INSTRUCTORS))
        and not name.is_relative_to(HIDDEN_CHECKS)
        and not any(lab in str(name) for lab in left_out)
    }
    chosen.setdefault(Path("README.md"), STUDENTS_README)
    return chosen | _of_labs(labs, with_solutions, with_hidden_checks)


def _of_labs(
    labs: Sequence[Lab], with_solutions: bool, with_hidden_checks: bool
) -> dict[Path, Path]:
    found: dict[Path, Path] = {}
    for lab in labs:
        sources = [*(lab.folder / name for name in GIVEN_FILES), *lab.given_headers]
        sources += [starter / name for starter in lab.starters for name in lab.files]
        if with_solutions:
            sources += _shipped_from(solution_of(lab))
            sources += [lab.mistakes] if lab.is_own and lab.mistakes.is_file() else ()
        own = {source.relative_to(lab.root): source for source in existing(*sources)}
        own |= needs.of_hidden_checks(lab) if with_hidden_checks else {}
        own |= {name: it for name, it in needs.of_lab(lab).items() if not _is_leftover(name)}
        own |= {Path("labs", lab.name, name): lab.starter / name for name in lab.files}
        for name, source in own.items():
            if not filecmp.cmp(found.setdefault(name, source), source, shallow=False):
                raise UsageError(f"{source} and {found[name]} cannot be in one copy: rename yours")
    return found


def _shipped_from(folder: Path) -> Iterator[Path]:
    for path in files_under(folder):
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if not is_hidden and not _is_leftover(path):
            yield path


def _is_leftover(path: Path) -> bool:
    is_a_debrief = path.match(debriefs.FILE_NAME.format(number="*"))  # Exported to here.
    return is_a_debrief or path.name.endswith(LEFTOVERS)
