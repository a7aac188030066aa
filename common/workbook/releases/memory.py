"""What a student's copy remembers of the handout, beside the record.

The record knows nothing of the files that an instructor has added or edited.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from workbook.releases.record import Given, key_of

FILE = Path(".workbook", "updates.json")
FORMAT = 1


@dataclass(frozen=True)
class Memory:
    address: str = ""  # The last git address that the student gave.
    marks: dict[str, list[str]] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT, **asdict(self)}).encode()


def marks_of(names: Iterable[Path], given: Given) -> dict[str, list[str]]:
    return {key: sorted(given.marks[key]) for key in map(key_of, names) if key in given.marks}


def read(data: bytes | None) -> Memory:
    """Without it, an update only keeps more copies."""
    try:
        stored = json.loads(data or b"")
        marks = {key: [*map(str, marks)] for key, marks in stored["marks"].items()}
        return Memory(str(stored["address"]), marks)
    except (ValueError, KeyError, TypeError, AttributeError):
        return Memory()
