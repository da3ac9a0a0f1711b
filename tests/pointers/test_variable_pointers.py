"""Pointers into storage buffers and shared memory, as data. HEDDLE_SEEDS=FIRST:END picks others."""

import os

import numpy as np
import pytest
from command import heddle, printed, write
from random_pointers import LANES, OWN, Program
from spirv import compute, ir_of, lines_with, run

SEEDS = range(*map(int, os.environ.get("HEDDLE_SEEDS", "0:3").split(":")))
SETTINGS = ["", "--no-optimize", "--set descriptor_unit=0"]
CAPABILITY = "OpCapability VariablePointers"


def binding(name, number):
    return f"OpDecorate %{name} DescriptorSet 0\nOpDecorate %{name} Binding {number}\n"


OTHERS = {
    "caps": CAPABILITY,
    "notes": binding("other", 1) + binding("third", 2),
    "types": """%other = OpVariable %data_pointer StorageBuffer
        %third = OpVariable %data_pointer StorageBuffer
        %null = OpConstantNull %word_pointer""",
}
IS_ODD = "%bit = OpBitwiseAnd %uint %i %u1\n%odd = OpIEqual %bool %bit %u1\n"


@pytest.mark.parametrize("kind", ["StorageBuffer", "Workgroup"])
@pytest.mark.parametrize("seed", SEEDS)
def test_random_program_matches_its_model(seed, kind):
    program = Program(seed, kind)
    write("a.spvasm", program.source())
    write("in.bin", program.inputs.tobytes())
    line = "run a.spvasm --target-env spv1.4 --validate-ir --buffer 0.0=in.bin"
    if kind == "StorageBuffer":
        line += "".join(f" --buffer 0.{n}=zeros:{LANES * OWN}" for n in (1, 2, 3))
    assert printed("0.0", line, *SETTINGS[seed % 3].split()) == program.sum.lanes.tolist()


def test_each_buffer_keeps_its_own_bounds():
    source = compute(
        f"""{IS_ODD}
        %p = OpSelect %data_pointer %odd %other %third
        %word = OpAccessChain %word_pointer %p %u0 %x
        %y = OpLoad %uint %word""",
        size=6,
        **OTHERS,
    )
    buffers = {"0.1": np.uint32([10, 11]), "0.2": np.uint32([20, 21, 22, 23])}
    assert run(source, [1, 1, 3, 3, 4, 0], **buffers).tolist() == [21, 11, 23, 0, 0, 10]


@pytest.mark.parametrize("other", ["%mine", "%null"])
def test_null_reads_zero_and_writes_nothing(other):
    source = compute(
        f"""{IS_ODD}
        %p = OpSelect %word_pointer %odd {other} %null
        %old = OpLoad %uint %p
        OpStore %p %u99
        %first = OpAccessChain %word_pointer %data %u0 %u0
        %unharmed = OpLoad %uint %first
        %y = OpIAdd %uint %old %unharmed""",
        size=2,
        **OTHERS,
    )
    assert run(source, [5, 7]).tolist() == [5, 12 if other == "%mine" else 5]


def test_an_access_branches_only_to_the_buffers_that_can_reach_it():
    source = compute(
        f"""{IS_ODD}
        %near = OpAccessChain %word_pointer %other %u0 %u0
        %far = OpAccessChain %word_pointer %other %u0 %x
        %elsewhere = OpAccessChain %word_pointer %third %u0 %x
        %p = OpSelect %word_pointer %odd %near %far
        %q = OpSelect %word_pointer %odd %elsewhere %null
        %y = OpLoad %uint %p
        OpStore %q %y""",
        size=2,
        **OTHERS,
    )
    ir = ir_of(source)
    assert not lines_with("if", ir)
    assert len(lines_with("load", ir)) == len(lines_with("store", ir)) == 2


@pytest.mark.parametrize("storage", ["Private", "Function"])
def test_a_variable_may_start_as_a_pointer_to_another(storage):
    variable = f"%holder = OpVariable %holder_type {storage} %other"
    types = f"{OTHERS['types']}\n%holder_type = OpTypePointer {storage} %data_pointer\n"
    source = compute(
        """%p = OpLoad %data_pointer %holder
        %word = OpAccessChain %word_pointer %p %u0 %x
        %y = OpLoad %uint %word""",
        **OTHERS | {"types": types + (variable if storage == "Private" else "")},
        local=variable if storage == "Function" else "",
    )
    assert run(source, [1], **{"0.1": np.uint32([10, 11])}).tolist() == [11]


def test_a_difference_without_a_stride_takes_that_of_the_array():
    source = compute(
        """%far = OpAccessChain %word_pointer %data %u0 %x
        %y = OpPtrDiff %uint %far %mine""",
        caps=CAPABILITY,
    )
    source = source.replace('"main" %id', '"main" %id %data')
    write("a.spvasm", source.replace("Stride 4", "Stride 8"))
    heddle("run a.spvasm --target-env spv1.4 --buffer 0.0=6,0 --save 0.0=out.bin")
    assert np.fromfile("out.bin", np.uint32)[0] == 6
