"""Random expressions of type uint or bool. They have no effects, and every result is defined."""

import random
from collections import Counter

# In a pattern, {a} is any value, {s} a small one, {u} a dynamically uniform one, {b} a condition,
# {c} a constant, {n} a small constant and {d} a constant that is not zero. A letter that comes
# again is the same operand, unless it has another digit.
INTEGER = [
    *(f"({{a}} {operator} {{a2}})" for operator in "++--*&|^"),
    *(f"({{a}} {operator} {{c}})" for operator in "++-*&|^"),
    *("({a} << ({a2} & 31u))", "({a} >> ({a2} & 31u))", "uint(int({a}) >> ({a2} & 31u))"),
    *("({a} << {n})", "({a} >> {n})", "({a} << {n} >> {n2})", "uint(int({a}) >> {n} + 15u)"),
    *("({a} / max({a2}, 1u))", "({a} % ({a2} | 1u))", "({a} / {d})", "({a} % {d})"),
    *("uint(int({a}) / int({d} >> 1 | 2u))", "uint(int({a}) / -int({n} + 2u))"),
    *("uint(int({a}) / int({s} + 1u))", "uint(int({a} >> 1) % int({s} + 1u))"),
    *("min({a}, {a2})", "max({a}, {a2})", "uint(max(int({a}), int({a2})))"),
    *("uint(min(int({a}), int({a2})))", "uint(clamp(int({a}), -int({n}), int({s})))"),
    *("uint(abs(int({a})))", "uint(sign(int({a})))", "(~{a})", "(0u - {a})"),
    *("uint(bitCount({a}))", "uint(findMSB({a}))"),
    # Lavapipe 26 takes the magnitude of a negative operand if it sees that it came from a float.
    *("uint(findMSB(int(AT({a}))))", "uint(findLSB({a}))"),
    *("bitfieldExtract({a}, int({a2} & 15u), int({n}))", "bitfieldReverse({a})"),
    "uint(bitfieldExtract(int({a}), int({n}), int({a2} & 15u)))",
    "bitfieldInsert({a}, {a2}, int({n}), int({n2}))",
    *("({b} ? {a} : {a2})", "mix({a}, {a2}, {b})", "uint({b})"),
    *("({s} - {n})", "({s} * {n} + {s2})", "({s} - {s2})", "({s} + {c})", "({a} & 255u)"),
]
# Every step is exact, so that rounding and contraction cannot show.
FLOAT = [
    "uint(float({a} & 1023u) * float({a2} & 1023u) + 3.0)",
    "uint(int(floor(float(int({a}) >> 12) * 0.25) - abs(float({s}) - 9.0)))",
    "uint(dot(vec3(uvec3({a}, {a2}, {s}) & 255u), vec3(1.0, 2.0, float({n}))))",
    "floatBitsToUint(clamp(float({s}) * 0.125 + 0.25, 0.5, 1.0))",
    "uint(int(max(-float({s}), trunc(float(int({a}) >> 20) * 0.5))))",
    "uint(sqrt(float({s} * {s})) + 0.5)",
]
BUFFERS = [
    *("data[AT({a} & 255u)]", "data[AT({s} + {n})]", "data[AT({u} % 256u + {s})]"),
    *("pushed[{a} & 7u]", "constants[AT({a} & 15u)][{n} & 3u]", "PRIMES[{a} & 7u]"),
    *("records[AT({s} & 31u)].list[{a} % 3u]", "records[AT({u} & 31u)].pair.b.y"),
]
# Some of these pass a table's end, and so read zero.
TABLES = [
    *("TABLE({a} % 6u, {s})", "TABLE({a} & 3u, {s} - {n})", "LENGTH({a} % 6u)"),
    "UNIFORM_TABLE({u} % 6u, ({a} & 63u))",
    "(TABLE({a} % 6u, {s} + 30u) + TABLE({a} % 6u, {s} + 31u) * TABLE({a} % 6u, {s} + 33u))",
    "(UNIFORM_TABLE(1u, {s} - 2u) ^ UNIFORM_TABLE(1u, {s}) - UNIFORM_TABLE(1u, {s} + {n}))",
]
# Each has the same value whatever the subgroup's size, and whichever lanes are active.
SUBGROUP = [
    "EITHER((subgroupInclusiveAdd({a}) - subgroupExclusiveAdd({a})), {a})",
    "EITHER((subgroupInclusiveXor({a}) ^ subgroupExclusiveXor({a})), {a})",
    "EITHER(max(subgroupMin({a}), {a}), {a})",
    "EITHER((subgroupInclusiveOr({a}) & {a}), {a})",
    "EITHER(uint(min(subgroupClusteredMax(int({a}), 4), int({a}))), {a})",
    "EITHER(subgroupShuffle({a}, lane), {a})",
    "EITHER(subgroupBroadcastFirst({u}), {u})",
    "EITHER(subgroupMax({u}), {u})",
    "EITHER((subgroupAdd({u}) - {u} * subgroupBallotBitCount(subgroupBallot(true))), 0u)",
    "EITHER(uint(subgroupBallotBitExtract(subgroupBallot({b}), lane)), uint({b}))",
    "EITHER(uint(subgroupInverseBallot(subgroupBallot({b}))), uint({b}))",
    "EITHER((uint(subgroupAny({b})) & uint({b}) | uint(subgroupAll({b}))), uint({b}))",
    "EITHER((subgroupBallotExclusiveBitCount(subgroupBallot({b}))"
    " - subgroupExclusiveAdd(uint({b}))), 0u)",
]
# At most 127.
SMALL = [
    *("({a} & 15u)", "({a} & {n})", "({a} % 7u)", "({a} >> 28)", "min({a}, {n})", "{n}"),
    *("uint(clamp(int({a}), 0, 9))", "({a} & 63u)", "({u} & 7u)", "uint(bitCount({a}))"),
]
CONDITIONS = [
    *(f"({{a}} {operator} {{a2}})" for operator in ["<", "<=", ">", ">="]),
    *(f"(int({{a}}) {operator} int({{a2}}))" for operator in ["<", "<=", ">", ">="]),
    *(f"({{s}} {operator} {{n}})" for operator in ["<", ">=", ">", "!="]),
    *("({s} < {s2})", "(int({s} - {n}) < 0)", "({s} - {n} < {s2})", "({a} < {c})"),
    *("(({a} & 3u) == 1u)", "(({a} & 4u) != 0u)", "(float({s}) < float({a} & 15u))"),
    *("({b} && {b2})", "({b} || {b2})", "({b} != {b2})", "(!{b})"),
]
EDGES = [0, 1, 255, 256, 65535, 2**31 - 2, 2**31 - 1, 2**31, 2**31 + 1, 2**32 - 2, 2**32 - 1]


class Operands(dict):
    def __init__(self, make):
        self.make = make

    def __missing__(self, name):
        self[name] = self.make(name[0])
        return self[name]


class Expressions:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.choose = self.random.choice
        self.features = Counter()
        self.variables, self.flags = [], []
        self.uniforms = ["gl_WorkGroupID.x", "pushed[0]", "pushed[5]", "gl_NumWorkGroups.x"]
        self.smalls = ["lid", "gl_LocalInvocationID.x", "gl_LocalInvocationID.y"]
        # What the enclosing branches and loops have tested. Reuse gives range analysis its work.
        self.tested = []
        self.reads = {}  # for each feature that the program may use, its patterns

    def chance(self, probability):
        return self.random.random() < probability

    def constant(self):
        bits = self.random.randrange(32)
        choices = [bits, bits, 1 << bits, (2 << bits) - 1, self.random.getrandbits(32)]
        return self.choose([*choices, self.choose(EDGES)])

    def operand(self, kind, depth, uniform):
        if kind in "au":
            return self.value(depth, uniform or kind == "u")
        if kind in "sb":
            return (self.small if kind == "s" else self.condition)(depth, uniform)
        if kind == "n":
            return f"{self.random.randrange(16)}u"
        return f"{self.constant() or int(kind == 'd')}u"

    def fill(self, pattern, depth=1, uniform=False):
        return pattern.format_map(Operands(lambda kind: self.operand(kind, depth, uniform)))

    def value(self, depth, uniform=False):
        if depth <= 0 or self.chance(0.15):
            if uniform or self.chance(0.1):
                return self.choose(self.uniforms) if self.chance(0.8) else f"{self.constant()}u"
            if self.tested and self.chance(0.35):
                return self.choose(self.tested)
            return self.choose(self.variables if self.chance(0.85) else self.smalls)
        if uniform:
            return self.fill(self.choose(INTEGER + BUFFERS), depth - 1, True)
        if self.chance(0.35):
            feature = self.choose(list(self.reads))
            self.features[feature] += 1
            # Their operands come several times, so they are kept short.
            depth = 1 if feature == "subgroup operations" else depth
            return self.fill(self.choose(self.reads[feature]), depth - 1)
        return self.fill(self.choose(INTEGER), depth - 1)

    def small(self, depth, uniform=False):
        if not uniform and self.chance(0.4):
            return self.choose(self.smalls)
        return self.fill(self.choose(SMALL), depth - 1, uniform)

    def condition(self, depth, uniform=False):
        if not uniform and self.chance(0.12):
            return self.choose(self.flags)
        patterns = CONDITIONS if depth > 0 else CONDITIONS[:-4]
        return self.fill(self.choose(patterns), depth - 1, uniform)
