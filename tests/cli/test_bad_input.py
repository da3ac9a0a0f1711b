"""Each kind of bad input gets one message with its place and cause, and leaves no file behind."""

import json
import resource
import signal
import struct
from pathlib import Path

import numpy as np
import pytest
from command import BAD_INPUT, CANNOT_RUN, WRONG_RESULT, glsl, heddle, refused, write

BLOCK = "layout(binding = 0) buffer B { uint v[]; };"
GOOD = "--push a=1 --buffer x=1 --buffer y=1"
ASSEMBLY = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%int = OpTypeInt 32 1
%one = OpConstant %int 1
%main = OpFunction %void None %function
%entry = OpLabel
OpReturn
OpFunctionEnd
"""
RAY_QUERY = 'Shader\nOpCapability RayQueryKHR\nOpExtension "SPV_KHR_ray_query"'

BAD_FILES = {
    "glsl.comp": (glsl("", "oops = 1;"), ["glsl.comp:6:", "'oops'", "undeclared"]),
    "include.comp": (glsl('#include "none.h"', ""), ["include.comp:2:", "none.h"]),
    "after_include.comp": (glsl('#include "good.h"', "oops;"), ["after_include.comp:6:"]),
    "in_include.comp": (glsl('#include "bad.h"', ""), ["bad.h:2:", "syntax error"]),
    "no_main.comp": ("#version 450\n", ["no_main.comp", "entry point"]),
    "utf16.comp": (glsl("", "").encode("utf-16"), ["utf16.comp", "UTF-8"]),
    "pasted.comp": (glsl("", "i\u00a0= 1;"), ["pasted.comp:6:", "no-break space"]),
    "hlsl.hlsl": ("[numthreads(1,1,1)] void main() {\n oops = 1; }", ["hlsl.hlsl:2:", "oops"]),
    "entry.hlsl": ("[numthreads(1,1,1)] void other() {}", ["entry.hlsl", "--entry"]),
    "text.spvasm": (ASSEMBLY.replace("OpLabel", "OpLable"), ["text.spvasm:10:", "OpLable"]),
    "invalid.spvasm": (
        ASSEMBLY.replace("OpReturn", "%sum = OpFAdd %int %one %one\nOpReturn"),
        ["invalid.spvasm: SPIR-V offset 0xa4:", "FAdd"],
    ),
    "ray.spvasm": (ASSEMBLY.replace("Shader", RAY_QUERY), ["offset 0x1c:", "RayQueryKHR"]),
    "empty.spv": ("", ["empty.spv", "not SPIR-V"]),
    "text.hasm": (".workgroup_size 1, 1, 1\nv_add v0, v0, v0\n", ["text.hasm:2:", "v_add"]),
    "types.hasm": (".workgroup_size 1, 1, 1\n.interface 0.0 { x flot }\nend", ["types.hasm:2:"]),
    "text.hbin": ("end", ["text.hbin"]),
    "kernel.cl": ("", ["kernel.cl", ".comp"]),
    "group.comp": (glsl("layout(local_size_y = 64) in;", "", 64), ["group.comp", "1,024"]),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_shader(name):
    contents, says = BAD_FILES[name]
    write(name, contents)
    write("good.h", "\n")
    write("bad.h", "\nint int;\n")
    refused(f"run {name}", says=says)


@pytest.mark.parametrize("command", ["compile a.spv -o out.hbin", f"run a.spv {GOOD}"])
@pytest.mark.parametrize("length", [3, 20, 102, 200, -4])
def test_truncated_spirv(saxpy, command, length):
    heddle("compile saxpy.comp -o a.spv")
    write("a.spv", Path("a.spv").read_bytes()[:length])
    refused(command, says="a.spv: SPIR-V offset 0x")


def test_unknown_opcode_is_left_to_the_compiler_and_refused_there(saxpy):
    heddle("compile saxpy.comp -o a.spv")
    module = Path("a.spv").read_bytes()
    write("a.spv", module[:-8] + struct.pack("I", 0x1FFF0) + module[-8:])
    refused("compile a.spv", says=f"offset {len(module) - 8:#x}:")


def test_damaged_binary(saxpy):
    heddle("compile saxpy.comp -o a.hbin")
    refused(f"run a.hbin {GOOD} --compare", says="machine code")
    write("a.hbin", Path("a.hbin").read_bytes()[:-3])
    refused("disasm a.hbin -o a.hasm", says="a.hbin: error")


BAD_FLAGS = {
    "--push a=1 --buffer x=1": ["saxpy.comp", "'y' is missing", "--buffer y="],
    "--buffer x=1 --buffer y=1": ["'a' has no value", "--push a="],
    f"{GOOD} --buffer z=1": ["no buffer 'z'", "x, y"],
    f"{GOOD} --buffer 0.1=2": ["given twice"],
    f"{GOOD} --buffer y[1]=2": ["'y[1]'"],
    f"{GOOD} --buffer y": ["NAME=VALUE"],
    "--push a=1,2 --buffer x=1 --buffer y=1": ["'a' takes 1 values, not 2"],
    "--push a=1e99 --buffer x=1 --buffer y=1": ["float cannot hold"],
    "--push a=1 --buffer x=1 --buffer y=none.npy": ["none.npy", "No such file"],
    "--push a=1 --buffer x=1 --buffer y=odd.bin": ["odd.bin", "multiple of 4 bytes, not 6"],
    "--push a=1 --buffer x=1 --buffer y=empty.bin": ["'y' is empty"],
    "--push a=1 --buffer x=1 --buffer y=cut.npy": ["cut.npy", "promises 8 values"],
    "--push a=1 --buffer x=1 --buffer y=complex.npy": ["complex.npy", "<c8"],
    "--push a=1 --buffer x=1 --buffer y=records.npy": ["records.npy", "tofile"],
    "--push a=1 --buffer x=1 --buffer y=text.csv": ["text.csv", ".npy"],
    "--push a=1 --buffer x=1 --buffer y=text.tsv": ["text.tsv", ".npy"],
    f"{GOOD} --save y=out.csv": ["out.csv", ".npy"],
    "--push a=1 --buffer x=1 --buffer y=zeros": ["zeros:1024"],
    "--push a=1 --buffer x=1 --buffer y=zeros:1000000000": ["1 GiB"],
    f"{GOOD} --groups 0": ["--groups", "'0'"],
    f"{GOOD} --groups 4000000000": ["workgroups in x"],
    f"{GOOD} --spec N=1": ["specialization constant 'N'"],
    f"{GOOD} --entry other": ["other"],
    f"{GOOD} --target-env spv9": ["'spv9'"],
    f"{GOOD} --device gpu": ["gpu", "rtl"],
    f"{GOOD} --config none": ["none"],
    f"{GOOD} --set lanes=3": ["lanes"],
    f"{GOOD} --save y=none/y.npy": ["none/y.npy", "No such file"],
    f"{GOOD} --save y=saxpy.comp": ["overwrite the input"],
    f"{GOOD} --save y=y.png": ["not an image"],
    f"{GOOD} --save x=a.npy --save y=a.npy": ["two buffers"],
    f"{GOOD} saxpy.comp": ["run together"],
}


@pytest.mark.parametrize("flags", BAD_FLAGS)
def test_flags_and_buffers(saxpy, flags):
    write("odd.bin", bytes(6))
    write("empty.bin", b"")
    write("text.csv", "1,2\n")
    write("text.tsv", "1\t2\n")
    np.save("complex.npy", np.zeros(2, np.complex64))
    np.save("records.npy", np.zeros(2, "f4,i4"))
    np.save("cut.npy", np.zeros(8, np.float32))
    write("cut.npy", Path("cut.npy").read_bytes()[:-4])
    refused(f"run saxpy.comp --save x=out.npy {flags}", says=BAD_FLAGS[flags])


@pytest.mark.parametrize("value", [0.5, -1, 2**32, np.nan])
def test_value_that_an_integer_cannot_hold(value):
    write("a.comp", glsl(BLOCK, "v[0]++;"))
    np.save("v.npy", np.array([1, value]))
    refused("run a.comp --buffer v=v.npy", says=["v.npy", "uint32 cannot hold"])


def test_rows_that_do_not_match_the_elements():
    write("a.comp", glsl(BLOCK.replace("uint", "vec4"), "v[0].x++;"))
    np.save("v.npy", np.zeros((4, 3)))
    refused("run a.comp --buffer v=v.npy", says=["has 4 values", "rows of 3"])


SHADER = f"SHADER compute s GLSL\n{glsl(BLOCK, 'v[0]++;')}END\n"  # lines 2 to 10
BUFFER = "BUFFER b DATA_TYPE uint32 DATA 1 2 END\n"
BIND = "BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0"


def with_pipeline(body, run="RUN p 1 1 1"):
    """The body is on line 14."""
    return f"{SHADER}{BUFFER}PIPELINE compute p\nATTACH s\n{body}\nEND\n{run}"


BAD_SCRIPTS = {
    "command": ("\nBUFER b", 3, "'BUFER'"),
    "type": ("BUFFER b DATA_TYPE vec5<float> DATA END", 2, "vec5<float>"),
    "number": ("BUFFER b DATA_TYPE float DATA\n1\n2,5\nEND", 4, "'2,5'"),
    "range": ("BUFFER b DATA_TYPE uint8 DATA\n256 END", 3, "uint8 cannot hold the value 256"),
    "partial item": ("BUFFER b DATA_TYPE vec2<float> DATA 1 2 3 END", 2, "multiple of 2"),
    "huge": ("BUFFER b DATA_TYPE vec4<float> SIZE 1000000000 FILL 0", 2, "1 GiB"),
    "file": ("BUFFER b DATA_TYPE float SIZE 1 FILE BINARY none.bin", 2, "none.bin"),
    "file size": ("BUFFER b DATA_TYPE float SIZE 1 FILE BINARY a.amber", 2, "needs 4 bytes"),
    "twice": (BUFFER + BUFFER, 3, "already a buffer 'b'"),
    "data end": ("BUFFER b DATA_TYPE float DATA\n1 2", 2, "no END"),
    "shader end": (SHADER.replace("END\n", ""), 2, "no END"),
    "virtual": (
        "VIRTUAL_FILE a.h\n\nint int;\nEND\n"
        + with_pipeline(BIND).replace(BLOCK, '#include "a.h"'),
        4,
        "syntax error",
    ),
    "glsl": (with_pipeline(BIND).replace("v[0]++", "oops++"), 8, "'oops'"),
    "unbound": (with_pipeline(""), 12, "'v' at set 0, binding 0"),
    "kind": (with_pipeline(BIND.replace("storage", "uniform")), 14, "storage buffer"),
    "name": (with_pipeline(BIND.replace(" b ", " c ")), 14, "no buffer 'c'"),
    "outside": (with_pipeline(f"{BIND} DESCRIPTOR_RANGE 12"), 14, "8 bytes"),
    "alignment": (with_pipeline(f"{BIND} DESCRIPTOR_OFFSET 4"), 14, "multiples of"),
    "extra word": (with_pipeline(f"{BIND} 1"), 14, "end of the line"),
    "groups": (with_pipeline(BIND, "RUN p 1 1"), 16, "workgroups in z"),
    "past the end": (f"{BUFFER}EXPECT b IDX 4 EQ 2 3", 3, "past the 8 bytes"),
    "unlike": (f"{BUFFER}BUFFER c DATA_TYPE float DATA 1 2 END\nCOPY b TO c", 4, "types"),
}


@pytest.mark.parametrize("case", BAD_SCRIPTS)
def test_script(case):
    script, line, cause = BAD_SCRIPTS[case]
    write("a.amber", f"#!amber\n{script}")
    refused("run a.amber", says=[f"a.amber:{line}: error", cause])


def test_buffer_smaller_than_its_block():
    write("a.amber", "#!amber\n" + with_pipeline(BIND).replace("v[]", "v[3]"))
    assert "a.amber:14: warning: 'b' has 8 bytes" in heddle("run a.amber").stderr
    write("a.comp", glsl(BLOCK.replace("v[]", "v[3]"), "v[0]++;"))
    refused("run a.comp --buffer v=1,2", says="takes 3 values, not 2")


@pytest.mark.parametrize("line", ["SHADER miss m GLSL", "DEVICE_FEATURE sparseBinding"])
def test_script_that_needs_what_the_device_lacks(line):
    write("a.amber", f"#!amber\n{line}")
    refused("run a.amber", says=["a.amber:2:", line.split()[1]], status=CANNOT_RUN)


def test_missing_file_command_driver_and_tool(saxpy):
    refused("run none.amber", says=["none.amber", "No such file"])
    refused("walk", says="'walk' is not a command")
    refused("info --device vulkan:none", says="no Vulkan device 'none'", status=CANNOT_RUN)
    refused("compile saxpy.comp", says="glslang", status=CANNOT_RUN, env={"PATH": "/none"})


def test_error_as_json():
    write("a.comp", glsl("", "oops = 1;"))
    result = json.loads(heddle("compile a.comp --json", status=BAD_INPUT).stdout)
    assert (result["ok"], result["error"]["file"], result["error"]["line"]) == (False, "a.comp", 6)


def test_shader_that_never_ends_is_stopped():
    write("a.comp", glsl(BLOCK, "while (v[0] == 0) atomicAdd(v[1], 1);"))
    line = "run a.comp --buffer v=0,0 --max-cycles 10000 --save v=v.npy"
    done = heddle(line, status=WRONG_RESULT)
    assert done.stderr.startswith("a.comp: error: the run passed the limit of 10000 instructions")
    assert done.stdout == "" and not Path("v.npy").exists()


def test_failed_write_keeps_the_old_file(saxpy):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000))

    write("y.bin", b"precious")
    line = "run saxpy.comp --push a=1 --buffer x=zeros:9000 --buffer y=zeros:9000 --save y=y.bin"
    refused(line, says="cannot write y.bin", preexec_fn=limit_file_size)
    assert Path("y.bin").read_bytes() == b"precious"


@pytest.mark.parametrize("suffix", ["comp", "hlsl"])
def test_includes_that_form_a_cycle(suffix):
    start = "#version 450\n" if suffix == "comp" else ""
    write(f"a.{suffix}", start + '#include "a.h"\n' * 3 + "void main() { f(); }\n")
    write("a.h", '#include "b.h"\n')
    write("b.h", '#include "a.h"\nvoid f() {}\n')
    refused(f"compile a.{suffix}", says=["a.h:1:", "includes itself"], timeout=60)
    write("a.h", '#ifndef A\n#define A\n#include "b.h"\n#endif\n')
    heddle(f"compile a.{suffix}")
