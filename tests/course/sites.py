"""Downloads and gradebooks as the four course sites make them."""

import csv
import io
from dataclasses import dataclass
from datetime import datetime

DUE = datetime(2027, 2, 5, 23, 59)
ON_TIME = datetime(2027, 2, 5, 9, 30)


@dataclass(frozen=True)
class Person:
    first: str
    last: str
    login: str
    number: int

    @property
    def name(self):
        return f"{self.first} {self.last}"


@dataclass(frozen=True)
class HandIn:
    person: Person
    files: dict
    time: datetime = ON_TIME


JANE, ZOE = Person("Jane", "Doe", "jdoe", 4711), Person("Zoë", "Müller", "z_m", 4712)
RICK, MARY = Person("Rick", "Roe", "20270413", 4713), Person("Mary Ann", "Li", "mli", 4714)
PEOPLE = (JANE, ZOE, RICK, MARY)


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def latest(hand_ins):
    return {it.person: it for it in sorted(hand_ins, key=lambda it: it.time)}


class Site:
    def label(self, person):
        return f"{person.last}, {person.first}"

    def grades_in(self, text, people=PEOPLE):
        """The cells of the column, for those who have a row."""
        header, *rows = csv.reader(io.StringIO(text.removeprefix("\ufeff")))
        place = next(i for i, name in enumerate(header) if name.startswith(("Lab", "Grade")))
        return {who: row[place] for who, row in zip(people, rows[-len(people) :], strict=True)}


class Canvas(Site):
    def download(self, hand_ins, due=DUE):
        return {
            f"{(who.last + who.first).lower().replace(' ', '')}_{'LATE_' * (it.time > due)}"
            f"{who.number}_{who.number}{it.time:%d%H}{n}_{name}": content
            for who, it in latest(hand_ins).items()
            for n, (name, content) in enumerate(it.files.items())
        }

    def gradebook(self, maximum, hand_ins=(), people=PEOPLE, due=DUE):
        top = [["Student", "ID", "SIS Login ID", "Section", "Lab 4 (5501)", "Current Score"]]
        top += [["    Points Possible", "", "", "", f"{maximum:.2f}", "(read only)"]]
        return as_csv(top + [[self.label(p), p.number, p.login, "A", "", ""] for p in people])


class Moodle(Site):
    def label(self, person):
        return person.name

    def download(self, hand_ins, due=DUE):
        return {
            f"{who.name}_{who.number}_assignsubmission_file/{name}": content
            for who, it in latest(hand_ins).items()
            for name, content in it.files.items()
        }

    def gradebook(self, maximum, hand_ins=(), people=PEOPLE, due=DUE):
        rows = [["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum grade"]]
        rows[0] += ["Last modified (submission)", "Last modified (grade)", "Feedback comments"]
        for who in people:
            status, when = "No submission", "-"
            if it := latest(hand_ins).get(who):
                status = "Submitted for grading" + " - 3 hours late" * (it.time > due)
                when = f"{it.time:%A, %-d %B %Y, %-I:%M %p}"
            identity = [f"Participant {who.number}", who.name, f"{who.login}@example.edu"]
            rows.append([*identity, status, "", f"{maximum:.2f}", when, "-", ""])
        return "\ufeff" + as_csv(rows)


class Blackboard(Site):
    def download(self, hand_ins, due=DUE, title="Lab_4"):
        files = {}
        for it in hand_ins:
            stem = f"{title}_{it.person.login}_attempt_{it.time:%Y-%m-%d-%H-%M-%S}"
            receipt = f"Name: {it.person.name} ({it.person.login})\nAssignment: {title}\n"
            files |= {f"{stem}.txt": receipt} | {f"{stem}_{n}": c for n, c in it.files.items()}
        return files

    def gradebook(self, maximum, hand_ins=(), people=PEOPLE, due=DUE):
        rows = [["Last Name", "First Name", "Username", "Total [Total Pts: up to 40 Score] |7"]]
        rows[0] += [f"Lab_4 [Total Pts: {maximum:g} Score] |1344236"]
        rows += [[p.last, p.first, p.login, "", ""] for p in people]
        return as_csv(rows, quoting=csv.QUOTE_ALL)


class Brightspace(Site):
    def download(self, hand_ins, due=DUE):
        return {"index.html": "<html>"} | {
            f"9{it.person.number}-555 - {it.person.name} - {it.time:%b %-d, %Y %-I%M %p}/{n}": c
            for it in hand_ins
            for n, c in it.files.items()
        }

    def gradebook(self, maximum, hand_ins=(), people=PEOPLE, due=DUE):
        column = f"Lab 4 Points Grade <Numeric MaxPoints:{maximum:g} Weight:5>"
        rows = [["OrgDefinedId", "Username", "Last Name", "First Name", column]]
        rows += [[f"#00{p.number}", f"#{p.login}", p.last, p.first, ""] for p in people]
        return as_csv([[*rows[0], "End-of-Line Indicator"], *([*row, "#"] for row in rows[1:])])


CANVAS, MOODLE, BLACKBOARD, BRIGHTSPACE = Canvas(), Moodle(), Blackboard(), Brightspace()
SITES = {"canvas": CANVAS, "moodle": MOODLE, "blackboard": BLACKBOARD, "brightspace": BRIGHTSPACE}
