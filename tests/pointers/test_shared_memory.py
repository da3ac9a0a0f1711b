"""Shared memory that starts as zeros, or whose blocks overlap."""

import pytest
from command import glsl, printed, write

OUT = "layout(binding = 0) buffer Out { uint results[]; };\n"


@pytest.mark.parametrize(
    ("size", "way"),
    [(1, ""), (48, "--no-optimize --set lanes=4 --set subgroup_size=8"), (48, "--device check")],
)
def test_every_workgroup_starts_with_zeros(size, way):
    """Each fills the memory before it ends, and there are more than the core holds at once."""
    declarations = f"""#extension GL_EXT_null_initializer : require
        {OUT}shared uint few[5] = {{}};
        shared uint plain[4000];
        shared uvec3 many[67] = {{}};"""
    body = f"""uint seen = 1, lane = gl_LocalInvocationIndex;
        for (uint k = lane; k < 67; k += {size})
            seen += many[66 - k].x + many[66 - k].y + many[66 - k].z + few[k % 5];
        plain[lane] = seen;
        barrier();
        for (uint k = lane; k < 67; k += {size}) {{
            many[k] = uvec3(9);
            few[k % 5] = 9;
        }}
        results[i] = plain[{size - 1} - lane];"""
    write("a.comp", glsl(declarations, body, size))
    line = f"run a.comp --validate-ir --groups 3 --buffer results=zeros:{3 * size} {way}"
    assert printed("results", line) == 3 * size * [1]


@pytest.mark.parametrize("way", ["", "--no-optimize"])
def test_blocks_overlap_as_their_layouts_say(way):
    declarations = f"""#extension GL_EXT_shared_memory_block : require
        #extension GL_EXT_scalar_block_layout : require
        {OUT}shared Flat {{ uint words[16]; }};
        layout(std140) shared Padded {{ uint spaced[4]; }};
        layout(scalar) shared Tight {{ layout(offset = 4) uvec3 triples[4]; }};"""
    body = """for (uint k = 0; k < 16; k++)
            words[k] = k;
        uint before = words[4];
        spaced[1] = 50;
        results[0] = before;
        results[1] = words[4];
        results[2] = spaced[3];
        results[3] = triples[1].x + triples[results[3]].z;"""
    write("a.comp", glsl(declarations, body))
    line = f"run a.comp --target-env spv1.4 --validate-ir --buffer results=0,0,0,2 {way}"
    assert printed("results", line) == [4, 50, 12, 59]
