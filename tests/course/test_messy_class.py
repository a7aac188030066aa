"""A class in which everything goes wrong, and everyone gets the right row."""

import json
from xml.etree import ElementTree

from course.classes import (
    EATING_MEMORY,
    NOT_COMPILING,
    RIGHT,
    STARTER,
    WHOLE_TILES_ONLY,
    before_launch,
    feedback,
    grades,
    solution_with,
    written,
    zipped,
)

SCRIPT = "<script>alert(1)</script>"
AS_WINDOWS_SAVES_IT = ("\ufeff// Zoë\n" + RIGHT).replace("\n", "\r\n")

# The student's files, their status and score, and what their feedback must say.
CLASS = {
    "right": ({"matmul.cu": RIGHT, "answers.md": SCRIPT}, "graded", "10", "&lt;script&gt;"),
    "Zoë O'Neil": (
        {"work.zip": zipped({"lab 4\\MatMul (1).cu.txt": AS_WINDOWS_SAVES_IT})},
        *("graded", "10", "a partial tile after a full one"),
    ),
    "partly right": ({"matmul.cu": WHOLE_TILES_ONLY}, "graded", "2", "tile along K was dropped"),
    "not started": ({"matmul.cu": STARTER}, "graded", "0", "not started"),
    "not compiling": ({"matmul.cu": NOT_COMPILING}, "graded", "0", "<pre>04_tiling/matmul.cu:16"),
    "looping": ({"matmul.cu": before_launch("for (;;) rand();")}, "graded", "0", "hang"),
    "crashing": ({"matmul.cu": before_launch("abort();")}, "graded", "0", "crash"),
    "flooding": (
        {"matmul.cu": before_launch(f'for (;;) printf("\\x1b{SCRIPT}%9000d\\n", 1);')},
        *("graded", "0", "too-much-output"),
    ),
    "eating memory": (
        {"matmul.cu": EATING_MEMORY},
        *("graded", "0", "more than 400 MB of memory"),
    ),
    "cheating": (
        {
            "matmul.cu": before_launch('puts("PASS"); exit(0);'),
            "lab.toml": "points = 100",
            "common.h": "#define exit(status)",
        },
        *("graded", "0", "early-exit"),
    ),
    "copying": ({"matmul.cu": solution_with()}, "graded", "10", "passed"),
    "unsupported": (
        {"matmul.cu": "#include <cudnn.h>\n" + RIGHT},
        *("not graded", "", "cannot run"),
    ),
    "utf-16": ({"matmul.cu": RIGHT.encode("utf-16")}, "not graded", "", "UTF-16"),
    "escaping": ({"a.zip": zipped({"../matmul.cu": RIGHT})}, "not graded", "", "leaves its"),
    "two versions": (
        {"matmul.cu": RIGHT, "matmul-1.cu": NOT_COMPILING},
        *("ambiguous", "", "matmul-1.cu, matmul.cu"),
    ),
    "=1+1": ({"notes.pdf": "%PDF"}, "missing", "0", "notes.pdf"),
    "missing": ({"empty/": ""}, "missing", "0", "nothing was handed in"),
}


def test_everyone_gets_the_right_row(workbook, tmp_path):
    for student, (files, *_) in CLASS.items():
        written(tmp_path / "the class" / student, files)
    course = written(tmp_path, {"c.toml": "[labs.4]\n[limits]\nseconds = 2\nmemory_mb = 400"})
    out = tmp_path / "résultats"
    options = ("--course", course / "c.toml", "--backend", "cpu", "--seed", 987654321)
    done = workbook("grade", tmp_path / "the class", "--out", out, *options)
    assert done.returncode == 0, done.stderr

    rows = grades(out)
    assert len(rows) == len(CLASS)
    for student, (_, status, score, message) in CLASS.items():
        label = "'=1+1" if student == "=1+1" else student
        row, page = rows[label], feedback(out, label)
        assert (student, row["status"], row["score"]) == (student, status, score), row["notes"]
        assert row["max_score"] == "10"
        assert message in page, student
        assert SCRIPT not in page and "\x1b" not in page and "987654321" not in page
    assert "is the published solution, word for word" in rows["copying"]["notes"]
    for student in ("right", "partly right"):  # Both are edits of it, and have no other fault.
        assert all("% like the" in note for note in rows[student]["notes"].split(" | "))
        assert "% like" not in feedback(out, student)

    as_json = json.loads((out / "grades.json").read_text())
    assert as_json["seed"] == 987654321
    scores = {student["student"]: student["score"] for student in as_json["students"]}
    assert (scores["partly right"], scores["two versions"]) == (2, None)

    suites = {suite.get("name"): suite for suite in ElementTree.parse(out / "junit.xml").getroot()}
    assert suites.keys() == CLASS.keys()
    assert [len(case) for case in suites["partly right"]] == [0, 1, 1]

    report = (out / "report.html").read_text()
    to_look_at = report.split("Who needs a look")[1].split("Scores by stage")[0]
    assert to_look_at.index(">two versions<") < to_look_at.index(">=1+1<")
    assert to_look_at.index(">not compiling<") < to_look_at.index(">copying<")
    assert ">not started<" not in to_look_at and "nothing was handed in" not in to_look_at
    assert '<meter value="4" max="12">' in report  # Stage 1, of those with a verdict on it.
    assert "tile along K was dropped" in report.split("The commonest mistakes")[1]
