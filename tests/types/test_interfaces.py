"""Inputs, outputs and layouts of other widths, in the shapes that have broken other compilers."""

import numpy as np
import pytest
from spirv import run
from test_drawn_traps import COLOR, WEIGHT, draw, each_last_stage, last_stage, source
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
