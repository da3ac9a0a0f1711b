"""Geometry shaders through the command: their interfaces, tools and limits.

Those called `long` are left out of the routine suite.
"""

import re

import pytest
from command import EXAMPLES, VALIDATION_LAYER, heddle, refused, report, write
from test_interface import CASES, SIZE, case, counted, painted, untouched

TRIANGLES = "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;"
POINTS = "layout(points) in; layout(points, max_vertices = 2) out;"


def source(declarations, body):
    return f"#version 450\n{declarations}\nvoid main() {{\n{body}\n}}\n"


def with_geometry(script, declarations, body):
    shader = f"SHADER geometry gs GLSL\n{source(declarations, body)}END\n"
    return script.replace("BUFFER picture FORMAT", shader + "BUFFER picture FORMAT").replace(
        "ATTACH vs", "ATTACH vs\nATTACH gs"
    )


def passing(script, declarations, body):
    """The body sets the outputs of vertex v."""
    return with_geometry(
        script,
        f"{TRIANGLES}\n{declarations}",
        f"""for (int v = 0; v < 3; v++) {{
            gl_Position = gl_in[v].gl_Position; {body} EmitVertex();
        }}""",
    )


GEOMETRY_CASES = {
    "blocks with dynamic indices": passing(
        CASES["blocks, structs and matrices with dynamic indices"],
        """struct Pair { float x; vec3 rest; };
        layout(location = 0) in Block { Pair pairs[2]; flat int n[3]; mat2 m; } given[][2];
        layout(location = 0) out Block { Pair pairs[2]; flat int n[3]; mat2 m; } blocks[2];""",
        """int zero = gl_PrimitiveIDIn;
        for (int i = zero; i < 2; i++) {
            blocks[i].pairs[0] = given[v + zero][i].pairs[0];
            blocks[i].pairs[1] = given[v][i].pairs[zero + 1];
            for (int k = zero; k < 3; k++) blocks[i].n[k] = given[v][i].n[k];
            blocks[i].m = mat2(given[v][i].m[zero], given[v][i].m[1]);
        }
        gl_Position.y = gl_in[v].gl_Position[zero + 1];""",
    ),
    "components": passing(
        CASES["components"],
        """layout(location = 5) in float p[]; layout(location = 5, component = 1) in vec2 q[];
        layout(location = 5, component = 3) in float r[];
        layout(location = 6, component = 3) in float s[];
        layout(location = 5) out float a; layout(location = 5, component = 1) out vec2 b;
        layout(location = 5, component = 3) out float c[2];""",
        "a = p[v]; b = q[v]; c = float[](r[v], s[v]);",
    ),
    "all locations": passing(
        CASES["all locations"],
        "layout(location = 0) in vec4 given[][30]; layout(location = 0) out vec4 many[30];",
        "many = given[v];",
    ),
    "clip and cull distances": passing(
        CASES["clip and cull distances"],
        """in gl_PerVertex {
            vec4 gl_Position; float gl_ClipDistance[2], gl_CullDistance[1];
        } gl_in[];
        out float gl_ClipDistance[2], gl_CullDistance[1];""",
        """gl_ClipDistance[0] = gl_in[v].gl_ClipDistance[gl_PrimitiveIDIn];
        gl_ClipDistance[1] = gl_in[v].gl_ClipDistance[1];
        gl_CullDistance[0] = gl_in[v].gl_CullDistance[0];""",
    ),
    "only the last stage culls": passing(
        case("IO float gl_CullDistance[1];", "gl_CullDistance[0] = -1;", "right = true;"), "", ""
    ),
    "a culled triangle": passing(
        case("", "", "right = true;", untouched(0, 0, SIZE, SIZE)),
        "out float gl_CullDistance[1];",
        "gl_CullDistance[0] = -1;",
    ),
    "all bits of the provoking vertex's primitive id": passing(
        case("", "", "right = gl_PrimitiveID == -5;"), "", "gl_PrimitiveID = v - 5;"
    ),
    "point size in and out": with_geometry(
        CASES["a point"].replace("gl_PointSize = 4", "gl_PointSize = 2"),
        POINTS,
        """gl_Position = gl_in[0].gl_Position; gl_PointSize = 2 * gl_in[0].gl_PointSize;
        EmitVertex();""",
    ),
    "vertices past the declared number are dropped": with_geometry(
        case("", "", "right = true; atomicAdd(counts[0], 1);", counted(2), points=True),
        POINTS,
        """for (int i = 0; i < 9 + gl_PrimitiveIDIn; i++) {
            gl_Position = vec4(0.3, 0.3, 0, 1); gl_PointSize = 1; EmitVertex();
        }""",
    ),
    "nothing emitted": with_geometry(
        case("", "", "right = true;", counted(1) + untouched(0, 0, SIZE, SIZE)),
        TRIANGLES + "layout(binding = 0) buffer Counts { uint counts[]; };",
        "counts[0] = 1; EndPrimitive();",
    ),
    "invocations share a subgroup": with_geometry(
        case("", "", "right = gl_PrimitiveID == 10;", painted(0, 0, SIZE, SIZE)),
        f"""#extension GL_KHR_shader_subgroup_arithmetic : require
        {TRIANGLES} layout(invocations = 5) in;""",
        """int sum = subgroupAdd(gl_InvocationID);
        if (gl_InvocationID != 3) return;
        for (int v = 0; v < 3; v++) {
            gl_Position = gl_in[v].gl_Position; gl_PrimitiveID = sum; EmitVertex();
        }""",
    ),
}


@pytest.mark.parametrize("flags", ["--lint", "--no-optimize --set subgroup_size=8 --set lanes=4"])
@pytest.mark.parametrize("name", GEOMETRY_CASES)
def test_long_shader_sees_what_it_should(name, flags):
    write("case.amber", GEOMETRY_CASES[name])
    heddle(f"run case.amber --target-env spv1.3 --validate-ir {flags}")


def write_stages(layout, body):
    write("a.vert", source("", "gl_Position = vec4(gl_VertexIndex); gl_PointSize = 1;"))
    write("a.geom", source(f"#extension GL_EXT_debug_printf : require\n{layout}", body))
    write("a.frag", source("layout(location = 0) out vec4 color;", "color = vec4(1);"))


@pytest.mark.parametrize(
    ("kind", "size"),
    {
        "points": 1,
        "lines": 2,
        "triangles": 3,
        "lines_adjacency": 4,
        "triangles_adjacency": 6,
    }.items(),
)
def test_long_bare_shaders_get_the_primitives_that_they_take_and_print(kind, size):
    write_stages(
        f"layout({kind}) in; layout(line_strip, max_vertices = 2) out;",
        'debugPrintfEXT("%d %1.0f", gl_PrimitiveIDIn, gl_in[gl_in.length() - 1].gl_Position.x);',
    )
    line = f"run a.vert a.geom a.frag --size 8x8 --vertices {2 * size}"
    printed = report(line, env=VALIDATION_LAYER)["printf"]
    assert [entry["message"] for entry in printed] == [f"0 {size - 1}", f"1 {2 * size - 1}"]
    assert {(entry["shader"], entry["line"]) for entry in printed} == {("geometry", 5)}


def test_long_a_mesh_gives_triangles_or_its_vertices():
    write("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 4 3\n")
    line = "run a.vert a.geom a.frag --size 8x8 --mesh m.obj"
    for layout, count in (POINTS, 4), (TRIANGLES, 2):
        write_stages(layout, 'debugPrintfEXT("run");')
        assert len(report(line)["printf"]) == count
    write_stages(POINTS.replace("points", "lines", 1), "")
    refused(line, says=["a.geom", "points or triangles"])
    refused("run a.geom a.frag", says="vertex shader")


def test_profile_has_the_stage_and_its_lines():
    shaders = f"{EXAMPLES}/lit.vert {EXAMPLES}/facets.geom {EXAMPLES}/lit.frag"
    text = heddle(f"profile {shaders} --mesh {EXAMPLES}/knot.obj --size 32x32 --top 40").stdout
    assert re.search(r"facets.geom: \d+ instructions", text)
    assert re.search(r"facets.geom:\d+ +Emit", text)


def test_a_lone_shader_compiles():
    write_stages(POINTS, "gl_Position = gl_in[0].gl_Position.wzyx; EmitVertex();")
    text = heddle("compile a.geom --print-after lower_geometry")
    assert "; after lower_geometry" in text.stderr and "emit_vertex" not in text.stderr
    assert text.stdout.count("store") >= 4 and "vertex_records" in text.stdout


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("OutputVertices 2", "OutputVertices 257", "at most 256 vertices"),
        ("Invocations 1", "Invocations 33", "1 to 32 invocations"),
        ("OpExecutionMode %main InputPoints", "", "what primitives it takes"),
        ("OpExecutionMode %main OutputPoints", "", "what primitives it emits"),
        ("OpConstant %uint 3", "OpConstant %uint 4", "stream 4"),
    ],
)
def test_limits(old, new, says):
    text = """OpCapability Geometry
        OpCapability GeometryStreams
        OpMemoryModel Logical GLSL450
        OpEntryPoint Geometry %main "main"
        OpExecutionMode %main InputPoints
        OpExecutionMode %main OutputPoints
        OpExecutionMode %main Invocations 1
        OpExecutionMode %main OutputVertices 2
        %void = OpTypeVoid
        %uint = OpTypeInt 32 0
        %stream = OpConstant %uint 3
        %action = OpTypeFunction %void
        %main = OpFunction %void None %action
        %entry = OpLabel
        OpEmitStreamVertex %stream
        OpReturn
        OpFunctionEnd"""
    write("a.spvasm", text.replace(old, new))
    refused("compile a.spvasm --no-validate", says=says)


def test_the_wrong_primitives_are_refused():
    write("case.amber", with_geometry(case("", "", "right = true;"), POINTS, ""))
    assert "primitives of 1 vertices" in heddle("run case.amber", status=None).stderr
