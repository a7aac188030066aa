"""A misspelt name breaks a check, and what was never seen meets no threshold."""

import json
import re

import pytest

from course.classes import before_launch
from mistakes.own_checks import judge_of
from support import attempt
from workbook.base import markdown
from workbook.base.paths import ROOT

MISSPELT = {
    'run().total("global_load_byte")': '"global_load_byte", which no launch event has',
    'run().launches()[0].number("barrier")': '"barrier", which no launch event has',
    'run().total("bytes")': '"bytes", which no launch event has',
    'run().total("divergent_branches")': '"divergent_branches", which this run did not measure',
    'Log{}.total("size", "alloc")': '"size", which no alloc event has',
    'Log{}.total("bytes", "allocs")': '"allocs", which is no type of event',
}
OTHERS = {
    "inside a REQUIRE": 'REQUIRE_MESSAGE(Log{}.total("barrier") == 0, "no barriers");',
    "lacking": """
        REQUIRE(Log{}.total("barriers") == 0);
        REQUIRE(Log{}.total("bytes", "alloc") == 0);
        REQUIRE(run().launches()[0].number("milliseconds") == 0);""",
    "listed": """
        const Log log = run();
        std::set<std::string> types;
        for (const Event& event : log.events) {
          types.insert(event.type);
          std::set<std::string> logged, listed = event_fields().at(event.type);
          for (const auto& [field, value] : event.numbers) logged.insert(field);
          logged.erase("line");
          for (const char* optional : {"divergent_branches", "pinned_bytes", "estimated_seconds",
                                       "estimated_start_seconds"}) {
            listed.erase(optional);
          }
          REQUIRE_MESSAGE((logged == listed), text("the fields of ", event.type, " differ"));
        }
        REQUIRE(types.size() == 9);""",
    "no lines": 'expect_at_most(cost_over_ideal(Log{}, kShared, {kLoads}), 1, "pad");',
    "no calls": "expect_failures_noticed([] { return Log{}; });",
    "no launch": "expect_timed_by_events(Log{}, 1);",
}
BODIES = {it: f'expect_at_most({{"it", {it}, {{}}}}, 1e9, "less");' for it in MISSPELT} | OTHERS
STAGES = {name: number for number, name in enumerate(BODIES, 1)}
PREAMBLE = """
#include <set>
#include "base/event_fields.h"
#include "checks.h"
#include "simulation.h"
using namespace grading;
Log run() {
  const auto call = [](const Operand& a, const Operand& b, const Operand& c) {
    return runner().call("matmul", a.pointer(), b.pointer(), c.pointer(), 1, 1, 1);
  };
  return ProductCheck{call}({.m = 1, .n = 1, .k = 1}).call.log;
}
"""
EVERY_CALL = """char* p; float ms; cudaEvent_t e; cudaMallocManaged(&p, 8); cudaMemset(p, 0, 8);
  cudaMemcpy(p, p + 4, 4, cudaMemcpyDefault); prefetch_async(p, 8, 0); cudaEventCreate(&e);
  cudaEventRecord(e); cudaDeviceSynchronize(); cudaEventElapsedTime(&ms, e, e); cudaFree(p);"""


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evidence")
    (folder / "matmul.cu").write_text(before_launch(EVERY_CALL))
    cases = (f'TEST_CASE("{n}" * stage({n})) {{ {BODIES[name]} }}\n' for name, n in STAGES.items())
    command = judge_of(PREAMBLE + "".join(cases), folder)

    def run(name):
        done = attempt(*command, f"--source={folder}", f"--stage={STAGES[name]}", "--json")
        return done.returncode, json.loads(done.stdout)

    return run


@pytest.mark.parametrize(
    ("name", "words"), [*MISSPELT.items(), ("inside a REQUIRE", '"barrier", which no launch')]
)
def test_a_misspelt_name_gives_no_verdict(judge, name, words):
    status, verdict = judge(name)
    assert (status, verdict["stages"]) == (3, [])
    assert words in verdict["broken"]


def test_an_empty_log_or_another_type_of_event_may_lack_a_counter(judge):
    status, verdict = judge("lacking")
    assert status == 0, verdict


def test_the_judge_lists_the_numbers_that_the_back_end_logs(judge):
    status, verdict = judge("listed")
    assert status == 0, verdict


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("no lines", "no kernel makes such an access"),
        ("no calls", "no allocation, copy or launch"),
        ("no launch", "no kernel was launched"),
    ],
)
def test_a_technique_that_was_never_seen_does_not_pass(judge, name, words):
    status, verdict = judge(name)
    assert status == 1, verdict
    assert words in verdict["stages"][0]["failure"]["text"]


def test_the_manual_explains_each_name_that_a_check_may_use():
    def quoted(text):
        return {*re.findall(r"`([a-z_]+)`", text)}

    base = ROOT / "tests" / "grading" / "judge" / "base"
    entries = re.findall(r'\{"(\w+)",\s*\{(.*?)\}', (base / "event_fields.cpp").read_text(), re.S)
    fields = {kind: {*re.findall(r'"(\w+)"', names)} for kind, names in entries}
    page = markdown.sections((ROOT / "docs" / "instructors" / "counters.md").read_text())
    rows = {name: re.findall(r"(?m)^\|(.*?)\|(.*?)\|(.*)", text) for name, text in page.items()}

    explained = {"launch": quoted(" ".join(row[0] for row in rows["A launch"]))}
    explained |= {kind: quoted(row[2]) for row in rows["Other events"] for kind in quoted(row[0])}
    of_no_use = quoted(page["Other events"].rpartition("|")[2])
    assert explained == {kind: fields[kind] - of_no_use for kind in fields.keys() - of_no_use}

    structs = re.findall(r"struct (?:Event|Log) \{(.*?)\n\};", (base / "log.h").read_text(), re.S)
    members = re.findall(r"(?m)^  (?!return )[^(=\n/]* (\w+)(?:\{\}| = \w+)?;", "".join(structs))
    assert quoted(" ".join(row[1] for row in rows["Members"])) == {*members}
