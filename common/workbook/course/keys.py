"""Keeps each student's key from run to run, however their name or their submission changes."""

from collections import Counter
from collections.abc import Iterator
from itertools import count

from workbook.course.sites import brightspace, moodle
from workbook.course.store import Store
from workbook.course.students import Student

FILE = "keys.json"
CALLED = "called "  # Such an alias tells no key, but lets manual.csv go on using a name.

# By alias, which is anything that may tell who someone is.
Keys = dict[str, str]


def assign(results: Store, everyone: list[Student], site: str) -> None:
    """`site` is the gradebook's."""
    known: Keys = results.recall(FILE, Keys) or _from_grades(results)
    groups = {s.group: _of_group(s.group) for s in everyone if s.group and not s.group.seat}
    own = {student: [*_of_student(student, site)] for student in everyone}
    # An upload has one number, whether the download is anonymous or has names.
    uses = Counter(number for student in everyone for number in student.file_ids)
    by_file = {s: [f"file {n}" for n in s.file_ids if uses[n] == 1] for s in everyone}

    holders: dict[str, Student] = {}
    _recognise({group: [*groups[group], *_earlier(group)[:1]] for group in groups}, known, holders)
    aliases = {s: [*by_file[s], *own[s], *_earlier(s)] for s in everyone}
    _recognise(_with_replacements_first(aliases, known, results), known, holders)
    taken = {*known.values()}
    for student, names in (groups | own).items():
        if not student.kept_key:
            keys = (student.first_key + (f"-{n}" if n > 1 else "") for n in count(1))
            student.kept_key = next(key for key in keys if key not in taken)
            taken.add(student.key)
        anonymous = by_file.get(student, []) if student.is_anonymous else []
        called = (student.name, student.label, student.id, student.first_key)
        known |= dict.fromkeys(names + anonymous, student.key)
        known |= {f"{CALLED}{student.key} {name}": student.key for name in called if name}
    results.remember(FILE, known)

    by_key = {student.key: student for student in everyone}
    for alias, key in known.items():
        if alias.startswith(CALLED) and key in by_key:
            by_key[key].former_names += (alias.removeprefix(f"{CALLED}{key} "),)


def _with_replacements_first(
    aliases: dict[Student, list[str]], known: Keys, results: Store
) -> dict[Student, list[str]]:
    """Two keys prove to be one student's when a submission is at last matched to its row."""
    usual = {next(filter(None, map(known.get, names)), "") for names in aliases.values()}
    ordered = {}
    for student, names in aliases.items():
        replaced = [n for n in names if n in known and results.replacement(known[n]).is_dir()]
        ordered[student] = [name for name in replaced[:1] if known[name] not in usual] + names
    return ordered


def _recognise(aliases: dict[Student, list[str]], known: Keys, holders: dict[str, Student]) -> None:
    """Everyone's surest alias comes before anyone's next."""
    for rank in range(max(map(len, aliases.values()), default=0)):
        for student, names in aliases.items():
            key = known.get(names[rank]) if rank < len(names) else None
            # Before a roster named the group, its work was under one member's key.
            if key and not student.kept_key and holders.get(key) in (None, student.group):
                student.kept_key, holders[key] = key, student


def _of_student(student: Student, site: str) -> Iterator[str]:
    if student.attempts:
        yield _of_submission(student)
    if student.seat:
        yield f"{site or 'roster'} row {student.seat.id or student.seat.name}"
    if not site and student.site not in ("", brightspace.NAME):  # The row that they will have.
        yield f"{student.site} row {student.id}"


def _of_group(group: Student) -> list[str]:
    return [f"group {group.name}", _of_submission(group)]


def _of_submission(student: Student) -> str:
    if student.site == moodle.NAME:  # It numbers groups and participants alike.
        return f"{student.site} upload {student.name} {student.id}"
    return f"{student.site} upload {student.id}" if student.site else f"folder {student.name}"


def _earlier(student: Student) -> list[str]:
    seat = student.seat
    folders = [Student(name).first_key for name in seat.folder_names] if seat else []
    return [
        *(f"earlier key {student.first_key}", f"earlier id {(seat or student).id}"),
        *(f"earlier key {key}" for key in folders if not student.attempts),
    ]


def _from_grades(results: Store) -> Keys:
    """Results of release 1.0.0 have their keys there alone."""
    earlier = results.earlier_students()
    uses = Counter(student["id"] for student in earlier if student["id"])
    known = {f"earlier key {student['key']}": student["key"] for student in earlier}
    return known | {f"earlier id {s['id']}": s["key"] for s in earlier if uses[s["id"]] == 1}
