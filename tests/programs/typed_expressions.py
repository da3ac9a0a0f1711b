"""Random expressions of the 8-, 16- and 64-bit types.

Floats are rounded here, so each operation is a `precise` function. `tame` keeps every value that is
stored or shown away from zero and from both ends of its range, so that no result depends on a
denormal, a NaN or the sign of a zero. Left out are fma, which a driver may fuse or not, and the
division of halves. `rounded` and `single` hide a narrowing from lavapipe, which would cancel it
against a widening. Lavapipe 26 takes any double past 2^24 for a whole number in `trunc` and
`roundEven`, so it gets those in terms of `floor`.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Type:
    name: str
    vector: str  # without its length
    bits: int
    letter: str  # stands for an operand of this type in a pattern
    feature: str

    @property
    def is_float(self) -> bool:
        return self.vector[0] in "fd"

    def apply(self, pattern: str) -> str:
        """Fills in T, its vector V, its highest bit TOP, and {x} for its operands."""
        names = {"T": self.name, "TOP": f"{self.bits - 1}u"}
        names |= {f"V{n}": f"{self.vector}{n}" for n in (2, 3, 4)}
        pattern = re.sub(r"\b(T|TOP|V[234])\b", lambda found: names[found[0]], pattern)
        return pattern.replace("{x", "{" + self.letter)


TYPES = [
    Type("uint8_t", "u8vec", 8, "B", "8-bit integers"),
    Type("int8_t", "i8vec", 8, "C", "8-bit integers"),
    Type("uint16_t", "u16vec", 16, "W", "16-bit integers"),
    Type("int16_t", "i16vec", 16, "S", "16-bit integers"),
    Type("uint64_t", "u64vec", 64, "Q", "64-bit integers"),
    Type("int64_t", "i64vec", 64, "L", "64-bit integers"),
    Type("float16_t", "f16vec", 16, "H", "halves"),
    Type("double", "dvec", 64, "D", "doubles"),
]
BY_LETTER = {kind.letter: kind for kind in TYPES}

FLOAT_FUNCTIONS = """\
T tame(T x) {{ return abs(x) < T({least}) ? T(0.375) : abs(x) > T({most}) ? T(-1.25) : x; }}
T sum(T a, T b) {{ precise T r = a + b; return r; }}
T difference(T a, T b) {{ precise T r = a - b; return r; }}
T product(T a, T b) {{ precise T r = a * b; return r; }}
T part(T a) {{ precise T r = a - floor(a); return r; }}
T signed_as(T a, T size) {{ precise T r = sign(a) * size; return r; }}
T cut(T a) {{ return EITHER(trunc(a), signed_as(a, floor(abs(a)))); }}
T whole(T a) {{ T w; modf(a, w); return w; }}
T goes_up(T a) {{ return T(part(a) > T(0.5) || part(a * T(0.5)) == T(0.75)); }}
T nearest(T a) {{ return EITHER(roundEven(a), signed_as(a, floor(abs(a)) + goes_up(abs(a)))); }}
T scaled(T a, uint n) {{ precise T r = ldexp(a, int(n & 7u) - 4); return r; }}
T significand(T a) {{ int e; return frexp(a, e); }}
int exponent(T a) {{ int e; frexp(a, e); return e; }}
"""
FUNCTIONS = {
    # glslang folds the sign of a 64-bit constant to a value that differs from run to run.
    **dict.fromkeys("CSL", "T sign_of(T a) { return sign(a); }\n"),
    "H": FLOAT_FUNCTIONS.format(least=2**-6, most=2**6)
    + "T rounded(T a) { return uint16BitsToFloat16(uint16_t(AT(float16BitsToUint16(a)))); }\n",
    "D": FLOAT_FUNCTIONS.format(least=f"{2**-40}LF", most=f"{2.0**40}LF")
    + "T quotient(T a, T b) { precise T r = a / b; return r; }\n"
    + "T root(T a) { precise T r = sqrt(abs(a)); return r; }\n"
    + "T single(T a) { return T(uintBitsToFloat(AT(floatBitsToUint(float(a))))); }\n",
}

CHOICES = ["min({x}, {x2})", "max({x}, {x2})", "({b} ? {x} : {x2})", "mix({x}, {x2}, {b})"]
INTEGER = [
    *CHOICES,
    *(f"T({{x}} {operator} {{x2}})" for operator in "++--**&|^"),
    *("T({x} << ({a} & TOP))", "T({x} >> ({a} & TOP))", "T({x} << ({c} & TOP))"),
    *("T({x} >> ({c} & TOP))", "T({x} >> (T({x2}) & T(TOP)))", "T(~{x})", "T(-{x})"),
    *("T({x} / T({s} % 127u + 1u))", "T({x} / T({n} + 2u))", "T({a})", "T(int({a}))", "T({b})"),
    "clamp({x}, T({n}), T({s} | 16u))",
    "(V3({x}, {x2}, {x3}) * V3({x2}) + V3({c})).y",
    "(V4({x}, {x2}, {s}, {x3}) ^ V4({x2}))[{a} & 3u]",
]
UNSIGNED = ["T({x} / max({x2}, T(1)))", "T({x} % T({x2} | T(1)))", "T({x} % T({d} | 1u))"]
SIGNED = [
    *("abs({x})", "sign_of({x})", "T({x} / T({x2} & T(~1) | T(2)))", "T({x} / T(-int({n}) - 2))"),
    "T(max({x}, T(0)) % max({x2}, T(1)))",
]
FLOAT = [
    *CHOICES,
    *(f"tame({name}({{x}}, {{x2}}))" for name in ["sum", "sum", "difference", "product"] * 2),
    *(f"tame({name}({{x}}))" for name in ["floor", "ceil", "cut", "nearest", "part", "whole"]),
    *("(-{x})", "abs({x})", "sign({x})", "significand({x})", "tame(scaled({x}, {a}))"),
    *("tame(sum(product({x}, {x2}), {x3}))", "clamp({x}, T(0.5), T(7.25))", "tame(T({b}))"),
    *("tame(step({x}, {x2}))", "tame(T({s}))", "V3({x}, {x2}, {x3})[{a} % 3u]"),
]
# Of each type, beside those of its class. A pattern counts only if the program has all its types.
OWN = {
    "B": ["unpack8({a})[{a2} & 3u]", "unpack8({W}).y", "T(min(abs({D}), 255.0LF))", "T(abs({H}))"],
    "C": ["unpack8(int({a})).z", "unpack8({S})[{a} & 1u]", "T({H})"],
    "W": ["unpack16({a}).y", "pack16(u8vec2({B}, {B2}))", "unpack16({Q})[{a} & 3u]"],
    "S": ["unpack16(int({a}))[{a2} & 1u]", "float16BitsToInt16({H})", "T({H})"],
    "Q": [
        *("pack64(uvec2({a}, {a2}))", "pack64(u16vec4({W}, {W2}, {a}, {W3}))", "T(abs({D}))"),
        *("doubleBitsToUint64({D})", "T(T({a}) * T({a2}))", "T(float({a} >> 8) * 65536.0)"),
    ],
    "L": [
        *("pack64(ivec2({a}, {a2}))", "T(product({D}, 1048576.0LF))", "T({H})"),
        *("T(T(int({a})) * T(int({a2})))", "T(float(int({a}) >> 8) * 65536.0)"),
    ],
    "H": [
        *("unpackFloat2x16({a} & 0x8fff8fffu | 0x30003000u)[{a2} & 1u]", "tame(T({C}))"),
        *("uint16BitsToFloat16({W} & 0x87ffus | 0x4000us)", "tame(T({S} >> 9))"),
        *("rounded(T(uintBitsToFloat({a} & 0x81ffffffu | 0x3e000000u)))", "tame(T({Q} & 63ul))"),
        "tame(rounded(T(single(clamp({D}, -99.0LF, 99.0LF)))))",
    ],
    "D": [
        *("tame(quotient({x}, {x2}))", "tame(quotient({x}, T({n} + 1u)))", "root({x})"),
        *("packDouble2x32(uvec2({a}, {a2} & 0x81ffffffu | 0x3e000000u))", "T({H})"),
        *("tame(T({a}))", "tame(T(int({a})))", "single({x})", "tame(T({C}))", "tame(T({W}))"),
        *(
            "tame(product(T({Q}), T(1.0 / 16777216.0)))",
            "tame(product(T({L}), T(1.0 / 16777216.0)))",
        ),
    ],
}
# Words, which carry the other types to the results.
WORDS = {
    "B": ["pack32(u8vec4({x}, {x2}, {x3}, {a}))"],
    "S": ["uint(pack32(i16vec2({x}, {x2})))"],
    "Q": ["unpack32({x})[{a} & 1u]", "uint({x} >> 24)", "floatBitsToUint(float({x}))"],
    "L": ["uint({x} >> 40)", "floatBitsToUint(float({x}))"],
    "H": ["packFloat2x16(V2({x}, {x2}))", "floatBitsToUint(float({x}))", "uint(int({x}))"],
    "D": [
        *("unpackDouble2x32({x})[{a} & 1u]", "floatBitsToUint(float({x}))", "uint(exponent({x}))"),
        *("uint(min(abs({x}), 4294967295.0LF))", "uint(int(clamp({x}, -2e9LF, 2e9LF)))"),
    ],
}
CONDITIONS = [
    *(f"({{x}} {operator} {{x2}})" for operator in ["<", "<=", ">", ">=", "!=", "=="]),
    *("({x} > T({n}))", "any(lessThan(V2({x}, {x2}), V2({x3}, {s})))"),
]
# Each has the same value whatever the subgroup's size, and whichever lanes are active.
SUBGROUP = [
    "EITHER(max(subgroupMin({x}), {x}), {x})",
    "EITHER(min(subgroupInclusiveMax({x}), {x}), {x})",
    "EITHER(min(subgroupClusteredMax({x}, 4), {x}), {x})",
    "EITHER(subgroupShuffle(V2({x2}, {x}), lane).y, {x})",
    "EITHER(subgroupBroadcastFirst(T({u} % 60u + 1u)), T({u} % 60u + 1u))",
]
INTEGER_SUBGROUP = [
    "EITHER(T(subgroupInclusiveAdd({x}) - subgroupExclusiveAdd({x})), {x})",
    "EITHER(T(subgroupInclusiveXor({x}) ^ subgroupExclusiveXor({x})), {x})",
    "EITHER(T(subgroupInclusiveMul({x}) - subgroupExclusiveMul({x}) * {x} + {x}), {x})",
    "EITHER(T(subgroupOr({x}) & {x} | subgroupAnd({x})), {x})",
]
FLOAT_SUBGROUP = [
    "EITHER(difference(subgroupInclusiveAdd(T({a} % 31u + 1u)),"
    " subgroupExclusiveAdd(T({a} % 31u + 1u))), T({a} % 31u + 1u))"
]


def usable(kind: Type, patterns: list[str], kinds: list[Type]) -> list[str]:
    letters = {other.letter for other in kinds}
    return [kind.apply(p) for p in patterns if set(re.findall(r"{([A-Z])", p)) <= letters]


def operations(kind: Type, kinds: list[Type]) -> list[str]:
    patterns = FLOAT
    if not kind.is_float:
        conversions = [f"T({{{other.letter}}})" for other in kinds if not other.is_float]
        patterns = INTEGER + conversions + (UNSIGNED if kind.name[0] == "u" else SIGNED)
    return usable(kind, patterns + OWN[kind.letter] * 2, kinds)


def words(kind: Type) -> list[str]:
    return [kind.apply(p) for p in WORDS.get(kind.letter, []) + ["uint({x})"] * (not kind.is_float)]


def subgroup_operations(kind: Type) -> list[str]:
    return [
        kind.apply(p) for p in SUBGROUP + (FLOAT_SUBGROUP if kind.is_float else INTEGER_SUBGROUP)
    ]


def digest(kind: Type, value: str) -> str:
    """A word that shows all its bits."""
    if kind.bits == 64:
        pair = f"unpackDouble2x32({value})" if kind.is_float else f"unpack32(uint64_t({value}))"
        return f"({pair}.x + {pair}.y * 0x9e3779b1u)"
    return f"floatBitsToUint(float({value}))" if kind.is_float else f"uint({value})"
