"""Reads a lab's meson.build, in which `lab` is set to a plain dictionary.

Meson reads no such file from outside its tree, so labs/meson.build runs this as a script for an
instructor's own lab, with whichever python3 there is. It prints a line for each value: the key and
the value, with tabs between.
"""

from __future__ import annotations

import ast
import re
import sys
from pathlib import Path

LISTS = ("libraries", "gpu_flags", "check_flags")
FLAGS = ("counts_branches", "gpu_only")
KEYS = ("files", "capability", *LISTS, *FLAGS)
EXAMPLE = "lab = {'files': {'kernel.cu': 'adapter.cu'}}"


def adapters_in(path: Path) -> list[str]:
    """Found in the text, since a lab inside the workbook may use all of Meson's language."""
    code = re.sub(r"#.*", "", path.read_text(encoding="utf-8", errors="replace"))
    return re.findall(r":\s*'([^'\n]+\.cu)'", code)


def read(path: Path) -> list[tuple[str, ...]]:
    """A mistake is a ValueError. So is what Meson would refuse once the lab is in a handout."""
    try:
        text = path.read_text(encoding="utf-8")
        if text.startswith("\ufeff"):
            raise ValueError("Meson takes no byte order mark: save it as UTF-8 without one")
        statements = ast.parse(text).body
    except UnicodeDecodeError as error:
        raise ValueError("it is not UTF-8 text: save it with that encoding") from error
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno}: {error.msg}") from error
    settings: dict[str, object] = {}
    for statement in statements:
        settings.update(_dictionary_of(statement, text))
    if not settings.get("files"):
        raise ValueError(f"it names no files, as in {EXAMPLE}")
    return [(key, *words) for key, value in settings.items() for words in _lines_of(key, value)]


def _dictionary_of(statement: ast.stmt, text: str) -> dict[str, object]:
    source = ast.get_source_segment(text, statement) or ""
    if isinstance(statement, (ast.Assign, ast.AugAssign)) and re.match(r"lab *\+?= *\{", source):
        value = _value_of(statement.value, text)
        if isinstance(value, dict):
            return value
    raise ValueError(f"line {statement.lineno}: all that it may do is set lab, as in {EXAMPLE}")


def _value_of(node: ast.expr | None, text: str) -> object:
    source = ast.get_source_segment(text, node) if node else None
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values)  # noqa: B905
        return {str(_value_of(key, text)): _value_of(value, text) for key, value in pairs}
    if isinstance(node, ast.List):
        return [_value_of(item, text) for item in node.elts]
    if source in ("true", "false"):
        return source == "true"
    if source and re.fullmatch(r"'[^'\\\t\n]+'", source):
        return source[1:-1]
    raise ValueError(f"{source} must be text in single quotes, true or false")


def _lines_of(key: str, value: object) -> list[tuple[str, ...]]:
    if key not in KEYS:
        raise ValueError(f"{key}: unknown key; known are {', '.join(KEYS)}")
    if key in FLAGS and isinstance(value, bool):
        return [("true",)] if value else []
    if key in LISTS and isinstance(value, list) and all(isinstance(it, str) for it in value):
        return [(item,) for item in value]
    if key == "capability" and isinstance(value, str):
        return [(value,)]
    if key == "files" and isinstance(value, dict):
        names = [*value, *value.values()]
        if "main.cu" not in value and all(re.fullmatch(r"[^/]+\.cu", str(it)) for it in names):
            return list(value.items())
    raise ValueError(f"{key}: it cannot be {value!r}. labs/meson.build explains the keys")


if __name__ == "__main__":
    try:
        print("\n".join("\t".join(line) for line in read(Path(sys.argv[1]))))
    except ValueError as mistake:
        sys.exit(f"{sys.argv[1]}: {mistake}")
