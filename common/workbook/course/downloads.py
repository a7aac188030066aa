"""Sorts a download into students and attempts: a folder or zip each, or as a site names things."""

import re
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.course import archives, dates
from workbook.course.archives import Entry
from workbook.course.candidates import lab_named_by
from workbook.course.sites import blackboard, brightspace, canvas, moodle
from workbook.course.sites.shapes import Upload
from workbook.course.students import Attempt, Student

STUDENTS_FILE = re.compile(r"\.(cu|cu\.txt|rar|7z)$", re.IGNORECASE)
SITES_FOLDERS = (moodle.FOLDER, brightspace.UPLOAD)
SITES_FILES = (*SITES_FOLDERS, blackboard.ATTEMPT, canvas.FROM_ID, canvas.ANONYMOUS)


@dataclass
class Download:
    students: list[Student]
    strays: list[str]  # Files that are nobody's.


@contextmanager
def opened(
    path: Path, site_ids: Collection[str], skip: Collection[Path], zone: tzinfo | None = None
) -> Iterator[Download]:
    """`site_ids` are the gradebook's, and `skip` are the instructor's own files."""
    if path.is_dir():
        yield _sort(list(_top_of_folder(path, skip)), site_ids, zone)
        return
    if not path.exists():
        raise UsageError(f"there is no {path}")
    try:
        archive = zipfile.ZipFile(path)
    except archives.DAMAGE as error:
        raise UsageError(f"{path} is neither a folder nor a whole zip file ({error})") from error
    with archive:
        yield _sort(list(_top_of_zip(archive)), site_ids, zone)


# Something at the top of the download, and what it holds if it is a folder.
Top = tuple[Entry, Iterable[Entry]]


def _top_of_folder(folder: Path, skip: Collection[Path]) -> Iterator[Top]:
    for path in sorted(folder.iterdir()):
        if path.resolve() not in skip:
            entry = archives.entry_at(path)
            yield entry, archives.list_folder(path) if entry.kind == "folder" else ()


def _top_of_zip(archive: zipfile.ZipFile) -> Iterator[Top]:
    entries = [e for e in archives.list_zip(archive) if e.parts and not e.is_hidden]
    if _has_enclosing_folder(entries):
        entries = [replace(e, parts=e.parts[1:]) for e in entries if len(e.parts) > 1]
    for entry in entries:
        if len(entry.parts) == 1:
            yield entry, ()
        else:
            folder = replace(entry, parts=entry.parts[:1], kind="folder")
            yield folder, [replace(entry, parts=entry.parts[1:])]


def _has_enclosing_folder(entries: list[Entry]) -> bool:
    """A lone folder is the class, unless it looks like one student's."""
    tops = {entry.parts[0] for entry in entries}
    inside = {entry.parts[1] for entry in entries if len(entry.parts) > 1}
    if len(tops) != 1 or not inside or any(site.match(min(tops)) for site in SITES_FOLDERS):
        return False
    names = [name for name in inside if not any(site.search(name) for site in SITES_FILES)]
    if any(name == "labs" or STUDENTS_FILE.search(name) for name in names):
        return False
    # Repositories are all named for one lab, as in lab-4-jdoe.
    labs = [*filter(None, map(lab_named_by, names))]
    return not labs or len({*labs}) < len(labs)


def _sort(tops: list[Top], site_ids: Collection[str], zone: tzinfo | None) -> Download:
    tops = [(top, inside) for top, inside in tops if not top.is_hidden]
    from_blackboard = blackboard.Download((top for top, _ in tops), site_ids)
    students: dict[tuple[str, str], Student] = {}
    attempts: dict[Student, dict[str, Attempt]] = {}
    strays = []
    for top, inside in tops:
        if (upload := _identify(top, site_ids, from_blackboard)) is None:
            strays.append(top.path)
            continue
        owner = upload.owner
        # In Brightspace a name may change from one attempt to the next.
        identity = owner.id if owner.site == brightspace.NAME else owner.key
        student = students.setdefault((owner.site, identity), owner)
        student.late |= owner.late
        student.file_ids = [*dict.fromkeys(student.file_ids + owner.file_ids)]
        by_time = attempts.setdefault(student, {})
        sources = by_time.setdefault(upload.time, Attempt(name=owner.name)).sources
        if upload.file is not None:
            sources.append(inside if top.kind == "folder" else [replace(top, parts=(upload.file,))])
    for student, by_time in attempts.items():
        _put_in_order(student, by_time, zone)
    has_index = any(site == brightspace.NAME for site, _ in students)
    strays = [name for name in strays if not (has_index and name == brightspace.INDEX)]
    return Download(list(students.values()), list(dict.fromkeys(strays)))


def _identify(
    top: Entry, site_ids: Collection[str], from_blackboard: blackboard.Download
) -> Upload | None:
    name = top.path
    if ".." in top.parts:
        return None
    if upload := from_blackboard.upload(name) or moodle.upload(name) or brightspace.upload(name):
        return upload
    if top.kind == "folder":
        return Upload(Student(name), name)
    if upload := canvas.upload(name, site_ids):
        return upload
    if suffix := archives.ARCHIVE_SUFFIX.search(name) or STUDENTS_FILE.search(name):
        return Upload(Student(name[: suffix.start()]), name)
    return Upload(Student(name), name) if top.kind == "link" else None


def _put_in_order(student: Student, by_time: dict[str, Attempt], zone: tzinfo | None) -> None:
    """If that cannot be done they are one attempt, in which two versions are ambiguous."""
    try:
        for text, attempt in by_time.items():
            attempt.time = dates.parse(text, zone) if text else None
    except ValueError as error:
        student.review.append(f"the time of an attempt is unknown: {error}")
        student.is_undated = True
        student.attempts = [Attempt(None, [s for one in by_time.values() for s in one.sources])]
        return
    # Within one minute, the seconds in the text decide.
    order = sorted(by_time, key=lambda text: (by_time[text].time or datetime.min, text))
    student.attempts = [by_time[text] for text in order]
    student.former_names = tuple(attempt.name for attempt in student.attempts[:-1])
    student.name = student.attempts[-1].name
