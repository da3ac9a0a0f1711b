"""Profiles on a board, and on cores of other shapes."""

from pathlib import Path

from command import glsl, refused, write
from profiles import FRAME, PLANTED, expect_planted_faults, line_with, profile, read_timeline
from virtual import virtual_board

SEVERAL = "--device check --set cores=3 --set lanes=2 --set subgroup_size=16 --set texture=0"


def test_several_cores_and_narrow_subgroups():
    found = profile(f"{SEVERAL} --timeline t.json", *PLANTED)
    assert 0 < found["cycles"] - found["total"] / 3 < 100
    expect_planted_faults(found)
    line = line_with(found, "// included")
    assert line["counters"]["active_lanes"] == 4 * line["counters"]["issued_vector"]
    assert len({event["pid"] for event in read_timeline("t.json") if event["cat"] == "warp"}) == 3


def test_a_wait_for_another_core_lands_on_the_atomic():
    body = "uint bin = i % 7; // bin\natomicAdd(data[bin], i); // add"
    write("a.comp", glsl("layout(binding = 0) buffer B { uint data[]; };", body, 32))
    found = profile(f"a.comp --groups 12 --buffer data=zeros:7 {SEVERAL}")
    line = line_with(found, "// add")
    assert [finding["kind"] for finding in line["findings"]] == ["atomic"]
    assert line["counters"]["stall_memory"] > 0.9 * found["counters"]["stall_memory"] > 0


def test_a_board_gives_the_summary():
    write("planted.glsl", PLANTED[0].with_suffix(".glsl").read_text())
    narrow = PLANTED[0].read_text().replace("local_size_x = 256", "local_size_x = 64")
    write("planted.comp", narrow)
    job = ["planted.comp", *PLANTED[1:]]
    simulated = profile("--device rtl --config ulx3s-12f", *job)
    with virtual_board("--board ulx3s-12f") as device:
        found = profile(f"--device {device} --html a.html", *job)
        program = profile(f"--device {device} --", FRAME, "disp*")
        refused(f"profile --device {device} --timeline t.json", *job, says="a board cannot")
    for name in "issued_vector", "active_lanes", "memory_steps", "bank_conflicts", "cache_lookups":
        assert found["counters"][name] == simulated["counters"][name] > 0
    assert set(found["rates"]) == set(simulated["rates"]) - {"live_warps"}
    assert found["nearest_limit"] and "A board has only counters" in Path("a.html").read_text()
    assert found["programs"][0]["resident_warps"] == simulated["programs"][0]["resident_warps"]
    each = [work["counters"]["issued_vector"] for work in program["work"][:4]]
    assert each == [each[0] * groups for groups in (1, 4, 8, 8)]
