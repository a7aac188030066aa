"""Makes each student's grade from their code, written marks, lateness and manual.csv."""

from dataclasses import dataclass

from workbook.course import lateness
from workbook.course.decisions import Decisions
from workbook.course.intake import Intake, Intakes
from workbook.course.manual import Manual, ManualScores
from workbook.course.mark_sheets import Given, Sheet
from workbook.course.marks import LabMark, Mark, QuestionMark, mark_lab
from workbook.course.settings import Assignment, Course
from workbook.course.statuses import EXCUSED, GRADED, MISSING, UNDATED, UNMARKED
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
            if mark.status != EXCUSED:
                mark.review += self._since_deciding(student, mark)
        return Mark(student, labs)

    def mark_group(self, group: Student, member: Student) -> Mark:
        """Without the rows of manual.csv that name a member."""
        shared = [self.manual.shared.get((member, lab)) for lab in self.course.labs]
        pairs = zip(self.course.assignments, shared, strict=True)
        return Mark(group, [self._lab(member, *pair) for pair in pairs], is_shared=True)

    def _lab(self, student: Student, assignment: Assignment, manual: Manual | None) -> LabMark:
        author, lab = student.author, assignment.lab
        intake = self.intakes[author, lab]
        is_there = self.decisions.see(author, lab, intake.handed_in)
        record = self.results.load(author.key, lab, intake.fingerprint)
        mark = mark_lab(assignment, intake.work, record)
        mark.review += intake.review
        mark.manual, mark.written = manual, self._written(author, assignment, intake)
        if not intake.is_empty:
            stamp = lateness.time_in_the_row(student)
            older = self.decisions.older_of(student, lab, stamp) if stamp else None
            mark.lateness = lateness.of(
                student, intake.time, assignment, self.course, manual or Manual(), older
            )
        settle(mark)
        if not is_there and not intake.replacement and not (manual and manual.replaces_the_code):
            kept = self.results.earlier_work(author.key, lab)
            mark.status, mark.score = MISSING, 0  # Whatever was added, so that the cell stays.
            mark.review.append(f"an earlier download had their work, which is kept in {kept}")
        return mark

    def _written(
        self, author: Student, assignment: Assignment, intake: Intake
    ) -> list[QuestionMark]:
        sheet, marks = self.sheets[assignment.lab].given.get(author, {}), []
        for question in assignment.marked_questions:
            given = sheet.get(question.label, Given())
            is_blank = given.points is None and intake.wrote_nothing
            marks.append(
                QuestionMark(question, 0 if is_blank else given.points, given.comment, is_blank)
            )
        return marks

    def _since_deciding(self, student: Student, mark: LabMark) -> list[str]:
        """Each figure is a decision by itself, so that typing one does not vouch for another."""
        author, lab, manual, since = student.author, mark.lab, mark.manual or Manual(), []
        changed_since = self.decisions.changed_since
        replacement = self.intakes[author, lab].replacement
        if replacement and changed_since(author, lab, "replacement", replacement):
            since.append("your replacement, which is still what is graded")

        # A penalty may be typed before the late download that brings the work.
        foreseen = manual.is_only_a_penalty and not self.decisions.had_code(author, lab)
        figures = manual.judgements.items()
        if stale := [
            name for name, it in figures if changed_since(student, lab, name, it, foreseen)
        ]:
            earned = round(sum(stage.score for stage in mark.stages), 2)
            worth = f"; the code now earns {earned:g}" if mark.stages else ""
            since.append(f"your row in manual.csv, whose {' and '.join(stale)} still counts{worth}")

        given = self.sheets[lab].given.get(author, {})
        if stale := [
            it.question.title.lower()
            for it in mark.written
            if (points := given.get(it.question.label, Given()).points) is not None
            and WRITTEN_PARTS & {*changed_since(author, lab, it.question.title, points)}
        ]:
            since.append(f"you marked {', '.join(stale)}")
        return [f"has handed in again since {what}" for what in since]


def settle(mark: LabMark) -> None:
    """Turns the score of the code into that of the lab."""
    manual, late = mark.manual or Manual(), mark.lateness
    if manual.replaces_the_code:
        mark.status, mark.reason, mark.review = GRADED, "", []
    mark.code = mark.score if manual.code is None else manual.code
    if manual.excused:
        mark.status, mark.score = EXCUSED, None
        return
    if manual.score is not None:
        mark.score = max(0, manual.score + manual.adjust)
        if manual.code is not None:
            mark.review.append("manual.csv gives both `score` and `code`, and only `score` counts")
        elif mark.written_score and manual.score <= mark.code_points:
            mark.review.append(
                "the score in manual.csv replaces the written marks too: `code` would not"
            )
        return
    if mark.code is None:
        return

    written = mark.written_score
    if late and late.holds_the_grade and (mark.code or written != 0):
        mark.status, mark.score = UNDATED, None
        mark.reason = f"{late.doubt}. You can give days_late in manual.csv"
    elif written is None:
        mark.status, mark.score = UNMARKED, None
    else:
        if late and late.days is not None and late.cost_of_a_day:
            mark.penalty = min(mark.code + written, late.days * late.cost_of_a_day)
            mark.review += filter(None, [late.doubt])
        mark.score = max(0, mark.code + written - mark.penalty + manual.adjust)
        if manual.adjust or any(not it.is_blank for it in mark.written):
            mark.status = GRADED
