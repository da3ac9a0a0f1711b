"""Inputs, outputs and layouts of other widths, in the shapes that have broken other compilers."""

import numpy as np
import pytest
from spirv import run
from test_drawn_traps import (
    COLOR,
    CONTROL,
    CORNER,
    EVALUATION,
    LEVELS,
    TRIANGLES,
    WEIGHT,
    draw,
    each_last_stage,
    for_each_vertex,
    last_stage,
    source,
)
from widths import EXTENSIONS, shader


@each_last_stage
def test_outputs_keep_their_locations_and_components(stage):
    """Three 64-bit numbers take two locations, and a narrow number a whole component."""
    block = """layout(location = 0) out Block { f16vec2 a; flat i64vec3 b; flat i16vec2 c; } block;
        layout(location = 4, component = 2) flat out uint64_t d;"""
    loose = """layout(location = 0, component = 1) in float16_t a;
        layout(location = 1) flat in i64vec3 b;
        layout(location = 3, component = 1) flat in int16_t c;
        layout(location = 4, component = 2) flat in uint64_t d;"""
    body = """block.a = f16vec2(9, v & 1), block.c = i16vec2(1, -300), d = 5ul << 40;
        for (int k = 0; k < 3; k++) block.b[(k + v) % 3] = int64_t(-(k + v) % 3) << 35;"""
    colors, _ = draw(
        **last_stage(stage, EXTENSIONS + block, body),
        fragment=source(
            EXTENSIONS + loose + COLOR, "color = vec4(a, b[int(gl_FragCoord.x) % 3], c, d);"
        ),
    )
    picked = -np.arange(4) % 3 * 2.0**35
    assert np.array_equal(
        colors, np.stack(np.broadcast_arrays(WEIGHT, picked, -300, 5 * 2.0**40), -1)
    )


def test_every_stage_reads_computes_and_passes_on_each_width():
    """Each calls a routine for doubles, whose last bits must arrive. The control shader does so
    across a barrier, and hands its patch a double too."""
    block = "layout(location = 0) {} B{} {{ flat f16vec2 h; flat dvec3 d; flat int16_t s; }} {};"
    given = EXTENSIONS + block.format("in", "In", "given[]")
    made = block.format("out", "Out", "made")
    whole = "layout(location = 5) patch {} double whole;"
    three = "layout(vertices = 3) out;"
    step = "made.h = given[v].h.yx * 2.0hf; made.d = given[v].d.yzx / 2; made.s = -given[v].s;"
    passing = step + "gl_Position = gl_in[v].gl_Position;"
    shaders = last_stage(
        "vertex",
        EXTENSIONS + made,
        "made.h = f16vec2(1, 3); made.d = 8 + dvec3(8, 16, 24) / 1e12LF; made.s = 300s;",
    ) | {
        CONTROL: source(
            given + made.replace("made", "made[]") + whole.format("out") + three,
            f"""int v = gl_InvocationID; {LEVELS} {step.replace("made", "made[gl_InvocationID]")}
            gl_out[gl_InvocationID].gl_Position = gl_in[v].gl_Position;
            barrier(); if (v == 0) whole = sqrt(floor(made[2].d[v]));""",
        ),
        EVALUATION: source(
            given + made + whole.format("in") + "layout(triangles) in;",
            CORNER + passing + "made.s *= int16_t(whole);",
        ),
        "geometry": source(given + made + TRIANGLES, for_each_vertex(passing)),
    }
    fragment = source(
        EXTENSIONS + block.format("in", "In", "given") + COLOR,
        "color = vec4(given.h, round((given.d[int(gl_FragCoord.x) % 3] - 1) * 1e12LF), given.s);",
    )
    colors, _ = draw(**shaders, fragment=fragment)
    assert (colors == np.stack(np.broadcast_arrays(24, 8, [1, 2, 3, 1], -600), -1)).all()


def test_a_fragment_shader_writes_halves():
    colors, _ = draw(
        **last_stage("vertex", "layout(location = 0) out float w;", "w = v & 1;"),
        fragment=source(
            EXTENSIONS + "layout(location = 0) in float w; layout(location = 0) out f16vec4 color;",
            "color = f16vec4(w + 0.1, 1e5, -exp2(-23), dFdx(w));",
        ),
    )
    expected = np.stack(np.broadcast_arrays(WEIGHT + 0.1, np.inf, -(2.0**-23), 1 / 8), -1)
    assert np.array_equal(colors, expected.astype(np.float16))


def test_row_major_matrices_of_halves():
    text = shader(
        "layout(binding = 0, scalar, row_major) buffer D { f16mat2x3 m[2]; f16vec3 column; };",
        "column = m[0][1] + m[0] * f16vec2(1, 2); m[1] = m[0]; m[1][i][2] = -1.0hf;",
        1,
    )
    found = run(text, np.arange(15, dtype=np.float16))
    assert list(found[6:]) == [0, 1, 2, 3, -1, 5, 3, 11, 19]


@pytest.mark.parametrize("kind", ["uint8_t", "uint16_t", "uint64_t"])
def test_two_declarations_of_other_widths_reach_the_same_memory(kind):
    text = shader(
        f"""layout(binding = 0) buffer A {{ uint words[]; }};
        layout(binding = 0) buffer B {{ {kind} parts[]; }};""",
        f"""uint before = words[0];
        parts[0] = {kind}(7);
        words[2] = before, words[3] = words[0];
        words[0] = 9;
        words[4] = uint(parts[0]);""",
        1,
    )
    after = {"uint8_t": 0x11223307, "uint16_t": 0x11220007, "uint64_t": 7}[kind]
    assert list(run(text, [0x11223344, 0, 0, 0, 0, 0])[2:5]) == [0x11223344, after, 9]


def test_narrow_specialization_constants_size_an_array():
    text = shader(
        """layout(constant_id = 0) const uint8_t N = uint8_t(1);
        layout(constant_id = 1) const int16_t STEP = 1s;
        layout(constant_id = 2) const float16_t SCALE = 1.0hf;
        layout(binding = 0) buffer D { int d[]; };
        shared int16_t s[uint(N + uint8_t(200))];""",
        """s[i] = int16_t(i) * STEP;
        barrier();
        d[i] = s[3 - i] + int(SCALE * 4.0hf) + int(s.length());""",
        4,
    )
    found = run(
        text, np.zeros(4, np.int32), "--spec 0=60 --spec 1=-100 --spec 2=2.5 --target-env spv1.4"
    )
    assert list(found) == [-286, -186, -86, 14]
