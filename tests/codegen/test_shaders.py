"""Directed cases: the edges that random shaders seldom reach, the limits, and the code's shape."""

import itertools
import os
import re
import subprocess

import numpy as np
import pytest
from random_expressions import EDGES, WORD, divide_signed, field, insert, signed, signed_field, wrap
from random_subgroups import PRELUDE

COMMAND = os.environ["HEDDLE_COMMAND"]
RANDOM = np.random.default_rng(1)


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def heddle(*arguments):
    command = [COMMAND, *map(str, arguments), "--validate-ir"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def succeed(*arguments):
    result = heddle(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def shader(body, size=(64, 1, 1), declarations=""):
    with open("test.comp", "w", encoding="utf-8") as file:
        file.write(
            f"#version 450\n{declarations}\n"
            f"layout(local_size_x = {size[0]}, local_size_y = {size[1]},"
            f" local_size_z = {size[2]}) in;\n"
            "layout(binding = 0) buffer In { uint x[]; };\n"
            "layout(binding = 1) buffer Out { uint y[]; };\n"
            f"void main() {{ uint i = gl_GlobalInvocationID.x;\n{body}\n}}\n"
        )
    return "test.comp"


def run(path, x, y_words, groups=1):
    np.save("x.npy", wrap(x).reshape(-1))
    buffers = ["--buffer", "x=x.npy", "--buffer", f"y=zeros:{y_words}", "--save", "y=y.npy"]
    succeed("run", path, "--device", "emu", "--groups", groups, *buffers)
    return np.load("y.npy")


def assembly(*arguments, **options):
    return succeed("compile", shader(*arguments, **options), "--emit", "asm")


def count(pattern, text):
    return len(re.findall(rf"^\s*{pattern}", text, re.MULTILINE))


def directive(name, text):
    return int(re.search(rf"^\.{name} (\d+)", text, re.MULTILINE)[1])


def words(*shape):
    return RANDOM.integers(0, 2**32, shape, dtype=WORD)


def division_operands(total=64 * 4096):
    """Edges, and divisors of every length with dividends on both sides of a multiple."""
    edges = wrap([sign * (e + step) for e in EDGES for step in (-1, 0, 1) for sign in (1, -1)])
    b = words(total) >> RANDOM.integers(0, 32, total, dtype=WORD) | (words(total) & 1)
    b = np.maximum(b, 1)
    a = words(total) // b * b - (words(total) & 1)
    pairs = np.array([p for p in itertools.product(edges, edges) if p[1]])
    a[: len(pairs)], b[: len(pairs)] = pairs.T
    return a, b


def test_unsigned_division():
    a, b = division_operands()
    body = "uint a = x[2 * i], b = x[2 * i + 1]; y[2 * i] = a / b; y[2 * i + 1] = a % b;"
    y = run(shader(body), np.stack([a, b], 1), 2 * a.size, a.size // 64)
    assert (y[0::2] == a // b).all() and (y[1::2] == a % b).all()


@pytest.mark.parametrize("remainder", [np.mod, np.fmod])
def test_signed_division(remainder):
    a, b = division_operands()
    b = np.where(words(b.size) & 1, -b, b)
    body = "int a = int(x[2 * i]), b = int(x[2 * i + 1]); y[2 * i] = a / b; y[2 * i + 1] = a % b;"
    succeed("compile", shader(body), "--emit", "spirv", "-o", "test.spv")
    if remainder is np.fmod:  # GLSL has no way to write OpSRem
        module, smod = np.fromfile("test.spv", WORD), 5 << 16 | 139
        assert (module == smod).sum() == 1
        np.where(module == smod, module - 1, module).tofile("test.spv")
    y = run("test.spv", np.stack([a, b], 1), 2 * a.size, a.size // 64)
    assert (y[0::2] == wrap(divide_signed(signed(a), signed(b)))).all()
    assert (y[1::2] == wrap(remainder(signed(a), signed(b)))).all()


def test_every_bit_field():
    offset, size = wrap([(o, n) for o in range(32) for n in range(33 - o)]).T
    a, b = words(2, offset.size)
    body = """uint a = x[4 * i], b = x[4 * i + 1];
        int offset = int(x[4 * i + 2]), size = int(x[4 * i + 3]);
        y[3 * i] = bitfieldExtract(a, offset, size);
        y[3 * i + 1] = bitfieldExtract(int(a), offset, size);
        y[3 * i + 2] = bitfieldInsert(a, b, offset, size);"""
    y = run(shader(body, (a.size, 1, 1)), np.stack([a, b, offset, size], 1), 3 * a.size)
    assert (y[0::3] == a >> offset & field(size)).all()
    assert (y[1::3] == wrap(signed_field(a, offset, size))).all()
    assert (y[2::3] == insert(a, b, offset, size)).all()


@pytest.mark.parametrize(
    "size",
    [
        (2, 2, 2),
        (4, 3, 5),
        (3, 4, 8),
        (16, 4, 16),
        (64, 4, 4),
        (1, 33, 31),
        (2, 511, 1),
        (1, 1, 64),
    ],
)
def test_local_ids(size):
    body = """uvec3 id = gl_LocalInvocationID;
        y[gl_LocalInvocationIndex] = id.x | id.y << 10 | id.z << 20;"""
    z, y, x = np.indices(size[::-1]).reshape(3, -1)
    assert (
        run(shader(body + " y[1024] = x[0];", size), [0], 1025)[: x.size] == x | y << 10 | z << 20
    ).all()


def test_subgroup_built_ins():
    names = [f"gl_Subgroup{kind}Mask.x" for kind in ("Eq", "Ge", "Gt", "Le", "Lt")]
    names += ["gl_SubgroupGeMask.y", "gl_SubgroupID", "gl_NumSubgroups", "gl_SubgroupSize + x[0]"]
    body = "".join(f"y[i + {70 * n}] = {name};" for n, name in enumerate(names))
    y = run(shader(body, (70, 1, 1), PRELUDE), [0], 70 * len(names)).reshape(-1, 70)
    i = np.arange(70)
    bit = 1 << i % 32
    for actual, expected in zip(
        y, [bit, -bit, -2 * bit, 2 * bit - 1, bit - 1, 0, i // 32, 3, 32], strict=True
    ):
        assert (actual == wrap(expected)).all()


@pytest.mark.parametrize("condition", ["true", "i % 3 != 0"])
@pytest.mark.parametrize(
    ("name", "function", "identity"),
    [("Mul", np.multiply, 1), ("Min", np.minimum, np.inf), ("Max", np.maximum, -np.inf)],
)
def test_float_scans(name, function, identity, condition):
    x = RANDOM.choice(np.float32([-4, -0.5, 0.25, 1, 2]), 32)
    scan = f"floatBitsToUint(subgroupExclusive{name}(uintBitsToFloat(x[i])))"
    y = run(shader(f"if ({condition}) y[i] = {scan};", (32, 1, 1), PRELUDE), x.view(WORD), 32)
    active = (np.arange(32) % 3 != 0) | (condition == "true")
    assert (y.view(np.float32)[active] == [identity, *function.accumulate(x[active])[:-1]]).all()


def test_special_functions_fold_to_what_the_core_computes():
    """A variable hides the constant from glslang, which would fold it in its own way."""
    calls = [
        "1.0 / {}",
        "inversesqrt({})",
        "sqrt({})",
        "exp2({})",
        "log2({})",
        "sin({})",
        "cos({})",
    ]
    body = "float known = 1.37, loaded = uintBitsToFloat(x[0]);" + "".join(
        f"y[{n}] = floatBitsToUint({call.format(source)});"
        for n, (call, source) in enumerate(itertools.product(calls, ["known", "loaded"]))
    )
    text = assembly(body, (1, 1, 1))
    assert count("(rcp|rsq|sqrt|exp2|log2|sin|cos) ", text) == len(calls)
    y = run("test.comp", np.float32([1.37]).view(WORD), 2 * len(calls))
    assert (y[0::2] == y[1::2]).all()


@pytest.mark.parametrize("array_words", [4, 9000])
@pytest.mark.parametrize(("values", "size"), [(40, 1024), (300, 64)])
def test_spills_of_both_files(values, size, array_words):
    """Words, uniform words and bools all stay live through a divergent loop. The large array puts
    their scratch words beyond the reach of an instruction's offset."""
    names = range(values)
    body = (
        "".join(f"uint v{n} = x[i + {n}], u{n} = x[{n}]; bool b{n} = v{n} < u{n};" for n in names)
        + f"uint array[{array_words}], sum = 0; array[i & 3] = 5;"
        + "for (uint k = 0; k < (i & 3); k++) { y[i] = k;"
        + "".join(f"v{n} += b{n} ? u{n} : v{(n + 1) % values}; b{n} = !b{n};" for n in names)
        + "}"
        + "".join(f"sum = sum * 3 + (b{n} ? v{n} : u{n});" for n in names)
        + "y[i] = sum + array[(i + x[2000]) & 3];"
    )
    x, i = words(2001), np.arange(size)
    x[2000] = 4
    v = [x[i + n] for n in names]
    b = [v[n] < x[n] for n in names]
    for k, n in itertools.product(range(3), names):
        v[n] = np.where(k < i & 3, v[n] + np.where(b[n], x[n], v[(n + 1) % values]), v[n])
        b[n] = b[n] ^ (k < i & 3)
    expected = np.zeros(size, WORD)
    for n in names:
        expected = expected * 3 + np.where(b[n], v[n], x[n])

    text = assembly(body, (size, 1, 1))
    assert count(r"load v\d+, scratch", text) and count(r"load s\d+, scratch", text)
    if size == 1024:
        assert directive("vector_registers", text) <= 16
        assert directive("scalar_registers", text) <= 32
    assert (run("test.comp", x, size) == expected + 5).all()


@pytest.mark.parametrize("index", ["x[i]", "x[0]"])
@pytest.mark.parametrize("first", [40, 45, 1 << 30, (1 << 32) - 39])
def test_an_index_past_a_private_array_touches_nothing(index, first):
    """Spilled values and the other array lie beside it, and a huge index would wrap around."""
    loads = "".join(f"uint v{k} = y[i * 24 + {k}] + i + {k};" for k in range(24))
    stores = "".join(f"y[i * 24 + {k}] = v{k} + sum;" for k in range(24))
    body = f"""uint a[40], b[40], sum = 0;
        for (uint k = 0; k < 40; k++) a[k] = b[k] = i;
        {loads}
        for (uint k = 0; k < x[1024]; k++) {{
            a[{index} + k] = b[{index} + k] = 9999;
            sum += a[{index} + k + 1] + b[{index} + k + 1] + a[k] - i + b[k] - i;
        }}
        {stores}"""
    path = shader(body, size=(1024, 1, 1))
    assert not re.search(r"spilled_values +0 ", succeed("compile", path, "--stats"))
    y = run(path, [first] * 1024 + [38], 1024 * 24).reshape(1024, 24)
    assert (y == np.arange(1024)[:, None] + np.arange(24)).all()


def test_chained_arms_share_one_mask():
    arms = "".join(
        f"if (x[i] < {n + 1}) {{ y[i + 64] = {n}; r = {3 * n}; }} else " for n in range(60)
    )
    text = assembly(f"uint r; {arms} r = 7; y[i] = r;")
    assert directive("scalar_registers", text) < 16
    x = np.arange(64)
    assert (run("test.comp", x, 128)[:64] == np.where(x < 60, 3 * x, 7)).all()


@pytest.mark.parametrize("selector", ["x[i]", "x[3]"])
def test_a_large_switch_needs_few_registers(selector):
    cases = "".join(f"case {2 * n}: case {2 * n + 1}: y[i] = {n}; break;" for n in range(60))
    text = assembly(f"switch ({selector}) {{ {cases} default: y[i] = 99; }}")
    assert directive("scalar_registers", text) <= 32
    x = np.arange(64) * 2 + np.arange(64) % 2
    chosen = x if selector == "x[i]" else x[3]
    assert (run("test.comp", x, 64) == np.where(chosen < 120, chosen // 2, 99)).all()


def test_a_loop_that_no_lane_enters_is_skipped():
    body = "if (x[i] == 1) { for (;;) y[i]++; } y[i] = 2;"
    assert (run(shader(body), np.zeros(64), 64) == 2).all()


@pytest.mark.parametrize(
    ("size", "declarations", "setting", "message"),
    [
        ((32, 32, 2), "", "warps=32", "1024 invocations"),
        ((129, 1, 1), "", "warps=4", "128 invocations (warps = 4,"),
        ((1, 1, 1), "shared uint s[1025];", "shared_bytes=4096", "4100 bytes of shared memory"),
        ((1024, 1, 1), "", "registers=64", "2 vector registers (registers = 64)"),
    ],
)
def test_a_limit_is_named(size, declarations, setting, message):
    body = "y[i] = x[i] * x[i + 1] + x[i + 2];" + (
        "s[i] = 1; y[1] = s[x[0]];" if declarations else ""
    )
    result = heddle("compile", shader(body, size, declarations), "--set", setting, "--emit", "asm")
    assert result.returncode and message in result.stderr


@pytest.mark.parametrize(("bindings", "gathers"), [(125, False), (126, True)])
def test_only_bindings_that_outnumber_the_slots_are_gathered(bindings, gathers):
    blocks = "".join(
        f"layout(set = 1, binding = {n}) buffer B{n} {{ uint w{n}; }};" for n in range(bindings)
    )
    text = assembly("".join(f"w{n} = i;" for n in range(bindings)), declarations=blocks)
    assert count(r"\.\w+ gathered", text) == count("size ", text) // (2 * bindings) == gathers


@pytest.mark.parametrize(("size", "barriers"), [(32, 0), (33, 1)])
def test_one_warp_needs_no_barrier(size, barriers):
    body = "s[i] = x[i]; barrier(); y[i] = s[i ^ 1];"
    text = assembly(body, (size, 1, 1), "shared uint s[64];")
    assert count("barrier", text) == barriers
    assert text.index("store") < text.rindex("load")


@pytest.mark.parametrize(
    ("body", "synchronizing"),
    [
        ("y[i] = x[i]; groupMemoryBarrier(); memoryBarrierShared(); barrier();", []),
        ("y[i] = x[i]; memoryBarrierBuffer();", ["fence"]),
        ("y[i] = z[i]; z[i] = x[i];", ["load_coherent", "store_coherent"]),
    ],
)
def test_only_what_other_workgroups_may_see_synchronizes(body, synchronizing):
    text = assembly(body, declarations="layout(binding = 2) coherent buffer Z { uint z[]; };")
    assert re.findall(r"fence|\w+_coherent", text) == synchronizing


def test_a_per_lane_descriptor_is_one_instruction():
    declarations = (
        "#extension GL_EXT_nonuniform_qualifier : require\n"
        "layout(binding = 2) buffer T { uint w[]; } tables[8];"
    )
    text = assembly("y[i] = tables[nonuniformEXT(x[i])].w[3];", declarations=declarations)
    assert count("load", text) == 2 and count(r"load v\d+, tables\[v\d+\]\[12\]", text) == 1
    assert not count(r"L\d+:", text)


def test_folding():
    text = assembly(
        "float a = uintBitsToFloat(x[i + 5]), b = uintBitsToFloat(x[7]);"
        "y[i] = floatBitsToUint(0.5 - abs(a) * b);"
    )
    assert count(r"load v\d+, In\[v\d+ \+ s\d+ \+ 20\]", text) and count(
        r"load s\d+, In\[28\]", text
    )
    assert count("v_f", text) == 1 and count(r"v_fmad v\d+, -\|v\d+\|, s\d+, 0\.5", text)


@pytest.mark.parametrize(("bound", "branch"), [("x[0]", "b_u"), ("x[i]", "loop")])
def test_a_loop_has_one_branch_and_no_moves(bound, branch):
    text = assembly(
        f"uint a = x[i + 1], b = x[i + 2], n = {bound};"
        "for (uint k = 0; k < n; k++) { a = a * a + b; b ^= a >> 3; } y[i] = a + b;"
    )
    loop = re.search(rf"^(L\d+):\n(.*?)^\s*{branch}[^\n]* \1\n", text, re.MULTILINE | re.DOTALL)[2]
    assert not count("(v_mov|s_mov|jump|if|b_)", loop)


def test_independent_loads_start_together():
    text = assembly("y[i] = (x[i] * 3 ^ x[i + 64]) * 5 ^ x[i + 128];")
    assert text.rindex("load") < text.index("v_imul")


def test_a_store_stays_behind_every_earlier_load():
    """The first load waits for its address, while the second and the store are ready."""
    body = "uint a = x[x[i + 64]], b = x[i + 128]; x[i] = 7; y[i] = a + b;"
    lanes = np.arange(64)
    assert (run(shader(body), [lanes + 100, lanes, lanes], 64) == 2 * lanes + 100).all()


@pytest.mark.parametrize("logic", ["||", "&&", "^^"])
@pytest.mark.parametrize("other", ["i", "0"])
def test_a_ballot_has_no_inactive_lanes_whichever_source_had_them(logic, other):
    body = f"""uint own = x[i];
        bool outer = x[{other}] != 3;
        y[i + 32] = uint(outer);
        if (own < 16) {{ bool inner = own > 7; y[i] = subgroupBallot(inner {logic} outer).x; }}"""
    y = run(shader(body, (32, 1, 1), PRELUDE), np.arange(32), 64)
    inner, outer = 0xFF00, 0xFFF7 if other == "i" else 0xFFFF
    assert (y[:16] == {"||": inner | outer, "&&": inner & outer, "^^": inner ^ outer}[logic]).all()


def test_source_lines_reach_the_program():
    source = shader("uint a = x[i];\na *= a;\ny[i] = a;")
    subprocess.run(
        ["glslangValidator", "-V", "-g", "--quiet", source, "-o", "test.spv"], check=True
    )
    text = succeed("compile", "test.spv", "--emit", "asm")
    lines = dict(re.findall(r"^\s*(load|v_imul|store) .*@(\d+)$", text, re.MULTILINE))
    assert lines == {"load": "7", "v_imul": "8", "store": "9"}
