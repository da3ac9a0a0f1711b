"""Buffer device addresses, from bare shaders and from scripts."""

from pathlib import Path

import numpy as np
import pytest
from command import VALIDATION_LAYER, glsl, heddle, printed, refused, report, write
from pictures import read_png
from spirv import reflection_of

SHADERS = Path(__file__).with_name("shaders")
EXTENSIONS = """#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_scalar_block_layout : require
"""
WORDS = "layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };\n"
TWO = f"{EXTENSIONS}{WORDS}layout(push_constant) uniform Push {{ Words x; Words y; }};\n"
WAYS = ["", "--no-optimize", "--set descriptor_unit=0", "--device check"]


@pytest.mark.parametrize("way", WAYS)
def test_loads_stores_and_atomics(way):
    body = """y.at[i] = 2 * x.at[i];
        atomicAdd(y.at[40], x.at[i]);
        y.at[41 + atomicAdd(x.at[40], 1)] = 1;"""
    write("a.comp", glsl(TWO, body, 40))
    write("x.bin", np.uint32([*range(40), 0]).tobytes())
    y = printed("y", f"run a.comp --validate-ir --push x=x.bin --push y=zeros:81 {way}")
    assert y == [*range(0, 80, 2), sum(range(40)), *40 * [1]]


@pytest.mark.parametrize("way", ["--no-optimize", "--device check"])
def test_linked_lists(way):
    line = f"run --validate-ir --push nodes=zeros:256 --buffer sums=zeros:32 {way}"
    sums = printed("sums", line, SHADERS / "lists.comp")
    assert sums == [sum((n + 1) * (8 * i + i % 8 - n) for n in range(i % 8 + 1)) for i in range(32)]


@pytest.mark.parametrize("config", ["", "--set descriptor_unit=0"])
def test_machine_code_takes_the_same_flags(config):
    write("a.comp", glsl(TWO, "y.at[i] = x.at[i] + 1;", 4))
    heddle(f"compile a.comp -o a.hbin {config}")
    assert printed("y", f"run a.hbin --push x=range:4 --push y=zeros:4 {config}") == [1, 2, 3, 4]


def test_scalar_layout_and_row_major_matrices():
    declarations = f"""{EXTENSIONS}
        struct Item {{ vec3 place; float weight; mat2x3 turn; }};
        layout(buffer_reference, scalar, row_major) buffer Items {{ float first; Item at[]; }};
        layout(push_constant) uniform Push {{ Items items; }};
        layout(binding = 0, scalar) buffer Out {{ vec3 results[]; }};"""
    write("a.comp", glsl(declarations, "results[i] = items.at[i].place + items.at[i].turn[i];", 2))
    write("items.bin", np.arange(21, dtype=np.float32).tobytes())
    heddle("run a.comp --push items=items.bin --buffer results=zeros:2 --save results=out.bin")
    assert np.fromfile("out.bin", np.float32).tolist() == [6, 9, 12, 27, 30, 33]


def script(declarations, body, rest):
    return f"""#!amber
SHADER compute shader GLSL TARGET_ENV spv1.3
{glsl(declarations, body)}END
BUFFER data DATA_TYPE uint32 DATA 5 6 7 8 END
BUFFER push DATA_TYPE uint32 SIZE 4 FILL 0
{rest}"""


@pytest.mark.parametrize("qualifier", ["", "readonly"])
@pytest.mark.parametrize("read", ["bound[0]", "x.at[0]"])
def test_a_store_by_address_reaches_every_other_view(read, qualifier):
    declarations = f"{TWO}layout(binding = 0) {qualifier} buffer Bound {{ uint bound[]; }};"
    body = f"""uint before = {read};
        for (uint k = 0; k < x.at[1]; k++)
            y.at[0] = {read} + 10;
        y.at[2] = before;
        y.at[3] = {read};"""
    rest = """ADDRESS OF data IN push IDX 0
ADDRESS OF data IN push IDX 8
PIPELINE compute run
  ATTACH shader
  BIND BUFFER push AS push_constant
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN run 1 1 1
EXPECT data IDX 0 EQ 65 6 5 65
"""
    write("a.amber", script(declarations, body, rest))
    assert "validation layer" not in heddle("run a.amber", env=VALIDATION_LAYER).stderr


def test_a_script_chains_addresses_through_buffers():
    declarations = f"""{EXTENSIONS}{WORDS}
        layout(buffer_reference) buffer Table {{ Words rows[]; }};
        layout(push_constant) uniform Push {{ Table table; }};"""
    rest = """BUFFER table DATA_TYPE uint32 SIZE 4 FILL 0
ADDRESS OF table IN push IDX 0
ADDRESS OF data OFFSET 8 IN table IDX 8
PIPELINE compute run
  ATTACH shader
  BIND BUFFER push AS push_constant
END
RUN run 1 1 1
EXPECT data IDX 0 EQ 5 6 7 9
"""
    write("a.amber", script(declarations, "table.rows[1].at[1]++;", rest))
    heddle("run a.amber")


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("ADDRESS OF data IN push IDX 12", "does not fit in the 16 bytes of 'push'"),
        ("ADDRESS OF data OFFSET 17 IN push IDX 0", "the offset"),
        ("ADDRESS OF nothing IN push IDX 0", "nothing"),
    ],
)
def test_a_bad_address_is_refused(line, says):
    write("a.amber", script("", "", line))
    refused("run a.amber", says=says)


def test_null_touches_nothing_and_lint_names_it():
    write("a.comp", glsl(TWO, "x.at[i] = 7;\ny.at[i] = x.at[i] + 1;", 4))
    line = "run a.comp --push x=null --push y=zeros:4"
    assert printed("y", line) == [1, 1, 1, 1]
    assert "out of bounds" in heddle(line).stderr
    done = heddle(f"{line} --lint", status=1)
    assert "a write at the address 0x0 is outside device memory" in done.stdout + done.stderr


def test_drawing_passes_an_address_between_stages():
    declarations = f"#version 450\n{EXTENSIONS}{WORDS}"
    write(
        "a.vert",
        f"""{declarations}
        layout(push_constant) uniform Push {{ Words x; float time; }};
        layout(location = 0) flat out uvec2 row;
        void main() {{
            row = uvec2(x);
            gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, time, 1);
        }}""",
    )
    write(
        "a.frag",
        f"""{declarations}
        layout(location = 0) flat in uvec2 row;
        layout(location = 0) out vec4 color;
        void main() {{ color = vec4(Words(row).at[int(gl_FragCoord.x)] / 255.0, 0, 0, 1); }}""",
    )
    report("run a.vert a.frag --vertices 3 --size 4x2 --frames 2 --push x=3,1,4,9 -o out.png")
    frames = sorted(Path().glob("out*.png"))
    assert [read_png(frame)[1, :, 0].tolist() for frame in frames] == 2 * [[3, 1, 4, 9]]


def test_reflection_describes_what_a_member_points_to():
    member = reflection_of((SHADERS / "lists.comp").read_text())["push_constants"]["block"]
    address = member["members"][0]["type"]
    assert (address["kind"], address["size"]) == ("uint", 8)
    assert address["pointee"]["members"][0]["type"]["stride"] == 16
