"""printf, traces, lint and hangs, on the cores that HEDDLE_SET asks for."""

import json
from pathlib import Path

import pytest
from command import WRONG_RESULT, glsl, report, write

DECLARATIONS = """#extension GL_EXT_debug_printf : require
layout(binding = 0) coherent volatile buffer B { uint v[]; };
shared uint word;"""
BODY_LINE = 8


@pytest.fixture(autouse=True)
def cores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return report("info")["cores"]


def run(body, groups, flags, **options):
    write("a.comp", glsl(DECLARATIONS, body, 64))
    return report(f"run a.comp --buffer v=zeros:4 --groups {groups} {flags}", **options)


def test_every_core_prints_and_is_traced(cores):
    done = run('debugPrintfEXT("%u", i);', cores, "--device check --trace t.jsonl")
    assert sorted(int(entry["message"]) for entry in done["printf"]) == list(range(64 * cores))
    steps = map(json.loads, Path("t.jsonl").read_text().splitlines())
    assert {(step["core"], step["workgroup"][0]) for step in steps} == {
        (i, i) for i in range(cores)
    }


def test_lint_knows_each_core_apart(cores):
    body = f"if (gl_WorkGroupID.x != {cores - 1}) word = 1; barrier(); v[0] = word;"
    (finding,) = run(body, cores, "--device rtl --lint", status=WRONG_RESULT)["lint"]
    assert (finding["kind"], finding["warp"]["core"]) == ("unwritten", cores - 1)


def test_a_deadlock_on_every_core(cores):
    body = "if (i % 64 == 0) while (atomicOr(v[0], 0) == 0) {}\nbarrier(); v[0] = 1;"
    done = run(body, cores, "--device rtl --max-cycles 500000", status=WRONG_RESULT)
    assert "deadlocked" in done["error"]["message"]
    assert [(warp["core"], warp["at_barrier"], warp["line"]) for warp in done["warps"]] == [
        (core, waits, BODY_LINE + waits) for core in range(cores) for waits in (False, True)
    ]


def test_waiting_for_another_core_is_no_hang(cores):
    body = """uint sum = 1;
        if (i == 0) { for (uint k = v[1]; k < 2400; k++) sum = sum * 3 + k; v[0] = sum | 1; }
        else if (i >= 64) while (v[0] == 0) {}"""
    assert run(body, cores, "--device rtl")["cycles"] > 2 * 16384
