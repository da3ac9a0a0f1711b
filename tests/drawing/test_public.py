"""The public AmberScript tests beyond plain compute. Those called `long` take minutes."""

import re

import pytest
from command import BAD_INPUT, CANNOT_RUN, heddle
from test_corpus import arguments_of, cases, expect_result

TIERS = {"images", "graphics", "stages", "types"}
CHECKED = {
    "graphics/amber/draw_rectangles_stencil_test.amber",
    "graphics/amber/draw_indexed_uint16.amber",
    "graphics/amber/multiple_samplers.amber",
    "graphics/cts/spirv_assembly/instruction/graphics/early_fragment/depth_less.amber",
    "stages/amber/multisample_resolve.amber",
    "types/cts/draw/depth_bias/depth_bias_triangle_list_line.amber",
    "types/cts/spirv_assembly/instruction/terminate_invocation/no_ssbo_atomic.amber",
    "types/cts/subgroup_uniform_control_flow/large_control/subgroup_reconverge_partial00.amber",
}
# The only needs for which a file is skipped, and what the refusal must name.
LACKING = {
    r"format:([RB]\d+G\d+[RB]\d+_\w+)": "{}",
    r"samples:(2|8|16|32|64)\b": "{} samples",
    r"VK_KHR_shader_(maximal_reconvergence)": "{}",
}


def run(case, device):
    for need, message in LACKING.items():
        if lacking := re.search(need, case["needs"]):
            refusal = heddle(f"run --device {device}", *arguments_of(case), status=None)
            assert refusal.returncode in (CANNOT_RUN, BAD_INPUT)  # glslang may be the one to refuse
            assert message.format(lacking[1]) in refusal.stderr
            pytest.skip(f"Heddle has no {lacking[0]}")
    expect_result(case, device)


@pytest.mark.parametrize("case", cases(TIERS))
def test_on_emu(case):
    run(case, "emu")


@pytest.mark.parametrize("case", cases({"images"}) + cases(TIERS, CHECKED))
def test_sample_on_check(case):
    run(case, "check")


@pytest.mark.parametrize("device", ["rtl", "emu --no-optimize"])
@pytest.mark.parametrize("case", cases(TIERS))
def test_long(case, device):
    run(case, device)
