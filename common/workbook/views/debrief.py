"""Shows a debrief, as text and as JSON."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from workbook.base.paths import command_line, short
from workbook.base.text import printable
from workbook.base.untyped import Json
from workbook.model import own_answers
from workbook.model.debriefs import Debrief, Question
from workbook.model.labs import Lab, Stage
from workbook.model.own_answers import OwnAnswers
from workbook.model.run_figures import RunFigures
from workbook.terminal import prose
from workbook.terminal.console import out
from workbook.views.comparison import Comparison, compare

WIDEST = 80
MOST_EVEN_TABLES = 3  # With more kernels, those that do not differ get no table.
LABEL_WIDTH = len("  Answer  ")
OF_SEVERAL_LAUNCHES = (
    "If a kernel is launched several times at that size, its time is their sum, and the rows "
    "below the time are the longest launch's."
)


@dataclass
class Figures:
    own: RunFigures | None = None
    solution: RunFigures | None = None
    absences: list[str] = field(default_factory=list)  # Sentences on what is missing, and why.

    @property
    def comparisons(self) -> list[Comparison]:
        return compare(self.own, self.solution) if self.own and self.solution else []


def show_what_is_left(lab: Lab, left: dict[Stage, str]) -> None:
    out.print(f"The debrief of lab {lab.number} opens once every stage passes. What is left:\n")
    for stage, status in left.items():
        out.print(f"  {status:<11}  {stage.number}  {stage.name}")
    out.print(f"\nNext:  {command_line('check', lab.short_number)}")
    if any(stage.hints for stage in left):
        out.print(f"Stuck? {command_line('hint', lab.short_number)}")


def show(lab: Lab, debrief: Debrief, own: OwnAnswers | None, figures: Figures) -> None:
    out.print(f"Lab {lab.number}, {lab.title}: the debrief", style="bold")
    if debrief.prediction:
        _heading("The prediction")
        _show_question(lab, "", debrief.prediction, own.prediction if own else "")
    _heading("The questions")
    if own is None:
        _say(f"\nAnswers that you write in {short(lab.folder / own_answers.FILE)} appear here too.")
    elif own.problem:
        _say(f"\n{own.problem}", "yellow")
    for number, question in debrief.questions.items():
        _show_question(lab, f"{number}. ", question, own.numbered.get(number, "") if own else "")
    if own and own.rest:
        _say(f"\nUnder no question's number, your {own_answers.FILE} has:")
        _print(prose.plain_lines(own.rest, _width() - 2), "  ", "  ", "cyan")
    _show_figures(figures)
    if debrief.solution:
        _heading("What the solution does")
        _print(["", *_set(lab, debrief.solution)])
        if lab.solution.is_dir():
            _say(f"\nRead it in {short(lab.solution)}/")
    if debrief.read_on:
        _heading("Read on")
        _print(["", *_set(lab, debrief.read_on)])


def to_json(debrief: Debrief, own: OwnAnswers | None, figures: Figures) -> Json:
    own = own or OwnAnswers("", {}, "")
    prediction = debrief.prediction
    return {
        "prediction": prediction and {**asdict(prediction), "yours": own.prediction or None},
        "questions": [
            {"number": number, **asdict(question), "yours": own.numbered.get(number)}
            for number, question in debrief.questions.items()
        ],
        "your_other_text": own.rest,
        "problem_with_your_answers": own.problem or None,
        "figures": {
            "yours": figures.own and asdict(figures.own),
            "solution": figures.solution and asdict(figures.solution),
            "differences": [{"of": it.title, "remarks": it.remarks} for it in figures.comparisons],
            "absences": figures.absences,
        },
        "solution": debrief.solution,
        "read_on": debrief.read_on,
    }


def _show_question(lab: Lab, number: str, question: Question, own: str) -> None:
    out.print()
    _print(_set(lab, question.question, len(number)) or [""], number, " " * len(number))
    yours = prose.plain_lines(own, _width() - LABEL_WIDTH)
    answer = _set(lab, question.answer, LABEL_WIDTH)
    for label, lines, style in (("Yours", yours, "cyan"), ("Answer", answer, "green")):
        if lines:
            out.print()
            _print(lines, f"  {label}".ljust(LABEL_WIDTH), " " * LABEL_WIDTH, style)


def _show_figures(figures: Figures) -> None:
    comparisons, own = figures.comparisons, figures.own
    if not comparisons and not figures.absences:
        return
    _heading("Your kernels beside the solution's")
    sentences = []
    if comparisons and own:
        sentences.append("The counters are from one run of the lab's driver, at its small size.")
        if own.card:
            size = "its large size" if own.is_estimated_larger else "that size"
            sentences.append(f"Times are not measured, but estimated at {size}, for {own.card}.")
            if any(it.estimate and it.counters.get("launches", 0) > 1 for it in own.kernels):
                sentences.append(OF_SEVERAL_LAUNCHES)
        sentences.append("For a word that is new to you, see docs/glossary.md.")
    _say("\n" + " ".join([*sentences, *figures.absences]))
    even = [it for it in comparisons if it.is_even] if len(comparisons) > MOST_EVEN_TABLES else []
    if even:
        _say(f"\nEvery figure is the solution's in {', '.join(it.title for it in even)}.")
    for comparison in (it for it in comparisons if it not in even):
        _say(f"\n{comparison.title}", "bold")
        rows = [("", "yours", "solution"), *comparison.rows]
        first, second, third = (max(map(len, column)) for column in zip(*rows, strict=True))
        _print(f"  {a:<{first}}  {b:>{second}}  {c:>{third}}" for a, b, c in rows)
        out.print()
        for remark in comparison.remarks:
            _print(prose.wrapped(remark, _width(), "  - ", "    "))


def _width() -> int:
    return min(out.width, WIDEST)


def _set(lab: Lab, text: str, indent: int = 0) -> list[str]:
    return prose.markdown_lines(text, _width() - indent, lab.page.parent)


def _heading(title: str) -> None:
    out.print(f"\n{title}\n{'-' * len(title)}", style="bold")


def _say(text: str, style: str | None = None) -> None:
    _print(prose.plain_lines(text, _width()), style=style)


def _print(
    lines: Iterable[str], first: str = "", later: str = "", style: str | None = None
) -> None:
    for index, line in enumerate(lines):
        out.print(printable(f"{later if index else first}{line}").rstrip(), style=style)
