"""Numbers of less or more than a word, in each kind of memory."""

import numpy as np
import pytest
from command import glsl, heddle, printed, report, write
from spirv import ir_of, lines_with, run
from widths import shader

U8 = np.uint8


def noise(count, kind=U8):
    return np.random.default_rng(7).integers(0, np.iinfo(kind).max, count, kind)


@pytest.mark.parametrize(
    ("kind", "flags"),
    [
        (np.uint8, ""),
        (np.uint16, "--set subgroup_size=8 --set lanes=4 --set graphics=0 --set texture=0"),
        (np.uint8, "--set descriptor_unit=0 --set graphics=0 --set texture=0"),
        (np.uint8, "--device check"),
    ],
)
def test_stores_leave_their_neighbours_alone(kind, flags):
    """By whole groups of lanes, in any order, by some, out of step, apart, and all at one place.
    The buffer ends inside a word."""
    source = shader(
        f"#define T {kind.__name__}_t\nlayout(binding = 0) buffer D {{ T d[]; }};",
        """d[i] += T(1);
        d[64 + (i ^ 3)] = T(i);
        if (i % 8 > 2) d[128 + i] = T(0);
        d[193 + i] = T(~i);
        d[260 + 4 * i] = T(i), d[262 + 4 * i] = T(9);
        d[517] = T(5);
        if (i == 0) d[d.length() - 1] += T(d.length());""",
        64,
    )
    data, i = noise(521, kind), np.arange(64)
    expected = data.copy()
    expected[i] += 1
    expected[64 + (i ^ 3)], expected[128 + i[i % 8 > 2]], expected[193 + i] = (
        i,
        0,
        (~i).astype(kind),
    )
    expected[260 + 4 * i], expected[262 + 4 * i], expected[517] = i, 9, 5
    expected[-1:] += np.array(521).astype(kind)
    assert list(run(source, data, flags)) == list(expected)


def test_an_array_of_words_ends_before_a_broken_one():
    script = f"""#!amber
SHADER compute s GLSL
{glsl("layout(binding = 0) buffer D { uint d[]; };", "d[0] = d.length();")}END
BUFFER d DATA_TYPE uint8 SIZE 11 FILL 0
PIPELINE compute p
ATTACH s
BIND BUFFER d AS storage_dynamic DESCRIPTOR_SET 0 BINDING 0 OFFSET 0
END
RUN p 1 1 1
EXPECT d IDX 0 EQ 2
"""
    write("a.amber", script)
    heddle("run a.amber")


def test_structs_in_the_scalar_layout():
    record = np.dtype(
        [("a", U8, 3), ("gap", U8), ("b", "f2", 3), ("c", "i1"), ("d", U8, 5), ("e", "u8")]
    )
    source = shader(
        """struct S { u8vec3 a; f16vec3 b; int8_t c; uint64_t e; };
        layout(binding = 0, scalar) buffer D { S s[32]; u8vec3 rgb[32]; };""",
        "S t = s[i]; t.a = rgb[i].zyx; t.b = t.b.yzx; t.e += t.c; rgb[i] = s[i].a; s[i] = t;",
    )
    data = noise(32 * (record.itemsize + 3))
    expected = data.copy()
    records, rgb = expected[:-96].view(record), expected[-96:].reshape(32, 3)
    records["a"], rgb[:] = rgb[:, ::-1].copy(), records["a"].copy()
    records["b"] = records["b"][:, [1, 2, 0]]
    records["e"] += records["c"].astype(np.uint64)
    assert list(run(source, data)) == list(expected)


def test_accesses_that_fill_a_word_become_one():
    source = shader(
        """layout(binding = 0) readonly buffer A { f16vec4 a[]; };
        layout(binding = 1) restrict buffer B { f16vec4 b[]; };
        layout(binding = 2) restrict buffer C { uint8_t c[]; };""",
        "b[i] = a[i].wzyx; for (uint k = 0; k < 4; k++) c[4 * i + k] += uint8_t(k);",
    )
    text = ir_of(source.replace("c[4 * i + k] +=", "c[4 * i + k] ="))
    assert [len(lines_with(op, text)) for op in ("load", "store", "atomic")] == [2, 3, 0]


@pytest.mark.parametrize(("length", "size"), [(64, 64 * 20), (2000, 2000 * 16)])
def test_shared_memory_is_packed_when_it_must_be(length, size):
    source = shader(
        f"""layout(binding = 0) buffer D {{ uint64_t d[]; }};
        struct S {{ int8_t a, b; float16_t c; uint64_t e; }};
        shared S s[{length}];
        shared uint8_t t[{length * 4}];""",
        """s[i] = S(int8_t(-i), int8_t(i), float16_t(i) / 4.0hf, d[i]);
        t[i] = uint8_t(i + 200);
        barrier();
        S other = s[63 - i];
        d[i] = other.e + other.a * int(other.b) + int(other.c * 8.0hf) + t[i ^ 1];""",
        64,
    )
    data, i = noise(64, np.uint64), np.arange(64)
    other = 63 - i
    added = -other * other + 2 * other + ((i ^ 1) + 200) % 256
    assert list(run(source, data)) == list(data[::-1] + added.astype(np.uint64))
    statistics = report("compile a.comp --stats --target-env spv1.3")
    assert statistics["statistics"]["shared_bytes"] == (size + 64 * 16 if length == 64 else size)


def test_tables_push_constants_and_uniforms():
    source = shader(
        """layout(binding = 0) buffer D { int64_t d[]; };
        layout(binding = 1, scalar) uniform U { int8_t small[3]; float16_t scale; };
        layout(push_constant) uniform P { uint8_t a; int16_t b; int64_t c; };
        const int64_t big[3] = { -1l << 40, 5l, 1l << 33 };
        const f16vec2 pairs[2] = { f16vec2(1.5, -2), f16vec2(3, 4) };""",
        "d[i] = big[uint8_t(i)] + small[i] * int(pairs[i & 1].y * scale) + a + b + c;",
        3,
    )
    write("a.comp", source)
    line = "run a.comp --target-env spv1.3 --buffer d=0,0,0 --uniform small=-1,2,3"
    found = printed("d", f"{line} --uniform scale=2.5 --push a=200 --push b=-300 --push c={2**50}")
    assert found == [2**50 - 100 + v for v in (-(2**40) + 5, 5 + 20, 2**33 - 15)]


def test_numpy_files_keep_their_types():
    write(
        "a.comp",
        shader(
            """layout(binding = 0) buffer A { float16_t a[]; };
            layout(binding = 1) buffer B { int8_t b[]; };""",
            "a[i] *= float16_t(b[i]--);",
            3,
        ),
    )
    np.save("a.npy", np.array([1.5, 0.1, 6e4], np.float16))
    np.save("b.npy", np.array([2, -128, 0], np.int8))
    heddle("run a.comp --buffer a=a.npy --buffer b=b.npy --save a=a.npy --save b=b.npy")
    a, b = np.load("a.npy"), np.load("b.npy")
    assert (a.dtype, list(a)) == (np.float16, [3, np.float16(0.1) * -128, 0])
    assert (b.dtype, list(b)) == (np.int8, [1, 127, -1])


def test_printf():
    body = """int64_t n = int64_t(i) - (1l << 40);
        debugPrintfEXT("%ld %ul %x %v2lu %d %u %.3f", n, uint64_t(-n), n, u64vec2(1, -n),
                       int8_t(i - 3), uint16_t(i - 1), float16_t(i) + 0.1hf);"""
    write("a.comp", shader("#extension GL_EXT_debug_printf : require", body, 1))
    done = heddle("run a.comp --target-env spv1.3")
    assert (
        f"{-(2**40)} {2**40} ffffff0000000000 1, {2**40} -3 65535 0.100"
        in done.stdout + done.stderr
    )


def test_lint_takes_no_offence_at_shared_words():
    source = shader(
        "layout(binding = 0) buffer D { uint8_t d[]; }; shared uint8_t s[9000];",
        "s[3 * i] = uint8_t(i); barrier(); d[i] = s[3 * (i ^ 1)];",
        30,
    )
    write("a.comp", source)
    assert printed("d", "run a.comp --target-env spv1.3 --buffer d=zeros:30 --lint") == [
        i ^ 1 for i in range(30)
    ]
