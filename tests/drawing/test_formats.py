"""The format table's rows as vertex input and as attachments, against lavapipe."""

import random
import runpy

import pytest
from command import ROOT, heddle

FORMATS = runpy.run_path(ROOT / "backend-rtl/device/formats.py")["FORMATS"]
PREFIXES = {"uint": "u", "sint": "i"}
VERTICES = 40

FETCH = """DEVICE_FEATURE vertexPipelineStoresAndAtomics
SHADER vertex vs GLSL
#version 450
layout(location = 0) in {prefix}vec4 inputs[{count}];
layout(binding = 0) buffer Seen {{ {prefix}vec4 seen[][{count}]; }};
void main() {{ seen[gl_VertexIndex] = inputs; gl_PointSize = 1; gl_Position = vec4(0, 0, 0, 1); }}
END
SHADER fragment fs GLSL
#version 450
layout(location = 0) out vec4 color;
void main() {{ color = vec4(1); }}
END
BUFFER bytes DATA_TYPE uint8 DATA {data} END
BUFFER seen DATA_TYPE vec4<{scalar}> SIZE {size} FILL 0
PIPELINE graphics p
  ATTACH vs
  ATTACH fs
  FRAMEBUFFER_SIZE 4 4
  BIND BUFFER seen AS storage DESCRIPTOR_SET 0 BINDING 0
  {attributes}
END
RUN p DRAW_ARRAY AS POINT_LIST START_IDX 0 COUNT {vertices}
"""

WIDE = """#!amber
DEVICE_FEATURE vertexPipelineStoresAndAtomics
DEVICE_FEATURE shaderInt64
DEVICE_FEATURE shaderFloat64
DEVICE_EXTENSION VK_EXT_scalar_block_layout
SHADER vertex vs GLSL
#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_scalar_block_layout : require
layout(location = 0) in int64_t one;
layout(location = 1) in dvec3 three;
layout(location = 3) in u64vec2 two;
layout(location = 4) in dvec4 four;
struct Vertex {{ int64_t one; dvec3 three; u64vec2 two; dvec4 four; }};
layout(binding = 0, scalar) buffer Seen {{ Vertex seen[]; }};
void main() {{
    seen[gl_VertexIndex] = Vertex(one, three, two, four);
    gl_PointSize = 1;
    gl_Position = vec4(0, 0, 0, 1);
}}
END
SHADER fragment fs GLSL
#version 450
void main() {{}}
END
BUFFER words DATA_TYPE uint32 DATA {words} END
BUFFER seen DATA_TYPE uint32 SIZE 60 FILL 0
PIPELINE graphics p
  ATTACH vs
  ATTACH fs
  FRAMEBUFFER_SIZE 4 4
  BIND BUFFER seen AS storage DESCRIPTOR_SET 0 BINDING 0
  {attributes}
END
RUN p DRAW_ARRAY AS POINT_LIST START_IDX 0 COUNT 3
EXPECT seen EQ_BUFFER words
"""

# Two triangles over the whole picture, whose colours pass both 0 and 1.
DRAW = """SHADER vertex vs GLSL
#version 450
layout(location = 0) out vec2 p;
void main() {{
    vec2 corner = vec2(gl_VertexIndex % 3 & 1, gl_VertexIndex % 3 >> 1) * 4 - 1;
    p = corner + gl_VertexIndex / 3 * 0.37;
    gl_Position = vec4(corner, 0, 1);
}}
END
SHADER fragment fs GLSL
#version 450
layout(location = 0) in vec2 p;
layout(location = 0) out {prefix}vec4 colors[{count}];
void main() {{ for (int i = 0; i < {count}; i++) colors[i] = {color}; }}
END
{buffers}
PIPELINE graphics p
  ATTACH vs
  ATTACH fs
  FRAMEBUFFER_SIZE 67 13
  {bindings}
END
CLEAR_COLOR p 100 50 120 {alpha}
CLEAR p
RUN p DRAW_ARRAY AS TRIANGLE_LIST START_IDX 0 COUNT 6
"""

COLORS = {
    "": "vec4(p * 0.7 + 0.3, p.x * p.y, 0.3 + p.y * 0.2)",
    "u": "uvec4(gl_FragCoord.xyx, 1)",
    "i": "ivec4(gl_FragCoord.xyx, 1) - 9",
}
BLEND = """BLEND
  SRC_COLOR_FACTOR src_alpha
  DST_COLOR_FACTOR one_minus_src_alpha
  SRC_ALPHA_FACTOR one_minus_dst_alpha
  DST_ALPHA_FACTOR dst_alpha
END"""


def groups(wanted, size):
    """Rows that one type of GLSL vector serves."""
    rows, found = list(filter(wanted, FORMATS)), []
    for prefix in COLORS:
        alike = [row for row in rows if PREFIXES.get(row.channels[0].numeric, "") == prefix]
        for first in range(0, len(alike), size):
            found.append(pytest.param(prefix, alike[first : first + size], id=alike[first].name))
    return found


def lavapipe_draws(row):
    is_narrow_srgb = row.name in ("R8_SRGB", "R8G8_SRGB")
    return "attachment" in row.uses and "SNORM" not in row.name and not is_narrow_srgb


def compare(folder, script):
    (folder / "a.amber").write_text("#!amber\n" + script)
    heddle("run --compare", folder / "a.amber")


@pytest.mark.parametrize("prefix, rows", groups(lambda row: "vertex" in row.uses, 12))
def test_vertex_input(tmp_path, prefix, rows):
    dice = random.Random(1)
    attributes = []
    for location, row in enumerate(rows):
        unit = 4 if "PACK" in row.name else row.channels[0].width // 8
        offset, stride = unit * dice.randrange(4), row.texel_bytes + unit * dice.randrange(4)
        place = f"OFFSET {offset} STRIDE {stride}"
        attributes.append(f"VERTEX_DATA bytes LOCATION {location} FORMAT {row.name} {place}")
    extremes = [0, 124, 127, 128, 255]  # 124 is the top of a half's infinity
    data = [dice.choice([*extremes, *dice.sample(range(256), 3)]) for _ in range(32 * VERTICES)]
    script = FETCH.format(
        prefix=prefix,
        count=len(rows),
        data=" ".join(map(str, data)),
        scalar={"": "float", "u": "uint32", "i": "int32"}[prefix],
        size=len(rows) * VERTICES,
        attributes="\n".join(attributes),
        vertices=VERTICES,
    )
    compare(tmp_path, script)


def test_vertex_channels_of_64_bits_arrive_unchanged(tmp_path):
    """Each vertex has ten numbers, for attributes of one, three, two and four channels."""
    words = " ".join(str(word) for word in random.Random(1).sample(range(2**31), 3 * 20))
    attributes = "\n".join(
        f"VERTEX_DATA words LOCATION {location} FORMAT {name} OFFSET {8 * first} STRIDE 80"
        for location, name, first in [
            (0, "R64_SINT", 0),
            (1, "R64G64B64_SFLOAT", 1),
            (3, "R64G64_UINT", 4),
            (4, "R64G64B64A64_SFLOAT", 6),
        ]
    )
    (tmp_path / "a.amber").write_text(WIDE.format(words=words, attributes=attributes))
    heddle("run", tmp_path / "a.amber")


@pytest.mark.parametrize("prefix, rows", groups(lavapipe_draws, 4))
def test_attachments(tmp_path, prefix, rows):
    bindings = [f"BIND BUFFER {row.name} AS color LOCATION {i}" for i, row in enumerate(rows)]
    script = DRAW.format(
        prefix=prefix,
        count=len(rows),
        color=COLORS[prefix],
        buffers="\n".join(f"BUFFER {row.name} FORMAT {row.name}" for row in rows),
        bindings="\n".join([*bindings, "" if prefix else BLEND]),
        alpha=3 if prefix else 80,
    )
    compare(tmp_path, script)
