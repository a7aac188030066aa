"""Makes each student's grade from their code, written marks, lateness and manual.csv."""

from dataclasses import dataclass

from workbook.course import lateness, writings
from workbook.course.decisions import Decisions
from workbook.course.intake import Intake, Intakes
from workbook.course.manual import Manual, ManualScores
from workbook.course.mark_sheets import Given, Sheet
from workbook.course.marks import LabMark, Mark, QuestionMark, mark_lab
from workbook.course.settings import Assignment, Course
from workbook.course.statuses import EXCUSED, GRADED, UNDATED, UNMARKED
from workbook.course.store import Store
from workbook.course.students import Student
from workbook.model.labs import Lab

WRITTEN_PARTS = {"answers", "attachments"}


@dataclass(frozen=True)
class Books:
    """All that a grade is made from."""

    course: Course
    results: Store
    intakes: Intakes
    manual: ManualScores
    sheets: dict[Lab, Sheet]
    decisions: Decisions

    def mark(self, student: Student) -> Mark:
        labs = [
            self._lab(student, one, self.manual.of(student, one.lab))
            for one in self.course.assignments
        ]
        for mark in labs:
            intake = self.intakes[student.author, mark.lab]
            self.decisions.see(student.author, mark.lab, intake.handed_in)
            if mark.status != EXCUSED:
                mark.review += self._since_deciding(student, mark, intake)
        return Mark(student, labs)

    def mark_group(self, group: Student, member: Student) -> Mark:
        """Without the rows of manual.csv that name a member."""
        shared = [self.manual.shared.get((member, lab)) for lab in self.course.labs]
        pairs = zip(self.course.assignments, shared, strict=True)
        return Mark(group, [self._lab(member, *pair) for pair in pairs], is_shared=True)

    def _lab(self, student: Student, assignment: Assignment, manual: Manual | None) -> LabMark:
        author, lab = student.author, assignment.lab
        intake = self.intakes[author, lab]
        record = self.results.load(author.key, lab, intake.fingerprint)
        mark = mark_lab(assignment, intake.work, record)
        mark.review += intake.review
        mark.manual, mark.written = manual, self._written(author, assignment, intake)
        if not intake.is_empty:
            mark.lateness = lateness.of(
                student, intake.time, assignment, self.course, manual or Manual()
            )
        settle(mark)
        return mark

    def _written(
        self, author: Student, assignment: Assignment, intake: Intake
    ) -> list[QuestionMark]:
        if not (questions := assignment.marked_questions):
            return []
        text = self.results.answers(author.key, assignment.lab)
        blank = writings.split(text, intake.work, assignment.questions).blank
        sheet, marks = self.sheets[assignment.lab].given.get(author, {}), []
        for question in questions:
            given = sheet.get(question.label, Given())
            is_blank = given.points is None and question.label in blank
            marks.append(
                QuestionMark(question, 0 if is_blank else given.points, given.comment, is_blank)
            )
        return marks

    def _since_deciding(self, student: Student, mark: LabMark, intake: Intake) -> list[str]:
        author, lab, manual, since = student.author, mark.lab, mark.manual, []
        if intake.replacement and self.decisions.changed_since(
            author, lab, "replacement", intake.replacement
        ):
            since.append("your replacement, which is still what is graded")
        if manual and manual.judges_the_work:
            # A penalty may be typed before the late download that brings the work.
            is_a_penalty = manual.score is None and manual.code is None and manual.adjust <= 0
            foreseen = is_a_penalty and not self.decisions.had_code(author, lab)
            if self.decisions.changed_since(student, lab, "manual", manual, foreseen):
                earned = round(sum(stage.score for stage in mark.stages), 2)
                worth = f"; the code now earns {earned:g}" if mark.stages else ""
                since.append(f"your row in manual.csv, which still counts{worth}")
        if given := self.sheets[lab].given.get(author):
            changed = self.decisions.changed_since(author, lab, "marks", sorted(given.items()))
            since += ["you marked the written answers"] if WRITTEN_PARTS & {*changed} else []
        return [f"has handed in again since {what}" for what in since]


def settle(mark: LabMark) -> None:
    """Turns the score of the code into that of the lab."""
    manual, late = mark.manual or Manual(), mark.lateness
    if manual.excused or manual.score is not None or manual.code is not None:
        mark.status, mark.reason, mark.review = GRADED, "", []
    mark.code = mark.score if manual.code is None else manual.code
    if manual.excused:
        mark.status, mark.score = EXCUSED, None
        return
    if manual.score is not None:
        mark.score = max(0, manual.score + manual.adjust)
        if mark.written_score and manual.score <= mark.code_points:
            mark.review.append(
                "the score in manual.csv replaces the written marks too: `code` would not"
            )
        return
    if mark.code is None:
        return

    written = mark.written_score
    if late and late.holds_the_grade and (mark.code or written != 0):
        mark.status, mark.score = UNDATED, None
        mark.reason = f"{late.doubt}: give days_late in manual.csv"
    elif written is None:
        mark.status, mark.score = UNMARKED, None
    else:
        if late and late.days:
            mark.penalty = min(mark.code + written, late.days * late.cost_of_a_day)
            mark.review += filter(None, [late.doubt])
        mark.score = max(0, mark.code + written - mark.penalty + manual.adjust)
        if manual.adjust or any(not it.is_blank for it in mark.written):
            mark.status = GRADED
