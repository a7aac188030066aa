"""Writes all that a run of `workbook grade` gives, and sums it up at the terminal."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from workbook.base.text import one_line
from workbook.base.untyped import Json
from workbook.base.version import version
from workbook.course import changes, mark_sheets, pages, reports, similar, uploads
from workbook.course.batch import Outcome, Plan
from workbook.course.marks import Mark, in_need_of_a_look
from workbook.course.sites.shapes import Gradebook
from workbook.course.statuses import GRADED, UNMARKED
from workbook.course.students import Directory, some
from workbook.course.totals import Books
from workbook.terminal.console import out, print_diagnostics

MOST_NAMED = 20
HIDDEN_CHECKS = "hidden-checks.json"


@dataclass
class Remarks:
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # A grade may be wrong, or not arrive.


# What each file is for, and what is said of it.
Files = list[tuple[str, str]]


def publish(
    plan: Plan,
    books: Books,
    directory: Directory,
    book: Gradebook | None,
    outcome: Outcome,
    remarks: Remarks,
) -> None:
    results, course = plan.results, plan.course
    marks, feedback_site = _mark_everyone(books, directory, remarks)
    marking = _write_marking_pages(books, directory)
    copies, pairs = _look_for_copies(books, marks, remarks)
    remarks.notices += changes.report(results, marks)
    to_upload = _fill_gradebook(books, book, marks, remarks)
    if feedback_site:
        to_upload.append(("Upload", f"{results.folder / uploads.FEEDBACK} to {feedback_site}"))
    if edited := results.write_grades(reports.grades_csv(course, marks)):
        remarks.notices.append(
            f"grades.csv had been edited, and is kept as {edited}: use manual.csv instead"
        )

    isolation = sorted({lab.isolation for mark in marks for lab in mark.labs} - {""})
    facts: Json = {"seed": plan.seed, "isolation": isolation, "nvcc": plan.nvcc_version}
    facts["hidden_checks"] = _labs_with_hidden_checks(books, remarks)
    facts["notices"] = outcome.errors + outcome.warnings + remarks.warnings + remarks.notices
    facts |= {"workbook": version(), "similar": pairs}
    links = [("Written answers", path) for path in marking] + [("Copies", path) for path in copies]
    reports.write_class(
        results, course, marks, facts, [(title, path.name) for title, path in links]
    )

    files = [("Grades", f"{results.folder / 'grades.csv'}")]
    files += [("Report", f"{results.folder / 'report.html'}")]
    files += [("Answers", f"{path}") for path in marking] + _sheets_to_fill_in(books, marks)
    files += [("Copies", f"{path}") for path in copies]
    files += [("Feedback", f"{results.folder / 'feedback'}"), *to_upload]
    _summarise(marks, facts, files)
    for label, lines in (("note", remarks.notices), ("warning", remarks.warnings)):
        for line in lines:
            print_diagnostics(f"{label}: {one_line(line)}")  # A name may hold a line end.
    for error in outcome.errors:
        print_diagnostics(f"error: {error}")


def _mark_everyone(books: Books, directory: Directory, remarks: Remarks) -> tuple[list[Mark], str]:
    """Writes the feedback. Returns the marks, and the site that takes it as a zip."""
    results, marks, pages_of = books.results, [], {}
    for student in directory.students:
        marks.append(books.mark(student))
        path = results.folder / "feedback" / f"{student.key}.html"
        pages.write_feedback(path, results, marks[-1])
        pages_of[student] = path
    # The site shows a group's page to all its members, so it holds nothing that is one's own.
    for group in dict.fromkeys(filter(None, (student.group for student in directory.students))):
        shared = books.mark_group(group, directory.members(group)[0])
        pages_of[group] = results.records / "students" / group.key / "feedback.html"
        pages.write_feedback(pages_of[group], results, shared)
    # A row with no work had a page of its own until a submission proved to be its.
    ids = {(student.seat or student).id for student in directory.students} - {""}
    merged = {earlier["key"] for earlier in results.earlier_students() if earlier["id"] in ids}
    merged |= {author.key for author in directory.authors}
    retired = results.retire_feedback({student.key for student in directory.students})
    if gone := [key for key in retired if key not in merged]:
        remarks.warnings.append(
            f"no longer in the class: {some(gone)}. Their pages are moved to {results.retired}"
        )
    return marks, uploads.write_feedback(results, pages_of)


def _write_marking_pages(books: Books, directory: Directory) -> list[Path]:
    written = []
    for assignment in books.course.assignments:
        taken = {author: books.intakes[author, assignment.lab] for author in directory.authors}
        handed_in = {author: intake for author, intake in taken.items() if not intake.is_empty}
        written.append(pages.write_marking(books.results, assignment, handed_in))
    return [path for path in written if path]


def _look_for_copies(
    books: Books, marks: list[Mark], remarks: Remarks
) -> tuple[list[Path], list[Json]]:
    paths: list[Path] = []
    pairs: list[Json] = []
    for place, lab in enumerate(books.course.labs):
        # A group's members may each have handed in its work, which is no copying.
        distinct = {
            (author.shares_with or author, taken.fingerprint): author
            for (author, of_lab), taken in books.intakes.items()
            if of_lab == lab and taken.work.status == GRADED
        }
        found = similar.report(books.results, lab, {a.key: a.label for a in distinct.values()})
        for mark in marks:
            mark.labs[place].likeness = found.notes.get(mark.student.author.key, [])
        remarks.notices += found.notices
        paths += filter(None, [found.page])
        pairs += found.pairs
    return paths, pairs


def _fill_gradebook(
    books: Books, book: Gradebook | None, marks: list[Mark], remarks: Remarks
) -> Files:
    path = books.results.folder / uploads.GRADEBOOK
    if book is None:
        if path.exists():
            remarks.notices.append(
                f"{path.name} is from an earlier run: give --gradebook to renew it"
            )
        return []
    filling = uploads.fill(book, books.course, marks)
    uploads.write_gradebook(books.results, book, marks, filling)
    remarks.notices += filling.notices
    remarks.warnings += filling.warnings
    count = f"{len(filling.cells)} of its {len(book.seats)} rows are filled in"
    return [("Upload", f"{path} to {book.site}: {count}")]


def _sheets_to_fill_in(books: Books, marks: list[Mark]) -> Files:
    waiting = {
        (m.student.author, lab.lab) for m in marks for lab in m.labs if lab.status == UNMARKED
    }
    counts = Counter(lab for _, lab in waiting)
    return [
        ("Marks", f"{mark_sheets.path_of(books.results, lab)}: {counts[lab]} still to mark")
        for lab in books.course.labs
        if counts[lab]
    ]


def _labs_with_hidden_checks(books: Books, remarks: Remarks) -> list[str]:
    """They may lie in an own folder that whoever grades this time has not attached."""
    now = [lab.name for lab in books.course.labs if lab.hidden_checks]
    ever: list[str] = books.results.recall(HIDDEN_CHECKS, list[str]) or []
    remarks.warnings += [
        f"lab {lab.number} had hidden checks in an earlier run, and has none: see `workbook own`"
        for lab in books.course.labs
        if lab.name in ever and lab.name not in now
    ]
    books.results.remember(HIDDEN_CHECKS, sorted({*ever, *now}))
    return now


def _summarise(marks: list[Mark], facts: Json, files: Files) -> None:
    counts = Counter(mark.status for mark in marks).most_common()
    late = sum(mark.is_late for mark in marks)
    line = ", ".join(f"{count} {status}" for status, count in counts)
    out.print(f"\nStudents: {line}" + (f"; {late} late" if late else ""), style="bold")
    for title, names in (
        ("Isolation", facts["isolation"]),
        ("Hidden checks", facts["hidden_checks"]),
    ):
        if names:
            out.print(f"{title}: {', '.join(names)}")
    out.print(reports.describe_nvcc(facts["nvcc"]))
    if flagged := in_need_of_a_look(marks):
        out.print(f"\nIn need of a look: {len(flagged)}")
    for mark in flagged[:MOST_NAMED]:
        notes = " | ".join(note[:200] for note in mark.notes[:3])
        out.print("  " + one_line(f"{mark.student.label} ({mark.status}): {notes}"))
    out.print()
    for purpose, text in files:
        out.print(f"{purpose:<10}{text}")
