"""Interfaces of kinds that have broken other SPIR-V consumers, drawn for their results."""

import numpy as np
import pytest
from command import heddle, write
from spirv import module

COVER = "vec4(vec2(v & 1, v >> 1) * 4 - 1, 0, 1)"
COLOR = "layout(location = 0) out vec4 color;"
CONTROL, EVALUATION = "tessellation_control", "tessellation_evaluation"
LEVELS = "gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1);"
CORNER = "int v = int(gl_TessCoord.y + 2 * gl_TessCoord.z);"  # of a patch with those levels
TRIANGLES = "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;"
SIZE = 4
# Of the triangle's second vertex, at each pixel.
WEIGHT = np.tile((np.arange(SIZE) + 0.5) / (2 * SIZE), (SIZE, 1))


def source(declarations, body):
    return f"#version 450\n{declarations}\nvoid main() {{\n{body}\n}}"


def draw(topology="TRIANGLE_LIST", count=3, **shaders):
    """The colours and depths, which must not depend on the optimizer."""
    texts = "".join(
        f"SHADER {stage} {stage} {'SPIRV-ASM' if 'OpEntryPoint' in text else 'GLSL'}\n{text}\nEND\n"
        for stage, text in shaders.items()
    )
    attached = "".join(f"ATTACH {stage}\n" for stage in shaders)
    if CONTROL in shaders:
        topology = "PATCH_LIST"
        attached += f"PATCH_CONTROL_POINTS {count}\n"
    write(
        "a.amber",
        f"""#!amber\n{texts}
        BUFFER colors FORMAT R32G32B32A32_SFLOAT
        BUFFER depths FORMAT D32_SFLOAT
        PIPELINE graphics p\n{attached}
          FRAMEBUFFER_SIZE {SIZE} {SIZE}
          BIND BUFFER colors AS color LOCATION 0
          BIND BUFFER depths AS depth_stencil
          DEPTH\nTEST on\nWRITE on\nCOMPARE_OP always\nEND
        END
        RUN p DRAW_ARRAY AS {topology} START_IDX 0 COUNT {count}\n""",
    )
    results = []
    for flags in "", "--no-optimize":
        heddle(f"run a.amber --validate-ir --save colors=c.bin --save depths=d.bin {flags}")
        results.append([np.fromfile(name, np.float32) for name in ("c.bin", "d.bin")])
    assert all(np.allclose(*pair) for pair in zip(*results, strict=True))
    return results[0][0].reshape(SIZE, SIZE, 4), results[0][1].reshape(SIZE, SIZE)


def for_each_vertex(body):
    return f"for (int v = 0; v < 3; v++) {{ {body} EmitVertex(); }}"


def last_stage(stage, declarations, body):
    """Shaders of which `stage` runs the body for each vertex v of a triangle over the picture."""
    if stage == "vertex":
        return {
            "vertex": source(declarations, f"int v = gl_VertexIndex; gl_Position = {COVER};{body}")
        }
    if stage == EVALUATION:
        return {
            "vertex": source("", ""),
            CONTROL: source("layout(vertices = 1) out;", LEVELS),
            EVALUATION: source(
                f"layout(triangles) in;\n{declarations}", f"{CORNER} gl_Position = {COVER};{body}"
            ),
        }
    return {
        "vertex": source("", f"int v = gl_VertexIndex; gl_Position = {COVER};"),
        "geometry": source(
            f"{TRIANGLES}\n{declarations}",
            for_each_vertex(f"gl_Position = gl_in[v].gl_Position; {body}"),
        ),
    }


each_last_stage = pytest.mark.parametrize("stage", ["vertex", EVALUATION, "geometry"])
BLOCK = "layout(location = 0) IO Block { vec4 a; flat mat3 b; vec3 c; } block;"
LOOSE = """layout(location = 0) IO vec4 a; layout(location = 3) flat IO vec3 column;
    layout(location = 4) IO vec3 c;"""


@each_last_stage
@pytest.mark.parametrize("block_is_read", [False, True])
def test_block_members_have_their_own_locations_and_interpolation(stage, block_is_read):
    written, read = (LOOSE, BLOCK) if block_is_read else (BLOCK, LOOSE)
    names = {BLOCK: ("block.a", "block.b[2]", "block.c"), LOOSE: ("a", "column", "c")}
    body = "{} = vec4(v & 1); {} = vec3(7 + v); {} = vec3(0, 1, 2 * (v & 1));".format(
        *names[written]
    )
    colors, _ = draw(
        **last_stage(stage, written.replace("IO", "out"), body),
        fragment=source(
            read.replace("IO", "in") + COLOR,
            "color = vec4({}.w, {}.y, {}.yz);".format(*names[read]),
        ),
    )
    flat = colors[0, 0, 1]
    assert flat in ({7, 8, 9} if stage == EVALUATION else {7})  # a tessellator picks the order
    assert np.allclose(colors, np.stack(np.broadcast_arrays(WEIGHT, flat, 1, 2 * WEIGHT), -1))


def inner_interface(is_block, direction, vertex):
    """The declarations and names of three values at locations 0, 3 and 4. With a `vertex`, they
    are arrays."""
    arrayed, index = ("[]", f"[{vertex}]") if vertex else ("", "")
    if is_block:
        text = f"layout(location = 0) IO B_IO {{ vec4 a; mat3 b; vec3 c; }} b_IO{arrayed};"
        names = [f"b_IO{index}.{member}" for member in ("a", "b[2]", "c")]
    else:
        places = {"a_IO": "0) IO vec4", "b_IO": "3) IO vec3", "c_IO": "4) IO vec3"}
        text = "".join(f"layout(location = {at} {name}{arrayed};" for name, at in places.items())
        names = [name + index for name in places]
    return text.replace("IO", direction), [name.replace("IO", direction) for name in names]


@pytest.mark.parametrize("block_is_read", [False, True])
def test_block_members_and_distances_pass_through_every_stage(block_is_read):
    """Each stage reads as a block what the one before wrote as loose variables, or the reverse."""
    built_ins = "gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2], gl_CullDistance[3]; }"

    def passing(layout, read_at, written_at=""):
        inputs, read = inner_interface(block_is_read, "in", read_at)
        outputs, written = inner_interface(not block_is_read, "out", written_at)
        for name in "gl_Position", "gl_ClipDistance", "gl_CullDistance":
            read.append(f"gl_in[{read_at}].{name}")
            written.append(f"gl_out[{written_at}].{name}" if written_at else name)
        return (
            f"""{layout} {inputs} {outputs} in {built_ins} gl_in[];
            out {built_ins} {"gl_out[]" if written_at else ""};""",
            "".join(f"{to} = {value};" for to, value in zip(written, read, strict=True)),
        )

    outputs, written = inner_interface(not block_is_read, "out", "")
    inputs, read = inner_interface(block_is_read, "in", "")
    control = passing("layout(vertices = 3) out;", "gl_InvocationID", "gl_InvocationID")
    evaluation = passing("layout(triangles) in;", "v")
    geometry = passing(TRIANGLES, "v")
    shaders = last_stage(
        "vertex",
        f"{outputs} out {built_ins};",
        """{} = vec4(v & 1); {} = vec3(7); {} = vec3(0, 1, 2 * (v & 1));
        gl_ClipDistance = float[](5, (v & 1) - 0.25);
        gl_CullDistance = float[](6, 9, 0.25 - (v & 1));""".format(*written),
    ) | {
        CONTROL: source(control[0], control[1] + LEVELS),
        EVALUATION: source(evaluation[0], CORNER + evaluation[1]),
        "geometry": source(geometry[0], for_each_vertex(geometry[1])),
    }
    fragment = source(
        f"{inputs} in float gl_ClipDistance[2], gl_CullDistance[3]; {COLOR}",
        "color = vec4({}.w + gl_ClipDistance[0], {}.y, {}.z, gl_CullDistance[1]);".format(*read),
    )
    colors, _ = draw(**shaders, fragment=fragment)
    expected = np.stack(np.broadcast_arrays(WEIGHT + 5, 7, 2 * WEIGHT, 9), -1)
    assert np.allclose(colors, expected * (WEIGHT > 0.25)[..., None])


def test_patch_block_members_have_their_own_locations():
    colors, _ = draw(
        **last_stage(
            EVALUATION,
            """layout(location = 3) patch in vec3 column; layout(location = 4) patch in vec3 c;
            layout(location = 0) out vec4 passed;""",
            "passed = vec4(column.y, c);",
        )
        | {
            CONTROL: source(
                """layout(vertices = 1) out;
                layout(location = 0) patch out Block { vec4 a; mat3 b; vec3 c; } block;""",
                LEVELS + "block.a = vec4(9); block.b = mat3(0); block.b[2].y = 1;"
                "block.c = vec3(2, 3, 4);",
            )
        },
        fragment=source("layout(location = 0) in vec4 passed;" + COLOR, "color = passed;"),
    )
    assert np.allclose(colors, [1, 2, 3, 4])


@each_last_stage
def test_unwritten_clip_and_cull_arrays_clip_nothing(stage):
    block = "out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2], gl_CullDistance[3]; };"
    colors, _ = draw(**last_stage(stage, block, ""), fragment=source(COLOR, "color = vec4(1);"))
    assert (colors == 1).all()


@each_last_stage
def test_clip_and_cull_distances_keep_their_sizes_and_meanings(stage):
    """The cull distance is negative where the clip distance is not, and removes nothing."""
    arrays = "IO float gl_ClipDistance[2], gl_CullDistance[3];"
    body = """gl_ClipDistance = float[](5, (v & 1) - 0.25);
        gl_CullDistance = float[](6, 7, 0.25 - (v & 1));"""
    read = """color = vec4(gl_ClipDistance[0], gl_ClipDistance[1],
        gl_CullDistance[1], gl_CullDistance[2]);"""
    colors, _ = draw(
        **last_stage(stage, arrays.replace("IO", "out"), body),
        fragment=source(arrays.replace("IO", "in") + COLOR, read),
    )
    expected = np.stack(np.broadcast_arrays(5, WEIGHT - 0.25, 7, 0.25 - WEIGHT), -1)
    assert np.allclose(colors, expected * (WEIGHT > 0.25)[..., None])


@each_last_stage
def test_invariant_position_has_the_same_bits_in_two_shaders(stage):
    """x * x rounds to 1 + 2^-11, so a fused multiply-add would give 2^-24 more."""
    declarations = "invariant gl_Position; layout(location = 0) flat out float other;"
    body = """float x = 1 + exp2(-12.0) * gl_Position.w * (1 + v / 3);
        precise float z = x * x - 1; gl_Position.z = z;"""
    fragment = source("layout(location = 0) flat in float other;" + COLOR, "color = vec4(other);")
    for rest in "other = 0;", "other = x * x * 3 - (x * x - 1);":
        _, depths = draw(**last_stage(stage, declarations, body + rest), fragment=fragment)
        assert (depths == 2.0**-11).all()


INITIALIZED = {
    "notes": """OpDecorate %Block Block
        OpMemberDecorate %Block 0 BuiltIn Position
        OpMemberDecorate %Block 1 BuiltIn PointSize
        OpDecorate %plain Location 3""",
    "types": """%Block = OpTypeStruct %vec4 %float
        %block_pointer = OpTypePointer Output %Block
        %float_pointer = OpTypePointer Output %float
        %center = OpConstantComposite %vec4 %f0 %f0 %f1 %f4
        %start = OpConstantComposite %Block %center %f2
        %block = OpVariable %block_pointer Output %start
        %plain = OpVariable %float_pointer Output %f7""",
    "interface": "%block %plain",
}


@each_last_stage
def test_outputs_carry_their_initializers(stage):
    modes = ["InputPoints", "OutputPoints", "OutputVertices 1", "Invocations 1"]
    shaders = {"vertex": module("Vertex", "", **INITIALIZED)}
    if stage == "geometry":
        shaders = {
            "vertex": source("", ""),
            "geometry": module(
                "Geometry",
                "\nOpEmitVertex",
                caps="OpCapability Geometry\nOpCapability GeometryPointSize",
                head="".join(f"OpExecutionMode %main {mode}\n" for mode in modes),
                **INITIALIZED,
            ),
        }
    if stage == EVALUATION:
        shaders = last_stage(stage, "", "") | {
            stage: module(
                "TessellationEvaluation",
                "",
                caps="OpCapability Tessellation\nOpCapability TessellationPointSize",
                head="OpExecutionMode %main Triangles\nOpExecutionMode %main PointMode",
                **INITIALIZED,
            )
        }
    fragment = source("layout(location = 3) in float plain;" + COLOR, "color = vec4(plain);")
    colors, depths = draw("POINT_LIST", 1, **shaders, fragment=fragment)
    square = np.pad(np.ones((2, 2)), 1)
    assert (colors[..., 0] == 7 * square).all() and (depths == 0.25 * square).all()


def test_control_outputs_carry_their_initializers():
    """Of two invocations only the first stores, and only to its own vertex."""
    control = module(
        "TessellationControl",
        """%id = OpLoad %uint %invocation
        %is_first = OpIEqual %bool %id %u0
        OpSelectionMerge %done None
        OpBranchConditional %is_first %store %done
        %store = OpLabel
        %own = OpAccessChain %float_pointer %each %id
        OpStore %own %f5
        OpBranch %done
        %done = OpLabel""",
        caps="OpCapability Tessellation",
        head="OpExecutionMode %main OutputVertices 2",
        interface="%invocation %outer %inner %each %shared",
        notes="""OpDecorate %invocation BuiltIn InvocationId
            OpDecorate %outer BuiltIn TessLevelOuter
            OpDecorate %inner BuiltIn TessLevelInner
            OpDecorate %outer Patch
            OpDecorate %inner Patch
            OpDecorate %shared Patch
            OpDecorate %each Location 0
            OpDecorate %shared Location 1""",
        types="""%Two = OpTypeArray %float %u2
            %Four = OpTypeArray %float %u4
            %id_pointer = OpTypePointer Input %uint
            %float_pointer = OpTypePointer Output %float
            %two_pointer = OpTypePointer Output %Two
            %four_pointer = OpTypePointer Output %Four
            %two_ones = OpConstantComposite %Two %f1 %f1
            %four_ones = OpConstantComposite %Four %f1 %f1 %f1 %f1
            %pair = OpConstantComposite %Two %f2 %f3
            %invocation = OpVariable %id_pointer Input
            %outer = OpVariable %four_pointer Output %four_ones
            %inner = OpVariable %two_pointer Output %two_ones
            %each = OpVariable %two_pointer Output %pair
            %shared = OpVariable %float_pointer Output %f7""",
    )
    shaders = last_stage(
        EVALUATION,
        """layout(location = 0) in float each[]; layout(location = 1) patch in float whole;
        layout(location = 0) out vec4 passed;""",
        "passed = vec4(each[0], each[1], whole, gl_TessLevelOuter[2]);",
    )
    fragment = source("layout(location = 0) in vec4 passed;" + COLOR, "color = passed;")
    colors, _ = draw(**shaders | {CONTROL: control}, fragment=fragment)
    assert np.allclose(colors, [5, 3, 7, 1])


def test_fragment_outputs_carry_their_initializers():
    fragment = module(
        "Fragment",
        "",
        interface="%color %depth",
        head="OpExecutionMode %main OriginUpperLeft\nOpExecutionMode %main DepthReplacing",
        notes="OpDecorate %color Location 0\nOpDecorate %depth BuiltIn FragDepth",
        types="""%color_pointer = OpTypePointer Output %vec4
            %depth_pointer = OpTypePointer Output %float
            %start = OpConstantComposite %vec4 %f1 %f2 %f3 %f4
            %color = OpVariable %color_pointer Output %start
            %depth = OpVariable %depth_pointer Output %f1""",
    )
    colors, depths = draw(**last_stage("vertex", "", ""), fragment=fragment)
    assert (colors == [1, 2, 3, 4]).all() and (depths == 1).all()
