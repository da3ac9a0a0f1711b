"""Seeded compute shaders whose results depend on neither the subgroup size nor any order.

An invocation writes only memory of its own, and shared sums with atomics that commute. The `board`
is written between two barriers, and may be read anywhere. Each program takes a random part of the
features, so that some are dense in a few. Random statements are the indented lines: any of them
can go, with its block, and the program stays well defined.
"""

import re
from contextlib import contextmanager
from dataclasses import dataclass, replace

import expressions
import shell

SIZES = [(8, 1, 1), (16, 1, 1), (32, 1, 1), (40, 1, 1), (8, 3, 2), (4, 4, 1), (64, 1, 1), (8, 5, 1)]
RARE_SIZES = [(1, 1, 1), (33, 1, 1), (7, 3, 1), (16, 8, 1), (24, 2, 2)]
MAX_TRIPS = 48  # of all the loops around a statement

# A type, a value of it, and the ways to one of its words.
ELEMENTS = [
    ("uint", "{a}", [""]),
    ("uvec2", "uvec2({a}, {a2})", [".x", ".y", "[{a9} & 1u]"]),
    ("uvec3", "uvec3({a}, {a2}, {c})", [".z", "[{a9} % 3u]"]),
    ("uvec4", "(uvec4({a}, 1u, {a2}, {c}) + {a3})", [".w", ".y", "[{a9} & 3u]"]),
    ("Pair", "Pair({a}, uvec2({a2}, {c}))", [".a", ".b.y", ".b[{a9} & 1u]"]),
]
# A word of `totals` or `sums` sees one kind of operation.
ATOMICS = [
    *("atomicAdd(totals[{a} & 3u], {a2});", "atomicAdd(totals[1], {a});"),
    *("atomicAdd(totals[{u} & 3u], {u2});", "atomicXor(totals[4], {a});"),
    *("atomicMax(totals[5], {a});", "atomicOr(totals[6], 1u << ({a} & 31u));"),
    *("atomicMin(signed_totals[0], int({a}));", "atomicMax(signed_totals[1], int({a}));"),
    "{{ uint t = atomicAdd(totals[7], 3u); atomicAdd(totals[8], t * t); }}",
    "{{ uint t = atomicAdd(sums[0], pushed[1]); atomicAdd(sums[1], t * t); }}",
    *("atomicAdd(sums[1u + {a} % 2u], {a2});", "atomicXor(sums[3], {a});"),
    "{{ uint t = atomicExchange(results[gid][{a} & 3u], {a2}); $ += t; }}",
    "{{ uint t = atomicCompSwap(results[gid][0], {a}, {a2}); $ ^= t; }}",
    "{{ uint t = atomicAnd(results[gid][1], {a}); $ -= t; }}",
]
SUBGROUP_STATEMENTS = [
    "{{ uint t = {a}; EITHER(t = subgroupAdd(t); if (subgroupElect()), )"
    " atomicAdd(totals[9], t); }}",
    "{{ uint t = {a}; EITHER(t = subgroupMax(t); if (subgroupElect()), )"
    " atomicMax(totals[5], t); }}",
    "{{ uint t = {a} & 3u; for (;;) {{ uint first = EITHER(subgroupBroadcastFirst(t), t);"
    " if (first == t) {{ $ += data[AT(first + {n})] ^ {a2}; break; }} }} }}",
    "{{ bool t = {b}; if (EITHER(subgroupAny(t), true)) {{ $ += t ? {a} : 0u; }} }}",
]
# With all lanes active, and what each takes from `x`, which holds `t` for the whole workgroup.
NEIGHBOURS = [
    ("subgroupShuffleXor(t, 5u)", "x[lid ^ 5u]"),
    ("subgroupShuffle(t, lane & ~7u | t & 7u)", "x[lid & ~7u | t & 7u]"),
    ("mix(t, subgroupShuffleUp(t, 1u), (lid & 7u) > 0u)", "x[lid - min(lid & 7u, 1u)]"),
    ("subgroupQuadSwapDiagonal(t)", "x[lid ^ 3u]"),
    ("subgroupQuadBroadcast(t, 2u)", "x[lid & ~3u | 2u]"),
    ("subgroupClusteredAdd(t, 4u)", "t + x[lid ^ 1u] + x[lid ^ 2u] + x[lid ^ 3u]"),
    ("subgroupClusteredMul(t, 2u)", "t * x[lid ^ 1u]"),
]
STRUCTS = [
    "record.pair = Pair({a}, record.pair.b.yx + {a2});",
    "{{ Record t = records[AT({s} & 31u)]; t.key = record.key; if ({b}) record = t; }}",
    "{{ Pair t = pairs[{a} % 3u]; pairs[{a2} % 3u] = record.pair; record.pair = t; }}",
    "record.list = uint[](record.list[2], {a}, record.list[0]);",
]
ARITHMETIC = [
    "{{ uint t = uint(findMSB({a})); if ({b}) results[gid][2] += t; }}",
    "{{ uint high, low; umulExtended({a}, {a2}, high, low); $ += high ^ low; }}",
    "{{ int high, low; imulExtended(int({a}), int({a2}), high, low); $ += uint(high); }}",
    "{{ uint carry, t = uaddCarry({a}, {a2}, carry); $ ^= t + carry * 5u; }}",
    "{{ uvec3 t = uvec3({a}, {a2}, {c}); t.zx += t.xy; $ += t[{a3} % 3u]; }}",
]
# The head of a loop over `#`, and the most trips that it takes.
LOOPS = [
    *((f"for (uint # = 0u; # < {n}u; #++)", n) for n in (1, 2, 3, 4, 7, 19, 40)),
    *(("for (uint # = 0u, e = {a} & 3u; # < e; #++)", 3),) * 3,
    ("for (uint # = 0u, e = {u} & 3u; # <= e; #++)", 4),
    ("for (uint # = {a} & 3u, e = {a2} & 15u; # < e; # += 2u)", 8),
    ("for (uint # = 0u, e = {u} % 14u; # < e; #++)", 13),
    ("for (uint # = {a} & 7u, e = {a2} & 31u, d = 2u + {u} % 3u; # <= e; # += d)", 16),
    ("for (uint # = lid; # < 3u * GROUP; # += GROUP)", 3),
    ("for (uint # = lid; # < 2u * GROUP + {n} % GROUP; # += GROUP)", 3),
    ("for (uint # = 8u; # > 0u; # >>= 1)", 4),
    ("for (uint # = 1u + {a} % 8u; # < 20u; # *= 2u)", 5),
    ("for (uint # = {a} & 3u; int(#) >= -1; #--)", 5),
    ("for (uint # = -({a} & 3u); int(#) < 3; #++)", 6),
    ("for (uint # = 0x7ffffffdu; # < 0x80000002u; #++)", 5),
    ("for (uint # = 0x7ffffff9u + ({a} & 3u); int(#) < 0x7fffffff; #++)", 6),
    # Lavapipe 26 misses a break that a counter reaches only by wrapping, if it knows the start.
    ("for (uint # = AT(0xfffffffdu); # != 2u; #++)", 5),
    ("for (uint # = 0xfffffff6u, e = ~({a} & 7u); # < e; #++)", 9),
    ("for (uint # = 0u; # < 4u && {b}; #++)", 4),
    ("for (uint # = 0u; ; #++) if (# >= ({a} & 3u)) break; else", 4),
]
# Work on a loop's counter, of the kinds that the optimizer looks for.
LOOP_WORK = [
    *("$ += data[AT(# * {n} + {s} & 511u)];", "$ ^= TABLE(2u, (# & 63u) + {n});"),
    *("$ ^= (# * pushed[2] + lid) << 2;", "$ ^= (# - gid) * {c} * pushed[3] + {c2};"),
    "$ = $ * 3u + TABLE(5u, # * 2u + 1u & 0xffffu);",
]
SEARCH = "if ({b}) {{ $ += ({a} ^ #) * {a2} / {d} + pushed[{a3} & 7u] % 9u; break; }}"
OPTIONAL = [
    *("floats", "descriptor arrays", "subgroup operations", "dynamic indexing", "structs"),
    *("shared memory", "atomics", "calls"),
]


@dataclass
class Program:
    text: str  # without its #version
    groups: int
    data: bytes
    features: set


@dataclass(frozen=True)
class Context:
    depth: int
    trips: int = 1
    exits: tuple = ()
    together: bool = False  # the whole workgroup is here, and no part of it can leave
    branches: int = 0  # divergent ones, around this


def indented(lines):
    return [" " + line for line in lines]


class Generator(expressions.Expressions):
    def __init__(self, seed):
        super().__init__(seed)
        self.wanted = {feature for feature in OPTIONAL if self.chance(0.6)}
        self.size = self.choose_size()
        self.head = shell.HEAD.format(*self.size)
        self.group = self.size[0] * self.size[1] * self.size[2]
        self.variables = [f"v{n}" for n in range(self.choose([3, 4, 6, 6, 8, 12, 24, 70]))]
        self.flags = ["b0", "b1"]
        self.functions, self.counters = [], 0
        self.declarations, self.start, self.end = [], [], []
        self.reads = {"buffers": expressions.BUFFERS}
        self.places = {"buffers": ["results[gid][{a8} & 3u]"]}
        self.statements = {"arithmetic": ARITHMETIC}
        self.add_features()
        for feature, patterns in self.places.items():
            self.reads[feature] = self.reads.get(feature, []) + patterns

    def choose_size(self):
        return self.choose(SIZES if self.chance(0.85) else RARE_SIZES)

    def add_features(self):
        if "floats" in self.wanted:
            self.reads["floats"] = expressions.FLOAT
        if "descriptor arrays" in self.wanted:
            self.reads["descriptor arrays"] = expressions.TABLES
            self.places["descriptor arrays"] = ["COLUMN({a8} & 3u)"]
        if "subgroup operations" in self.wanted:
            self.reads["subgroup operations"] = expressions.SUBGROUP
            self.statements["subgroup operations"] = SUBGROUP_STATEMENTS
            self.declarations.append("EITHER(, shared uint x[GROUP];)")
        if "dynamic indexing" in self.wanted:
            length = self.choose([2, 4, 5, 8, 16])
            self.declarations.append(f"uint local[{length}];")
            self.start.append(f"for (uint n = 0u; n < {length}u; n++) local[n] = gid * n;")
            self.end.append(f"for (uint n = 0u; n < {length}u; n++) v0 = v0 * 3u + local[n];")
            indices = [f"{{a8}} % {length}u", f"min({{s8}}, {length - 1}u)"]
            self.places["dynamic indexing"] = [f"local[{index}]" for index in indices]
        if "structs" in self.wanted:
            self.declarations.append("Record record; Pair pairs[3];")
            self.start.append("record = records[gid & 31u];")
            self.start.append("pairs = Pair[](record.pair, Pair(1u, uvec2(lid)), record.pair);")
            self.end.append("v1 += record.key + record.list[v1 % 3u] + record.pair.b.x * 3u;")
            self.end.append("v2 += pairs[v2 % 3u].a ^ pairs[1].b.y;")
            paths = ["record.key", "record.list[{a8} % 3u]", "record.pair.b[{a8} & 1u]"]
            self.places["structs"] = [*paths, "pairs[{a8} % 3u].a", "pairs[1].b.y"]
            self.statements["structs"] = STRUCTS
        if "atomics" in self.wanted:
            self.declarations.append("shared uint sums[4];")
            self.start.append("if (lid == 0u) sums = uint[](0u, 0u, 0u, 0u);\nbarrier();")
            self.end.append("barrier();\nv2 += sums[lid & 3u];\nbarrier();")
            self.statements["atomics"] = ATOMICS
        if "shared memory" in self.wanted:
            self.add_shared_memory()

    def add_shared_memory(self):
        kind, value, words = self.choose(ELEMENTS)
        self.declarations.append(f"shared {kind} tile[2][GROUP];")
        self.start += [self.fill(f"tile[{n}][lid] = {value};", 0) for n in range(2)]
        self.end += [self.fill(f"v{n} ^= tile[{n}][lid]{words[-1]};", 0) for n in range(2)]
        rows = ["tile[{a8} & 1u][lid]", "tile[1][lid]"]
        self.places["shared memory"] = [row + word for row in rows for word in words]
        self.statements["shared memory"] = [
            f"tile[{{a8}} & 1u][lid] = {value};",
            "tile[0][lid] = tile[{a} & 1u][lid];",
        ]
        kind, value, words = self.choose(ELEMENTS)
        self.declarations.append(f"shared {kind} board[GROUP];")
        self.start.append(self.fill(f"board[lid] = {value};\nbarrier();", 0))
        indices = ["{a8} % GROUP", "{u8} % GROUP", "GROUP - 1u - lid", "min(lid + {n}, GROUP - 1u)"]
        self.reads["shared memory"] = [f"board[AT({n})]{word}" for n in indices for word in words]
        self.post = f"{{{{ {kind} t = {value}; barrier(); board[lid] = t; barrier(); }}}}"

    @contextmanager
    def scope(self, **names):
        """Adds to lists of names for a while."""
        before = {key: getattr(self, key) for key in names}
        for key, more in names.items():
            setattr(self, key, before[key] + more)
        yield
        for key, old in before.items():
            setattr(self, key, old)

    def pick(self, table):
        feature = self.choose(list(table))
        self.features[feature] += 1
        return self.choose(table[feature])

    def line(self, pattern, depth=1):
        return self.fill(pattern, depth).replace("$", self.choose(self.variables))

    def assignment(self):
        choice, operator = self.random.random(), self.choose(["=", "+=", "+=", "^=", "-="])
        if choice < 0.08:
            return f"{self.choose(self.flags)} = {self.condition(2)};"
        if choice < 0.14:
            a, b = self.random.sample(self.variables, 2)
            return f"{{ uint t = {a}; {a} = {b}; {b} = t; }}"
        if choice < 0.36:
            return self.line(self.pick(self.statements))
        if choice < 0.54:
            return self.line(f"{self.pick(self.places)} {operator} {{a}};")
        return self.line(f"$ {operator} {{a}};", self.choose([1, 2, 2, 3]))

    def call(self, context):
        fitting = [name for name, trips in self.functions if trips * context.trips <= MAX_TRIPS]
        if not fitting or self.features["calls"] >= 5:
            return [self.assignment()]
        self.features["calls"] += 1
        arguments = "{a}, $, Pair({a2}, uvec2({s}, {c})), {b}"
        call = self.line(f"{self.choose(fitting)}({arguments})")
        return [f"{{ uint t = {call}; {self.choose(self.variables)} ^= t; }}"]

    def exchange(self):
        if "subgroup operations" in self.wanted and self.group % 8 == 0 and self.chance(0.5):
            self.features["subgroup operations"] += 1
            ours, plain = self.choose(NEIGHBOURS)
            share = "EITHER(, barrier(); x[lid] = t; barrier();)"
            return self.line(f"{{{{ uint t = {{a}}; {share} $ += EITHER({ours}, {plain}); }}}}")
        if "shared memory" not in self.wanted:
            return self.assignment()
        self.features.update(["shared memory", "exchanges across barriers"])
        return self.line(self.post)

    def inside(self, context, uniform):
        if context.branches and not uniform:
            self.features["nested divergence"] += 1
        return replace(
            context,
            depth=context.depth - 1,
            together=context.together and uniform,
            branches=context.branches + (not uniform),
        )

    def branch(self, context):
        uniform = self.chance(0.2)
        tested = [] if uniform or self.chance(0.5) else [self.value(1), self.value(0)]
        with self.scope(tested=tested * 3):
            condition = self.condition(self.choose([0, 1, 2]), uniform)
            inner = self.inside(context, uniform)
            lines = [f"if ({condition}) {{", *self.block(inner)]
            if context.exits and self.chance(0.45):
                leave = self.choose(context.exits)
                self.features["early exits"] += 1
                lines.append(" " + self.line(leave))
            if self.chance(0.4):
                lines += ["} else {", *self.block(inner)]
        return [*lines, "}"]

    def loop(self, context):
        head, trips = self.choose(LOOPS)
        if trips * context.trips > MAX_TRIPS:
            return [self.assignment()]
        self.counters += 1
        self.features["loops"] += 1
        k = f"k{self.counters}"
        uniform = not re.search("{[ab]|lid", head)
        inner = replace(self.inside(context, uniform), trips=trips * context.trips)
        if not (inner.together and self.chance(0.5)):
            exits = (*context.exits, "break;", "break;", "continue;")
            inner = replace(inner, exits=exits, together=False)
        if trips > 8 or self.chance(0.25):  # as partial unrolling wants
            inner = replace(inner, depth=0)
        hint = self.choose(["", "", "", "", "[[unroll]] ", "[[dont_unroll]] "])
        head, tail = hint + self.fill(head).replace("#", k) + " {", "}"
        if trips == 3 and not inner.together and self.chance(0.4):
            head = f"{{ uint {k} = 0u; do SECOND_EXIT {{"
            tail = self.line(f"}}}} while (++{k} < ({{a}} & 3u)); $ += {k}; }}}}")
        # Where lanes have left, a counter is still uniform among the rest of their subgroup, but
        # not always in the workgroup.
        with self.scope(tested=[k, k], uniforms=[k, k] * inner.together, smalls=[f"({k} & 63u)"]):
            body = self.block(inner)
            more = [self.choose(LOOP_WORK)] * self.chance(0.5)
            more += [SEARCH] * (not inner.together and self.chance(0.2))
            body += indented(self.line(pattern).replace("#", k) for pattern in more)
        return [head, *body, tail]

    def switch(self, context):
        self.features["switches"] += 1
        uniform = self.chance(0.3)
        inner = replace(self.inside(context, uniform), together=False)
        inner = replace(inner, exits=(*inner.exits, "break;"))
        labels = [f"case {n}u:" for n in self.random.sample(range(5), self.choose([1, 2, 3]))]
        lines = [f"switch ({self.value(1, uniform)} % 5u) {{"]
        for label in [*labels, "default:"][: None if self.chance(0.7) else -1]:
            lines += indented([f"{label} {{", *self.block(inner, 1), "}"])
            lines += [" break;"] * self.chance(0.7)
        return [*lines, "}"]

    def statement(self, context):
        choice = self.random.random()
        if context.together and self.chance(0.2):
            return [self.exchange()]
        if choice < 0.12:
            return self.call(context)
        if context.depth <= 0 or choice < 0.42:
            return [self.assignment()]
        kind = self.branch if choice < 0.7 else self.loop if choice < 0.95 else self.switch
        return kind(context)

    def block(self, context, most=3, least=1):
        count = self.random.randint(least, most)
        return indented(line for _ in range(count) for line in self.statement(context))

    def function(self):
        name, trips = f"f{len(self.functions)}", self.choose([1, 4, 12])
        context = Context(self.choose([1, 2]), MAX_TRIPS // trips, ("return {a};",))
        with self.scope(variables=["p", "q", "r.a", "r.b.x"], flags=["c"]):
            lines = [*self.block(context), self.line("return {a};")]
        self.functions.append((name, trips))
        return [f"uint {name}(uint p, inout uint q, Pair r, bool c) {{", *lines, "}"]

    def program(self):
        functions = []
        for _ in range(self.choose([1, 2]) * ("calls" in self.wanted)):
            used = self.features.copy()
            functions += self.function()
            self.features = used  # since nothing may call it
        body = self.block(Context(self.choose([2, 3, 3, 4]), together=True), 6, 3)
        # Past the last barrier, invocations may return.
        ending = self.block(Context(2, exits=("return;",)), 2) if self.chance(0.15) else []
        names = self.variables
        inputs = [
            f"{name} = data[gid + {n}u] >> {self.choose([0, 0, 0, 16, 27])};"
            for n, name in enumerate(names)
        ]
        outputs = [*names, "uint(b0) + 2u * uint(b1)"]
        lines = [
            self.head,
            *self.declarations,
            f"uint {', '.join(names)};\nbool b0, b1;",
            *functions,
            "void main() {",
            shell.START,
            *inputs,
            "b0 = v0 > v1; b1 = false;",
            *self.start,
            *body,
            *self.end,
            *ending,
            *(
                f"results[gid][{4 + n}] = {' + '.join(outputs[n::12])};"
                for n in range(min(12, len(outputs)))
            ),
            "}\n",
        ]
        words = [
            self.constant() if self.chance(0.2) else self.random.getrandbits(32)
            for _ in range(shell.INPUT_WORDS)
        ]
        groups = self.choose([1, 2, 2, 3]) if self.group <= 64 else self.choose([1, 2])
        data = b"".join(word.to_bytes(4, "little") for word in words)
        return Program("\n".join(lines), groups, data, set(self.features))


def random_program(seed):
    return Generator(seed).program()
