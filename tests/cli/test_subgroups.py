"""Every subgroup operation against a NumPy model, since lavapipe's subgroups are not 32 wide."""

import numpy as np
import pytest
from command import glsl, heddle, write

SIZE, GROUP, GROUPS = 32, 84, 2  # so each workgroup ends with part of a subgroup
CORES = {32: "--device check", 16: "--set lanes=8", 8: "--set lanes=4"}  # by subgroup size
UNTOUCHED = 0xDEADBEEF
EXTENSIONS = "".join(
    f"#extension GL_KHR_shader_subgroup_{name} : require\n"
    for name in "basic vote ballot shuffle shuffle_relative arithmetic clustered quad".split()  # noqa: SIM905
)


def mask_of(lanes):
    return sum(1 << int(lane) for lane in lanes)


def if_active(x, active, lane):
    """None stands for a result that Vulkan leaves undefined."""
    return x[lane] if lane in active else None


# Each model takes the subgroup's values, its active lanes, and one of those lanes.
BASIC = {
    "gl_SubgroupSize": lambda x, on, me: SIZE,
    "gl_SubgroupInvocationID": lambda x, on, me: me,
    "gl_NumSubgroups": lambda x, on, me: -(-GROUP // SIZE),
    "gl_SubgroupID == gl_LocalInvocationIndex / gl_SubgroupSize": lambda x, on, me: 1,
    "subgroupElect()": lambda x, on, me: me == on[0],
    "subgroupAll(x % 64 != 1)": lambda x, on, me: all(x[on] % 64 != 1),
    "subgroupAny(x % 32 == 1)": lambda x, on, me: any(x[on] % 32 == 1),
    "subgroupAllEqual(x % 3 == 0)": lambda x, on, me: len(set(x[on] % 3 == 0)) == 1,
    "subgroupAllEqual(vec2(gl_WorkGroupID.x, x % 64 == 1))": lambda x, on, me: (
        len(set(x[on] % 64 == 1)) == 1
    ),
}
BALLOT = {
    "subgroupBallot(x % 2 == 1).x": lambda x, on, me: mask_of(on[x[on] % 2 == 1]),
    "subgroupBallot(true).x + subgroupBallot(true).w": lambda x, on, me: mask_of(on),
    "subgroupBroadcastFirst(x)": lambda x, on, me: x[on[0]],
    "subgroupBroadcast(x, 5)": lambda x, on, me: if_active(x, on, 5),
    "subgroupInverseBallot(uvec4(0xf0f0a5a5))": lambda x, on, me: 0xF0F0A5A5 >> me & 1,
    "subgroupBallotBitExtract(uvec4(x), x % gl_SubgroupSize)": lambda x, on, me: (
        x[me] >> x[me] % SIZE & 1
    ),
    "subgroupBallotBitCount(uvec4(x))": lambda x, on, me: (int(x[me]) % 2**SIZE).bit_count(),
    "subgroupBallotInclusiveBitCount(subgroupBallot(true))": lambda x, on, me: sum(on <= me),
    "subgroupBallotExclusiveBitCount(subgroupBallot(true))": lambda x, on, me: sum(on < me),
    "subgroupBallotFindLSB(subgroupBallot(true))": lambda x, on, me: on[0],
    "subgroupBallotFindMSB(subgroupBallot(true))": lambda x, on, me: on[-1],
    "gl_SubgroupEqMask.x": lambda x, on, me: 1 << me,
    "gl_SubgroupGeMask.x + gl_SubgroupGeMask.y": lambda x, on, me: mask_of(range(me, SIZE)),
    "gl_SubgroupGtMask.x": lambda x, on, me: mask_of(range(me + 1, SIZE)),
    "gl_SubgroupLeMask.x": lambda x, on, me: mask_of(range(me + 1)),
    "gl_SubgroupLtMask.x": lambda x, on, me: mask_of(range(me)),
}
SHUFFLE = {
    "subgroupShuffle(x, x % 32)": lambda x, on, me: if_active(x, on, x[me] % 32),
    "subgroupShuffle(uvec2(0, x), 3).y": lambda x, on, me: if_active(x, on, 3),
    "subgroupShuffle(x % 2 == 1, x % 32)": lambda x, on, me: if_active(x % 2, on, x[me] % 32),
    "subgroupShuffleXor(x, 21)": lambda x, on, me: if_active(x, on, me ^ 21),
    "subgroupShuffleXor(x, 5)": lambda x, on, me: if_active(x, on, me ^ 5),
    "subgroupShuffleUp(x, 3)": lambda x, on, me: if_active(x, on, me - 3),
    "subgroupShuffleDown(x, 17)": lambda x, on, me: if_active(x, on, me + 17),
    "subgroupQuadBroadcast(x, 2)": lambda x, on, me: if_active(x, on, me & ~3 | 2),
    "subgroupQuadSwapHorizontal(x)": lambda x, on, me: if_active(x, on, me ^ 1),
    "subgroupQuadSwapVertical(x)": lambda x, on, me: if_active(x, on, me ^ 2),
    "subgroupQuadSwapDiagonal(x)": lambda x, on, me: if_active(x, on, me ^ 3),
}
SPANS = {
    "subgroup{}({})": lambda on, me: on,
    "subgroupInclusive{}({})": lambda on, me: on[on <= me],
    "subgroupExclusive{}({})": lambda on, me: on[on < me],
    **{
        f"subgroupClustered{{}}({{}}, {n})": lambda on, me, n=n: on[on // n == me // n]
        for n in (1, 2, 8, 16, 32)
    },
}


def arithmetic(operand, convert, operations, to_word="{}"):
    """The operand is x in GLSL, as `convert` is in NumPy."""

    def model(function, identity, span):
        def reduce(x, on, me):
            values = convert(x)[span(on, me)]
            result = function.reduce(values, dtype=values.dtype, initial=identity)
            return result if values.dtype == bool else result.view(np.uint32)

        return reduce

    return {
        to_word.format(pattern.format(name, operand)): model(*operation, span)
        for name, operation in operations.items()
        for pattern, span in SPANS.items()
    }


def sums_and_extremes(least, most):
    return {
        "Add": (np.add, 0),
        "Mul": (np.multiply, 1),
        "Min": (np.minimum, most),
        "Max": (np.maximum, least),
    }


def bitwise(ones):
    return {"And": (np.bitwise_and, ones), "Or": (np.bitwise_or, 0), "Xor": (np.bitwise_xor, 0)}


FAMILIES = {
    "basic": BASIC,
    "ballot": BALLOT,
    "shuffle": SHUFFLE,
    "uint": arithmetic("x | 1", lambda x: x | 1, sums_and_extremes(0, 2**32 - 1)),
    "bitwise": arithmetic("x", lambda x: x, bitwise(2**32 - 1)),
    "int": arithmetic("int(x)", lambda x: x.view(np.int32), sums_and_extremes(-(2**31), 2**31 - 1)),
    "bool": arithmetic("x % 8 != 1", lambda x: x % 8 != 1, bitwise(True)),
    # These sums and products are exact in any order.
    "float": arithmetic(
        "float(1 << x % 4) / 2",
        lambda x: (1 << x % 4).astype(np.float32) / 2,
        sums_and_extremes(-np.inf, np.inf),
        "floatBitsToUint({})",
    ),
    "uniform": arithmetic(
        "7u", lambda x: x * 0 + 7, sums_and_extremes(0, 2**32 - 1) | bitwise(2**32 - 1)
    ),
}


@pytest.mark.parametrize("divergent", [False, True], ids=["together", "divergent"])
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("size", CORES)
def test_operations(size, family, divergent, monkeypatch):
    monkeypatch.setitem(globals(), "SIZE", size)
    operations, count = FAMILIES[family], GROUP * GROUPS
    values = np.random.default_rng(3).integers(0, 2**32, count, np.uint32)
    np.save("values.npy", values)
    np.save("results.npy", np.full((count, len(operations)), UNTOUCHED))
    declarations = f"""{EXTENSIONS}layout(binding = 0) buffer V {{ uint values[]; }};
        layout(binding = 1) buffer R {{ uint results[][{len(operations)}]; }};"""
    stores = "\n".join(f"results[i][{n}] = uint({text});" for n, text in enumerate(operations))
    condition = "x % 3 != 0" if divergent else "true"
    write(
        "a.comp", glsl(declarations, f"uint x = values[i]; if ({condition}) {{ {stores} }}", GROUP)
    )
    heddle(
        f"run a.comp {CORES[size]} --set subgroup_size={size} --validate-ir --groups {GROUPS}"
        " --buffer values=values.npy --buffer results=results.npy --save results=results.npy"
    )

    results, wrong = np.load("results.npy"), set()
    for i in range(count):
        me = i % GROUP % SIZE
        x = values[i - me : min(i - me + SIZE, (i // GROUP + 1) * GROUP)]
        active = np.flatnonzero(x % 3 != 0) if divergent else np.arange(len(x))
        for result, (text, model) in zip(results[i], operations.items(), strict=True):
            expected = model(x, active, me) if me in active else UNTOUCHED
            if expected is not None and result != int(expected):
                wrong.add(text)
    assert not wrong
