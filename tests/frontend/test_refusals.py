"""Modules that break a rule, need a missing feature or pass a limit. Each gets one message that
gives the place and the cause, from the front end itself: the SPIR-V validator is off."""

import re
import subprocess

import pytest
from command import COMMAND, heddle, write
from spirv import compute, module

COPY = "%y = OpCopyObject %uint %x"


def assemble(source):
    write("a.spvasm", source)
    subprocess.run(["spirv-as", "a.spvasm", "-o", "a.spv"], check=True)


def message_for(source):
    assemble(source)
    done = subprocess.run(
        [COMMAND, "compile", "a.spv", "--no-validate", "--emit", "ir"],
        capture_output=True,
        text=True,
    )
    assert done.returncode in (2, 3) and done.stdout == "", done.stderr
    assert done.stderr.count("\n") == 1, done.stderr
    return done.stderr


@pytest.mark.parametrize(
    "name",
    [
        "RayTracingKHR",
        "RayQueryKHR",
        "MeshShadingEXT",
        "Kernel",
        "Addresses",
        "Linkage",
        "Int64Atomics",
    ],
)
def test_capability_is_refused_by_name(name):
    assert f"capability {name} " in message_for(compute(COPY, caps=f"OpCapability {name}"))


@pytest.mark.parametrize(
    ("others", "says"),
    [
        ("OpCapability RayQueryKHR", "capability RayQueryKHR is"),
        ('OpExtension "SPV_NV_ray_later"', "the module uses SPV_NV_ray_later"),
        ("", "capability number 54321 is"),
    ],
)
def test_capability_newer_than_the_headers_is_named_by_what_comes_with_it(others, says):
    assert says in message_for(compute(COPY, caps=f"OpCapability !54321\n{others}"))


def test_offset_is_that_of_the_instruction():
    message = message_for(compute("%y = OpFAdd %uint %x %x"))
    listing = subprocess.check_output(["spirv-dis", "--offsets", "a.spv"], text=True)
    offset = int(re.search(r"OpFAdd.*; (0x\w+)", listing)[1], 16)
    assert "OpFAdd" in message and re.search(rf"\b({offset}|{offset:#x})\b", message)


def function(name, body=""):
    return f"""%{name} = OpFunction %void None %action
        %{name}_entry = OpLabel
        {body}
        OpReturn
        OpFunctionEnd\n"""


def call(name):
    return f"%call_{name} = OpFunctionCall %void %{name}\n"


def nested_ifs(depth):
    opened = (
        f"OpSelectionMerge %m{n} None\nOpBranchConditional %c %t{n} %m{n}\n%t{n} = OpLabel"
        for n in range(depth)
    )
    closed = (f"OpBranch %m{n}\n%m{n} = OpLabel" for n in reversed(range(depth)))
    return compute(
        "\n".join(["%c = OpIEqual %bool %x %u1", *opened, "OpStore %mine %u2", *closed, COPY])
    )


def call_chain(depth, calls_each=1):
    def calls(n):
        return "".join(f"%c{n}_{k} = OpFunctionCall %void %g{n + 1}\n" for k in range(calls_each))

    leaf = function(f"g{depth}", "%p = OpAccessChain %word_pointer %data %u0 %u0\nOpStore %p %u1")
    return compute(
        call("g1") + COPY,
        after="".join(function(f"g{n}", calls(n)) for n in range(1, depth)) + leaf,
    )


def type_chain(count, declaration):
    chain = "".join(f"%t{n + 1} = {declaration.format(f'%t{n}')}\n" for n in range(count))
    return compute(COPY, types=f"%t0 = OpTypeStruct\n{chain}")


BUFFER = """%S = OpTypeStruct {}
    %s_pointer = OpTypePointer Uniform %S
    %s = OpVariable %s_pointer Uniform
    %uniform_pointer = OpTypePointer Uniform %uint"""
BOUND = "OpDecorate %s Binding 1\nOpDecorate %S Block\n"
INTO_BUFFER = "%p = OpAccessChain %uniform_pointer %s %u0\n"
BIG = """%big = OpTypeArray %uint %u1000000
    %nulls = OpConstantNull %big
    %big_pointer = OpTypePointer Private %big
    %store = OpVariable %big_pointer Private"""

CASES = {
    "is used before it is defined": compute("%y = OpIAdd %uint %y %x"),
    "is defined twice": compute(f"{COPY}\n%x = OpCopyObject %uint %i"),
    "is a pointer, where a number is needed": compute("%y = OpIAdd %uint %mine %x"),
    "is a single float, where a single integer": compute("%y = OpIAdd %uint %x %f1"),
    "found a single float": compute("%y = OpCopyObject %float %f1"),
    "index 3 is outside": compute("%y = OpCompositeExtract %uint %ids 3"),
    "has no member 1": compute(f"%p = OpAccessChain %word_pointer %data %u1 %i\n{COPY}"),
    "must be a constant": compute(f"%p = OpAccessChain %word_pointer %data %x %i\n{COPY}"),
    "run-time array cannot be used": compute(f"%all = OpLoad %Data %data\n{COPY}"),
    "read-only memory": compute(f"OpStore %id %ids\n{COPY}"),
    "an Offset, ArrayStride or MatrixStride": compute(
        COPY, notes=BOUND, types=BUFFER.format("%uint")
    ),
    "not a multiple of 4": compute(
        COPY, notes=BOUND + "OpMemberDecorate %S 0 Offset 2", types=BUFFER.format("%uint")
    ),
    "has no Binding": compute(
        INTO_BUFFER + COPY, notes="OpMemberDecorate %S 0 Offset 0", types=BUFFER.format("%uint")
    ),
    "the length is 0": compute(COPY, types="%none = OpTypeArray %uint %u0"),
    "workgroup size is missing": module("GLCompute", ""),
    "entry point's interface": compute(COPY).replace('"main" %id', '"main"'),
    "built-in FragCoord has the wrong type": compute(COPY).replace(
        "GlobalInvocationId", "FragCoord"
    ),
    "only in the execution model Fragment": compute(f"%slope = OpDPdx %float %f1\n{COPY}"),
    "execution model MissKHR": module("MissKHR", ""),
    "instruction set OpenCL.std": compute(COPY, caps='%cl = OpExtInstImport "OpenCL.std"'),
    "not a valid width": compute(COPY, types="%tiny = OpTypeFloat 8"),
    "more than one entry point": compute(COPY, head='OpEntryPoint Vertex %main "main"'),
    "recursive": compute(
        call("a") + COPY,
        after=function("a", call("b")) + function("b", "%again = OpFunctionCall %void %a"),
    ),
    "does not dominate": compute(
        call("a") + COPY, after=function("a", "%z = OpCopyObject %uint %x")
    ),
    "in another function": compute(
        call("a") + COPY, after=function("a", "OpBranch %entry\n%dead = OpLabel")
    ),
    "not structured": compute(
        f"OpBranch %again\n%again = OpLabel\nOpBranch %again\n%dead = OpLabel\n{COPY}"
    ),
    "can be used as a value": compute(
        f"%p = OpSelect %big_pointer %true %store %store\n{COPY}", types=BIG
    ),
    "control flow nests deeper": nested_ifs(1100),
    "calls nest deeper": call_chain(300),
    "inlin": call_chain(40, calls_each=2),
    "types nest deeper": type_chain(300, "OpTypeArray {} %u1"),
    "members at all depths": type_chain(40, "OpTypeStruct {0} {0}"),
    "a constant is larger": compute(COPY, types=BIG.replace("1000000", "2000000")),
    "variable is larger": compute(
        COPY, types=BIG.replace("1000000", "2000000000").replace("%nulls", ";")
    ),
    "scalar operations": compute("OpStore %store %nulls\n" * 100 + COPY, types=BIG),
}


@pytest.mark.parametrize("cause", CASES)
def test_refusal(cause):
    message = message_for(CASES[cause])
    assert cause in message


@pytest.mark.parametrize(
    "source",
    [nested_ifs(1023), call_chain(255), type_chain(250, "OpTypeArray {} %u1")],
    ids=["ifs", "calls", "types"],
)
def test_just_inside_a_limit(source):
    assemble(source)
    assert "store" in heddle("compile a.spv --no-validate --validate-ir --emit ir").stdout
