"""Halves against NumPy's, bit for bit."""

import numpy as np
import pytest
from spirv import compute, run
from widths import check

F16, F32, U16 = np.float16, np.float32, np.uint16
EDGES = [0, 1, 2, 0x3FF, 0x400, 0x401, 0x1000, 0x3800, 0x3BFF, 0x3C00, 0x3C01, 0x4C00, 0x7BFF]
EDGES += [0x7C00, 0x7C01, 0x7E00]
READ = "float16_t NAME = uint16BitsToFloat16(uint16_t({}));"
BITS = "#define B float16BitsToUint16\n"

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def bits(values):
    return np.where(np.isnan(values), 0x7E00, values.astype(F16).view(U16))


def test_arithmetic_on_every_half():
    """Half of the second operands have few digits, which makes ties common."""
    pick = np.random.default_rng(1)
    edges = np.array(EDGES + [edge | 0x8000 for edge in EDGES], U16)
    others = pick.integers(0, 2**16, 2**16, U16) & pick.choice([0xFFFF, 0xFE00], 2**16).astype(U16)
    x = np.concatenate([np.repeat(edges, len(edges)), np.arange(2**16, dtype=U16)]).view(F16)
    y = np.concatenate([np.tile(edges, len(edges)), others]).view(F16)
    cases = {
        "B(x + y)": bits(x + y),
        "B(x * y)": bits(x * y),
        "B((x - y) * y + x)": bits((x - y) * y + x),
        "floatBitsToUint(float(x + y))": np.where(
            np.isnan(x + y), 0x7FC00000, (x + y).astype(F32).view(np.uint32)
        ),
        "floatBitsToUint(float(x * y))": np.where(
            np.isnan(x * y), 0x7FC00000, (x * y).astype(F32).view(np.uint32)
        ),
        "B(degrees(x))": bits(x * F16(180 / np.pi)),
        "B(floor(x))": bits(np.floor(x)),
        "B(-abs(x))": x.view(U16) | 0x8000,
        "B(y < 1.0hf ? x : y * y)": np.where(y < 1, x.view(U16), bits(y * y)),
        "int(x <= y) + 2 * int(isnan(x)) + 4 * int(isinf(x * y))": (x <= y)
        + 2 * np.isnan(x)
        + 4 * np.isinf(x * y),
        "B(float16_t(int16_t(B(x))) + y)": bits(x.view(np.int16).astype(F16) + y),
    }
    check(READ, cases, x.view(U16), y.view(U16), declarations=BITS)


def test_loops_and_arrays_keep_every_bit():
    x = np.array((EDGES + [0xFD55, 0x8001, 0x4248, 0xC0F1] * 4) * 2, U16).view(F16)
    turns = np.arange(64) // 32 * 3
    prelude = """float16_t sum = x, kept[5];
        for (uint k = 0; k < uint(B(y)); k++) sum = sum * 0.75hf + x;
        for (uint k = 0; k <= uint(B(y)); k++) kept[k] = k == 1 ? sum : x;"""
    total = x
    for _ in range(3):
        total = total * F16(0.75) + x
    cases = {
        "B(sum)": np.where(turns, bits(total), x.view(U16)),
        "B(kept[B(y)])": x.view(U16),
        "B(kept[B(y) & 1])": np.where(turns, bits(total), x.view(U16)),
    }
    check(READ, cases, x.view(U16), turns, declarations=BITS, prelude=prelude)


def near_halves():
    """Floats at, beside and half-way between halves."""
    halves = np.arange(0, 0x7C00, 61, dtype=U16)
    halves[1:5] = [1, 0x3FF, 0x400, 0x7BFF]
    low = halves.view(F16).astype(F32)
    high = np.minimum((halves + 1).view(F16).astype(F32), 65536)
    words = np.concatenate([low, (low + high) / 2]).view(np.uint32)
    words = np.concatenate([[0x7F800000, 0x7F7FFFFF, 0x7FC00000], words, words + 1, words[1:] - 1])
    return np.resize(np.concatenate([words, words | 2**31]), 6272).astype(np.uint32).view(F32)


def test_floats_round_to_the_nearest():
    x = near_halves()
    cases = {"B(float16_t(x))": bits(x), "B(float16_t(x) * 0.5hf)": bits(x.astype(F16) * F16(0.5))}
    check("float NAME = uintBitsToFloat(uint({}));", cases, x.view(np.uint32), declarations=BITS)


def test_a_store_may_round_toward_zero():
    source = compute(
        """%number = OpBitcast %float %x
        %rounded = OpFConvert %half %number
        %own = OpIAdd %uint %i %i
        %place = OpAccessChain %half_pointer %out %u0 %own
        OpStore %place %rounded
        %read = OpLoad %half %place
        %back = OpFConvert %float %read
        %y = OpBitcast %uint %back""",
        size=64,
        caps="OpCapability StorageBuffer16BitAccess",
        notes="""OpDecorate %halves ArrayStride 2
        OpDecorate %Out Block
        OpMemberDecorate %Out 0 Offset 0
        OpDecorate %out DescriptorSet 0
        OpDecorate %out Binding 0
        OpDecorate %rounded FPRoundingMode RTZ""",
        types="""%half = OpTypeFloat 16
        %halves = OpTypeRuntimeArray %half
        %Out = OpTypeStruct %halves
        %out_pointer = OpTypePointer StorageBuffer %Out
        %half_pointer = OpTypePointer StorageBuffer %half
        %out = OpVariable %out_pointer StorageBuffer""",
    )
    x = near_halves()
    nearest = x.astype(F16)
    expected = (nearest.view(U16) - (np.abs(nearest) > np.abs(x))).view(F16).astype(F32)
    np.testing.assert_array_equal(run(source, x, f"--groups {len(x) // 64}"), expected)
