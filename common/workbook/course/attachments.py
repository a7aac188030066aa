"""What a student may hand in beside answers.md: a PDF, or a picture of work on paper."""

import re
from collections.abc import Container
from pathlib import PurePath

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
SUFFIXES = (".pdf", *PICTURES)
LARGEST_MB = 20
MOST_MB = 50  # This and the next are for one student, over all labs.
MOST = 30

# These may hold answers too, but the marking page can only name them.
OTHER_DOCUMENT = re.compile(
    r"(?!readme|meson_options|compile_flags|cmakelists).*\.(docx?|odt|rtf|pages|tex|heic|txt|md)"
    r"|(online)?text\.html",
    re.IGNORECASE,
)


def is_one(name: str) -> bool:
    return PurePath(name).suffix.lower() in SUFFIXES


def is_picture(name: str) -> bool:
    return PurePath(name).suffix.lower() in PICTURES


def safe_name(name: str, taken: Container[str]) -> str:
    stem, suffix = re.sub(r"[^\w-]+", "_", PurePath(name).stem)[:48], PurePath(name).suffix.lower()
    names = (f"{stem}-{n}{suffix}" if n > 1 else stem + suffix for n in range(1, MOST + 2))
    return next(name for name in names if name not in taken)
