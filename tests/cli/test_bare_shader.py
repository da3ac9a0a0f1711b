"""`heddle run` on a shader with no script."""

import os
import struct
from pathlib import Path

import numpy as np
import pytest
from command import WRONG_RESULT, glsl, heddle, printed, report, write

SAXPY = "run saxpy.comp --push a=2"
VEC3 = glsl("layout(binding = 0) buffer B { vec3 v[]; };", "v[i] += vec3(10, 20, 30);", 2)


def test_npy_in_and_out_keeps_the_shape(saxpy):
    x, y = np.random.default_rng(1).random((2, 30, 100), np.float32)
    np.save("x.npy", x)
    np.save("y.npy", y)
    heddle(f"{SAXPY} --groups 7 --buffer x=x.npy --buffer y=y.npy --save y=out.npy")
    out = np.load("out.npy")
    assert out.dtype == np.float32
    np.testing.assert_array_equal(out, 2 * x + y)


@pytest.mark.parametrize("dtype", ["f8", "f2", ">f4", "i8", "u1", ">i2"])
@pytest.mark.parametrize("order", "CF")
def test_npy_is_converted_by_value(saxpy, dtype, order):
    np.save("x.npy", np.array(np.arange(24).reshape(2, 3, 4), dtype, order=order))
    assert printed("y", f"{SAXPY} --buffer x=x.npy --buffer y=zeros:24") == list(range(0, 48, 2))


def test_raw_bytes_in_and_out(saxpy):
    write("x.bin", struct.pack("3f", 1, 2, 3))
    heddle(f"{SAXPY} --buffer x=x.bin --buffer y=zeros:12B --save y=y.bin")
    assert struct.unpack("3f", Path("y.bin").read_bytes()) == (2, 4, 6)


def test_output_may_replace_an_input_buffer_through_a_link(saxpy):
    np.save("real.npy", np.ones(4, np.float32))
    os.chmod("real.npy", 0o600)
    os.symlink("real.npy", "y.npy")
    heddle(f"{SAXPY} --buffer x=y.npy --buffer y=y.npy --save y=y.npy")
    assert np.load("real.npy").tolist() == [3] * 4
    assert os.stat("real.npy").st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["Block", "instance", "member", "instance.member", "1.2"])
def test_ways_to_name_a_buffer(name):
    block = "layout(set = 1, binding = 2) buffer Block { int member[]; } instance;"
    write("a.comp", glsl(block, "instance.member[0] -= 1;"))
    assert printed(name, f"run a.comp --buffer {name}=-4,5") == [-5, 5]


def test_members_of_one_block_are_filled_and_saved_separately():
    block = "layout(binding = 0) buffer B { uint count; float scale; float data[]; };"
    write("a.comp", glsl(block, "data[i] *= scale; atomicAdd(count, 1);", 3))
    heddle("run a.comp --buffer data=1,2,3 --buffer scale=0.5 --save data=d.npy --save B=all.npy")
    assert np.load("d.npy").tolist() == [0.5, 1, 1.5]
    assert np.load("all.npy").tolist() == [3, 0.5, 0.5, 1, 1.5]


def test_constants_by_name_follow_the_layout():
    declarations = """layout(binding = 0) buffer B { float o[]; };
        layout(binding = 1) uniform U { float list[2]; layout(row_major) mat2 m; bool on; };
        layout(push_constant) uniform P { int n; vec3 v; };
        layout(constant_id = 4) const float SCALE = 1;"""
    body = "o[0] = list[1]; o[1] = m[0][1]; o[2] = float(on); o[3] = n; o[4] = v.z; o[5] = SCALE;"
    write("a.comp", glsl(declarations, body))
    line = "run a.comp --buffer o=zeros:6 --uniform list=1,2 --uniform m=3,4,5,6 --uniform on=true"
    assert printed("o", f"{line} --push n=-7 --push v=8,9,10 --spec SCALE=2.5") == [
        *(2, 4, 1, -7, 10, 2.5)
    ]


@pytest.mark.parametrize("columns", [3, 4])
def test_vec3_array_with_or_without_its_padding(columns):
    write("a.comp", VEC3)
    given = np.arange(2 * columns, dtype=np.float32).reshape(2, columns)
    np.save("v.npy", given)
    heddle("run a.comp --buffer v=v.npy --save v=out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), given + [10, 20, 30, 0][:columns])


def test_what_the_shader_never_uses_need_not_be_given():
    declarations = """layout(binding = 0) buffer B { int o[]; };
        layout(binding = 1) buffer Spare { int spare[]; };
        layout(push_constant) uniform P { int unused; };"""
    write("a.comp", glsl(declarations, "o[0]++;"))
    assert printed("o", "run a.comp --buffer o=1") == [2]
    assert printed("spare", "run a.comp --buffer o=1 --buffer spare=7 --push unused=1") == [7]


def test_generated_size_counts_elements():
    write("a.comp", VEC3)
    heddle("run a.comp --buffer v=zeros:2 --save v=out.npy")
    assert np.load("out.npy").tolist() == [[10, 20, 30]] * 2


def test_groups_in_three_dimensions():
    write("a.comp", glsl("layout(binding = 0) buffer B { uvec3 n; };", "n = gl_NumWorkGroups;"))
    assert printed("n", "run a.comp --groups 2,3,4 --buffer n=zeros") == [2, 3, 4]


def test_png_from_rows_and_columns():
    write("a.comp", VEC3)
    heddle("run a.comp --buffer v=zeros:5x7 --save v=v.png")
    assert struct.unpack(">IIBB", Path("v.png").read_bytes()[16:26]) == (7, 5, 8, 2)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("src/a.comp", glsl("INCLUDES\nlayout(binding = 0) buffer B { int o[]; };", "o[0] = SUM;")),
        (
            "src/a.hlsl",
            "INCLUDES\nRWStructuredBuffer<int> o;\n[numthreads(1,1,1)] void main() { o[0] = SUM; }",
        ),
    ],
    ids=["glsl", "hlsl"],
)
def test_includes_and_defines(name, text):
    write(name, text.replace("INCLUDES", '#include "near.h"\n#include "far.h"'))
    write("src/near.h", "\ufeff#include <sub\\one.h>\r\n#define SUM (one + FAR + FLAG)")
    write("src/sub/one.h", "#pragma once\nint ONE() { return 1; }\n#define one ONE()\n")
    write("near.h", "#error the working directory is not searched\n")
    write(
        "lib/far.h", '#include "../src/sub/one.h"\n#if 0\n#include "none.h"\n#endif\n#define FAR 20'
    )
    assert printed("o", f"run {name} -I lib -D FLAG=300 --buffer o=0") == [321]


def test_hlsl_entry_point_and_registers_of_each_kind():
    text = """cbuffer C : register(b0) { uint k; };
        StructuredBuffer<uint> a : register(t0); RWStructuredBuffer<uint> b : register(u0);
        [numthreads(2, 1, 1)] void Scale(uint i : SV_DispatchThreadID) { b[i] = k * a[i]; }"""
    write("a.hlsl", text)
    line = "run a.hlsl --entry Scale --uniform k=3 --buffer a=1,2 --buffer b=zeros:2"
    assert printed("b", line) == [3, 6]


@pytest.mark.parametrize(
    "change",
    [lambda t: b"\xef\xbb\xbf" + t, lambda t: t.replace(b"\n", b"\r\n"), lambda t: t.rstrip()],
    ids=["bom", "crlf", "no final newline"],
)
def test_source_as_editors_save_it(saxpy, change):
    write("saxpy.comp", change(Path("saxpy.comp").read_bytes()))
    assert printed("y", f"{SAXPY} --buffer x=4 --buffer y=1") == [9]


def test_emulator_counts_instructions_and_never_cycles(saxpy):
    line = f"{SAXPY} --buffer x=4 --buffer y=1"
    assert report(line)["instructions"] > 0
    assert "cycles" not in heddle(line).stdout + heddle(f"{line} --json").stdout


def test_warns_of_a_buffer_that_is_too_small(saxpy):
    assert heddle(f"{SAXPY} --buffer x=range:9 --buffer y=zeros:9").stderr == ""
    assert "out of bounds" in heddle(f"{SAXPY} --buffer x=range:8 --buffer y=zeros:9").stderr


def write_driver_dependent(member, value):
    """The subgroup size is 32 on Heddle, and at most 16 on lavapipe."""
    declarations = (
        "#extension GL_KHR_shader_subgroup_basic : require\n"
        f"layout(binding = 0) buffer B {{ {member} o[]; }};"
    )
    write("a.comp", glsl(declarations, f"o[1] = {value} * uint(gl_SubgroupSize == 32) + o[1];"))


def test_compare_is_exact_for_integers():
    write_driver_dependent("uint", "1")
    done = heddle("run a.comp --buffer o=5,100000000 --compare", status=WRONG_RESULT)
    assert "o[1] is 100000001, but the reference has 100000000" in done.stderr


def test_compare_gives_tolerance_and_worst_error_for_floats():
    write_driver_dependent("float", "0.001")
    line = "run a.comp --buffer o=1,1 --compare"
    assert "tolerance 0.0001, worst error 0.001 at o[1]" in heddle(line, status=WRONG_RESULT).stdout
    result = report(f"{line} --tolerance 0.01")["comparison"]
    assert result["wrong"] == 0 and result["worst_error"] == pytest.approx(0.001, rel=0.01)


def test_compare_notices_errors_in_tiny_floats():
    write_driver_dependent("float", "1e-20")
    heddle("run a.comp --buffer o=1e-20,1e-20 --compare", status=WRONG_RESULT)


@pytest.mark.parametrize("source", ["range:300", "random:300", "random:300:77"])
@pytest.mark.parametrize("scalar", ["float", "int", "uint"])
def test_generators_give_the_same_values_with_and_without_padding(scalar, source):
    values = []
    for layout in ["std430", "std140"]:
        block = f"layout({layout}, binding = 0) buffer A {{ {scalar} a[]; }};"
        write("a.comp", glsl(block, "if (i > 0) a[i] = a[0];"))
        values.append(printed("a", f"run a.comp --groups 1 --buffer a={source}"))
    assert values[0] == values[1]
    assert len(set(values[0])) > 50
