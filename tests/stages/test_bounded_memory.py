"""Draws whose vertices would fill the device's memory many times over, and records that are as
large as the limits allow. The fragment shader counts how often each pixel is drawn."""

from command import refused, report, write
from test_geometry import source
from test_tessellation import COUNTS

MEGABYTE = 1 << 20
SIDE = 256


def write_draw(topology, count, patch=1, side=SIDE, **shaders):
    """Word 0 of `counts` is for the shaders given, and the rest are for the pixels."""
    pixel = f"int(gl_FragCoord.y) * {side} + int(gl_FragCoord.x)"
    shaders = {"vertex": source("", "")} | shaders
    shaders["fragment"] = source(COUNTS, f"atomicAdd(counts[1 + {pixel}], 1);")
    texts = "".join(f"SHADER {stage} {stage} GLSL\n{text}END\n" for stage, text in shaders.items())
    attached = "".join(f"ATTACH {stage}\n" for stage in shaders)
    write(
        "a.amber",
        f"""#!amber
        DEVICE_FEATURE vertexPipelineStoresAndAtomics
        DEVICE_FEATURE fragmentStoresAndAtomics\n{texts}
        BUFFER counts DATA_TYPE uint32 SIZE {1 + side * side} FILL 0
        PIPELINE graphics p\n{attached}
          PATCH_CONTROL_POINTS {patch}
          FRAMEBUFFER_SIZE {side} {side}
          BIND BUFFER counts AS storage DESCRIPTOR_SET 0 BINDING 0
        END
        RUN p DRAW_ARRAY AS {topology} START_IDX 0 COUNT {count}""",
    )


def counts_with(memory_bytes):
    """The shaders' own count, and the pixels' distinct ones."""
    line = f"run a.amber --set memory_bytes={memory_bytes} --print counts"
    counts = report(line)["buffers"]["counts"]
    return counts[0], set(counts[1:])


def levels(level):
    return f"""gl_TessLevelOuter = float[]({level}, {level}, {level}, {level});
        gl_TessLevelInner = float[]({level}, {level});"""


def test_a_million_triangles_of_patches_pass_through_two_megabytes():
    """64 patches of level 64 tile the picture, and a geometry shader halves each triangle."""
    write_draw(
        "PATCH_LIST",
        64,
        tessellation_control=source("layout(vertices = 1) out;", levels(64)),
        tessellation_evaluation=source(
            "layout(quads) in;",
            """vec2 corner = vec2(gl_PrimitiveID % 8, gl_PrimitiveID / 8);
            gl_Position = vec4((corner + gl_TessCoord.xy) / 4 - 1, 0, 1);""",
        ),
        geometry=source(
            f"{COUNTS} layout(triangles) in; layout(triangle_strip, max_vertices = 4) out;",
            """atomicAdd(counts[0], 1);
            vec4 a = gl_in[0].gl_Position, b = gl_in[1].gl_Position, c = gl_in[2].gl_Position;
            vec4 strip[] = { a, b, (a + c) / 2, c };
            for (int i = 0; i < 4; i++) { gl_Position = strip[i]; EmitVertex(); }""",
        ),
    )
    assert counts_with(2 * MEGABYTE) == (64 * 64 * 64 * 2, {1})


def test_a_million_emitted_vertices_pass_through_two_megabytes():
    """Each of 4,096 invocations emits the longest strip, over one row of the picture."""
    write_draw(
        "POINT_LIST",
        128,
        geometry=source(
            f"""{COUNTS} layout(points, invocations = 32) in;
            layout(triangle_strip, max_vertices = 256) out;""",
            f"""atomicAdd(counts[0], 1);
            int row = (gl_PrimitiveIDIn * 32 + gl_InvocationID) % {SIDE};
            for (int i = 0; i < 256; i++) {{
                gl_Position = vec4(vec2(i / 2 / 127.0, (row + i % 2) / {SIDE}.0) * 2 - 1, 0, 1);
                EmitVertex();
            }}""",
        ),
    )
    assert counts_with(2 * MEGABYTE) == (4096, {4096 // SIDE})


def test_the_widest_patches_pass_through_two_megabytes():
    """Four patches tile the picture. Each has 32 vertices of 120 components, in and out, and its
    points have as many. The geometry shader counts the triangles whose values all arrive."""
    each = "for (int i = 0; i < 30; i++)"
    given = "layout(location = 0) in ivec4 given[][30];"
    write_draw(
        "PATCH_LIST",
        4 * 32,
        32,
        vertex=source(
            "layout(location = 0) out ivec4 made[30];",
            f"{each} made[i] = ivec4(0, 1, 2, 3) + 4 * i + 120 * gl_VertexIndex;",
        ),
        tessellation_control=source(
            f"layout(vertices = 32) out; {given} layout(location = 0) out ivec4 made[][30];",
            f"{each} made[gl_InvocationID][i] = given[31 - gl_InvocationID][i]; {levels(8)}",
        ),
        tessellation_evaluation=source(
            f"layout(quads) in; {given} layout(location = 0) out ivec4 made[30];",
            f"""int v = int(gl_TessCoord.x * 31), number = 32 * gl_PrimitiveID + 31 - v;
            {each} made[i] = given[v][i] - 120 * number;
            vec2 corner = vec2(gl_PrimitiveID % 2, gl_PrimitiveID / 2);
            gl_Position = vec4(corner + gl_TessCoord.xy - 1, 0, 1);""",
        ),
        geometry=source(
            f"""{COUNTS} {given} layout(triangles) in;
            layout(triangle_strip, max_vertices = 256) out;""",
            f"""bool right = true;
            for (int v = 0; v < 3; v++) {{
                {each} right = right && given[v][i] == ivec4(0, 1, 2, 3) + 4 * i;
                gl_Position = gl_in[v].gl_Position;
                EmitVertex();
            }}
            atomicAdd(counts[0], uint(right));""",
        ),
    )
    assert counts_with(2 * MEGABYTE) == (4 * 8 * 8 * 2, {1})


def test_memory_that_cannot_hold_one_invocation_is_refused():
    geometry = source(
        "layout(points) in; layout(triangle_strip, max_vertices = 256) out;",
        "gl_Position = vec4(1); EmitVertex();",
    )
    write_draw("POINT_LIST", 1, side=4, geometry=geometry)
    says = "memory_bytes is too small for the vertices that one geometry shader"
    refused(f"run a.amber --set memory_bytes={MEGABYTE // 8}", says=says)
