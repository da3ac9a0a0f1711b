"""Tessellation shaders through the command: their interfaces, tools and limits.

Those called `long` are not in the routine suite.
"""

import re

import pytest
from command import EXAMPLES, VALIDATION_LAYER, heddle, refused, report, write
from test_geometry import passing, source
from test_interface import CASES, SIZE, case, counted, painted, untouched

OWN = "gl_out[gl_InvocationID]"
COUNTS = "layout(binding = 0) buffer Counts { uint counts[]; };"
BLEND = """#define AT gl_TessCoord
#define BLEND(array, part) (array[0] part * AT.x + array[1] part * AT.y + array[2] part * AT.z)"""
PRINTS = "#extension GL_EXT_debug_printf : require\n"


def tessellated(script, control=("", ""), evaluation=("", ""), level=3, modes="triangles"):
    """Each shader's declarations and body. They pass the position on before the body runs."""
    levels = f"""for (int i = gl_InvocationID; i < 4; i += 3) gl_TessLevelOuter[i] = {level};
        gl_TessLevelInner = float[]({level}, {level});"""
    first = source(
        f"{control[0]}\nlayout(vertices = 3) out;",
        f"{OWN}.gl_Position = gl_in[gl_InvocationID].gl_Position; {levels} {control[1]}",
    )
    second = source(
        f"{evaluation[0]}\nlayout({modes}) in;\n{BLEND}",
        f"gl_Position = BLEND(gl_in, .gl_Position); {evaluation[1]}",
    )
    shaders = f"""SHADER tessellation_control tcs GLSL\n{first}END
        SHADER tessellation_evaluation tes GLSL\n{second}END\n"""
    return (
        script.replace("BUFFER picture FORMAT", shaders + "BUFFER picture FORMAT")
        .replace("ATTACH vs", "ATTACH vs\nATTACH tcs\nATTACH tes")
        .replace("TRIANGLE_LIST", "PATCH_LIST")
    )


PAIR = "struct Pair { float x; vec3 rest; };"
BLOCK = "Block { Pair pairs[2]; flat int n[3]; mat2 m; }"
DISTANCES = "gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2], gl_CullDistance[1]; }"

TESSELLATION_CASES = {
    "blocks of vertices and of the patch, with dynamic indices": tessellated(
        CASES["blocks, structs and matrices with dynamic indices"],
        (
            f"""{PAIR} layout(location = 0) in {BLOCK} given[][2];
            layout(location = 0) out Corner {{ Pair pairs[2]; mat2 m; }} corners[][2];
            layout(location = 12) patch out Whole {{ float unused; int n[3]; }} wholes[2];""",
            """int v = gl_InvocationID;
            for (int i = gl_PrimitiveID; i < 2; i++) {
                for (int k = gl_PrimitiveID; k < 2; k++)
                    corners[gl_InvocationID][i].pairs[k] = given[v][i].pairs[k];
                corners[gl_InvocationID][i].m = given[v][i].m;
                wholes[i].n[v] = given[2 - v][i].n[v];
            }""",
        ),
        (
            f"""{PAIR} layout(location = 0) in Corner {{ Pair pairs[2]; mat2 m; }} corners[][2];
            layout(location = 12) patch in Whole {{ float unused; int n[3]; }} wholes[2];
            layout(location = 0) out {BLOCK} blocks[2];""",
            """for (int i = gl_PrimitiveID; i < 2; i++) {
                for (int k = gl_PrimitiveID; k < 2; k++)
                    blocks[i].pairs[k] = Pair(BLEND(corners, [i].pairs[k].x),
                                              BLEND(corners, [i].pairs[k].rest));
                blocks[i].m = BLEND(corners, [i].m);
                blocks[i].n = wholes[i].n;
            }""",
        ),
    ),
    "all locations": tessellated(
        CASES["all locations"],
        (
            "layout(location = 0) in vec4 given[][30]; layout(location = 0) out vec4 kept[][30];",
            "kept[gl_InvocationID] = given[gl_InvocationID];",
        ),
        (
            "layout(location = 0) in vec4 kept[][30]; layout(location = 0) out vec4 many[30];",
            "for (int i = 0; i < 30; i++) many[i] = BLEND(kept, [i]);",
        ),
    ),
    "clip and cull distances": tessellated(
        CASES["clip and cull distances"],
        (
            f"in {DISTANCES} gl_in[gl_MaxPatchVertices]; out {DISTANCES} gl_out[];",
            f"""for (int i = gl_PrimitiveID; i < 2; i++)
                {OWN}.gl_ClipDistance[i] = gl_in[gl_InvocationID].gl_ClipDistance[i];
            {OWN}.gl_CullDistance[gl_PrimitiveID] = gl_in[gl_InvocationID].gl_CullDistance[0];""",
        ),
        (
            f"in {DISTANCES} gl_in[gl_MaxPatchVertices]; out {DISTANCES};",
            """gl_ClipDistance[0] = BLEND(gl_in, .gl_ClipDistance[gl_PrimitiveID]);
            gl_ClipDistance[1] = BLEND(gl_in, .gl_ClipDistance[1]);
            gl_CullDistance[0] = BLEND(gl_in, .gl_CullDistance[gl_PrimitiveID]);""",
        ),
        level=1,
    ),
    "each triangle is culled by itself": tessellated(
        case("", "", "right = true;", painted(0, 0, 5, SIZE) + untouched(6, 0, 10, SIZE)),
        evaluation=(
            "out float gl_CullDistance[1];",
            """gl_Position = vec4(gl_TessCoord.xy * 2 - 1, 0, 1);
            gl_CullDistance[0] = 0.2 - gl_TessCoord.x;""",
        ),
        modes="quads",
    ),
    "levels are read back, and the rest is not run": tessellated(
        case("", "", "right = true;", counted(3) + untouched(0, 0, SIZE, SIZE)),
        (
            COUNTS,
            """barrier(); if (gl_TessLevelOuter[2 - gl_InvocationID] == 3) atomicAdd(counts[0], 1);
            barrier(); gl_TessLevelOuter[1] = 0;""",
        ),
        (COUNTS, "atomicAdd(counts[0], 100);"),
    ),
    "a point is evaluated once": tessellated(
        case("", "", "right = true;", counted(19) + painted(0, 0, SIZE, SIZE)),
        evaluation=(COUNTS, "if (gl_TessLevelInner[0] == 4) atomicAdd(counts[0], 1);"),
        level=4,
    ),
    "the fragment shader gets the patch's number": tessellated(
        case("", "gl_Position = vec4(gl_VertexIndex);", "right = gl_PrimitiveID == 2;"),
        evaluation=("", "gl_Position = vec4(gl_TessCoord.xy * 4 - 1, 0, 1);"),
    ).replace("COUNT 3", "COUNT 11"),
    "point size passes through": tessellated(
        case("", "gl_PointSize = 1 + gl_VertexIndex;", "right = true;", painted(6, 6, 4, 4)),
        ("", f"{OWN}.gl_PointSize = gl_in[gl_InvocationID].gl_PointSize + 1;"),
        ("", "gl_Position = vec4(0, 0, 0, 1); gl_PointSize = gl_in[2].gl_PointSize;"),
        modes="isolines, point_mode",
    )
    + untouched(0, 0, SIZE, 6),
    "a geometry shader follows": passing(
        tessellated(
            case("layout(location = 0) IO vec4 a;", "a = clip;", "right = NEAR(a, clip + 3);"),
            (
                "layout(location = 0) in vec4 a[]; layout(location = 4) out vec4 b[];",
                "b[gl_InvocationID] = a[gl_InvocationID] + 1;",
            ),
            (
                "layout(location = 4) in vec4 b[]; layout(location = 2) out vec4 c;",
                "c = BLEND(b, .xyzw) + 1;",
            ),
        ),
        "layout(location = 2) in vec4 c[]; layout(location = 0) out vec4 a;",
        "a = c[v] + 1;",
    ),
}


@pytest.mark.parametrize("flags", ["--lint", "--no-optimize --set subgroup_size=8 --set lanes=4"])
@pytest.mark.parametrize("name", TESSELLATION_CASES)
def test_long_shaders_see_what_they_should(name, flags):
    write("case.amber", TESSELLATION_CASES[name])
    heddle(f"run case.amber --validate-ir {flags}")


STAGES = "a.vert a.tesc a.tese a.frag --size 8x8"


def write_stages():
    write("a.vert", source("", "gl_Position = vec4(gl_VertexIndex);"))
    control = """float last = gl_in[gl_PatchVerticesIn - 1].gl_Position.x;
        if (gl_InvocationID == 1) debugPrintfEXT("%d to %1.0f", gl_PrimitiveID, last);
        gl_TessLevelOuter[gl_InvocationID] = gl_PrimitiveID == 0 ? 1 + gl_InvocationID : 0;"""
    write("a.tesc", source(PRINTS + "layout(vertices = 2) out;", control))
    evaluation = 'debugPrintfEXT("%1.1f", gl_TessCoord.x); gl_Position = vec4(gl_TessCoord, 1);'
    write("a.tese", source(PRINTS + "layout(isolines) in;", evaluation))
    write("a.frag", source("layout(location = 0) out vec4 color;", "color = vec4(1);"))


@pytest.mark.parametrize(
    ("flags", "patches"),
    [
        ("", ["0 to 1"]),
        ("--patch 32 --vertices 70", ["0 to 31", "1 to 63"]),
        ("--mesh m.obj", ["0 to 2", "1 to 3"]),
        ("--mesh m.obj --patch 1", [f"{i} to {i}" for i in range(4)]),
    ],
)
def test_bare_shaders_get_patches_and_print(flags, patches):
    write_stages()
    write("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3\nf 3 2 4\n")
    printed = report(f"run {STAGES} {flags}", env=VALIDATION_LAYER)["printf"]
    assert [(entry["shader"], entry["message"]) for entry in printed] == [
        *(("tessellation control", patch) for patch in patches),
        *(("tessellation evaluation", place) for place in ("0.0", "0.5", "1.0")),
    ]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("a.vert a.tesc a.frag", "name both"),
        ("a.vert a.tese a.frag", "name both"),
        ("a.tesc a.tese a.frag", "vertex shader"),
        ("a.tesc a.tese", "needs a fragment shader"),
        ("a.vert a.frag --patch 3", "--patch needs"),
        (f"{STAGES} --patch 33", "--patch"),
        (f"{STAGES} --patch 4 --mesh m.obj", "points or triangles"),
    ],
)
def test_long_bare_shaders_that_do_not_fit_are_refused(line, says):
    write_stages()
    write("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    refused(f"run {line}", says=says)


def test_profile_has_both_stages_and_their_lines():
    names = "lit.vert", "waves.tesc", "waves.tese", "lit.frag"
    write("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    line = "profile --mesh m.obj --size 8x8 --top 200"
    text = heddle(line, *(EXAMPLES / name for name in names)).stdout
    for name in names[1:3]:
        assert re.search(rf"{name}: \d+ instructions", text) and re.search(rf"{name}:\d+ ", text)


@pytest.mark.parametrize(("name", "stage"), [("tesc", "control"), ("tese", "evaluation")])
def test_a_lone_shader_compiles(name, stage):
    text = heddle(f"compile --print-after lower_tess_{stage}", EXAMPLES / f"waves.{name}")
    assert f"; after lower_tess_{stage}" in text.stderr
    assert text.stdout.count("store") >= 6 and "patch_records" in text.stdout


def test_long_a_barrier_holds_a_patch_of_several_subgroups():
    script = tessellated(
        case("", "", "right = true;", counted(sum(range(32)))),
        (
            COUNTS + "layout(location = 0) out int own[];",
            """own[gl_InvocationID] = gl_InvocationID; barrier();
            atomicAdd(counts[0], own[31 - gl_InvocationID]);""",
        ),
    )
    write("case.amber", script.replace("vertices = 3", "vertices = 32"))
    heddle("run case.amber --set subgroup_size=8 --set lanes=4")


def module(model, modes):
    lines = "".join(f"OpExecutionMode %main {mode}\n" for mode in modes)
    return f"""OpCapability Tessellation
        OpMemoryModel Logical GLSL450
        OpEntryPoint Tessellation{model} %main "main"
        {lines}%void = OpTypeVoid
        %action = OpTypeFunction %void
        %main = OpFunction %void None %action
        %entry = OpLabel
        OpReturn
        OpFunctionEnd"""


@pytest.mark.parametrize(
    ("control", "evaluation", "says"),
    [
        (["OutputVertices 33"], ["Quads"], "1 to 32 vertices, not 33"),
        (["OutputVertices 3"], [], "neither tessellation shader gives the domain"),
        (["Quads"], [], "gives the number of vertices"),
        (["OutputVertices 3", "Triangles"], ["Quads"], "disagree about the domain"),
    ],
)
def test_long_modes_are_checked(control, evaluation, says):
    write_stages()
    write("control.spvasm", module("Control", control))
    write("evaluation.spvasm", module("Evaluation", evaluation))
    failed = heddle("run a.vert control.spvasm evaluation.spvasm a.frag --patch 3", status=None)
    assert failed.returncode and says in failed.stderr
