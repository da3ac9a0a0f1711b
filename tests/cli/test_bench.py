"""The benchmark kernels, and `heddle bench` itself."""

import json

import pytest
from command import (
    CANNOT_RUN,
    EXAMPLES,
    KERNELS,
    WRONG_RESULT,
    glsl,
    heddle,
    refused,
    report,
    write,
)

ROWS = json.loads((KERNELS.parent / "targets.json").read_text())
PLAIN = [name for name, row in ROWS.items() if not {"file", "program"} & row.keys()]


def measured(names, device):
    kernels = report(f"bench --only run --device {device}", *names)["kernels"]
    for kernel in kernels:
        assert kernel["correct"]
        assert 0 < kernel["cycles"] <= kernel.get("first_step", float("inf"))
        assert 0 < kernel["lanes_active"] <= 1
    return {kernel["name"]: kernel for kernel in kernels}


@pytest.mark.parametrize("device", ["rtl", "check"])
def test_every_kernel_matches_lavapipe_and_reaches_its_first_step(device):
    assert measured(PLAIN, device).keys() == {path.stem for path in KERNELS.glob("*.comp")}


def test_unchanged_vkcube_matches_lavapipe_and_reaches_its_first_step():
    assert measured(["vkcube"], "rtl")["vkcube"]["counters"]["quads"] > 500


def test_texture_unit_takes_a_sample_a_cycle():
    assert measured(["bilinear"], "rtl")["bilinear"]["work_per_cycle"] > 0.98


def test_a_texture_for_each_lane_keeps_that_rate():
    assert measured(["textures_32"], "rtl")["textures_32"]["work_per_cycle"] > 0.9


@pytest.mark.parametrize("kind", ["textures", "buffers"])
def test_lanes_that_agree_take_the_steps_of_a_uniform_index(kind):
    uniform, agreeing = measured([f"{kind}_uniform", f"{kind}_1"], "rtl").values()
    assert agreeing["counters"]["memory_steps"] == uniform["counters"]["memory_steps"]
    assert agreeing["target"] == uniform["cycles"]


def test_other_rows_are_right_on_the_emulator():
    kernels = report("bench --only run textures_32 buffers_32 fill triangles")["kernels"]
    assert [kernel["correct"] for kernel in kernels] == [True] * 4


def test_row_that_the_core_cannot_run():
    refused("bench fill --set graphics=0", says="no rasterizer", status=CANNOT_RUN)


def test_table_has_the_named_kernels_and_their_counters():
    text = heddle("bench vecadd --counters --device rtl").stdout
    assert "on ulx3s" in text and "15,400" in text and "stall_memory" in text and "RADV/ACO" in text
    assert "conv3" not in text


def test_missed_first_step_fails():
    write("own.json", '{"reduce": {"first_step": 1000}}')
    done = heddle("bench --targets own.json --only run --device rtl", status=WRONG_RESULT)
    assert "SLOW" in done.stdout and "miss the first step of 1,000" in done.stderr


def test_targets_as_other_programs_save_them():
    line = "bench --targets own.json --only run --device rtl"
    write("own.json", '\ufeff{"reduce": {"first_step": 1e3}}')
    assert "first step of 1,000" in heddle(line, status=WRONG_RESULT).stderr
    write("own.json", '{"reduce": {"first_step": "1000"}}')
    refused(line, says=["own.json", "'first_step' must be a number"])
    write("own.json", '{"reduce": {"target": "1000"}}')
    refused(line, says=["own.json", "'1000'"])


def test_wrong_result_fails():
    declarations = (
        "#extension GL_KHR_shader_subgroup_basic : require\n// groups: 1 1 1\n// buffers: z1\n"
        "layout(binding = 0) buffer B { uint size[]; };"
    )
    write("differs.comp", glsl(declarations, "size[0] = gl_SubgroupSize;"))
    assert "WRONG" in heddle("bench differs.comp --only run", status=WRONG_RESULT).stdout


def test_emulator_reports_no_cycles():
    (kernel,) = report("bench reduce --only run")["kernels"]
    assert kernel["instructions"] > 0
    assert not {"cycles", "target", "cycles_per_second"} & kernel.keys()


def test_times_compilation_of_shaders_and_scripts():
    result = report("bench --only compile", EXAMPLES / "saxpy.comp", EXAMPLES / "prefix_sum.amber")
    assert [kernel["name"] for kernel in result["kernels"]] == ["saxpy", "prefix_sum"]
    for kernel in result["kernels"]:
        assert kernel["compile_seconds"] > 0 and kernel["radv_compile_seconds"] > 0


def test_compiler_memory_grows_in_proportion_to_the_shader():
    rows = report("bench --only scaling")["scaling"]
    assert {"ifs", "loops", "switch", "breaks"} < {row["shape"] for row in rows}
    for row in rows:
        assert row["instructions"] == [10_000, 100_000] and min(row["seconds"]) > 0
        assert row["bytes"][0] < row["bytes"][1] <= 15 * row["bytes"][0]


def test_the_board_memory_costs_cycles():
    (kernel,) = report("bench reduce --only ulx3s --device rtl")["kernels"]
    assert kernel["correct"] and kernel["ulx3s_cycles"] >= kernel["limit"] * 8 > kernel["cycles"]


def test_a_clock_that_was_never_routed_is_not_reached():
    rows = report("bench --only clock --device rtl", env={"HEDDLE_CACHE": "empty"})["targets"]
    assert {row["result"] for row in rows} == {"not measured"}
    assert "--route" in rows[0]["text"]


def test_one_kernel_does_not_reach_a_target_that_is_for_all():
    rows = report("bench reduce --only run,compile,clock --device rtl")["targets"]
    results = {row["measure"]: row["result"] for row in rows}
    assert results["reduce, cycles"] == "reached"
    for measure in "Verilator, cycles/s", "Emulator, lane-instructions/s", "SPIR-V to machine code":
        assert results[measure] == "not measured"


def test_parts_with_targets_refuse_another_core():
    refused("bench --only build --device rtl --set lanes=4", says=["'build'", "default"])
    refused("bench --only run,fast", says=["'fast'", "scaling"])


def test_small_workloads_of_the_tuned_half_are_right_and_above_their_limits():
    names = [name for name in ROWS if ROWS[name].get("file", "").startswith("tuned/")]
    for kernel in measured([name for name in names if "_large" not in name], "rtl").values():
        assert kernel["group"] == "tuned" and kernel["cycles"] > kernel["limit"]


def test_a_group_is_named_by_its_folder():
    kernels = report("bench drawing --only compile")["kernels"]
    names = ["fill", "triangles", "wireframe", "vertices", "byte_indices"]
    assert [kernel["name"] for kernel in kernels] == names


def test_unknown_kernel():
    refused("bench sgemm", says=["'sgemm'", "sgemm_naive"])


def test_untouched_memory_is_free_and_the_rest_grows_in_step():
    # Meson has malloc fill what it gives, which would touch it all.
    measured = report("bench --only interfaces", env={"MALLOC_PERTURB_": "0"})
    loads = measured["interfaces"]["loads"]
    assert len(loads) == 18
    for small, _, large in zip(*[iter(loads)] * 3, strict=True):
        growth = large["peak_bytes"] - small["peak_bytes"]
        if "untouched" in large["name"]:
            assert growth < 8 << 20
        assert large["peak_bytes"] / small["peak_bytes"] <= large["size"] / small["size"]
