"""Runs `workbook grade` in this process, time after time into one folder."""

import csv
import json
import zipfile

from course.classes import feedback, grades, outcomes, written, zipped
from workbook import cli
from workbook.course.work import NOTHING


class Instructor:
    def __init__(self, folder, capsys):
        self.folder, self.out, self._capsys = folder, folder / "out", capsys
        self._files = {}
        self.said = ""

    def grade(self, download=None, *options, labs=(4,), **files):
        """`files` are the gradebook, roster and course. What is left out stays as it was."""
        self._files |= {name: content for name, content in files.items() if content is not None}
        written(self.folder, self._files | ({"all.zip": zipped(download)} if download else {}))
        words = ["grade", self.folder / "all.zip", "--out", self.out, "--backend", "cpu"]
        words += [word for name in self._files for word in (f"--{name}", self.folder / name)]
        arguments = cli.parse([*map(str, [*words, *options, "--labs", *labs])])
        assert arguments.main(arguments) == 0
        self.said = "".join(self._capsys.readouterr())
        return outcomes(self.out)

    def types(self, name, content):
        written(self.out, {name: content})

    def marks(self, marks, lab="04"):
        """By the student, the cells to fill in."""
        path = self.out / f"written-{lab}.csv"
        type_into_sheet(path, marks)

    @property
    def notes(self):
        notes = {name: row["notes"] for name, row in grades(self.out).items()}
        return {name: note for name, note in notes.items() if note not in ("", NOTHING)}

    @property
    def keys(self):
        students = json.loads((self.out / "grades.json").read_text())["students"]
        return {student["student"]: student["key"] for student in students}

    @property
    def upload(self):
        return (self.out / "gradebook.csv").read_bytes().decode()

    @property
    def feedback_zip(self):
        with zipfile.ZipFile(self.out / "feedback-upload.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def page_of(self, student):
        return feedback(self.out, student)


def type_into_sheet(path, marks):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert marks.keys() <= {row["student"] for row in rows}
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(row | marks.get(row["student"], {}) for row in rows)
