"""The instruction set. The C tables, the RTL's decoder and the manual are generated from here."""

from dataclasses import dataclass

# An instruction is one little-endian 64-bit word. Each field is (lowest bit, width).
FIELDS: dict[str, tuple[int, int]] = {
    "opcode": (0, 7),
    "dst": (7, 7),
    "a": (14, 7),
    # What the instruction that runs next needs. The linker fills these in.
    "next_unit": (21, 2),
    "wait_alu": (23, 2),
    "wait_memory": (25, 3),
    "wait_address": (28, 1),
    "b": (32, 7),
    "c": (39, 7),
    # Arithmetic. With `wide`, b is `imm_wide`, c is zero, and only a has modifiers.
    "wide": (29, 1),
    "neg_a": (30, 1),
    "abs_a": (31, 1),
    "neg_b": (46, 1),
    "abs_b": (47, 1),
    "neg_c": (48, 1),
    "abs_c": (49, 1),
    "imm": (50, 14),
    "imm_wide": (32, 32),
    # Memory accesses and branches. With `b_literal`, the field b is itself the value, 0 to 127.
    "b_literal": (29, 1),
    "offset_high": (30, 2),  # the offset counts words: offset_high << 11 | offset_low
    "offset_low": (46, 11),
    "slot": (57, 7),
    "target": (46, 18),  # counts instructions from the start of the program
    # The texture unit has these in place of the offset.
    "channels": (46, 4),  # bit 0 is red
    "roles": (50, 5),  # a bit for each of ROLES
    "component": (55, 2),  # the channel that gather reads
    "shape": (30, 2),
}

# Codes in the fields dst, a, b and c. A field that an instruction does not use holds `zero`.
OPERANDS: dict[str, int] = {
    "v0": 0,  # to v63: a word per lane
    "s0": 64,  # to s55: a word per warp
    "exec": 120,  # the execution mask, bit n for lane n
    "lane": 121,  # the lane's number, 0 to 31
    "zero": 122,  # reads 0; as a destination, drops the result
    "imm": 123,  # the field imm, sign-extended
    "imm_high": 124,  # the field imm in bits 31:18, which holds most simple floats
}

# Slots below these name a binding, through the table that BIND commands fill.
SLOTS: dict[str, int] = {"quads": 125, "scratch": 126, "shared": 127}

UNITS: dict[str, int] = {"scalar": 0, "vector": 1, "memory": 2}

# What may follow u in a texture instruction's run of registers, in this order.
ROLES: list[str] = ["v", "w", "lod", "reference", "offsets"]

# Whether w is a layer, a third coordinate, or a cube and its face.
SHAPES: list[str] = ["flat", "volume", "cube"]

# Read by s_get, numbered from 0 in the field imm.
SYSTEM_VALUES: list[str] = [
    "group_id_x",
    "group_id_y",
    "group_id_z",
    "subgroup_id",
    "group_count_x",
    "group_count_y",
    "group_count_z",
    "clock",
]


@dataclass(frozen=True)
class Form:
    """Instructions that use their fields alike."""

    unit: str
    operands: str


FORMS: dict[str, Form] = {
    "vector": Form("vector", "dst: v. Sources: any; the c of v_sel is not v or lane."),
    "compare": Form("vector", "dst: s; inactive lanes give 0 bits. Sources: any."),
    "scalar": Form("scalar", "dst: s or exec. Sources: s, exec, zero or an immediate."),
    "get": Form("scalar", "dst: s. The field imm names a system value."),
    "branch": Form("scalar", "dst: s or zero. a, b: s, exec or zero; b may be a literal."),
    "control": Form("scalar", "No operands."),
    "load": Form(
        "memory",
        "dst: v or s. Descriptor index b: v, s, zero or a literal. Byte offset: a (v, s or zero)"
        " + c (s or zero) + offset. With dst s, neither a nor b is v.",
    ),
    "store": Form("memory", "As load, but dst is the v that is stored."),
    "size": Form("memory", "dst: v or s. Slot and b as for load. offset is the word, 0 to 3."),
    "atomic": Form(
        "memory",
        "As load, but the byte offset is a + offset, c is the v operand, and dst (v or zero) gets"
        " the old word. Not on scratch.",
    ),
    "shuffle": Form(
        "memory", "dst: v, or s for read_lane. a: v, s or zero, plus literal b. c: v, but not dst."
    ),
    "special": Form("memory", "dst: v. c: v."),
    "texture": Form(
        "memory",
        "dst, a: the first v of a run. Image index b: as for load. Sampler index c, in the next"
        " slot: v, s, zero, or `imm` for the literal b. See [Textures](textures.md).",
    ),
    "binding": Form("scalar", "dst: s. Only on a core without the descriptor unit."),
}


@dataclass(frozen=True)
class Instruction:
    """`fields` lists the operands used; `modifiers` allows neg and abs on them.

    The emulator runs an arithmetic instruction v_NAME, s_NAME or NAME by calling arith_NAME, of
    ir/arith.h, on its sources. The two sets at the end of this file are the exceptions.
    """

    name: str
    form: str
    fields: str
    meaning: str
    modifiers: bool = False


def _float(name: str, sources: str, meaning: str, form: str = "vector") -> Instruction:
    return Instruction(name, form, "dst " + sources, meaning, modifiers=True)


def _op(name: str, form: str, sources: str, meaning: str) -> Instruction:
    return Instruction(name, form, "dst " + sources, meaning)


_INTEGER = [
    ("iadd", "a + b"),
    ("isub", "a - b"),
    ("imul", "Low word of a * b"),
    ("and", "a & b"),
    ("or", "a | b"),
    ("xor", "a ^ b"),
    ("andn", "a & ~b"),
    ("shl", "a << (b mod 32)"),
    ("shr", "a >> (b mod 32), unsigned"),
    ("sar", "a >> (b mod 32), signed"),
]
_EXTREMES = [
    ("imin", "Signed minimum"),
    ("imax", "Signed maximum"),
    ("umin", "Unsigned minimum"),
    ("umax", "Unsigned maximum"),
]
_COMPARISONS = [
    ("ieq", "a == b"),
    ("ine", "a != b"),
    ("ilt", "a < b, signed"),
    ("ile", "a <= b, signed"),
    ("ult", "a < b, unsigned"),
    ("ule", "a <= b, unsigned"),
]
_ATOMICS = [
    ("add", "Sum"),
    ("and", "Bitwise and"),
    ("or", "Bitwise or"),
    ("xor", "Bitwise exclusive or"),
    *_EXTREMES,
]

# An opcode is a position in this list, so a word of zeros ends the warp.
INSTRUCTIONS: list[Instruction] = [
    Instruction("end", "control", "", "Ends the warp"),
    Instruction("nop", "control", "", "Does nothing"),
    Instruction("barrier", "control", "", "Waits for every live warp of the workgroup"),
    Instruction("jump", "branch", "target", "Branches"),
    Instruction("call", "branch", "dst target", "dst = the next instruction's index; branches"),
    Instruction("return", "branch", "a", "Branches to the instruction whose index is a"),
    *(Instruction(f"b_{n}", "branch", "a b target", f"Branches if {m}") for n, m in _COMPARISONS),
    _op("if", "branch", "a target", "dst = exec & ~a; exec &= a; branches if exec is 0"),
    _op("else", "branch", "a target", "dst = exec; exec = a; branches if exec is 0"),
    _op("break", "branch", "a b target", "dst = b | exec & a; exec &= ~a; branches if exec is 0"),
    Instruction("loop", "branch", "a target", "exec &= a; branches unless exec is 0"),
    _op("s_mov", "scalar", "b", "b"),
    *(_op(f"s_{n}", "scalar", "a b", m) for n, m in _INTEGER),
    *(_op(f"s_{n}", "scalar", "a b", f"All ones if {m}, else 0") for n, m in _COMPARISONS),
    _op("s_sel", "scalar", "a b c", "a if c is not 0, else b"),
    _op("s_blend", "scalar", "a b c", "a & c | b & ~c"),
    _op("s_find_lsb", "scalar", "a", "Position of the lowest set bit, or 0 if there is none"),
    Instruction("s_get", "get", "dst imm", "A system value"),
    _float("v_mov", "a", "a"),
    _float("v_sel", "a b c", "a if the lane's bit of c is set, else b"),
    _float("v_fadd", "a b", "a + b"),
    _float("v_fmul", "a b", "a * b"),
    _float("v_fmad", "a b c", "a * b, rounded, + c"),
    _float("v_fmin", "a b", "Minimum; a NaN loses"),
    _float("v_fmax", "a b", "Maximum; a NaN loses"),
    _float("v_ffloor", "a", "Rounds down"),
    _float("v_fceil", "a", "Rounds up"),
    _float("v_ftrunc", "a", "Rounds toward zero"),
    _float("v_frint", "a", "Rounds to nearest, ties to even"),
    _float("v_f2i", "a", "Float to signed integer: truncates, saturates, NaN gives 0"),
    _float("v_f2u", "a", "Float to unsigned integer: truncates, saturates, NaN gives 0"),
    _op("v_i2f", "vector", "a", "Signed integer to float"),
    _op("v_u2f", "vector", "a", "Unsigned integer to float"),
    *(_op(f"v_{n}", "vector", "a b", m) for n, m in _INTEGER + _EXTREMES),
    _op("v_imad", "vector", "a b c", "Low word of a * b + c"),
    _op("v_umulhi", "vector", "a b", "High word of a * b, unsigned"),
    _op("v_imulhi", "vector", "a b", "High word of a * b, signed"),
    *(_op(f"v_{n}", "compare", "a b", m) for n, m in _COMPARISONS),
    _float("v_feq", "a b", "a == b", "compare"),
    _float("v_fne", "a b", "a != b, or unordered", "compare"),
    _float("v_flt", "a b", "a < b", "compare"),
    _float("v_fle", "a b", "a <= b", "compare"),
    _float("v_fltu", "a b", "a < b, or unordered", "compare"),
    _float("v_fleu", "a b", "a <= b, or unordered", "compare"),
    _op("load", "load", "slot b a c offset", "Reads a word"),
    _op("store", "store", "slot b a c offset", "Writes a word"),
    _op("size", "size", "slot b offset", "A word of the descriptor; by default 1, a buffer's size"),
    *(_op(f"atomic_{n}", "atomic", "slot b a offset c", f"{m} with c") for n, m in _ATOMICS),
    _op("atomic_swap", "atomic", "slot b a offset c", "Writes c"),
    _op("atomic_cmpswap", "atomic", "slot b a offset c", "Writes c if the word equals dst, a v"),
    _op("shuffle", "shuffle", "c a b", "c of lane (a + b) mod 32, active or not"),
    _op("shuffle_xor", "shuffle", "c a b", "c of lane (lane ^ (a + b)) mod 32, active or not"),
    _op("read_lane", "shuffle", "c a b", "c of lane (a + b) mod 32, active or not; a is not v"),
    _op("rcp", "special", "c", "1 / c"),
    _op("rsq", "special", "c", "1 / sqrt(c)"),
    _op("sqrt", "special", "c", "Square root"),
    _op("exp2", "special", "c", "2 to the power c"),
    _op("log2", "special", "c", "Base-2 logarithm"),
    _op("sin", "special", "c", "Sine of c turns"),
    _op("cos", "special", "c", "Cosine of c turns"),
    _op("clz", "special", "c", "Leading zeros; 32 for 0"),
    _op("popcount", "special", "c", "Number of set bits"),
    _op("bitrev", "special", "c", "The bits in reverse order"),
    _op("sample", "texture", "slot b c a", "Filters the image as the sampler says"),
    _op("gather", "texture", "slot b c a", "One component of each texel of a linear filter"),
    _op("fetch", "texture", "slot b a", "The texel at integer coordinates and level"),
    _op("load_coherent", "load", "slot b a c offset", "Reads a word, and synchronizes"),
    _op("store_coherent", "store", "slot b a c offset", "Writes a word, and synchronizes"),
    Instruction("fence", "control", "", "Only synchronizes"),
    _op("s_descriptors", "binding", "slot", "The address of the slot's descriptors"),
    _op("s_descriptor_count", "binding", "slot", "How many descriptors the slot has"),
]

# These are special_NAME, of special.h.
APPROXIMATE = {"rcp", "rsq", "sqrt", "exp2", "log2", "sin", "cos"}
# The emulator spells these out: they are moves, or work on lane masks.
WITHOUT_FUNCTION = {"v_mov", "v_sel", "s_mov", "s_sel", "s_blend", "s_find_lsb"}
WITHOUT_FUNCTION |= {f"s_{name}" for name, _ in _COMPARISONS}
