"""`heddle run --trace`, and the environment that brings debugging to other Vulkan programs."""

import json
from pathlib import Path

import pytest
from command import EXAMPLES, glsl, heddle, refused, report

SOURCE = glsl(
    "layout(binding = 0) buffer B { uint v[]; };",
    "uint tripled = v[i] * 3;\nif (i % 2 == 1)\n    v[i] = tripled;",
    40,
)
STORE_LINE = 8
RUN = "run a.comp --groups 2 --buffer v=range:80"


@pytest.fixture(autouse=True)
def shader(tmp_path):
    (tmp_path / "a.comp").write_text(SOURCE)


def traced(flags="", line=RUN):
    done = report(f"{line} --trace t.jsonl {flags}")
    return [json.loads(line) for line in Path("t.jsonl").read_text().splitlines()], done


def issued(done):
    return sum(count for name, count in done["counters"].items() if name.startswith("issued_"))


@pytest.mark.parametrize(
    "flags", ["", "--device rtl", "--device check", "--set subgroup_size=8 --set lanes=2"]
)
def test_every_instruction_is_there_with_its_values(flags):
    steps, done = traced(flags)
    assert len(steps) == issued(done)
    times = [step["time"] for step in steps]
    assert times == sorted(set(times))
    stores = [step for step in steps if step["instruction"].startswith("store")]
    assert {(step["file"], step["line"]) for step in stores} == {("a.comp", STORE_LINE)}
    written = {
        offset // 4: word
        for step in stores
        for offset, word in zip(step["values"]["offset"], step["values"]["data"], strict=True)
        if word is not None
    }
    assert written == {i: 3 * i for i in range(1, 80, 2)}
    assert all(step["mask"] & 0x55555555 == 0 for step in stores)
    first, last = done.pop("span")
    assert first <= times[0] and times[-1] < last
    assert report(f"{RUN} {flags}") == done


def test_filters_select_from_the_whole():
    whole, _ = traced()
    for flags, wanted in {
        "--trace-only warp=1": lambda s: s["warp"] == 1,
        "--trace-only workgroup=1,0 --trace-only subgroup=0": lambda s: s["warp"] == 2,
        "--trace-only pc=2:4": lambda s: 2 <= s["pc"] <= 4,
        f"--trace-only line={STORE_LINE}:": lambda s: s.get("line", 0) >= STORE_LINE,
        "--cycles 5:20": lambda s: 5 <= s["time"] <= 20,
    }.items():
        expected = list(filter(wanted, whole))
        assert traced(flags)[0] == expected and 0 < len(expected) < len(whole)
    assert traced("--trace-only core=1")[0] == []


def test_text_for_one_lane():
    only = f"--trace-only lane=5 --trace-only workgroup=0 --trace-only line={STORE_LINE}"
    lines = heddle(f"{RUN} --trace - {only}").stdout.splitlines()
    first, second = (line for line in lines if "store" in line)
    assert " warp 0  workgroup 0,0,0 compute pc " in first and "mask aaaaaaaa" in first
    assert first.endswith(f"a.comp:{STORE_LINE}  offset: 00000014  data: 0000000f")
    assert second.endswith(f"offset: {37 * 4:08x}  data: {37 * 3:08x}")


def test_a_drawing_shows_the_drivers_shaders_only_when_asked():
    line = f"run {EXAMPLES / 'weave.frag'} --size 4x4"
    assert {step["shader"] for step in traced(line=line)[0]} == {"vertex", "fragment"}
    assert {step["shader"] for step in traced("--trace-only shader=tile", line)[0]} == {"tile"}
    steps, done = traced("--trace-only shader=all", line)
    assert len(steps) >= issued(done)


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--trace a.comp", "named like an input"),
        ("--trace nowhere/t.txt", "nowhere/t.txt"),
        ("--trace t.txt --cycles 9:3", "FIRST:LAST"),
        ("--trace t.txt --cycles 1e3:", "FIRST:LAST"),
        ("--trace t.txt --trace-only wrap=1", "not a filter"),
        ("--trace t.txt --trace-only warp=1,2", "warp=1,2"),
        ("--trace t.txt --device serial:none", "a board cannot trace"),
        ("--trace-only warp=1", "narrows a --trace"),
        ("--cycles 1:2", "--max-cycles"),
        ("--wave w.fst", "the emulator has no waveforms"),
    ],
)
def test_bad_flags(flags, says):
    refused(f"{RUN} {flags}", says=says)


def test_a_range_past_the_end_and_a_full_disk_are_reported():
    assert "misses the shaders" in heddle(f"{RUN} --trace t.txt --cycles 99999:").stderr
    assert "cut short" in heddle(f"{RUN} --trace /dev/full").stderr
