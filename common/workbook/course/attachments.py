"""What a student may hand in beside answers.md: a PDF, or a picture of work on paper."""

import re
from collections.abc import Container
from pathlib import PurePath

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
SUFFIXES = (".pdf", *PICTURES)
LARGEST_MB = 20
MOST_MB = 50  # This and the next are for one student, over all labs.
MOST = 30

# Code, what tools make, and the workbook's own. Any other file may hold answers.
NO_WRITING = re.compile(
    r".*\.(cuh?|[ch](pp|c|xx)?|o|a|so|out|exe|ptx|cubin|py|sh|toml|json|ya?ml|build|cmake|.*-rep)"
    r"|(meson_options|compile_flags|cmakelists)\.txt|show-.*|[^.]*",
    re.IGNORECASE,
)
NAMED_AS_WRITING = re.compile(r"answers|^(report|readme)$", re.IGNORECASE)


def is_one(name: str) -> bool:
    return PurePath(name).suffix.lower() in SUFFIXES


def may_hold_answers(name: str) -> bool:
    """The marking page can only name such a file."""
    return bool(NAMED_AS_WRITING.search(name)) or not NO_WRITING.fullmatch(name)


def is_picture(name: str) -> bool:
    return PurePath(name).suffix.lower() in PICTURES


def safe_name(name: str, taken: Container[str]) -> str:
    stem, suffix = re.sub(r"[^\w-]+", "_", PurePath(name).stem)[:48], PurePath(name).suffix.lower()
    names = (f"{stem}-{n}{suffix}" if n > 1 else stem + suffix for n in range(1, MOST + 2))
    return next(name for name in names if name not in taken)
