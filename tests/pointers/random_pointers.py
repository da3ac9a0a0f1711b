"""Random SPIR-V that moves pointers about in every way, beside a model of what it computes.

Each invocation keeps to its own few words of every array, so there are no races.
"""

import random
from dataclasses import dataclass

import numpy as np
from spirv import compute

LANES, OWN = 40, 4
LANE = np.arange(LANES)
ARRAYS = 4
HELD = 3  # pointers in the local array

TYPES = """
    %row = OpTypeArray %uint %u{words}
    %pointer = OpTypePointer {kind} %uint
    %pointer_variable = OpTypePointer Function %pointer
    %private_variable = OpTypePointer Private %pointer
    %kept = OpVariable %private_variable Private
    %pointers = OpTypeArray %pointer %u{held}
    %pointers_variable = OpTypePointer Function %pointers
    %null = OpConstantNull %pointer
    %chooser = OpTypeFunction %pointer %bool %pointer %pointer_variable"""
# The last two arrays are the elements of one binding.
BUFFERS = """
    %Row = OpTypeStruct %row
    %Rows = OpTypeArray %Row %u2
    %row_pointer = OpTypePointer StorageBuffer %Row
    %rows_pointer = OpTypePointer StorageBuffer %Rows
    %a0 = OpVariable %row_pointer StorageBuffer
    %a1 = OpVariable %row_pointer StorageBuffer
    %a2 = OpVariable %rows_pointer StorageBuffer"""
BUFFER_NOTES = """
    OpDecorate %row ArrayStride 4
    OpDecorate %pointer ArrayStride 4
    OpDecorate %Row Block
    OpMemberDecorate %Row 0 Offset 0
""" + "".join(
    f"OpDecorate %a{n} DescriptorSet 0\nOpDecorate %a{n} Binding {n + 1}\n" for n in range(3)
)
SHARED = """
    %rows = OpTypeArray %row %u2
    %row_pointer = OpTypePointer Workgroup %row
    %rows_pointer = OpTypePointer Workgroup %rows
    %a0 = OpVariable %row_pointer Workgroup
    %a1 = OpVariable %row_pointer Workgroup
    %a2 = OpVariable %rows_pointer Workgroup"""
CHOOSE = """
    %choose = OpFunction %pointer None %chooser
    %wanted = OpFunctionParameter %bool
    %direct = OpFunctionParameter %pointer
    %indirect = OpFunctionParameter %pointer_variable
    %start = OpLabel
    OpSelectionMerge %otherwise None
    OpBranchConditional %wanted %early %otherwise
    %early = OpLabel
    OpReturnValue %direct
    %otherwise = OpLabel
    %loaded = OpLoad %pointer %indirect
    OpReturnValue %loaded
    OpFunctionEnd"""


@dataclass
class Value:
    """An id, and what each lane holds. A pointer is OWN times its array, plus its word."""

    name: str
    lanes: np.ndarray


class Program:
    def __init__(self, seed, kind):
        self.random, self.kind = random.Random(seed), kind
        self.lines, self.count = [], 0
        self.inputs = np.random.default_rng(seed).integers(0, 2**32, LANES, np.uint32)
        self.memory = np.zeros((LANES, ARRAYS * OWN), np.uint32)
        self.sum = Value("%x", self.inputs)
        self.first = self.op(f"OpIMul %uint %i %u{OWN}")
        for place in range(ARRAYS * OWN):
            self.store(self.fixed(place))
            self.mix("%i", LANE)
        self.pointers = [self.take() for _ in range(3)]
        steps = [self.take, self.select, self.phi, self.call, self.step, self.swap_in_loop]
        steps += [self.through_array, self.through_private]
        for _ in range(14):
            self.pointers.append(self.random.choice(steps)())
            self.random.choice([self.load, self.store, self.add, self.compare])(self.pointers[-1])
        for place in range(ARRAYS * OWN):
            self.load(self.fixed(place))

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def op(self, text):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def any(self):
        return self.random.choice(self.pointers)

    def bits(self, count):
        shift = self.random.randrange(30)
        name = self.op(f"OpBitFieldUExtract %uint %x %u{shift} %u{count}")
        return Value(name, (self.inputs >> shift).astype(int) % 2**count)

    def condition(self):
        bit = self.bits(1)
        return Value(self.op(f"OpINotEqual %bool {bit.name} %u0"), bit.lanes == 1)

    def point(self, variable, word):
        index = self.op(f"OpIAdd %uint {self.first} {word}")
        member = "%u0" if self.kind == "StorageBuffer" else ""
        return self.op(f"OpAccessChain %pointer {variable} {member} {index}")

    def fixed(self, place):
        array, word = divmod(place, OWN)
        variable = f"%a{array}" if array < 2 else f"%a2 %u{array - 2}"
        return Value(self.point(variable, f"%u{word}"), np.full(LANES, place))

    def take(self):
        if self.random.random() < 0.6:
            return self.fixed(self.random.randrange(ARRAYS * OWN))
        element, word = self.bits(1), self.bits(2)
        name = self.point(f"%a2 {element.name}", word.name)
        return Value(name, (2 + element.lanes) * OWN + word.lanes)

    def choice(self, make, yes=None, no=None):
        condition, yes, no = self.condition(), yes or self.any(), no or self.any()
        name = make(condition.name, yes.name, no.name)
        return Value(name, np.where(condition.lanes, yes.lanes, no.lanes))

    def make_select(self, condition, yes, no):
        return self.op(f"OpSelect %pointer {condition} {yes} {no}")

    def select(self):
        return self.choice(self.make_select)

    def phi(self):
        def make(condition, yes, no):
            left, right, merge = self.name(), self.name(), self.name()
            self.lines.append(
                f"""OpSelectionMerge {merge} None
                OpBranchConditional {condition} {left} {right}
                {left} = OpLabel\nOpBranch {merge}
                {right} = OpLabel\nOpBranch {merge}
                {merge} = OpLabel"""
            )
            return self.op(f"OpPhi %pointer {yes} {left} {no} {right}")

        return self.choice(make)

    def call(self):
        def make(condition, yes, no):
            self.lines.append(f"OpStore %one {no}")
            return self.op(f"OpFunctionCall %pointer %choose {condition} {yes} %one")

        return self.choice(make)

    def step(self):
        """From one word of either of two arrays to another, forward or back."""
        start, word = self.random.randrange(OWN), self.bits(2)
        self.pointers += [self.fixed(n * OWN + start) for n in self.random.sample(range(ARRAYS), 2)]
        base = self.choice(self.make_select, *self.pointers[-2:])
        distance = self.op(f"OpISub %uint {word.name} %u{start}")
        name = self.op(f"OpPtrAccessChain %pointer {base.name} {distance}")
        self.mix(self.op(f"OpPtrDiff %uint {name} {base.name}"), word.lanes - start)
        return Value(name, base.lanes - start + word.lanes)

    def swap_in_loop(self):
        a, b, trips = self.any(), self.any(), self.bits(2)
        before, head, latch, merge, p, q, n, after, more = (self.name() for _ in range(9))
        self.lines.append(
            f"""OpBranch {before}\n{before} = OpLabel\nOpBranch {head}
            {head} = OpLabel
            {p} = OpPhi %pointer {a.name} {before} {q} {latch}
            {q} = OpPhi %pointer {b.name} {before} {p} {latch}
            {n} = OpPhi %uint %u0 {before} {after} {latch}
            {more} = OpULessThan %bool {n} {trips.name}
            OpLoopMerge {merge} {latch} None
            OpBranchConditional {more} {latch} {merge}
            {latch} = OpLabel
            {after} = OpIAdd %uint {n} %u1
            OpBranch {head}
            {merge} = OpLabel"""
        )
        return Value(p, np.where(trips.lanes % 2, b.lanes, a.lanes))

    def through_array(self):
        held, index = [self.any() for _ in range(HELD)], self.bits(1)
        whole = self.op(f"OpCompositeConstruct %pointers {' '.join(p.name for p in held)}")
        self.lines.append(f"OpStore %held {whole}")
        element = self.op(f"OpAccessChain %pointer_variable %held {index.name}")
        name = self.op(f"OpLoad %pointer {element}")
        return Value(name, np.where(index.lanes, held[1].lanes, held[0].lanes))

    def through_private(self):
        pointer = self.any()
        self.lines.append(f"OpStore %kept {pointer.name}")
        return Value(self.op("OpLoad %pointer %kept"), pointer.lanes)

    def mix(self, name, lanes):
        scaled = self.op(f"OpIMul %uint {self.sum.name} %u31")
        total = self.sum.lanes * np.uint32(31) + lanes.astype(np.uint32)
        self.sum = Value(self.op(f"OpIAdd %uint {scaled} {name}"), total)

    def load(self, pointer):
        self.mix(self.op(f"OpLoad %uint {pointer.name}"), self.memory[LANE, pointer.lanes])

    def store(self, pointer):
        self.lines.append(f"OpStore {pointer.name} {self.sum.name}")
        self.memory[LANE, pointer.lanes] = self.sum.lanes

    def add(self, pointer):
        old = self.memory[LANE, pointer.lanes]
        self.memory[LANE, pointer.lanes] += self.inputs
        self.mix(self.op(f"OpAtomicIAdd %uint {pointer.name} %u2 %u0 %x"), old)

    def compare(self, pointer):
        other = self.any()
        equal = self.op(f"OpPtrEqual %bool {pointer.name} {other.name}")
        self.mix(self.op(f"OpSelect %uint {equal} %u1 %u0"), pointer.lanes == other.lanes)
        is_set = self.op(f"OpPtrNotEqual %bool {pointer.name} %null")
        self.mix(self.op(f"OpSelect %uint {is_set} %u1 %u0"), np.ones(LANES))

    def source(self):
        in_buffers = self.kind == "StorageBuffer"
        types = TYPES.format(words=LANES * OWN, kind=self.kind, held=HELD)
        return compute(
            "\n".join([*self.lines, f"%y = OpCopyObject %uint {self.sum.name}"]),
            size=LANES,
            caps="OpCapability VariablePointers",
            notes=BUFFER_NOTES if in_buffers else "",
            types=types + (BUFFERS if in_buffers else SHARED),
            local="%one = OpVariable %pointer_variable Function\n"
            "%held = OpVariable %pointers_variable Function",
            after=CHOOSE,
        ).replace('"main" %id', '"main" %id %data %kept %a0 %a1 %a2')
