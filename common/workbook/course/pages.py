"""Fills in the templates of pages: each student's feedback, and the marking page."""

from dataclasses import dataclass
from pathlib import Path

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

from workbook.base.files import write_whole
from workbook.base.text import one_line, printable
from workbook.course import attachments, mark_sheets, questions, tables, writings
from workbook.course.intake import Intake
from workbook.course.marks import Mark
from workbook.course.settings import Assignment
from workbook.course.store import Store
from workbook.course.students import Student
from workbook.course.work import NOT_UTF8, Work

OPENING, CLOSING = "[workbook]", "[/workbook]"  # Not tags, which Moodle drops from a worksheet.
LONGEST_ANSWER = 20_000  # On the marking page. The whole of it is in the student's feedback.


def _as_shown(value: object) -> object:
    """Scores get two decimals at most. XML forbids control characters even when escaped."""
    if isinstance(value, float):
        return tables.figure(value)
    if type(value) is str:
        return printable(value.replace("\r\n", "\n"), also="\N{NO-BREAK SPACE}")
    return value


def _from_markdown(text: str) -> Markup:
    """For the instructor's texts alone. Its links would lead nowhere from the results."""
    return Markup(MarkdownIt("js-default").disable(["link", "image"]).render(text))


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=jinja2.select_autoescape(("html", "xml")),
    finalize=_as_shown,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters["markdown"] = _from_markdown
TEMPLATES.tests["picture"] = attachments.is_picture


def write_feedback(path: Path, results: Store, mark: Mark) -> None:
    """Then drops the long texts, so that a class of any size takes little memory."""
    answers = {lab.lab: results.answers(mark.student.author.key, lab.lab) for lab in mark.labs}
    template = TEMPLATES.get_template("feedback.html")
    write_whole(path, template.generate(mark=mark, answers=answers, not_utf8=NOT_UTF8))
    for stage in (stage for lab in mark.labs for stage in lab.stages):
        stage.passed_checks, stage.failure, stage.gpu_failure = [], None, None


def with_comment(earlier: str, mark: Mark) -> str:
    """A gradebook's cell, with the new comment in place of the last, or after the instructor's."""
    text = one_line(TEMPLATES.get_template("comment.html").render(mark=mark)).replace(CLOSING, "")
    # In ASCII, so that it suits any encoding.
    comment = f"{OPENING} {text.encode('ascii', 'xmlcharrefreplace').decode()} {CLOSING}"
    before, _, rest = earlier.partition(OPENING)
    if CLOSING in rest:
        return before + comment + rest.partition(CLOSING)[2]
    return f"{earlier} {comment}".lstrip()


@dataclass(frozen=True)
class Script:
    """One author's written work."""

    author: Student
    work: Work
    text: str
    answers: dict[str, str]  # By the question's label.
    folder: Path  # Of the attachments, from the page.
    is_blank: bool


def write_marking(
    results: Store, assignment: Assignment, intakes: dict[Student, Intake]
) -> Path | None:
    """`intakes` are those of each author who handed anything in."""
    lab = assignment.lab
    asked = assignment.questions or questions.of_page(lab)
    path, scripts = mark_sheets.path_of(results, lab).with_suffix(".html"), []
    for author, intake in intakes.items():
        text = results.answers(author.key, lab)
        shown = text[:LONGEST_ANSWER] + ("\n[...]" if len(text) > LONGEST_ANSWER else "")
        split = writings.by_question(text, asked)
        cut = {label: answer[:LONGEST_ANSWER] for label, answer in split.items()}
        folder = results.attachments(author.key, lab).relative_to(results.folder)
        scripts.append(Script(author, intake.work, shown, cut, folder, intake.wrote_nothing))
    if not assignment.marked_questions and not any(s.text or s.work.has_writing for s in scripts):
        path.unlink(missing_ok=True)
        return None
    page = TEMPLATES.get_template("marking.html").generate(
        lab=lab,
        questions=assignment.marked_questions or asked,
        scripts=scripts,
        sheet=path.with_suffix(".csv").name if assignment.marked_questions else None,
        column_name=mark_sheets.column_name,
        not_utf8=NOT_UTF8,
    )
    write_whole(path, page)
    return path
