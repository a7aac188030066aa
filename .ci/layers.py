"""Checks that each file includes or imports only from its own layer and those before it."""

import ast
import graphlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

# Each tree's layers, from the bottom up. "." is the files at its top.
TREES = {
    "common/workbook": (
        "base model terminal tools views mutation course releases commands notebook ."
    ),
    "common/cpu/compiler": "tokens rewrite driver",
    "common/cpu/runtime": (
        "base platform report memory order machine timing device ptx intrinsics "
        "api libraries checks entry"
    ),
    "tests/grading/judge": "base numbers link session .",
}

# In a tree with this layer, no other may include the system's headers.
PLATFORM = "platform"
SYSTEM_HEADER = re.compile(r"sys/.*|(unistd|pthread|sched|dlfcn|link|unwind|backtrace|signal)\.h")

# Each name directly under this layer is one checker, and only these may include another.
CHECKS = "checks"
COMBINE_CHECKERS = ("fast_path",)

SUFFIXES = (".h", ".cpp", ".py")  # Not .cc: a unity file may include anything.
INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">\n]+)', re.MULTILINE)


class Tree:
    """Its files are named from its root."""

    def __init__(self, root: Path, layers: Sequence[str]) -> None:
        self.root, self.layers = root, layers
        self.files = {path.relative_to(root) for path in root.rglob("*") if path.is_file()}

    def violations(self) -> Iterator[str]:
        absent = [layer for layer in self.layers if not (self.root / layer).is_dir()]
        yield from (f"{self.root / layer}: this layer is missing" for layer in absent)
        graph: dict[Path, list[Path]] = {}
        for file in sorted(file for file in self.files if file.suffix in SUFFIXES):
            if _layer_of(file) not in self.layers:
                yield f"{self.root / file}: it is in no layer"
                continue
            graph[file] = self._imported(file) if file.suffix == ".py" else self._included(file)
            faults = [*self._wrong_uses(file, graph[file]), *self._wrong_includes(file)]
            yield from (f"{self.root / file}: {fault}" for fault in faults)
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            yield f"{self.root}: a cycle: {' -> '.join(map(str, reversed(error.args[1])))}"

    def _wrong_uses(self, file: Path, used: list[Path]) -> Iterator[str]:
        later = self.layers[self.layers.index(_layer_of(file)) + 1 :]
        own = _checker_of(file)
        for other in used:
            if _layer_of(other) in later:
                yield f"it uses {other}, of a later layer"
            elif own and own not in COMBINE_CHECKERS and _checker_of(other) not in (None, own):
                yield f"it uses {other}, of another checker"

    def _wrong_includes(self, file: Path) -> Iterator[str]:
        is_portable = PLATFORM in self.layers and _layer_of(file) != PLATFORM
        for quote, name in INCLUDE.findall(self._text(file)):
            if is_portable and quote == "<" and SYSTEM_HEADER.fullmatch(name):
                yield f"<{name}> belongs in {PLATFORM}/"
            elif quote == '"' and (header := self._find(name, file)):
                is_beside = header.parent == file.parent
                if ".." in name or (is_beside and name != header.name):
                    yield f'write "{name}" as "{header.name if is_beside else header}"'

    def _included(self, file: Path) -> list[Path]:
        names = (name for quote, name in INCLUDE.findall(self._text(file)) if quote == '"')
        return [header for name in names if (header := self._find(name, file))]

    def _find(self, name: str, includer: Path) -> Path | None:
        """None if it is outside the tree. The judge's layers are on its include path."""
        folders = [includer.parent, *map(Path, [] if ".." in name else [*self.layers, "."])]
        candidates = (Path(os.path.normpath(folder / name)) for folder in folders)
        return next((path for path in candidates if path in self.files), None)

    def _imported(self, file: Path) -> list[Path]:
        package = (self.root.name, *file.parent.parts)
        names: list[list[str]] = []
        for node in ast.walk(ast.parse(self._text(file))):
            if isinstance(node, ast.Import):
                names += [alias.name.split(".") for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                start = package[: len(package) + 1 - node.level] if node.level else ()
                module = [*start, *(node.module.split(".") if node.module else ())]
                names += [[*module, alias.name] for alias in node.names]
        modules = (self._module(name[1:]) for name in names if name[0] == self.root.name)
        return [module for module in modules if module]

    def _module(self, name: list[str]) -> Path | None:
        """The file of the longest start of that dotted name."""
        starts = ("/".join(name[:length]) for length in range(len(name), 0, -1))
        candidates = (Path(start + end) for start in starts for end in (".py", "/__init__.py"))
        return next((path for path in candidates if path in self.files), None)

    def _text(self, file: Path) -> str:
        return (self.root / file).read_text(encoding="utf-8")


def _layer_of(file: Path) -> str:
    return file.parts[0] if len(file.parts) > 1 else "."


def _checker_of(file: Path) -> str | None:
    return file.parts[1].partition(".")[0] if _layer_of(file) == CHECKS else None


def main() -> int:
    """Run from the project's root."""
    trees = (Tree(Path(root), layers.split()) for root, layers in TREES.items())
    found = dict.fromkeys(violation for tree in trees for violation in tree.violations())
    for violation in found:
        print(violation)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
