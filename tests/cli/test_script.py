"""`heddle run` on AmberScript."""

import struct
import subprocess
from pathlib import Path

import pytest
from command import VALIDATION_LAYER, WRONG_RESULT, glsl, heddle, report, write

INCREMENT = glsl("layout(binding = 0) buffer B { uint v[]; };", "v[i]++;")
PIPELINE = """BUFFER b DATA_TYPE uint32 DATA 5 END
PIPELINE compute p
  ATTACH s
  BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0
END
"""
RUN_ONCE = f"{PIPELINE}RUN p 1 1 1\nEXPECT b IDX 0 EQ 6\n"


def run(script, flags="", **options):
    write("a.amber", f"#!amber\n{script}")
    done = heddle(f"run a.amber {flags}", **options)
    assert "validation layer" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("declaration", "layout", "values"),
    [
        ("uint8 DATA 1 0xff -2 END", "3B", [1, 255, 254]),
        ("int64 DATA -9007199254740993 END", "q", [-9007199254740993]),
        ("float16 DATA 0.1 -65504 6e-8 END", "3e", [0.1, -65504, 6e-8]),
        ("float16 DATA 2051 -2051 1.9999 0.99999999 END", "4e", [2050, -2050, 2 - 2**-10, 1]),
        ("double SIZE 3 SERIES_FROM 0.5 INC_BY -1", "3d", [0.5, -0.5, -1.5]),
        ("uint16 SIZE 3 SERIES_FROM 65535 INC_BY 1", "3H", [65535, 0, 1]),
        ("vec3<int32> SIZE 3 FILL 7", "3i4x" * 3, [7] * 9),
        ("float[] STD140 DATA 1 2 END", "f12xf12x", [1, 2]),
        ("mat2x2<float> STD140 DATA 1 2 3 4 END", "2f8x2f8x", [1, 2, 3, 4]),
        ("mat2x3<float> DATA 1 2 3 # a column\n 4 5 6 END", "3f4x3f4x", [1, 2, 3, 4, 5, 6]),
        ("R8G8_SNORM WIDTH 2 HEIGHT 1 FILL -1", "4b", [-1] * 4),
        ("A2B10G10R10_UINT_PACK32 DATA 0xc0000001 END", "I", [0xC0000001]),
        ("int16 SIZE 2 FILE TEXT data/values.txt", "2h", [3, -4]),
        ("uint16 SIZE 2 FILE BINARY data/values.bin", "2H", [1, 2]),
    ],
)
def test_buffer_layouts(declaration, layout, values):
    write("data/values.txt", "# two\r\n3\t-4")
    write("data/values.bin", b"\1\0\2\0")
    run(f"BUFFER b DATA_TYPE {declaration}", "--save b=b.bin")
    assert Path("b.bin").read_bytes() == struct.pack(f"<{layout}", *values)


@pytest.mark.parametrize(
    ("holds", "fails"),
    [
        ("IDX 4 EQ 2.1", "IDX 4 EQ 2.1000002"),
        ("IDX 0 NE 2", "IDX 0 NE 1"),
        ("IDX 0 LT 1.5 3", "IDX 0 LT 1.5 2.1"),
        ("IDX 0 LE 1", "IDX 0 LE 0.9"),
        ("IDX 0 GT 0", "IDX 0 GT 1"),
        ("IDX 0 GE 1", "IDX 0 GE 1.1"),
        ("IDX 0 TOLERANCE 0.2 EQ 1.1 2", "IDX 0 TOLERANCE 0.05 EQ 1 2"),
        ("IDX 0 TOLERANCE 0 6% EQ 1 2", "IDX 0 TOLERANCE 6% 0 EQ 1 2"),
        ("EQ_BUFFER copy", "EQ_BUFFER other"),
        ("RMSE_BUFFER other TOLERANCE 0.71", "RMSE_BUFFER other TOLERANCE 0.7"),
    ],
)
def test_expectations(holds, fails):
    script = f"""BUFFER b DATA_TYPE vec2<float> DATA 1 2.1 END
        BUFFER other DATA_TYPE vec2<float> DATA 2 2.1 END
        BUFFER copy DATA_TYPE vec2<float> SIZE 1 FILL 0
        COPY b TO copy
        EXPECT b {holds}
        EXPECT b {fails}"""
    done = run(script, status=WRONG_RESULT)
    assert "1 of 2 expectations hold" in done.stdout
    assert done.stderr.startswith("a.amber:7: EXPECT failed") and done.stderr.count("\n") == 1


def test_failed_expectation_shows_index_and_both_values():
    script = "BUFFER b DATA_TYPE int32 DATA 1 2 -3 END\nEXPECT b IDX 4 EQ 2 30"
    assert "index 2 (byte 8) is -3, expected EQ 30" in run(script, status=WRONG_RESULT).stderr
    result = report("run a.amber", status=WRONG_RESULT)
    assert not result["ok"] and result["failures"][0]["line"] == 3


def test_repeat_and_totals():
    run(f"SHADER compute s GLSL\n{INCREMENT}END\n{RUN_ONCE}REPEAT 3\nRUN p 1 1 1\nEND")
    result = report("run a.amber --print b")
    once, repeated = result["dispatches"]
    assert result["buffers"]["b"] == [9] and repeated["runs"] == 3
    assert result["instructions"] == 4 * once["instructions"]


def test_shader_forms():
    write("s.comp", INCREMENT)
    heddle("compile s.comp -o s.spv")
    assembly = subprocess.check_output(["spirv-dis", "s.spv"], text=True)
    hlsl = "RWStructuredBuffer<uint> v; [numthreads(1,1,1)] void main() { v[0]++; }\n"
    for shader in [
        "SHADER compute s GLSL FILE s.comp",
        "SHADER compute s SPIRV-BIN FILE s.spv",
        f"SHADER compute s SPIRV-ASM TARGET_ENV spv1.3\n{assembly}END",
        f"SHADER compute s SPIRV-HEX\n{Path('s.spv').read_bytes().hex(' ')}\nEND",
        f"VIRTUAL_FILE v.comp\n{INCREMENT}END\nSHADER compute s GLSL VIRTUAL_FILE v.comp",
        f'VIRTUAL_FILE lib/v.h\n{hlsl}END\nSHADER compute s HLSL\n#include "lib/v.h"\nEND # s',
    ]:
        assert "1 of 1" in run(f"{shader}\n{RUN_ONCE}").stdout


def test_derived_pipeline_leaves_its_parent_alone():
    declarations = (
        "layout(binding = 0) buffer B { int v; }; layout(constant_id = 3) const int K = 0;"
    )
    script = f"""SHADER compute s GLSL\n{glsl(declarations, "v += K;")}END
        BUFFER a DATA_TYPE int32 DATA 0 END
        BUFFER b DATA_TYPE int32 DATA 0 END
        PIPELINE compute parent
          ATTACH s \\
            SPECIALIZE 3 AS int32 -7
          BIND BUFFER a AS storage DESCRIPTOR_SET 0 BINDING 0
        END
        DERIVE_PIPELINE child FROM parent
          ATTACH s SPECIALIZE 3 AS int32 9
          SHADER_OPTIMIZATION s
            --eliminate-dead-code-aggressive
          END
          BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0
        END
        RUN child 1 1 1
        RUN parent 1 1 1
        EXPECT a IDX 0 EQ -7
        EXPECT b IDX 0 EQ 9"""
    assert "2 of 2" in run(script).stdout


@pytest.mark.parametrize("device", ["emu", "vulkan:llvmpipe"])
def test_arrays_offsets_ranges_and_push_constants(device):
    declarations = """layout(set = 2, binding = 5) buffer A { uint v[]; } a[2];
        layout(set = 2, binding = 1) uniform U { uint u; };
        layout(push_constant) uniform P { uint p; };"""
    body = "a[0].v[0] = u + p; a[1].v[0] = a[1].v.length();"
    script = f"""DEVICE_FEATURE robustBufferAccess
        DEVICE_EXTENSION VK_KHR_storage_buffer_storage_class
        SET ENGINE_DATA fence_timeout_ms 1
        SHADER compute s GLSL\n{glsl(declarations, body)}END
        BUFFER x DATA_TYPE uint32 SIZE 256 FILL 0
        BUFFER y DATA_TYPE uint32 SIZE 256 FILL 0
        BUFFER u DATA_TYPE uint32 SIZE 256 SERIES_FROM 0 INC_BY 1
        BUFFER push DATA_TYPE uint32 DATA 1000 END
        PIPELINE compute p
          ATTACH s
          BIND BUFFER_ARRAY x y AS storage_dynamic DESCRIPTOR_SET 2 BINDING 5 OFFSET 256 512 \\
            DESCRIPTOR_OFFSET 0 256 DESCRIPTOR_RANGE -1 20
          BIND BUFFER u AS uniform_dynamic DESCRIPTOR_SET 2 BINDING 1 OFFSET 768
          BIND BUFFER push AS push_constant
        END
        RUN TIMED_EXECUTION p 1 1 1
        EXPECT x IDX 256 EQ 1192
        EXPECT y IDX 768 EQ 5"""
    assert "2 of 2" in run(script, f"--device {device}", env=VALIDATION_LAYER).stdout


def test_files_are_found_beside_the_script_however_it_was_saved():
    write("a folder/s.comp", INCREMENT)
    script = f"#!amber\nSHADER\tcompute s \\\n GLSL FILE s.comp\n{RUN_ONCE}".rstrip()
    write("a folder/$(a).txt", "\ufeff" + script.replace("\n", "\r\n"))
    assert "1 of 1" in heddle("run", "a folder/$(a).txt").stdout


def test_save_flag_replaces_the_picture_that_a_script_asks_for():
    script = "# heddle: save b\nBUFFER b DATA_TYPE R8G8B8A8_UNORM WIDTH 3 HEIGHT 2 FILL 9"
    run(script, "--save b=other.png")
    assert {path.name for path in Path().iterdir()} == {"a.amber", "other.png"}
