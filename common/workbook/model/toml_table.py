"""Reads the TOML files that people type. A mistake is a ValueError that names its key."""

import difflib
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


@dataclass(frozen=True)
class TomlTable:
    values: dict[str, Any]
    prefix: str = ""  # Its own name and a dot, for messages.

    def error(self, key: str, problem: str) -> ValueError:
        return ValueError(f"{self.prefix}{key}: {problem}")

    def allow(self, *keys: str) -> None:
        for key in self.values:
            if key not in keys:
                close = difflib.get_close_matches(key.lower(), keys, n=1)
                advice = f"did you mean {close[0]}?" if close else f"known are {', '.join(keys)}"
                raise self.error(key, f"unknown key; {advice}")

    def table(self, key: str) -> "TomlTable":
        return TomlTable(self._value(key, dict, "a table", {}), f"{self.prefix}{key}.")

    def tables(self, key: str) -> list["TomlTable"]:
        items = self._list(key, dict, f"written as [[{key}]] tables")
        return [TomlTable(item, f"{self.prefix}{key} {n}, ") for n, item in enumerate(items, 1)]

    def flag(self, key: str) -> bool:
        return bool(self._value(key, bool, "true or false", False))

    def text(self, key: str) -> str:
        return str(self._value(key, str, "text in quotes"))

    def texts(self, key: str, default: list[str] | None = None) -> tuple[str, ...]:
        return tuple(self._list(key, str, "a list of texts in quotes", default))

    def positive_numbers(self, key: str) -> list[float]:
        wanted = "a list of numbers above 0"
        items = self._list(key, int | float, wanted)
        if not all(0 < item < math.inf for item in items):
            raise self.error(key, f"must be {wanted}, not {items!r:.60}")
        return items

    def points_for_each(self, key: str, count: int, most: float, things: str) -> list[float]:
        items = self._value(key, list, f"a list of points, one for each of {count} {things}")
        if len(items) != count:
            raise self.error(key, f"has {len(items)} numbers for {count} {things}")
        return [float(TomlTable({key: one}, self.prefix).number(key, 0, most)) for one in items]

    def number(self, key: str, least: float, most: float, default: float | None = None) -> float:
        """A whole one stays an int, so that it is shown as it was typed."""
        wanted = f"a number from {least} to {most}"
        value: float = self._value(key, int | float, wanted, default)
        if isinstance(value, bool) or not least <= value <= most:
            raise self.error(key, f"must be {wanted}, not {value!r}")
        return value

    def whole(self, key: str, least: int, most: int, default: int | None = None) -> int:
        value = self.number(key, least, most, default)
        if value != int(value):
            raise self.error(key, f"must be a whole number, not {value}")
        return int(value)

    def _value(self, key: str, kind: Any, wanted: str, default: object = None) -> Any:
        value = self.values.get(key, default)
        if value is None:
            raise self.error(key, "is missing")
        if not isinstance(value, kind):
            raise self.error(key, f"must be {wanted}, not {value!r:.60}")
        return value

    def _list(self, key: str, kind: Any, wanted: str, default: object = None) -> list[Any]:
        items: list[Any] = self._value(key, list, wanted, default)
        if not all(isinstance(item, kind) for item in items):
            raise self.error(key, f"must be {wanted}, not {items!r:.60}")
        return items


def read_toml(path: Path) -> TomlTable:
    try:
        return TomlTable(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError as error:
        raise ValueError("it is not UTF-8 text: save it with that encoding") from error
