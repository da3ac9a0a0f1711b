"""GLSL.std.450 and SPIR-V's own arithmetic against NumPy: the functions that must be exact, those
on vectors and matrices, and the ends of the elementary functions' domains."""

import numpy as np
import pytest
from command import glsl, heddle, write
from spirv import compute, run

COUNT = 1024
F32, U32, I32 = np.float32, np.uint32, np.int32
EDGES = [0, 0.5, 1, 1.5, 2.5, 65504, 65519.99, 65520, 2**-14, 2**-24, 2**-25, 1.5 * 2**-24]
EDGES += [2**-14 - 2**-26, 1 + 2**-11, 1 + 3 * 2**-11, 2**-126, 2**127, 3.4e38, np.inf]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def floats(seed):
    """Every size, but no NaN and no denormal."""
    random = np.random.default_rng(seed)
    sizes = np.exp2(random.uniform(-126, 127, COUNT) * random.random(COUNT) ** 3)
    values = sizes * random.choice([-1, 1], COUNT)
    values[: 2 * len(EDGES)] = EDGES + [-float(edge) for edge in EDGES]
    return random.permutation(values).astype(F32)


def words(seed):
    random = np.random.default_rng(seed)
    values = random.integers(0, 2**32, COUNT, U32) >> random.choice([0, 0, 9, 27], COUNT).astype(
        U32
    )
    values[:6] = [0, 1, 2**31, 2**31 - 1, 2**32 - 1, 2**32 - 2]
    return random.permutation(values)


def evaluate(expressions, kind, *operands):
    """A row of words for each expression. The operands are x, y and z, of type `kind`."""
    read = {"float": "uintBitsToFloat", "int": "int", "uint": "uint"}[kind]
    loads = "".join(
        f"{kind} {n} = {read}(d[{k}][i]);" for k, n in enumerate("xyz"[: len(operands)])
    )
    stores = "".join(f"d[{k}][i] = bits({text});\n" for k, text in enumerate(expressions))
    declarations = f"""layout(binding = 0) buffer D {{ uint d[][{COUNT}]; }};
        uint bits(float v) {{ return floatBitsToUint(v); }}
        uint bits(uint v) {{ return v; }} uint bits(int v) {{ return v; }}
        int e; uint high, low; int signed_high, signed_low; float whole;"""
    data = np.zeros((max(len(expressions), len(operands)), COUNT), U32)
    data[: len(operands)] = [operand.view(U32) for operand in operands]
    return run(glsl(declarations, loads + stores, 64), data, f"--groups {COUNT // 64}")


def check_exact(cases, kind, *operands):
    wrong = {}
    for (text, expected), found in zip(
        cases.items(), evaluate(cases, kind, *operands), strict=False
    ):
        is_float = expected.dtype.kind == "f"
        wanted = expected.astype(F32).view(U32) if is_float else expected.astype(U32)
        same = (found == wanted) | (is_float and np.isnan(expected) & np.isnan(found.view(F32)))
        for at in np.flatnonzero(~same)[:1]:
            wrong[text] = f"{[o[at] for o in operands]} gives {found[at]:#x}, not {wanted[at]:#x}"
    assert not wrong


def flushed(values):
    return np.where(np.abs(values) < 2**-126, np.copysign(0, values), values)


def half_bits(values):
    return values.astype(np.float16).view(np.uint16).astype(U32)


def test_exact_float_functions():
    x, y, z = floats(1), floats(2), np.abs(floats(3))
    y = np.where(y == 0, F32(7), y)  # so that no minimum is between two zeros
    z = np.where(z == 0, F32(1), z)
    finite = np.isfinite(x)
    shifts = (y.view(I32) % 600 - 300).astype(I32)
    cases = {
        "abs(x)": np.abs(x),
        "sign(x)": np.sign(x) + F32(0),
        "min(x, y)": np.minimum(x, y),
        "max(x, y)": np.maximum(x, y),
        "clamp(x, -z, z)": np.clip(x, -z, z),
        "step(x, y)": (y >= x).astype(F32),
        "modf(x, whole)": np.modf(x)[0],
        "whole": np.modf(x)[1],
        "isinf(x) ? 0.0 : frexp(x, e)": np.where(finite, np.frexp(x)[0], 0),
        "isinf(x) ? 0 : e": np.frexp(x)[1],
        "ldexp(x, floatBitsToInt(y) % 600 - 300)": flushed(np.ldexp(x.astype(float), shifts)),
        "packHalf2x16(vec2(x, y))": half_bits(x) | half_bits(y) << 16,
        "uint(isinf(x))": ~finite,
    }
    check_exact(cases, "float", x, y, z)


def test_ldexp_flushes_denormals():
    x = (words(1) & U32(0x807FFFFF)).view(F32)
    check_exact({f"ldexp(x, {n})": np.copysign(F32(0), x) for n in (-1, 1, 100)}, "float", x)


def test_sinh_and_cosh_overflow_with_exp():
    x = np.linspace(88.75, 90, COUNT, dtype=F32)
    endless = np.full(COUNT, np.inf)
    check_exact({"sinh(x)": endless, "sinh(-x)": -endless, "cosh(-x)": endless}, "float", x)


def test_every_half_unpacks_and_packs_again():
    halves = np.arange(2**16, dtype=U32)
    declarations = "layout(binding = 0) buffer D { uvec2 d[]; };"
    body = """float v = unpackHalf2x16(d[i].x << 16 | 0x1234).y;
        d[i] = uvec2(floatBitsToUint(v), packHalf2x16(vec2(v, 0)));"""
    found = run(glsl(declarations, body, 256), np.stack([halves, halves], 1), "--groups 256")
    expected = halves.astype(np.uint16).view(np.float16).astype(F32)
    numbers = ~np.isnan(expected)
    assert (found[numbers] == np.stack([expected.view(U32), halves], 1)[numbers]).all()
    assert np.isnan(found[~numbers, 0].view(F32)).all()
    assert np.isnan(found[~numbers, 1].astype(np.uint16).view(np.float16)).all()


def test_normalized_packing():
    x, y = np.random.default_rng(5).uniform(-1.2, 1.2, (2, COUNT)).astype(F32)

    def code(values, least, largest, bits):
        return np.rint(np.clip(values, least, 1) * F32(largest)).astype(int) % 2**bits

    cases = {}
    for name, least, bits in [
        ("Snorm2x16", -1, 16),
        ("Unorm2x16", 0, 16),
        ("Snorm4x8", -1, 8),
        ("Unorm4x8", 0, 8),
    ]:
        largest = 2 ** (bits + least) - 1
        vector = "vec2(x, y)" if bits == 16 else "vec4(x, 0, 0, y)"
        cases[f"pack{name}({vector})"] = (
            code(x, least, largest, bits) | code(y, least, largest, bits) << 32 - bits
        )

        packed = words(6)
        found = evaluate(
            [f"unpack{name}(x).x", f"unpack{name}(x)[{32 // bits - 1}]"], "uint", packed
        )
        fields = packed.view(f"{'i' if least else 'u'}{bits // 8}").reshape(COUNT, -1).T[[0, -1]]
        np.testing.assert_array_max_ulp(
            found.view(F32), np.maximum(fields / largest, -1).astype(F32), 1
        )
        assert (found.view(F32)[fields == largest] == 1).all()
    check_exact(cases, "float", x, y)


def test_integer_functions():
    x, y, z = words(1), words(2), words(3)
    sx, sy, sz = (v.view(I32).astype(int) for v in (x, y, z))
    wide, offset = x.astype(np.uint64), y.astype(int) % 33
    width = z % (33 - offset)
    field = (x.astype(int) >> offset) % 2**width
    place = "int(y % 33), int(z % (33 - y % 33))"

    def each(function, values):
        return np.array([function(int(v)) for v in values])

    cases = {
        "abs(int(x))": np.abs(sx),
        "sign(int(x))": np.sign(sx),
        "min(x, y) ^ max(x, z)": np.minimum(x, y) ^ np.maximum(x, z),
        "min(int(x), int(y)) ^ max(int(x), int(z))": np.minimum(sx, sy) ^ np.maximum(sx, sz),
        "clamp(x, min(y, z), max(y, z))": np.sort([x, y, z], 0)[1],
        "clamp(int(x), min(int(y), int(z)), max(int(y), int(z)))": np.sort([sx, sy, sz], 0)[1],
        "findLSB(x)": each(lambda v: (v & -v).bit_length() - 1, x),
        "findMSB(x)": each(lambda v: v.bit_length() - 1, x),
        "findMSB(int(x))": each(lambda v: max(v, ~v).bit_length() - 1, sx),
        "bitCount(x)": each(int.bit_count, x),
        "bitfieldReverse(x)": each(lambda v: int(f"{v:032b}"[::-1], 2), x),
        f"bitfieldExtract(x, {place})": field,
        f"bitfieldExtract(int(x), {place})": field - (2 * field >> width << width),
        f"bitfieldInsert(x, ~x, {place})": x ^ (field ^ ~x % 2**width) << offset,
        "uaddCarry(x, y, high) ^ high": (x + y) ^ (wide + y >> 32),
        "usubBorrow(x, y, high) ^ high": (x - y) ^ (x < y),
        "(umulExtended(x, y, high, low), high - low)": (wide * y >> 32) - x * y,
        "(imulExtended(int(x), int(y), signed_high, signed_low), signed_high)": sx * sy >> 32,
    }
    check_exact(cases, "uint", x, y, z)


def through_assembly(body, *operands):
    """The body makes %y from the floats %a and %b."""
    first = f"""%other = OpIAdd %uint %i %u{COUNT}
        %second = OpAccessChain %word_pointer %data %u0 %other
        %b_bits = OpLoad %uint %second
        %a = OpBitcast %float %x
        %b = OpBitcast %float %b_bits\n"""
    source = compute(first + body, size=COUNT, caps='%std = OpExtInstImport "GLSL.std.450"')
    return run(source, np.array(operands, F32).view(U32))[0]


def test_comparisons_ordered_and_not():
    a, b = np.random.default_rng(7).choice([np.nan, -np.inf, -1, -0.0, 0, 2], (2, COUNT))
    relations = {"Equal": a == b, "NotEqual": (a < b) | (a > b), "LessThan": a < b}
    relations |= {"GreaterThan": a > b, "LessThanEqual": a <= b, "GreaterThanEqual": a >= b}
    tests = {f"OpFOrd{name} %bool %a %b": holds for name, holds in relations.items()}
    tests |= {
        f"OpFUnord{n} %bool %a %b": h | np.isnan(a) | np.isnan(b) for n, h in relations.items()
    }
    tests["OpIsNan %bool %a"] = np.isnan(a)
    body = "%sum0 = OpCopyObject %uint %u0\n"
    for k, test in enumerate(tests):
        body += f"""%test{k} = {test}
            %bit{k} = OpSelect %uint %test{k} %u{1 << k} %u0
            %sum{k + 1} = OpBitwiseOr %uint %sum{k} %bit{k}\n"""
    found = through_assembly(f"{body}%y = OpCopyObject %uint %sum{len(tests)}", a, b)
    assert (found == sum(holds << k for k, holds in enumerate(tests.values()))).all()


def quantized(a, _):
    half = a.astype(F32).astype(np.float16).astype(float)
    return np.where(np.abs(half) < 2**-14, 0, half)


WHOLE = np.random.default_rng(8).integers(1, 60, (2, COUNT)) * np.sign(
    [floats(9) + 1e-9, floats(10) + 1e-9]
)
WITH_NANS = np.random.default_rng(11).choice([np.nan, -3, 1, 8], (2, COUNT))


@pytest.mark.parametrize(
    ("instruction", "model", "operands"),
    [
        ("OpQuantizeToF16 %float %a", quantized, [floats(12), floats(13)]),
        ("OpFRem %float %a %b", np.fmod, WHOLE),
        ("OpFMod %float %a %b", np.mod, WHOLE),
        ("OpExtInst %float %std NMin %a %b", np.fmin, WITH_NANS),
        ("OpExtInst %float %std NMax %a %b", np.fmax, WITH_NANS),
        (
            "OpExtInst %float %std NClamp %a %f2 %f5",
            lambda a, _: np.fmin(np.fmax(a, 2), 5),
            WITH_NANS,
        ),
    ],
    ids=["quantize", "rem", "mod", "nmin", "nmax", "nclamp"],
)
def test_instructions_that_glsl_cannot_write(instruction, model, operands):
    found = through_assembly(f"%r = {instruction}\n%y = OpBitcast %uint %r", *operands)
    np.testing.assert_array_equal(found.view(F32), model(*operands))


def dot(a, b):
    return np.sum(a * b, -1, keepdims=True)


def refract(incident, normal, eta):
    k = 1 - eta**2 * (1 - dot(normal, incident) ** 2)
    return np.where(k < 0, 0, eta * incident - (eta * dot(normal, incident) + np.sqrt(k)) * normal)


def test_vectors_and_matrices():
    data = np.random.default_rng(14).uniform(-1, 1, (64, 4, 4)).astype(F32) + 2 * np.eye(
        4, dtype=F32
    )
    m = data.astype(float).transpose(0, 2, 1)  # as rows and columns
    a, b, c, t = m[:, :, 0], m[:, :, 1], m[:, :, 2], m[:, 1:2, 3]
    unit_a, unit_b = a / np.sqrt(dot(a, a)), b / np.sqrt(dot(b, b))
    ramp = np.clip((c + 1) / 2, 0, 1)
    cases = {
        "length(a)": np.sqrt(dot(a, a)),
        "distance(a, b)": np.sqrt(dot(a - b, a - b)),
        "normalize(a)": unit_a,
        "cross(a.xyz, b.xyz).xyzz": np.cross(a[:, :3], b[:, :3])[:, [0, 1, 2, 2]],
        "faceforward(a, b, c)": np.where(dot(c, b) < 0, a, -a),
        "reflect(a, b)": a - 2 * dot(b, a) * b,
        "refract(normalize(a), normalize(b), t + 1)": refract(unit_a, unit_b, t + 1),
        "mix(a, b, t)": a * (1 - t) + b * t,
        "smoothstep(-1.0, 1.0, c)": ramp**2 * (3 - 2 * ramp),
        "fma(a, b, c)": a * b + c,
        "outerProduct(a, b.xy)[1]": a * b[:, 1:2],
        "(mat3x4(m) * transpose(mat2x3(m) * mat3x2(m)))[2]": (
            m[:, :, :3] @ (m[:, :3, :2] @ m[:, :2, :3]).transpose(0, 2, 1)
        )[:, :, 2],
        "(c * mat2x4(m * t)).xyxy": (c[:, None] @ m[:, :, [0, 1, 0, 1]])[:, 0] * t,
    }
    for n in (2, 3, 4):
        cases[f"determinant(mat{n}(m))"] = np.linalg.det(m[:, :n, :n])[:, None]
        solved = np.linalg.solve(m[:, :n, :n], m[:, :n, 3:])[:, [0, 1, n - 2, n - 1], 0]
        cases[f"(inverse(mat{n}(m)) * vec{n}(m[3])).xy{'xyzw'[n - 2 : n]}"] = solved

    np.save("m.npy", data)
    stores = "".join(f"r[{k}][i] = vec4({text});\n" for k, text in enumerate(cases))
    declarations = """layout(binding = 0) buffer M { mat4 ms[]; };
        layout(binding = 1) buffer R { vec4 r[][64]; };"""
    write(
        "a.comp",
        glsl(
            declarations,
            f"mat4 m = ms[i]; vec4 a = m[0], b = m[1], c = m[2]; float t = m[3].y;\n{stores}",
            64,
        ),
    )
    write("r.bin", bytes(len(cases) * 64 * 16))
    heddle("run a.comp --buffer ms=m.npy --buffer r=r.bin --save r=r.bin")
    for (text, expected), found in zip(
        cases.items(), np.fromfile("r.bin", F32).reshape(-1, 64, 4), strict=True
    ):
        np.testing.assert_allclose(
            found, np.broadcast_to(expected, (64, 4)), 2e-5, 2e-5, err_msg=text
        )


ANY = floats(15)
UNIT = np.where(np.abs(ANY) <= 1, ANY, F32(1) - F32(2**-24) * (np.arange(COUNT, dtype=F32) % 99))
FINITE = np.where(np.abs(ANY) < 2**126, ANY, F32(3))


@pytest.mark.parametrize(
    ("text", "model", "x", "error"),
    [
        ("atan(x)", np.arctan, ANY, 5e-7),
        ("atan(x, y)", np.arctan2, ANY, 5e-7),
        ("asin(x)", np.arcsin, UNIT, 1e-6),
        ("acos(x)", np.arccos, UNIT, 1e-6),
        ("tanh(x)", np.tanh, ANY, 5e-6),
        ("sinh(x)", np.sinh, np.clip(ANY, -88, 88), 1e-5),
        ("cosh(x)", np.cosh, np.clip(ANY, -88, 88), 1e-5),
        ("asinh(x)", np.arcsinh, FINITE, 5e-6),
        ("acosh(x)", np.arccosh, np.abs(FINITE) + F32(1.01), 5e-6),
        ("atanh(x)", np.arctanh, UNIT, 5e-6),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_whole_domains(text, model, x, error):
    """These bounds are relative, and tighter than Vulkan's."""
    y = floats(16)
    expected = model(*[v.astype(float) for v in (x, y)][: model.nin])
    np.testing.assert_allclose(
        evaluate([text], "float", x, y)[0].view(F32), expected, error, 2**-120
    )
