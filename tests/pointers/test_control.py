"""Demotion, termination, subgroups in every stage, and what newer SPIR-V versions add."""

import pytest
from command import CANNOT_RUN, VALIDATION_LAYER, glsl, heddle, printed, refused, report, write
from pictures import read_png

OUT = "layout(binding = 0) buffer Out { uint results[]; };\n"
SUBGROUPS = "".join(
    f"#extension GL_KHR_shader_subgroup_{kind} : require\n"
    for kind in ("arithmetic", "ballot", "quad")
)


def draw(body, flags=""):
    """The red channel of 4 x 2 pixels, which the body gives as `red`, and the buffer."""
    write(
        "a.frag",
        f"""#version 450
        #extension GL_EXT_demote_to_helper_invocation : require
        #extension GL_EXT_terminate_invocation : require
        {SUBGROUPS}{OUT}layout(location = 0) out vec4 color;
        void main() {{
            uint x = uint(gl_FragCoord.x), red = 0;
            {body}
            color = vec4(red / 255.0, 0, 0, 1);
        }}""",
    )
    line = f"run a.frag --validate-ir --size 4x2 --buffer results=zeros:4 -o out.png {flags}"
    results = printed("results", line)
    return read_png("out.png")[0, :, 0].tolist(), results


@pytest.mark.parametrize("flags", ["--target-env spv1.6", "--device check"])
def test_a_demoted_lane_still_helps_but_writes_nothing(flags):
    body = """atomicAdd(results[x], 1);
        if (x % 2 == 1)
            demote;
        atomicAdd(results[x], 10);
        red = subgroupQuadSwapHorizontal(helperInvocationEXT() ? 100 + x : 0);
        red += uint(dFdx(float(x * x)));"""
    assert draw(body, flags) == ([102, 0, 108, 0], [22, 2, 22, 2])


@pytest.mark.parametrize("flags", ["", "--target-env spv1.6"])
def test_a_terminated_lane_leaves_its_subgroup(flags):
    body = """for (uint k = 0; k < 4; k++) {
            if (k == x && x != 2)
                terminateInvocation;
            atomicAdd(results[x], 1);
        }
        red = subgroupMin(gl_HelperInvocation ? 9 : x);
        red += subgroupMax(gl_HelperInvocation ? 0 : x);"""
    assert draw(body, flags) == ([0, 0, 4, 0], [0, 2, 8, 6])


@pytest.mark.parametrize("size", [8, 32])
def test_a_broadcast_may_come_from_a_lane_that_is_computed(size):
    body = """uint source = results[i];
        results[i] = subgroupBroadcast(10 * i, source) + subgroupQuadBroadcast(i, source % 4);
        results[i] += subgroupBroadcast(i % 2 == 0, source) ? 1000 : 0;"""
    write("a.comp", glsl(SUBGROUPS + OUT, body, 32))
    line = f"run a.comp --target-env spv1.5 --set lanes=4 --set subgroup_size={size}"
    results = printed("results", f"{line} --buffer results={','.join(32 * '6')}")
    assert results == [1000 + 10 * (i // size * size + 6) + i // 4 * 4 + 2 for i in range(32)]


def test_a_pipeline_may_require_the_size_that_the_core_has():
    shader = glsl(SUBGROUPS + OUT, "results[0] = gl_SubgroupSize * 100 + subgroupAdd(1);", 32)
    write(
        "a.amber",
        f"""#!amber
DEVICE_FEATURE SubgroupSizeControl.subgroupSizeControl
DEVICE_FEATURE SubgroupSizeControl.computeFullSubgroups
SHADER compute shader GLSL TARGET_ENV spv1.3
{shader}END
BUFFER results DATA_TYPE uint32 SIZE 1 FILL 0
PIPELINE compute run
  ATTACH shader
  SUBGROUP shader
    REQUIRED_SIZE 16
    FULLY_POPULATED on
  END
  BIND BUFFER results AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN run 1 1 1
EXPECT results IDX 0 EQ 1616
""",
    )
    assert report("run a.amber --set lanes=4 --set subgroup_size=16")["ok"]
    refused("run a.amber", says="no subgroups of 16", status=CANNOT_RUN)


@pytest.mark.parametrize(("scope", "coherent"), [("workgroup", False), ("queuefamily", True)])
def test_only_a_scope_past_the_workgroup_synchronizes_cores(scope, coherent):
    declarations = f"""#pragma use_vulkan_memory_model
        #extension GL_KHR_memory_scope_semantics : require
        layout(binding = 0) {scope}coherent buffer Out {{ uint results[]; }};"""
    write("a.comp", glsl(declarations, "results[i] += 1;", 4))
    assembly = heddle("compile a.comp").stdout
    assert ("load_coherent" in assembly) == ("store_coherent" in assembly) == coherent


@pytest.mark.parametrize("version", ["1.5", "1.6"])
def test_newer_modules_are_valid_on_the_device(version):
    """In 1.6, glslang gives the workgroup's size with LocalSizeId."""
    source = glsl(OUT, "results[i] = gl_WorkGroupSize.x;")
    write("a.comp", source.replace("local_size_x = 1", "local_size_x_id = 0"))
    line = f"run a.comp --target-env spv{version} --spec 0=3 --buffer results=zeros:4"
    done = heddle(f"{line} --print results", env=VALIDATION_LAYER)
    assert "3 3 3 0" in done.stdout
    assert "validation layer" not in done.stderr
