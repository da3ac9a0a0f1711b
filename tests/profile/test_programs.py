"""`heddle profile -- COMMAND`, on the RTL."""

from command import COMMAND, report
from profiles import FRAME, PLANTED, expect_planted_faults, profile, read_timeline


def own_total(found, work):
    own = {part["program"] for part in found["programs"] if part["stage"] != "driver"}
    return sum(share["total"] for share in work["programs"] if share["program"] in own)


def test_each_dispatch_has_its_own_counters():
    found = profile("--device check --timeline t.json --", FRAME, "disp*")
    *dispatches, fill = found["work"]
    assert [work.get("groups") for work in dispatches] == [[1, 1, 1], None, *[[8, 1, 1]] * 2] * 2
    each = dispatches[0]["counters"]["issued_vector"]
    assert [work["counters"]["issued_vector"] / each for work in dispatches] == [1, 4, 8, 8] * 2
    assert [work["label"] for work in dispatches[:3]] == ["=frame() / </table>", *["=frame()"] * 2]
    assert all(0 < work["cycles"] - work["total"] < 200 for work in dispatches)
    assert (fill["kind"], own_total(found, fill)) == ("other", 0)
    assert sum(event["cat"] == "dispatch" for event in read_timeline("t.json")) == 10


def test_each_draw_has_its_own_cycles():
    found = profile("--device rtl --", FRAME, "draws*")
    draws = [work for work in found["work"] if work["kind"] == "draw"]
    assert [work["label"] for work in draws] == ["a", "b", "c"]
    # The quads on a rectangle's diagonal belong to both of its triangles.
    for work, pixels in zip(draws, [64, 3200, 256], strict=True):
        assert pixels / 4 <= work["counters"]["quads"] <= pixels / 4 + 40
    small, large, middling = (own_total(found, work) for work in draws)
    assert small < middling < large
    assert "--batched" in found["notes"][-1]

    batched = profile("--device rtl --batched --", FRAME, "draws*")
    (together,) = (work for work in batched["work"] if work["kind"] == "draws")
    assert together["draws"] == 3
    assert together["counters"]["quads"] == sum(work["counters"]["quads"] for work in draws)
    assert together["cycles"] < sum(work["cycles"] for work in draws)


def test_a_program_with_lines_and_a_config():
    flags = "--device rtl --set memory_latency=60"
    found = profile(f"{flags} --", COMMAND, "run", "-g", *PLANTED)
    expect_planted_faults(found)
    assert found["config"]["memory_latency"] == 60
    assert abs(found["cycles"] - report(f"run {flags}", *PLANTED)["cycles"]) < 150


def test_vkcube():
    found = profile("--device rtl -- xvfb-run -a vkcube --c 2 --width 64 --height 64")
    (draw,) = (work for work in found["work"] if work["kind"] == "draw")
    assert (draw["vertices"], len(draw["runs"])) == (36, 2)
    (fragment,) = (part for part in found["programs"] if part["stage"] == "fragment")
    assert any(part["text"].startswith("sample") for part in fragment["instructions"])
    assert "texel_hit_rate" in draw["rates"]
