"""Cycles by line, on the RTL."""

import json
from pathlib import Path

import pytest
from command import EXAMPLES, glsl, heddle, report, write
from profiles import PLANTED, expect_planted_faults, findings, line_with, profile, read_timeline

DATA = "layout(binding = 0) buffer B { uint data[]; };"


@pytest.fixture(scope="module")
def planted():
    return profile("--device rtl", *PLANTED)


def test_each_planted_fault_is_on_its_own_line(planted):
    expect_planted_faults(planted)
    far, near = line_with(planted, "// uncoalesced"), line_with(planted, "// coalesced")
    column, row = line_with(planted, "// bank conflict"), line_with(planted, "// no conflict")
    assert (far["line"], column["line"]) == (16, 18)
    assert (far["counters"]["memory_steps"], near["counters"]["memory_steps"]) == (1024, 64)
    assert column["counters"]["bank_conflicts"] == planted["counters"]["bank_conflicts"] == 32 * 30
    assert far["total"] > 5 * near["total"]
    assert column["total"] > 2.5 * row["total"]
    assert line_with(planted, "// divergent branch")["splits"] == 32


def test_an_included_file_has_its_own_lines(planted):
    line = line_with(planted, "// included")
    assert (Path(line["file"]).name, line["line"]) == ("planted.glsl", 3)
    assert line["counters"]["active_lanes"] == 8 * line["counters"]["issued_vector"]
    assert planted["programs"][0]["name"] == "planted.comp"


@pytest.mark.parametrize(
    "job",
    [
        PLANTED,
        [EXAMPLES / "prefix_sum.amber"],
        [EXAMPLES / "weave.frag", "--size", "16x16"],
        [EXAMPLES / "blur.comp", "--image", "source=random:16x16"],
    ],
    ids=["compute", "script", "drawing", "image"],
)
def test_profiling_changes_no_cycle(job):
    found = profile("--device rtl --timeline t.json", *job)
    assert {path.name for path in Path().iterdir()} == {"t.json"}
    plain = report("run --device rtl", *job)
    assert (found["cycles"], found["counters"]) == (plain["cycles"], plain["counters"])
    assert read_timeline("t.json")


def test_a_wait_lands_on_the_load_and_not_on_its_use():
    body = "uint a = data[64 + i]; // load\nuint b = a * a + 3; // use\ndata[i] = b;"
    write("a.comp", glsl(DATA, body, 32))
    found = profile("a.comp --buffer data=range:96 --device rtl --set memory_latency=500")
    load, use = line_with(found, "// load"), line_with(found, "// use")
    assert load["counters"]["stall_memory"] > 500
    assert "stall_memory" not in use["counters"]
    assert found["rates"]["cache_hit_rate"] == 0
    assert found["rates"]["live_warps"] <= 1


def test_a_wait_for_a_texture_lands_on_its_line():
    declarations = DATA + " layout(binding = 1) uniform sampler2D picture;"
    body = (
        "float a = textureLod(picture, vec2(i * 0.37, i * 0.11), 0).x; // sample\n"
        "data[i] = uint(a * 9) + data[i]; // other"
    )
    write("a.comp", glsl(declarations, body, 64))
    job = "a.comp --groups 8 --buffer data=zeros:512 --image picture=random:64x64"
    found = profile(f"{job} --device check")
    assert line_with(found, "// sample")["total"] > 2 * line_with(found, "// other")["total"]
    assert line_with(found, "// other")["counters"]["memory_steps"] == 16 * 4
    assert found["counters"]["texel_lookups"] >= 512
    assert 0 < found["rates"]["descriptor_hit_rate"] < 1


@pytest.mark.parametrize(
    ("limit", "body"),
    [
        (
            "lanes",
            "float x = i;\nfor (int k = 0; k < 40; k++) x = x * x + 0.3;\ndata[i] = uint(x);",
        ),
        ("bandwidth", "data[i] += data[i + 4096];"),
        ("memory_unit", "data[i] = uint(sin(sqrt(exp2(cos(float(i))))));"),
    ],
)
def test_the_nearest_limit(limit, body):
    write("a.comp", glsl(DATA, body, 128))
    found = profile("a.comp --groups 32 --buffer data=zeros:8192 --device rtl")
    assert found["nearest_limit"] == limit
    assert 0.75 < found["limits"][limit] <= 1
    assert findings(found) == []


def test_the_table_says_it_in_words():
    text = heddle("profile --device rtl --top 1 --instructions", *PLANTED).stdout
    rows = text.partition("\nBy line")[2].splitlines()
    assert "planted.comp:16  float far = source[16 * i];" in rows[2]
    assert "uncoalesced: a load takes 32.0 steps where 2 could do" in rows[3]
    assert any("pc " in row and "load v" in row for row in rows)
    assert "Nearest limit: Memory bandwidth" in text


def test_the_timeline_has_each_warp_and_its_waits(planted):
    heddle("profile --device rtl --timeline t.json", *PLANTED)
    slices = read_timeline("t.json")
    warps = [event for event in slices if event["cat"] == "warp"]
    assert sorted(warp["args"]["workgroup"] for warp in warps) == [
        f"{group},0,0" for group in range(4) for _ in range(8)
    ]
    (dispatch,) = (event for event in slices if event["cat"] == "dispatch")
    assert dispatch["dur"] == planted["total"]
    # A warp is live from the cycle after its launch.
    live = planted["rates"]["live_warps"] * planted["total"]
    assert sum(warp["dur"] - 1 for warp in warps) == pytest.approx(live)
    names = {event["name"] for event in slices}
    assert {"barrier: planted.comp:14", "memory wait: planted.comp:18"} <= names


def test_the_timeline_is_bounded():
    done = heddle("profile --device rtl --timeline t.json --timeline-slices 100", *PLANTED)
    assert "the timeline has only waits up to cycle" in done.stderr
    assert 75 < len(read_timeline("t.json")) <= 100
    assert any(
        event["ph"] == "i" for event in json.loads(Path("t.json").read_text())["traceEvents"]
    )

    heddle("profile --device rtl --timeline t.json --timeline-cycles 3000:3099", *PLANTED)
    slices = read_timeline("t.json")
    assert slices
    assert all(event["ts"] < 3100 and event["ts"] + event["dur"] > 3000 for event in slices)
