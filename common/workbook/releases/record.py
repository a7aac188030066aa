"""A handout's record of itself: its editions, its options, and the files that it was given."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.releases.trees import Tree, fingerprint, is_debrief

FILE = Path("common", "handout.json")
FORMAT = 1
# Release 1.0.0 kept no record. This has a key and a fingerprint for each file that it handed out.
FIRST_RELEASE = Path(__file__).with_name("first_release.txt")


@dataclass(frozen=True)
class Asked:
    """A question, without its answer."""

    label: str
    points: float
    text: str  # Empty for one of the page's own.


@dataclass(frozen=True)
class Record:
    editions: list[str] = field(default_factory=list)  # A fingerprint of each, the first one first.
    without_hints: list[str] = field(default_factory=list)
    hints_in_new_labs: bool = True
    has_course: bool = False
    questions: dict[str, list[Asked]] = field(default_factory=dict)  # Where the course has a say.
    files: dict[str, str] = field(default_factory=dict)  # Their fingerprints.

    def to_bytes(self) -> bytes:
        return (json.dumps({"format": FORMAT, **asdict(self)}, indent=1) + "\n").encode()

    def names_given(self, tree: Tree) -> set[Path]:
        """Any other file in a handout is one that somebody has added."""
        return {*map(Path, self.files), FILE, *filter(is_debrief, tree)} & tree.keys()

    def private_questions(self, lab: str) -> list[str]:
        return [asked.text for asked in self.questions.get(lab, ()) if asked.text]


def read(data: bytes | None, place: object) -> Record | None:
    """`place` names the handout in messages."""
    if data is None:
        return None
    try:
        stored = json.loads(data)
        if stored["format"] != FORMAT:
            raise UsageError(
                f"{place} is from a newer workbook (format {stored['format']}). "
                "docs/install.md says how to update with the new one's own command"
            )
        return Record(
            [str(edition) for edition in stored["editions"]],
            [str(lab) for lab in stored["without_hints"]],
            bool(stored["hints_in_new_labs"]),
            bool(stored["has_course"]),
            {
                lab: [Asked(str(it["label"]), float(it["points"]), str(it["text"])) for it in asked]
                for lab, asked in stored["questions"].items()
            },
            {name: str(mark) for name, mark in stored["files"].items()},
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UsageError(f"{FILE} in {place} is damaged ({error}): restore it") from error


class Given:
    """The contents that files have had in a handout. Any others are somebody's edits."""

    def __init__(self) -> None:
        self.marks: defaultdict[str, set[str]] = defaultdict(set)  # By the key of a file's name.

    def add_record(self, record: Record | None) -> None:
        if record is None:
            lines = FIRST_RELEASE.read_text(encoding="utf-8").splitlines()
            self.add_marks({key: [mark] for key, mark in map(str.split, lines)})
        else:
            self.add_marks({key_of(Path(name)): [mark] for name, mark in record.files.items()})

    def add_files(self, tree: Tree) -> None:
        self.add_marks({key_of(name): [fingerprint(data)] for name, data in tree.items()})

    def add_marks(self, marks: Mapping[str, Iterable[str]]) -> None:
        for key, more in marks.items():
            self.marks[key].update(more)

    def has_name(self, name: Path) -> bool:
        return key_of(name) in self.marks

    def has(self, name: Path, data: bytes) -> bool:
        return fingerprint(data) in self.marks.get(key_of(name), ())


def key_of(name: Path) -> str:
    """It stands for the name, which could give away a lab."""
    return hashlib.sha256(bytes(name)).hexdigest()[:10]
