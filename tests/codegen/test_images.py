"""Image code: its shape, its refusal, implicit levels, and storage with no declared format."""

import re

import numpy as np
import pytest
from command import glsl, heddle, refused, write

RANDOM = np.random.default_rng(2)
SIDE = 16
DECLARATIONS = """#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_image_load_formatted : require
layout(binding = 0) buffer Data { vec4 data[]; };
layout(binding = 1) uniform sampler2D first;
layout(binding = 2) uniform sampler2D second;
layout(binding = 3, rgba8) uniform image2D stored;
layout(binding = 4) uniform image2D unformatted[3];"""
LEVEL_ERROR = 0.044


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compute(body, size=32):
    write("a.comp", glsl(DECLARATIONS, body, size))
    return "a.comp"


def fragment(declarations, body):
    write(
        "a.frag",
        f"#version 450\n{declarations}\nlayout(location = 0) out vec4 colour;\n"
        f"void main() {{\n{body}\n}}\n",
    )
    return "a.frag"


def instructions(path, flags=""):
    text = heddle(f"compile {path} --emit asm --validate-ir {flags}").stdout
    return re.findall(r"^ +(\w.*)", text, re.MULTILINE)


def starting(name, code):
    return [line for line in code if line.startswith(name)]


def test_only_the_channels_that_are_used_are_asked_for():
    code = instructions(compute("data[i].xy = texture(first, data[i].xy).ag;"))
    assert re.fullmatch(r"sample v\d+\.ga, first, v\d+\.uv", *starting("sample", code))
    assert not starting("v_mov", code)


def test_samples_at_one_place_share_their_registers():
    body = "vec2 uv = data[i].xy; data[i] = texture(first, uv) * texture(second, uv);"
    code = instructions(compute(body))
    assert len({line.split()[-1] for line in starting("sample", code)}) == 1
    assert not starting("v_mov", code)


def test_a_chain_of_dependent_reads_needs_no_moves():
    body = "data[i] = texture(first, texture(second, texture(first, data[i].xy).xy).zw);"
    code = instructions(compute(body))
    assert len(starting("sample", code)) == 3 and not starting("v_mov", code)


def test_an_images_shape_is_read_once_outside_a_loop():
    body = "for (int y = 0; y < int(data[0].x); y++) imageStore(stored, ivec2(i, y), vec4(y));"
    text = heddle(f"compile {compute(body)} --emit asm").stdout
    before_any_label = text[: re.search(r"^L\d+:", text, re.MULTILINE).start()]
    assert before_any_label.count("size s") == text.count(" size ") == 2


def test_implicit_levels_share_their_derivatives():
    declarations = """layout(binding = 0) uniform sampler2D first;
        layout(binding = 1) uniform sampler2D second;
        layout(location = 0) in vec2 uv;"""
    code = instructions(
        fragment(declarations, "colour = texture(first, uv) * texture(second, uv);")
    )
    assert len(starting("shuffle", code)) == 4 and not starting("log2", code)


@pytest.mark.parametrize(
    ("value", "floors", "ceilings"),
    [
        ("data[i].x", 1, 1),
        ("texel.x * texel.y", 0, 0),
        ("1 - texel.x", 0, 0),
        ("texel.x + texel.y", 0, 1),
        ("texel.x - texel.y", 1, 0),
        ("texel.x * max(data[i].x, 0.5)", 1, 1),  # 0 times infinity is a NaN
    ],
)
def test_a_clamp_stays_only_where_it_can_matter(value, floors, ceilings):
    body = f"vec4 texel = imageLoad(stored, ivec2(i)); data[i].y = clamp({value}, 0, 1);"
    code = "\n".join(instructions(compute(body)))
    assert len(re.findall(r"v_fmax .* zero", code)) == floors
    assert len(re.findall(r"v_fmin .* 1.0", code)) == ceilings


def test_only_sampling_needs_the_texture_unit():
    core = "--set texture=0 --set graphics=0"
    assert starting("store", instructions(compute("imageStore(stored, ivec2(i), data[i]);"), core))
    for read in ["texture(first, data[i].xy)", "texelFetch(first, ivec2(i), 0)"]:
        line = f"compile {compute(f'data[i] = {read};')} --emit asm {core}"
        refused(line, says=["no texture unit", "texture = 0"])


def test_each_lane_stores_and_loads_in_its_own_images_format():
    values = RANDOM.uniform(0, 1, (3 * SIDE, 4)).astype(np.float32)
    np.save("data.npy", values)
    body = """ivec2 place = ivec2(i / 3, 0);
        imageStore(unformatted[nonuniformEXT(i % 3)], place, data[i]);
        data[i] = imageLoad(unformatted[nonuniformEXT(i % 3)], place);"""
    formats = ["R8_UNORM", "R16G16_SFLOAT", "R32G32B32A32_SFLOAT"]
    heddle(
        f"run {compute(body, 3 * SIDE)} --groups 1 --validate-ir --image unformatted={SIDE}x1",
        *(f"--format=unformatted[{n}]={name}" for n, name in enumerate(formats)),
        "--buffer=data=data.npy",
        "--save=data=out.npy",
    )
    expected = np.tile(np.float32([0, 0, 0, 1]), (3 * SIDE, 1))
    expected[0::3, 0] = np.rint(values[0::3, 0] * 255) / 255
    expected[1::3, :2] = values[1::3, :2].astype(np.float16)
    expected[2::3] = values[2::3]
    assert np.allclose(np.load("out.npy").reshape(-1, 4), expected, rtol=2e-7, atol=0)


def draw(kind, shape, place, sampler="linear"):
    """Gives the two results of the level query, and how far two samples are from what they say."""
    np.save("texels.npy", RANDOM.integers(0, 256, (*shape, 4), dtype=np.uint8))
    body = f"""vec2 p = gl_FragCoord.xy;
        vec2 level = textureQueryLod(t, {place});
        colour.xy = level;
        colour.z = distance(texture(t, {place}), textureLod(t, {place}, level.x));
        colour.w = distance(texture(t, {place}, -1.25), textureLod(t, {place}, level.y - 1.25));"""
    heddle(
        f"run {fragment(f'layout(binding = 0) uniform {kind} t;', body)} --validate-ir",
        *f"--image t=texels.npy --sampler t={sampler} --size {SIDE}x{SIDE}".split(),
        "--format=picture=R32G32B32A32_SFLOAT",
        "--output=out.npy",
    )
    picture = np.load("out.npy")
    assert (picture[..., 2:] == 0).all()
    return picture[..., 0], picture[..., 1]


@pytest.mark.parametrize(
    ("kind", "shape", "place", "texels_a_pixel"),
    [
        ("sampler1D", (64,), "p.y * -0.1", 6.4),
        ("sampler2D", (32, 64), "p * vec2(0.1, 0.01)", 6.4),
        ("sampler2D", (32, 64), "p.yx * vec2(3, 4) / vec2(64, 32)", 4),
        ("sampler2D", (32, 64), "p.yy * vec2(3, 4) / vec2(64, 32)", 5),
        ("sampler2D", (32, 64), "p * 0.001", 0.064),
        ("sampler2D", (32, 64), "p * 9", 576),
        ("sampler3D", (8, 16, 32), "vec3(0.01, 0.01, 0.7) * p.yyx", 5.6),
        ("samplerCube", (6, 64, 64), "vec3(p.x * 0.2 - 1.6, -2, p.y * 0.1)", 3.2),
    ],
)
def test_implicit_level(kind, shape, place, texels_a_pixel):
    used, computed = draw(kind, shape, place)
    shortfall = np.log2(texels_a_pixel) - computed
    assert (shortfall > -0.001).all() and (shortfall < LEVEL_ERROR).all()
    assert (used == np.clip(computed, 0, np.log2(max(shape)))).all()


def test_the_level_query_names_the_nearest_level():
    used, computed = draw("sampler2D", (64, 64), "p * p / 64", "nearest")
    assert (used == np.clip(np.ceil(computed + 0.5) - 1, 0, 6)).all()
    assert len(np.unique(used)) > 3


def test_a_missing_image_has_no_level():
    np.save("texels.npy", np.zeros((64, 64, 4), np.uint8))
    body = """vec2 p = gl_FragCoord.xy;
        colour = textureQueryLod(t[int(p.y) / 8], p / 16).xyxy;"""
    heddle(
        f"run {fragment('layout(binding = 0) uniform sampler2D t[1];', body)}",
        *f"--image t=texels.npy --sampler t=linear --size {SIDE}x{SIDE}".split(),
        "--format=picture=R32G32B32A32_SFLOAT",
        "--output=out.npy",
    )
    picture = np.load("out.npy")
    assert (picture[:8] == 2).all() and (picture[8:] == 0).all()
