"""Integers of 8, 16 and 64 bits against Python's."""

import random

import numpy as np
import pytest
from spirv import compute, run
from widths import check, shader

COUNT = 2048
TYPES = [(bits, signed) for bits in (8, 16, 64) for signed in (False, True)]


def name_of(bits, signed):
    return f"{'' if signed else 'u'}int{bits}_t"


def wrap(value, bits, signed):
    return (value + (signed << bits - 1)) % 2**bits - (signed << bits - 1)


def operands(bits, signed):
    """Pairs of edges, numbers of every length, and the neighbours of multiples. No y is 0."""
    pick = random.Random(bits)
    powers = [2**n for n in (0, 1, bits // 2 - 1, bits // 2, bits - 1)]
    edges = sorted({sign * (p + d) for p in powers for d in (-1, 0, 1) for sign in (1, -1)})
    pairs = [(x, y) for x in edges for y in edges]
    while len(pairs) < COUNT:
        x, y = (pick.getrandbits(pick.choice([bits, pick.randint(1, bits)])) or 1 for _ in "xy")
        pairs += [(x, y), (-x, y), (x // y * y, y), (x // y * y - 1, y)]
    return [(wrap(x, bits, signed), wrap(y, bits, signed) or 1) for x, y in pairs[:COUNT]]


def quotient(x, y):
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


def nearest_float(x):
    """Its bits. Going through a double would round twice."""
    return int(np.float32(np.longdouble(np.uint64(abs(x)))).view(np.uint32)) | (x < 0) << 31


@pytest.mark.parametrize(("bits", "signed"), TYPES)
def test_arithmetic(bits, signed):
    def fit(value):
        return wrap(value, bits, signed)

    big = fit(0x8F3A_59C1_D2E4_7B65 >> 64 - bits)
    cases = {
        "x + y": lambda x, y: x + y,
        "x - y": lambda x, y: x - y,
        "-x": lambda x, y: -x,
        "x * y": lambda x, y: x * y,
        "x / y": quotient,
        "x % y": lambda x, y: x % y,
        "(x + y) / y": lambda x, y: quotient(fit(x + y), y),
        "x / T(7)": lambda x, y: quotient(x, 7),
        "x % T(10)": lambda x, y: x % 10,
        "x / T(16)": lambda x, y: quotient(x, 16),
        f"x / T({big % 2**64}ul)": lambda x, y: quotient(x, big),
        "x << (y & T(BITS - 1))": lambda x, y: x << y % bits,
        "(x + y) >> (y & T(BITS - 1))": lambda x, y: fit(x + y) >> y % bits,
        "(x << BITS / 2) ^ (x >> BITS - 3) ^ (y >> 1)": lambda x, y: (
            fit(x << bits // 2) ^ x >> bits - 3 ^ y >> 1
        ),
        "(~x & y | x & T(5)) >> 1": lambda x, y: (~x & y | x & 5) >> 1,
        "min(x * y, y) - max(x, -y)": lambda x, y: min(fit(x * y), y) - max(x, fit(-y)),
        "(x < y ? x - y : y >> 1) >> 1": lambda x, y: (fit(x - y) if x < y else y >> 1) >> 1,
        "int(x + y == T(-1)) + 2 * int(x >= y) + 4 * int(-x != y)": lambda x, y: (
            (fit(x + y) == fit(-1)) + 2 * (x >= y) + 4 * (fit(-x) != y)
        ),
        "turns(x, y)": lambda x, y: sum(fit(x * k) >> 1 for k in range(y & 3)),
    }
    if signed:
        cases["abs(x) / T(2) + sign(y)"] = lambda x, y: quotient(fit(abs(x)), 2) + (y > 0) - (y < 0)
    pairs = operands(bits, signed)
    expected = {f"T({k})": [fit(f(*p)) % 2**64 for p in pairs] for k, f in cases.items()}
    expected["floatBitsToUint(float(x))"] = [nearest_float(x) for x, _ in pairs]
    expected["int64_t(int8_t(x)) * int(y)"] = [
        wrap(x, 8, True) * wrap(y, 32, True) % 2**64 for x, y in pairs
    ]
    expected["uint64_t(uint(x)) / (uint64_t(y) | 1)"] = [
        x % 2**32 // (y % 2**64 | 1) for x, y in pairs
    ]
    declarations = f"""#define T {name_of(bits, signed)}
        #define BITS {bits}
        T turns(T x, T y) {{
            T sum = T(0);
            for (T k = T(0); k < (y & T(3)); k++) sum += x * k >> 1;
            return sum;
        }}\n"""
    words = [[value % 2**64 for value in column] for column in zip(*pairs, strict=True)]
    check("T NAME = T({});", expected, *np.array(words, np.uint64), declarations=declarations)


def test_floats_become_long_integers():
    pick = np.random.default_rng(3)
    values = (np.exp2(pick.uniform(-2, 66, 512)) * pick.choice([-1, 1], 512)).astype(np.float32)
    values[:9] = [0, np.inf, -np.inf, np.nan, 2**63, -(2**63), 2**64, 2**32, 2**64 - 2**40]
    whole = [int(v) for v in np.nan_to_num(values)]
    cases = {
        "uint64_t(x)": [min(max(v, 0), 2**64 - 1) for v in whole],
        "int64_t(x)": [min(max(v, -(2**63)), 2**63 - 1) % 2**64 for v in whole],
    }
    check("float NAME = uintBitsToFloat(uint({}));", cases, values.view(np.uint32))


def test_casts_regroup_bits():
    x = np.random.default_rng(4).integers(0, 2**64, 64, np.uint64)
    shorts, octets = x.view(np.uint16).reshape(-1, 4), x.view(np.uint8).reshape(-1, 8)
    cases = {
        "pack64(unpack16(x).wzyx + uint16_t(9))": (shorts[:, ::-1] + 9)
        .copy()
        .view(np.uint64)[:, 0],
        "pack32(unpack8(unpack32(x).y).yzwx)": octets[:, [5, 6, 7, 4]].copy().view(np.uint32)[:, 0],
        "unpack8(int(x)).y": octets[:, 1].astype(np.int8).astype(np.uint64),
        "pack16(unpack8(uint16_t(x >> 8)).yx) >> 4": octets[:, [2, 1]].copy().view(np.uint16)[:, 0]
        >> 4,
    }
    check("uint64_t NAME = {};", cases, x)


def test_switch_and_specialization_keep_all_bits():
    source = compute(
        """%wide = OpUConvert %ulong %x
        %selector = OpShiftLeftLogical %ulong %wide %u31
        OpSelectionMerge %done None
        OpSwitch %selector %done 0x100000000 %high 0 %zero
        %high = OpLabel\nOpBranch %done
        %zero = OpLabel\nOpBranch %done
        %done = OpLabel
        %y = OpPhi %uint %u9 %entry %low %high %u1 %zero""",
        size=4,
        caps="OpCapability Int64",
        notes="OpDecorate %given SpecId 0",
        types="""%ulong = OpTypeInt 64 0
        %given = OpSpecConstant %ulong 1
        %top = OpSpecConstantOp %ulong ShiftRightLogical %given %u40
        %low = OpSpecConstantOp %uint UConvert %top""",
    )
    flags = f"--spec 0={77 << 40} --target-env spv1.4"
    assert list(run(source.replace('"main" %id', '"main" %id %data'), range(4), flags)) == [
        1,
        9,
        77,
        9,
    ]


@pytest.mark.parametrize("opcode", ["SDot", "UDot", "SUDotAccSat", "UDotAccSat"])
def test_dot_products_of_packed_bytes(opcode):
    x = np.random.default_rng(5).integers(0, 2**32, 64, np.uint32)
    x[:4] = [2**32 - 1, 2**31 - 1, 2**31, 0x80808080]
    saturates = "AccSat" in opcode
    source = compute(
        f"%y = Op{opcode} %uint %x %x {'%x' * saturates} PackedVectorFormat4x8Bit",
        size=64,
        caps="OpCapability DotProduct\nOpCapability DotProductInput4x8BitPacked\n"
        'OpExtension "SPV_KHR_integer_dot_product"',
    )
    first = x.view(np.uint8 if opcode[0] == "U" else np.int8).astype(int)
    second = x.view(np.int8 if opcode == "SDot" else np.uint8).astype(int)
    sums = (first * second).reshape(-1, 4).sum(1)
    if saturates:
        kind = np.uint32 if opcode[0] == "U" else np.int32
        sums = np.clip(sums + x.view(kind), np.iinfo(kind).min, np.iinfo(kind).max)
    assert list(run(source, x)) == list(sums % 2**32)


@pytest.mark.parametrize("kind", [np.int8, np.uint16, np.int64])
def test_subgroup_operations(kind):
    limits = np.iinfo(kind)
    x = np.random.default_rng(6).integers(limits.min, limits.max, 32, kind)
    source = shader(
        f"layout(binding = 0) buffer D {{ {kind.__name__}_t d[][32]; }};",
        """d[1][i] = subgroupInclusiveAdd(d[0][i]);
        d[2][i] = subgroupExclusiveMin(d[0][i]) >> 1;
        d[3][i] = subgroupShuffleXor(d[0][i], 5) >> 1;
        if (i % 3 == 1) d[4][i] = subgroupMax(d[0][i]) ^ subgroupBroadcastFirst(d[0][i]);""",
    )
    found = run(source, np.array([x, *np.zeros((4, 32), kind)]))
    assert list(found[1]) == list(np.cumsum(x, dtype=kind))
    assert list(found[2]) == [limits.max >> 1, *np.minimum.accumulate(x)[:-1] >> 1]
    assert list(found[3]) == list(x[np.arange(32) ^ 5] >> 1)
    assert list(found[4]) == [x[1::3].max() ^ x[1] if i % 3 == 1 else 0 for i in range(32)]
