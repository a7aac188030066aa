"""Nobody's text can steer the instructor's terminal."""

import pytest
from rich.table import Table
from rich.text import Text

from course.classes import written, zipped
from workbook.terminal import console

STEERING = "\x1b]0;x\x07\x1b[2J\x9b2J\r\x08\x7f\u202e\u2066"
NAME = "Zo\N{ZERO WIDTH NON-JOINER}ë\N{NO-BREAK SPACE}李"


def controls_in(text):
    return {*text} & {*STEERING} - {*"]0;x[2J"}


@pytest.mark.parametrize("stream", [console.out, console.err], ids=["out", "err"])
def test_text_is_made_harmless_and_colour_stays(stream):
    terminal = type(stream)(force_terminal=True, color_system="standard", no_color=False)
    table = Table.grid(expand=True)
    table.add_row(Text(f"{STEERING}{NAME}", "red"))
    for shown in (Text(f"{STEERING}{NAME}", "red"), table):
        with terminal.capture() as captured:
            terminal.print(shown)
        start, text = captured.get().replace("\x1b[0m", "").split("\x1b[31m")
        assert not controls_in(start + text) and NAME in text


def test_grade_prints_none_from_a_name_or_a_compiler(workbook, tmp_path):
    download = {
        f"{STEERING}.txt": "",
        f"ann{STEERING}/{STEERING}.cu": "",
        "bob/matmul.cu": f'#error "{STEERING}"\n',
        "cy.zip": zipped({f"../{STEERING}": ""}),
    }
    written(tmp_path, {"all.zip": zipped(download)})
    words = ["all.zip", "--labs", 4, "--out", f"out{STEERING}", "--backend", "cpu"]
    done = workbook("grade", *words, cwd=tmp_path)
    printed = done.stdout + done.stderr
    assert done.returncode == 0 and not controls_in(printed)
    assert all(part in printed for part in (".txt is nobody's", "ann", "bob", "leaves its archive"))
