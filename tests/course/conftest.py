import copy

import pytest

from course.instructor import Instructor
from workbook.course import grader, similar


@pytest.fixture(scope="session")
def known_records():
    return {}


@pytest.fixture
def instructor(tmp_path, capsys, monkeypatch, known_records):
    """For tests of the books. The real judge sees each text once, and nobody looks for copies."""
    really_grade = grader.Grader.grade

    def grade(self, files):
        key = (self.assignment.lab, *sorted(files.items()))
        if key not in known_records:
            known_records[key] = really_grade(self, files)
        return copy.deepcopy(known_records[key])

    monkeypatch.setattr(grader.Grader, "grade", grade)
    monkeypatch.setattr(similar, "report", lambda *_: similar.Report())
    return Instructor(tmp_path, capsys)
