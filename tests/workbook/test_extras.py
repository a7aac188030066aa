"""The libraries that the launcher fetches for `grade` alone. pip sees only a folder of wheels."""

import sys
import zipfile

import pytest

from workbook import bootstrap, cli
from workbook.base import extras

NAME = "made_up_library"


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "MODULES", {NAME: NAME})
    monkeypatch.setattr(extras, "FOLDER", tmp_path / "Zoë's extras" / "python")
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return tmp_path


def test_a_fetch_that_fails_leaves_nothing_and_the_next_one_works(wheels, capsys):
    extras.provide()
    assert not extras.has(NAME)
    assert [path.name for path in extras.FOLDER.parent.iterdir()] == ["lock"]

    with zipfile.ZipFile(wheels / f"{NAME}-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{NAME}.py", "")
        facts = f"{NAME}-1.dist-info"
        wheel.writestr(f"{facts}/METADATA", f"Metadata-Version: 2.1\nName: {NAME}\nVersion: 1\n")
        wheel.writestr(f"{facts}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{facts}/RECORD", "")
    extras.provide()
    assert extras.has(NAME)
    extras.provide()
    assert capsys.readouterr().err.count("Installing") == 2


@pytest.mark.parametrize(
    ("words", "fetches"),
    [
        ("grade class.zip", 1),
        ("--backend cpu grade class.zip", 1),
        ("grade --help", 0),
        ("gradescope", 0),
        ("run grade", 0),
        ("", 0),
    ],
)
def test_only_grade_fetches_them(words, fetches, monkeypatch):
    calls = []
    monkeypatch.setattr(sys, "argv", ["workbook", *words.split()])
    monkeypatch.setattr(bootstrap, "_enter_environment", lambda: None)
    monkeypatch.setattr(extras, "provide", lambda: calls.append(words))
    monkeypatch.setattr(cli, "main", lambda: 0)
    assert (bootstrap.launch(), len(calls)) == (0, fetches)
