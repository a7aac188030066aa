"""Makes the debriefs that a handout gets."""

from collections.abc import Sequence
from pathlib import Path

from workbook.base.errors import UsageError
from workbook.model import debriefs
from workbook.model.labs import Lab
from workbook.releases import asking
from workbook.releases.options import Course
from workbook.releases.record import Record
from workbook.releases.trees import Changes, Tree
from workbook.tools import driver_figures


def files_for(labs: Sequence[Lab], options: Record, course: Course | None, old: Tree) -> Changes:
    for lab in labs:
        assignment = (course or {}).get(lab)
        meant = [it.text for it in asking.asked_in(assignment) if it.text] if assignment else []
        if meant != options.private_questions(lab.name):
            raise UsageError(
                f"the debrief of lab {lab.number} must answer the questions that the handout asks. "
                "Give the --course file that has those, or use --update --debriefs to change both"
            )
    stored = {}
    for lab in labs:
        text = driver_figures.stored_debrief(lab)
        if course and options.private_questions(lab.name):
            text = asking.in_debrief(text, course[lab])
        stored[debrief_of(lab)] = text.encode()
    return {name: data for name, data in stored.items() if old.get(name) != data}


def debrief_of(lab: Lab) -> Path:
    return debriefs.stored_file(lab).relative_to(lab.root)
