"""`heddle compile`, `asm`, `disasm`, `info`, and the help."""

import json
import struct
import subprocess
from pathlib import Path

import pytest
from command import EXAMPLES, glsl, heddle, printed, report, write

INPUTS = "--push a=2 --buffer x=1,2 --buffer y=10,20"


@pytest.mark.parametrize("output", ["a.hbin", "a.hasm", "a.spv", "no-extension"])
def test_compiled_forms_run_like_their_source(saxpy, output):
    heddle(f"compile saxpy.comp -o {output}")
    assert printed("y", f"run {output} {INPUTS}") == [12, 24]


@pytest.mark.parametrize("minor", range(7))
def test_every_spirv_version_as_binary_and_as_text(saxpy, minor):
    heddle(f"compile saxpy.comp --target-env spv1.{minor} -o a.spv")
    assert Path("a.spv").read_bytes()[4:8] == bytes([0, minor, 1, 0])
    subprocess.run(["spirv-dis", "a.spv", "-o", "a.spvasm"], check=True)
    assert heddle("compile a.spv").stdout == heddle("compile a.spvasm").stdout
    assert printed("y", f"run a.spvasm {INPUTS}") == [12, 24]


def test_module_newer_than_the_validator(saxpy):
    heddle("compile saxpy.comp -o a.spv")
    glsl_450, slang = struct.pack("3I", 0x30003, 2, 450), struct.pack("3I", 0x30003, 11, 1)
    module = Path("a.spv").read_bytes()
    assert glsl_450 in module
    write("a.spv", module.replace(glsl_450, slang))
    assert printed("y", f"run a.spv {INPUTS}") == [12, 24]


def test_assembly_and_binary_round_trip(saxpy):
    heddle("compile saxpy.comp -o compiled.hbin")
    heddle("disasm compiled.hbin -o again.hasm")
    heddle("asm again.hasm")
    assert Path("again.hbin").read_bytes() == Path("compiled.hbin").read_bytes()
    assert report("disasm again.hbin")["asm"] == heddle("compile saxpy.comp").stdout


def test_machine_code_keeps_padded_and_nested_types():
    block = """struct Body { vec3 at; int id; mat2 turn; };
        layout(binding = 3, std140) buffer World { uint count; Body body[]; } world;"""
    write("a.comp", glsl(block, "world.body[1].id = int(world.body[0].turn[1][0] + world.count);"))
    heddle("compile a.comp -o a.hasm")
    inputs = "--buffer count=100 --buffer world.body=range:2"
    expected = [*range(11), 106, *range(12, 16)]
    assert printed("body", f"run a.comp {inputs}") == expected
    assert printed("body", f"run a.hasm {inputs}") == expected


def test_assembly_without_types_takes_those_of_its_input():
    text = (EXAMPLES / "squares.hasm").read_text()
    write("a.hasm", text.replace(".interface", "; .interface"))
    assert printed("squares", "run a.hasm --buffer 0.0=zeros:32")[31] == 961


def test_source_lines():
    write("a.comp", glsl("layout(binding = 0) buffer B { uint o[]; };", "o[i] = 1;"))
    (store,) = [line for line in heddle("compile -g a.comp").stdout.splitlines() if "store" in line]
    assert store.endswith("@6")


def test_reflection(saxpy):
    reflection = json.loads(heddle("compile saxpy.comp --emit reflection").stdout)
    assert reflection["workgroup_size"] == [64, 1, 1]
    assert len(reflection["bindings"]) == 2
    assert report("compile saxpy.comp --emit reflection") == reflection


def test_ir_and_print_after(saxpy):
    done = heddle("compile saxpy.comp --emit ir --print-after input")
    assert "fadd" in done.stderr and len(done.stdout) > 0
    assert done.stdout not in done.stderr


def test_statistics_follow_specialization():
    declarations = """layout(constant_id = 7) const uint N = 16; shared uint s[N];
        layout(binding = 0) buffer B { uint o[]; };"""
    write("a.comp", glsl(declarations, "s[o[0]] = i; barrier(); o[1] = s[o[2]];", 64))
    assert report("compile a.comp --stats")["statistics"]["shared_bytes"] == 64
    assert report("compile a.comp --stats --spec 7=256")["statistics"]["shared_bytes"] == 1024
    assert heddle("compile a.comp --stats").stdout.startswith("instructions")


def test_info_follows_flags_and_environment():
    default = report("info", env={"HEDDLE_DEVICE": "rtl"})
    assert (default["device"], default["lanes"], default["subgroup_size"]) == ("rtl", 16, 32)
    assert report("info --set lanes=4")["lanes"] == 4
    assert "llvmpipe" in heddle("info", env={"HEDDLE_DEVICE": "vulkan:lavapipe"}).stdout
