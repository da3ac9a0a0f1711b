"""`heddle run --lint`: missing NonUniform marks, ranges, unwritten memory and barriers."""

import subprocess

import pytest
from command import (
    EXAMPLES,
    KERNELS,
    VALIDATION_LAYER,
    WRONG_RESULT,
    glsl,
    heddle,
    refused,
    report,
    write,
)

DECLARATIONS = """#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) buffer Out { uint result[]; };
layout(set = 1, binding = 2) buffer Table { uint v[]; } table[4];"""
BODY_LINE = 8
BUFFERS = "--buffer result=zeros:64 " + " ".join(f"--buffer table[{k}]=zeros:64" for k in range(4))


def findings(name, flags="", **options):
    done = report(f"run {name} --lint --groups 2 {BUFFERS} {flags}", status=None, **options)
    assert done["ok"] == (not done["lint"])
    return [(f["file"], f.get("line"), f["set"], f["binding"]) for f in done["lint"]]


@pytest.mark.parametrize("flags", ["", "--no-optimize"])
@pytest.mark.parametrize(
    "body",
    [
        "result[i] = table[i % 4].v[0] + table[i % 4].v[1];",
        "table[i % 4].v[i] = 1;",
        "atomicAdd(table[i / 63].v[0], 1);",
        "result[i] = table[i % 4].v.length();",
    ],
)
def test_reports_each_kind_of_access_once(body, flags):
    write("a.comp", glsl(DECLARATIONS, body, 32))
    assert findings("a.comp", flags) == [("a.comp", BODY_LINE, 1, 2)]


@pytest.mark.parametrize(
    "body",
    [
        "result[i] = table[nonuniformEXT(i % 4)].v[0];",
        "table[nonuniformEXT(i % 4)].v[i] = 1;",
        "result[i] = table[result[i]].v[0];",
        "if (i % 4 == 3) result[i] = table[i % 4].v[0];",
        "uint s = 0; for (uint k = 0; k < i; k++) s += table[k % 4].v[0]; result[i] = s;",
        "for (uint k = 0; k < result[0] + 4; k++) if (i % 4 == k) result[i + 1] = "
        "table[i % 4].v.length();",
    ],
)
def test_accepts_a_mark_and_active_lanes_that_agree(body):
    write("a.comp", glsl(DECLARATIONS, body, 16))
    assert findings("a.comp") == []


@pytest.mark.parametrize("device", ["rtl", "emu", "check"])
def test_names_the_included_file_on_each_device(device):
    write("lib/get.glsl", "\nuint get(uint k) {\n  return table[k].v[0];\n}\n")
    declarations = f"""#extension GL_GOOGLE_include_directive : require\n{DECLARATIONS}
#include "lib/get.glsl" """
    write("a.comp", glsl(declarations, "result[i] = get(i % 4);", 32))
    line = f"run a.comp --lint {BUFFERS} --device {device}"
    done = heddle(line, status=WRONG_RESULT, env=VALIDATION_LAYER)
    (message,) = (text for text in done.stderr.splitlines() if "Verilator" not in text)
    assert message.startswith("lib/get.glsl:3: the index into binding 1.2 (table) differed")
    heddle("compile a.comp -g -o a.hasm")
    assert findings("a.hasm", f"--device {device}") == [("lib/get.glsl", 3, 1, 2)]


def test_a_script_gets_its_own_line_numbers():
    source = glsl(DECLARATIONS, "table[i % 4].v[0] = 1;", 32)
    write(
        "a.amber",
        f"""#!amber
        SHADER compute shader GLSL\n{source}END
        BUFFER b DATA_TYPE uint32 SIZE 4 FILL 0
        PIPELINE compute pipeline
          ATTACH shader
          BIND BUFFER_ARRAY b b b b AS storage DESCRIPTOR_SET 1 BINDING 2
        END
        RUN pipeline 1 1 1
        RUN pipeline 1 1 1
        """,
    )
    (finding,) = report("run a.amber --lint", status=WRONG_RESULT)["lint"]
    assert (finding["file"], finding["line"]) == ("a.amber", BODY_LINE + 2)


@pytest.mark.parametrize("debug_info", [["-g"], []])
def test_marks_and_lines_survive_assembly_and_binary(debug_info):
    body = "result[i] = table[nonuniformEXT(i % 4)].v[0];\ntable[i % 2].v[1] = 1;"
    write("my #1.comp", glsl(DECLARATIONS, body, 32))
    subprocess.run(["glslangValidator", "-V", *debug_info, "my #1.comp", "-o", "a.spv"], check=True)
    heddle("compile a.spv -o a.hasm")
    heddle("asm a.hasm -o a.hbin")
    for name in ("a.spv", "a.hasm", "a.hbin"):
        place = ("my #1.comp", BODY_LINE + 1) if debug_info else (name, None)
        assert findings(name) == [(*place, 1, 2)]


def test_needs_the_emulator():
    write("a.comp", glsl(DECLARATIONS, "result[i] = table[0].v[0];"))
    refused(f"run a.comp {BUFFERS} --lint --device vulkan:lavapipe", says="--lint")
    refused(f"run a.comp {BUFFERS} --lint --device serial:none", says="cannot lint")


RANGE_DECLARATIONS = """layout(binding = 0) buffer Out { uint pair[2]; uint result[]; };
layout(binding = 1) buffer Table { uint v[]; } table[2];
shared uint tile[32], next[8];"""
RANGE_RUN = "run a.comp --lint --buffer result=zeros:64 --buffer pair=zeros " + " ".join(
    f"--buffer table[{k}]=zeros:{4 + 4 * k}" for k in range(2)
)


def only_finding(line):
    (finding,) = report(line, status=WRONG_RESULT)["lint"]
    return finding


@pytest.mark.parametrize("flags", ["", "--no-optimize"])
@pytest.mark.parametrize(
    ("body", "expected", "says"),
    [
        (
            "result[i + 3] = 1;",
            {"kind": "buffer", "binding": 0, "offset": 264, "size": 264, "lane": 29},
            "a write at byte offset 264 is outside binding 0.0 (Out), whose size is 264 bytes",
        ),
        (
            "result[i] = table[1].v[i / 7];",
            {"kind": "buffer", "binding": 1, "offset": 32, "size": 32},
            "read at byte offset 32 is outside descriptor 1 of binding 0.1 (table)",
        ),
        (
            "atomicAdd(table[i / 32 + 1].v[0], 1);",
            {"kind": "descriptor", "binding": 1, "index": 2, "size": 2},
            "has 2 descriptors (workgroup 0,0,0, subgroup 1, lane 0)",
        ),
        (
            "pair[i % 3] = 1;",
            {"kind": "array", "binding": 0, "index": 2, "size": 2},
            "the index into pair in binding 0.0 (Out) is 2",
        ),
        (
            "if (i < 8) next[i] = 0; if (i <= 32) tile[i] = 1;",
            {"kind": "array", "index": 32, "size": 32},
            "the index into shared tile is 32, but the size is 32",
        ),
        (
            "uint a[4] = {i, 2, 3, 4}; result[i] = a[int(i % 4) - 1];",
            {"kind": "array", "index": -1, "size": 4},
            "the index into a is -1",
        ),
        (
            "uint a[4]; for (uint k = 0; k <= 4; k++) a[k] = i; result[i] = a[3];",
            {"kind": "array", "index": 4, "size": 4},
            "the index into a is 4",
        ),
        (
            "uint a[2][3]; a[0][i % 4] = 1; result[i] = a[0][0];",
            {"kind": "array", "index": 3, "size": 3},
            "the index into a is 3",
        ),
        (
            "if (i < 31) tile[i] = i; barrier(); result[i] = tile[i % 32];",
            {"kind": "unwritten", "offset": 124},
            "which this workgroup has not written",
        ),
        ("atomicAdd(tile[0], 1);", {"kind": "unwritten", "offset": 0}, "shared memory is read"),
        ("if (i < 40) barrier();", {"kind": "barrier", "lane": 8}, "only some lanes"),
        ("if (i < 32) return; barrier();", {"kind": "barrier"}, "a subgroup ended"),
        ("if (i >= 32) return; barrier();", {"kind": "barrier"}, "a subgroup ended"),
        (
            "if (i < 32) { result[i] = 1; barrier(); } else { barrier(); result[i] = 2; }",
            {"kind": "barrier"},
            "different barriers",
        ),
    ],
)
def test_reports_what_is_out_of_range_or_unwritten(body, expected, says, flags):
    write("a.comp", glsl(RANGE_DECLARATIONS, body, 64))
    finding = only_finding(f"{RANGE_RUN} --validate-ir {flags}")
    assert finding == finding | expected | {"file": "a.comp", "line": BODY_LINE}
    assert says in finding["message"]


@pytest.mark.parametrize("device", ["emu", "rtl"])
def test_what_an_earlier_workgroup_wrote_does_not_count(device):
    body = "if (gl_WorkGroupID.x < 40) tile[i % 32] = 1; barrier(); result[i % 64] = tile[5];"
    write("a.comp", glsl(RANGE_DECLARATIONS, body, 64))
    finding = only_finding(f"{RANGE_RUN} --groups 41 --device {device}")
    assert (finding["kind"], finding["warp"]["workgroup"]) == ("unwritten", [40, 0, 0])


@pytest.mark.parametrize(
    "body",
    [
        "result[i] = i < 4 ? table[0].v[i] : 0;",
        "uint a[4] = {1, 2, 3, 4}; result[i] = i < 4 ? a[i] : 0;",
        "uint s = 0; for (uint k = 0; k < result[i]; k++) s += tile[i + 9] + table[0].v[9]; "
        "result[i] = s;",
        "uint s = 0; for (uint k = 0; k < result[i]; k++) s = s * 3 + tile[1]; result[i] = s;",
        "if (i == 63) atomicExchange(tile[0], 1); barrier(); result[i] = tile[0];",
        "for (uint k = 0; k < result[0] + 3; k++) barrier();",
    ],
)
def test_accepts_what_a_test_guards(body):
    write("a.comp", glsl(RANGE_DECLARATIONS, body, 64))
    assert report(RANGE_RUN)["lint"] == []


@pytest.mark.parametrize(
    ("statement", "role", "index", "size"),
    [
        ("imageStore(target, ivec2(i, 0), vec4(1));", "x coordinate in binding 0.0", 6, 6),
        ("x = imageLoad(target, ivec2(0, 3 - i)).x;", "y coordinate in binding 0.0", -1, 4),
        ("x = texelFetch(source, ivec2(i, 0), 1).x;", "x coordinate in binding 0.1 (source)", 4, 4),
        ("x = texelFetch(source, ivec2(0), int(i)).x;", "level", 4, 4),
    ],
)
def test_reports_texels_outside_an_image(statement, role, index, size):
    declarations = """layout(binding = 0, rgba8) uniform image2D target;
    layout(binding = 1) uniform sampler2D source;
    layout(binding = 2) buffer B { float x; };"""
    in_range = "x += texture(source, vec2(-9, 9)).x + imageLoad(target, ivec2(5, 3)).x;"
    write("a.comp", glsl(declarations, f"{statement}\n{in_range}", 8))
    images = "--image target=6x4 --image source=random:8x8"
    finding = only_finding(f"run a.comp --lint --groups 1 --buffer x=0 {images} --validate-ir")
    assert (finding["kind"], finding["line"]) == ("image", BODY_LINE)
    assert (finding["index"], finding["size"]) == (index, size) and role in finding["message"]


def test_machine_code_is_held_to_the_size_of_its_memories():
    code = "v_shl v0, lane, 2\nstore v0, shared[v0]\nload v1, scratch[16]\nend\n"
    write("a.hasm", f".workgroup_size 32\n.shared 64\n.scratch 16\n{code}")
    found = report("run a.hasm --lint", status=WRONG_RESULT)["lint"]
    assert [(f["kind"], f["offset"], f["size"], f["warp"]["pc"]) for f in found] == [
        ("memory", 64, 64, 1),
        ("memory", 16, 16, 2),
    ]


@pytest.mark.parametrize(("columns", "lines"), [(3, []), (2, [6])])
def test_fragments_are_checked_but_their_helpers_are_not(columns, lines):
    write(
        "a.frag",
        """#version 450
        layout(binding = 0) buffer B { float v[]; };
        layout(location = 0) out vec4 color;
        void main() {
            float pair[3] = float[](0, gl_FragCoord.x, 2);
            color = vec4(dFdx(v[int(gl_FragCoord.x)] + pair[int(gl_FragCoord.y)]));
        }""",
    )
    done = report(f"run a.frag --size 3x3 --lint --buffer v=zeros:{columns}", status=None)
    assert [finding["line"] for finding in done["lint"]] == lines


@pytest.mark.parametrize(
    "line",
    [
        "prefix_sum.amber",
        "blur.comp --image source=random:21x13",
        "weave.frag --size 33x17",
        f"lit.vert {EXAMPLES}/lit.frag --mesh {EXAMPLES}/knot.obj --size 33x17",
    ],
)
def test_the_examples_are_clean(line):
    assert report(f"run --lint {EXAMPLES}/{line}")["lint"] == []


@pytest.mark.parametrize(
    ("draw", "says"),
    [
        ("INDEXED START_IDX 0 COUNT 3", None),
        ("INDEXED START_IDX 1 COUNT 3", "read at byte offset 24 is outside vertex buffer 0"),
    ],
)
def test_reports_an_index_past_the_vertices(draw, says):
    write(
        "a.amber",
        f"""#!amber
        SHADER vertex place PASSTHROUGH
        SHADER fragment shade GLSL
        #version 450
        layout(location = 0) out vec4 color;
        void main() {{ color = vec4(1); }}
        END
        BUFFER corners DATA_TYPE vec2<float> DATA -1 -1 1 -1 -1 1 END
        BUFFER indices DATA_TYPE uint32 DATA 0 1 2 3 END
        PIPELINE graphics p
          ATTACH place
          ATTACH shade
          FRAMEBUFFER_SIZE 4 4
          VERTEX_DATA corners LOCATION 0
          INDEX_DATA indices
        END
        RUN p DRAW_ARRAY AS TRIANGLE_LIST {draw}
        """,
    )
    found = report("run a.amber --lint", status=None)["lint"]
    assert [says in finding["message"] for finding in found] == ([True] if says else [])


def test_the_benchmarks_are_clean():
    names = [path.stem for path in KERNELS.glob("*.comp")] + ["fft", "compact", "terrain"]
    assert heddle("bench --only run", *names, env={"HEDDLE_LINT": "1"}).stderr == ""
    write("a.comp", glsl(RANGE_DECLARATIONS, "result[99] = 1;"))
    warning = heddle(RANGE_RUN.replace("--lint", ""), env={"HEDDLE_LINT": "1"}).stderr
    assert f"a.comp:{BODY_LINE}: a write at byte offset 404" in warning


def test_findings_outlive_a_hang():
    write("a.comp", glsl(RANGE_DECLARATIONS, "while (tile[0] == 0) {}"))
    done = report(RANGE_RUN, status=WRONG_RESULT)
    assert [finding["kind"] for finding in done["lint"]] == ["unwritten"]
    assert "can never end" in done["error"]["message"]


@pytest.mark.parametrize(
    ("kind", "source", "role", "size"),
    [
        ("image2DArray", "4x4x3", "layer", 3),
        ("image3D", "4x4x2", "z coordinate", 2),
        ("imageCube", "4x4x6", "layer", 6),
    ],
)
def test_the_third_coordinate_of_an_image(kind, source, role, size):
    declarations = f"layout(binding = 0, rgba8) uniform {kind} target;"
    write("a.comp", glsl(declarations, "imageStore(target, ivec3(3, 3, i), vec4(1));", 8))
    finding = only_finding(f"run a.comp --lint --groups 1 --image target={source}")
    assert finding["index"] == finding["size"] == size and role in finding["message"]
