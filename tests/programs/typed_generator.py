"""The programs of generator.py, with 8-, 16- and 64-bit types woven in.

Each takes a few types, and keeps them in variables, structs, shared memory and a buffer. An
invocation still writes only elements of its own, but its neighbours' lie in the same words.
"""

from dataclasses import replace

import generator
import shell
import typed_expressions as typed

MAX_INVOCATIONS = 128  # each has 256 bytes of the output's `packed` part
OPTIONAL = [
    *("typed locals", "typed shared memory", "typed buffers", "scalar layout"),
    *("buffer references", "typed subgroup operations"),
]
# With all lanes active, and what each takes from `@`, which holds `t` for the whole workgroup.
NEIGHBOURS = [
    ("subgroupShuffleXor(t, 5u)", "@[lid ^ 5u]"),
    ("subgroupShuffle(t, lane & ~7u | v0 & 7u)", "@[lid & ~7u | v0 & 7u]"),
    ("subgroupQuadBroadcast(t, 2u)", "@[lid & ~3u | 2u]"),
    ("subgroupClusteredMin(t, 2u)", "min(t, @[lid ^ 1u])"),
]
# A declaration of `@`, a value of it, and the ways to one of its scalars. None is over 32 bytes.
SHAPES = [
    *(("T @", "{x}", [""]),) * 3,
    ("V2 @", "V2({x}, {x2})", [".x", "[{a9} & 1u]"]),
    ("V3 @", "V3({x}, {x2}, {x3})", [".z", ".y", "[{a9} % 3u]"]),
    ("V4 @", "V4({x}, {x2}, {x3}, {x})", [".w", "[{a9} & 3u]"]),
    ("T[3] @", "T[]({x}, {x2}, {x3})", ["[1]", "[{a9} % 3u]"]),
]


class TypedGenerator(generator.Generator):
    def __init__(self, seed: int) -> None:
        self.kinds: list[typed.Type] = []  # none while the plain features are set up
        super().__init__(seed)
        self.wanted |= {feature for feature in OPTIONAL if self.chance(0.6)}
        kinds = self.random.sample(typed.TYPES, self.choose([1, 2, 3, 3, 5]))
        self.operations = {kind: typed.operations(kind, kinds) for kind in kinds}
        self.own = {
            kind: [f"{kind.letter}{n}" for n in range(self.choose([1, 2, 4]))] for kind in kinds
        }
        # By type and feature: patterns for a scalar that may be read, and for one of our own.
        self.typed_reads: dict = {kind: {} for kind in kinds}
        self.typed_places: dict = {kind: {} for kind in kinds}
        self.typed_statements: dict = {}
        self.exchanges: list[tuple[str, str]] = []
        self.head = shell.TYPES_HEAD + self.head
        self.layout = "scalar" if "scalar layout" in self.wanted else "std430"
        self.kinds = kinds
        for kind in kinds:
            self.add_type(kind)
        self.reads["conversions to words"] = [word for kind in kinds for word in typed.words(kind)]
        self.add_storage()

    def choose_size(self) -> tuple[int, int, int]:
        sizes = generator.SIZES + generator.RARE_SIZES
        return self.choose([(x, y, z) for x, y, z in sizes if 2 * x * y * z <= MAX_INVOCATIONS])

    def add_type(self, kind: typed.Type) -> None:
        self.features[kind.feature] += 1
        self.declarations.append(kind.apply(typed.FUNCTIONS.get(kind.letter, "")))
        self.declarations.append(f"{kind.name} {', '.join(self.own[kind])};")
        for n, name in enumerate(self.own[kind]):
            low, high = f"data[gid + {n + 200}u]", f"data[gid + {n + 300}u]"
            value = f"T(pack64(uvec2({low}, {high})) >> {self.choose([0, 0, 30, 58])})"
            if kind.is_float:
                value = f"T(int({low}) >> {21 if kind.bits == 16 else 0} | 1) * T(0.03125)"
            self.start.append(kind.apply(f"{name} = {value};"))
            self.end.append(f"v{n % 3} = v{n % 3} * 31u + {typed.digest(kind, name)};")
        if "typed subgroup operations" in self.wanted:
            self.typed_reads[kind]["typed subgroup operations"] = typed.subgroup_operations(kind)
            if self.group % 8 == 0:
                self.add_neighbours(kind)
        if "typed buffers" in self.wanted and not kind.is_float:
            block = f"{{ T inputs_{kind.letter}[]; }};"
            self.declarations.append(
                kind.apply(f"layout(binding = 0) readonly buffer Inputs{kind.letter} {block}")
                + kind.apply(f"layout(binding = 1, scalar) uniform Fixed{kind.letter}")
                + kind.apply(f" {{ V3 fixed_{kind.letter}[16]; }};")
            )
            self.typed_reads[kind]["typed buffers"] = [
                f"inputs_{kind.letter}[AT({index})]" for index in ["{a} & 255u", "{u} & 63u", "gid"]
            ] + [f"fixed_{kind.letter}[AT({{u}} & 15u)][{{a}} % 3u]"]

    def add_neighbours(self, kind: typed.Type) -> None:
        name, target = f"lanes_{kind.letter}", self.choose(self.own[kind])
        self.declarations.append(f"EITHER(, shared {kind.name} {name}[GROUP];)")
        ours, plain = self.choose(NEIGHBOURS)
        share = "EITHER(, barrier(); @[lid] = t; barrier();)"
        text = f"{{{{ T t = {{x}}; {share} {target} = EITHER({ours}, {plain}); }}}}"
        self.exchanges.append(("typed subgroup operations", kind.apply(text).replace("@", name)))

    def shape(self) -> tuple[str, str, list]:
        """A declaration, a value, and for each way to a scalar its type."""
        kind, (declaration, value, paths) = self.choose(self.kinds), self.choose(SHAPES)
        return kind.apply(declaration), kind.apply(value), [(kind, path) for path in paths]

    def mixture(self) -> tuple[str, str, list]:
        """The same for a struct of several shapes."""
        members = {f"m{n}": self.shape() for n in range(self.choose([1, 2, 3, 4]))}
        fields = "".join(f"{text.replace('@', name)}; " for name, (text, _, _) in members.items())
        self.declarations.append(f"struct Mixed {{ {fields}}};")
        value = f"Mixed({', '.join(value for _, value, _ in members.values())})"
        ways = [(k, f".{name}{path}") for name, (_, _, all) in members.items() for k, path in all]
        return "Mixed @", value, ways

    def add_place(self, feature: str, place: str, shape: tuple, elements: list[str]) -> None:
        """`place` is one of `elements`, which are all set at the start and shown at the end."""
        _, value, ways = shape
        self.typed_statements.setdefault(feature, []).append(f"{place} = {value};")
        for kind, path in ways:
            self.typed_places[kind].setdefault(feature, []).append(place + path)
            self.typed_reads[kind].setdefault(feature, []).append(place + path)
        for element in elements:
            self.start.append(self.fill(f"{element} = {value};", 0))
            for kind, path in ways:
                shown = typed.digest(kind, element + path.replace("{a9}", "lid"))
                self.end.append(f"v1 = v1 * 33u + {shown};")

    def add_storage(self) -> None:
        mixed, structs = self.mixture(), []
        if "typed locals" in self.wanted:
            for name, shape in [("mixed", mixed), ("row", self.shape())]:
                self.declarations.append(shape[0].replace("@", f"{name}[2];"))
                elements = [f"{name}[0]", f"{name}[1]"]
                self.add_place("typed locals", f"{name}[{{a8}} & 1u]", shape, elements)
            structs.append(("typed locals", "mixed[{a7} & 1u]"))
        if "typed shared memory" in self.wanted:
            self.add_typed_shared_memory(mixed)
            structs.append(("typed shared memory", "crates[lid]"))
        if "typed buffers" in self.wanted:
            self.add_buffer(mixed)
            structs.append(("typed buffers", "packs.crates[gid]"))
        for feature, target in structs:
            self.typed_statements[feature] += [f"{target} = {source};" for _, source in structs]

    def add_typed_shared_memory(self, mixed: tuple) -> None:
        feature = "typed shared memory"
        for name, shape in [("crates", mixed), ("cells", self.shape())]:
            self.declarations.append("shared " + shape[0].replace("@", f"{name}[GROUP];"))
            self.add_place(feature, f"{name}[lid]", shape, [f"{name}[lid]"])
        declaration, value, ways = self.shape()
        self.declarations.append("shared " + declaration.replace("@", "shelf[GROUP];"))
        self.start.append(self.fill(f"shelf[lid] = {value};\nbarrier();", 0))
        for kind, path in ways:
            for index in ["{a8} % GROUP", "{u8} % GROUP", "GROUP - 1u - lid"]:
                self.typed_reads[kind].setdefault(feature, []).append(f"shelf[AT({index})]{path}")
        post = f"{declaration.replace('@', 't')} = {value}; barrier(); shelf[lid] = t; barrier();"
        self.exchanges.append((feature, f"{{{{ {post} }}}}"))

    def add_buffer(self, mixed: tuple) -> None:
        shapes = {"firsts": self.shape(), "crates": mixed, "lasts": self.shape()}
        # The odd count leaves the next member unaligned in the scalar layout.
        members = "uint8_t spacer; " + "".join(
            declaration.replace("@", f"{name}[{MAX_INVOCATIONS + 1}]; ")
            for name, (declaration, _, _) in shapes.items()
        )
        self.features["scalar layout"] += self.layout == "scalar"
        if "buffer references" in self.wanted:
            self.declarations.append(
                f"layout(buffer_reference, {self.layout}) buffer Packs {{ {members}}};\n"
                "#define packs Packs(address)"
            )
            self.add_reference(self.choose(self.kinds))
        else:
            block = f"buffer Packs {{ {members}}} packs;"
            self.declarations.append(f"layout(binding = 7, {self.layout}) {block}")
        for name, shape in shapes.items():
            self.add_place("typed buffers", f"packs.{name}[gid]", shape, [f"packs.{name}[gid]"])

    def add_reference(self, kind: typed.Type) -> None:
        """Two scalars for each invocation, at the end of the buffer, reached by arithmetic."""
        size, start = kind.bits // 8, 4 * shell.PARTS["packed"] - 16 * MAX_INVOCATIONS
        self.declarations.append(
            f"layout(buffer_reference, scalar, buffer_reference_align = {size})"
            f" buffer Cell {{ {kind.name} value; }};\n"
            f"Cell cell(uint n) {{ return Cell(address + {start}u + (2u * gid + n) * {size}u); }}"
        )
        elements, shape = (
            ["cell(0u).value", "cell(1u).value"],
            ("", kind.apply("{x}"), [(kind, "")]),
        )
        self.add_place("buffer references", "cell({a8} & 1u).value", shape, elements)
        self.typed_statements["buffer references"] += [
            kind.apply(text)
            for text in [
                "{{ Cell t = cell(0u), next = t + 1; if ({b}) t = next; t.value = {x}; }}",
                "{{ Cell t[] = {{ cell(1u), cell(0u) }};"
                " t[{a} & 1u].value = t[{a2} & 1u].value; }}",
                "{{ uvec2 t = uvec2(cell({a} & 1u)); Cell(t).value = {x}; }}",
            ]
        ]

    def typed_constant(self, kind: typed.Type) -> str:
        if kind.is_float:
            size = self.choose([1, 0.5, 2, 3, self.random.uniform(0.1, 60)]) * self.choose([1, -1])
            return f"{kind.name}({float(size)}LF)"
        bits = self.constant() << 32 * self.chance(0.4) | self.constant() * self.chance(0.5)
        if self.chance(0.3):
            bits = (1 << self.choose([kind.bits - 1, kind.bits])) - self.choose([0, 1, 2])
        return f"{kind.name}({bits % 2**64}ul)"

    def typed_value(self, kind: typed.Type, depth: int, uniform: bool) -> str:
        uniform = uniform or (depth > 0 and self.chance(0.06))
        if depth <= 0 or self.chance(0.1):
            if self.chance(0.2):
                return self.typed_constant(kind)
            if uniform:
                text = "T({u} % 61u + 1u)" if kind.is_float else "T(pack64(uvec2({u}, {u2})))"
                return self.fill(kind.apply(text), 0)
            return self.choose(self.own[kind])
        if not uniform and self.typed_reads[kind] and self.chance(0.25):
            return self.fill(self.pick(self.typed_reads[kind]), 0)
        return self.fill(self.choose(self.operations[kind]), depth - 1, uniform)

    def operand(self, kind: str, depth: int, uniform: bool) -> str:
        if kind in typed.BY_LETTER:
            return self.typed_value(typed.BY_LETTER[kind], depth, uniform)
        return super().operand(kind, depth, uniform)

    def condition(self, depth: int, uniform: bool = False) -> str:
        if self.kinds and depth > 0 and self.chance(0.35):
            pattern = self.choose(self.kinds).apply(self.choose(typed.CONDITIONS))
            return self.fill(pattern, depth - 1, uniform)
        return super().condition(depth, uniform)

    def assignment(self) -> str:
        choice, kind = self.random.random(), self.choose(self.kinds)
        if choice < 0.25:
            return super().assignment()
        if choice < 0.37 and self.typed_statements:
            return self.line(self.pick(self.typed_statements), self.choose([0, 1]))
        if choice < 0.45:
            return self.line(f"$ += {self.choose(typed.words(kind))};", 2)
        target = self.choose(self.own[kind])
        if choice < 0.65 and self.typed_places[kind]:
            target = self.fill(self.pick(self.typed_places[kind]), 0)
        if kind.is_float:
            text = self.choose([f"{target} = {{x}};", f"{target} = tame(sum({target}, {{x}}));"])
        else:
            text = f"{target} {self.choose(['=', '+=', '^=', '-='])} {{x}};"
        return self.line(kind.apply(text), self.choose([1, 2, 2, 3]))

    def exchange(self) -> str:
        if not self.exchanges or self.chance(0.3):
            return super().exchange()
        feature, pattern = self.choose(self.exchanges)
        self.features[feature] += 1
        return self.line(pattern)


def random_typed_program(seed: int) -> generator.Program:
    maker = TypedGenerator(seed)
    program = maker.program()
    features = {feature for feature, count in maker.features.items() if count}
    return replace(program, groups=min(program.groups, 2), features=features)
