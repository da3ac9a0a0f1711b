"""Interfaces of kinds that have broken other SPIR-V consumers, drawn for their results."""

import numpy as np
import pytest
from command import heddle, write
from spirv import module

COVER = "vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1)"
COLOR = "layout(location = 0) out vec4 color;"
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


def last_stage(stage, declarations, body):
    """Shaders of which `stage` runs the body for each vertex v of a triangle over the picture."""
    if stage == "vertex":
        return {"vertex": source(declarations, f"int v = gl_VertexIndex; gl_Position = {COVER};{body}")}
    return {
        "vertex": source("", f"gl_Position = {COVER};"),
        "geometry": source(
            f"layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;\n{declarations}",
            f"for (int v = 0; v < 3; v++) {{ gl_Position = gl_in[v].gl_Position; {body} EmitVertex(); }}",
        ),
    }


each_last_stage = pytest.mark.parametrize("stage", ["vertex", "geometry"])
BLOCK = "layout(location = 0) IO Block { vec4 a; flat mat3 b; vec3 c; } block;"
LOOSE = """layout(location = 0) IO vec4 a; layout(location = 3) flat IO vec3 column;
    layout(location = 4) IO vec3 c;"""


@each_last_stage
@pytest.mark.parametrize("block_is_read", [False, True])
def test_block_members_have_their_own_locations_and_interpolation(stage, block_is_read):
    written, read = (LOOSE, BLOCK) if block_is_read else (BLOCK, LOOSE)
    names = {BLOCK: ("block.a", "block.b[2]", "block.c"), LOOSE: ("a", "column", "c")}
    body = "{} = vec4(v & 1); {} = vec3(7 + v); {} = vec3(0, 1, 2 * (v & 1));".format(*names[written])
    colors, _ = draw(
        **last_stage(stage, written.replace("IO", "out"), body),
        fragment=source(
            read.replace("IO", "in") + COLOR, "color = vec4({}.w, {}.y, {}.yz);".format(*names[read])
        ),
    )
    assert np.allclose(colors, np.stack(np.broadcast_arrays(WEIGHT, 7, 1, 2 * WEIGHT), -1))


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
    read = "color = vec4(gl_ClipDistance[0], gl_ClipDistance[1], gl_CullDistance[1], gl_CullDistance[2]);"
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
    fragment = source("layout(location = 3) in float plain;" + COLOR, "color = vec4(plain);")
    colors, depths = draw("POINT_LIST", 1, **shaders, fragment=fragment)
    square = np.pad(np.ones((2, 2)), 1)
    assert (colors[..., 0] == 7 * square).all() and (depths == 0.25 * square).all()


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
