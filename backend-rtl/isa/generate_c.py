"""Writes the C view of the instruction table: generate_c.py HEADER SOURCE."""

import hashlib
import sys
from pathlib import Path

import table

sys.path.append(str(Path(__file__).resolve().parent.parent / "device"))
import formats  # noqa: E402
import layouts  # noqa: E402

BANNER = "/* Generated from backend-rtl/isa/table.py. */"


def isa_hash() -> int:
    """Covers all that machine code and command lists depend on, but not the descriptions."""
    facts = (
        table.FIELDS,
        table.OPERANDS,
        table.SLOTS,
        table.UNITS,
        table.SYSTEM_VALUES,
        table.ROLES,
        table.SHAPES,
        {name: form.unit for name, form in table.FORMS.items()},
        [(i.name, i.form, i.fields, i.modifiers) for i in table.INSTRUCTIONS],
        layouts.BUFFER_DESCRIPTOR,
        layouts.IMAGE_RECORDS,
        layouts.IMAGE_ENUMS,
        [(f.texel_bytes, f.channels) for f in formats.FORMATS],
        layouts.CONSTANTS,
        layouts.COMMANDS,
        list(layouts.COUNTERS),
    )
    return int.from_bytes(hashlib.sha256(repr(facts).encode()).digest()[:8], "big")


def enum(name: str, prefix: str, values: dict[str, int]) -> str:
    members = "".join(f"    {prefix}{key.upper()} = {value},\n" for key, value in values.items())
    return f"enum {name} {{\n{members}}};\n"


def counted_enum(name: str, prefix: str, keys: list[str]) -> str:
    return enum(name, prefix, {key: index for index, key in enumerate([*keys, "count"])})


def call(instruction: table.Instruction) -> str:
    name = instruction.name.removeprefix("v_").removeprefix("s_")
    prefix = "special" if name in table.APPROXIMATE else "arith"
    sources = ", ".join(f"SOURCE({field})" for field in instruction.fields.split()[1:])
    return f"X(ISA_OP_{instruction.name.upper()}, {prefix}_{name}({sources}))"


def calls(name: str, *forms: str) -> str:
    """A macro that gives X the opcode and the result of each instruction of these forms."""
    rows = (i for i in table.INSTRUCTIONS if i.form in forms)
    lines = (call(i) for i in rows if i.name not in table.WITHOUT_FUNCTION)
    return " \\\n    ".join([f"#define {name}(X, SOURCE)", *lines]) + "\n"


def header() -> str:
    fields: dict[str, int] = {}
    for name, (low, width) in table.FIELDS.items():
        fields |= {f"{name}_low": low, f"{name}_bits": width}
    return "\n".join(
        [
            BANNER,
            "#ifndef HEDDLE_ISA_TABLE_H\n#define HEDDLE_ISA_TABLE_H\n",
            f"#define ISA_HASH 0x{isa_hash():016x}ULL\n",
            counted_enum("isa_opcode", "ISA_OP_", [i.name for i in table.INSTRUCTIONS]),
            counted_enum("isa_form", "ISA_FORM_", list(table.FORMS)),
            counted_enum("isa_system_value", "ISA_SYSTEM_", table.SYSTEM_VALUES),
            enum("isa_role", "ISA_ROLE_", {role: 1 << n for n, role in enumerate(table.ROLES)}),
            counted_enum("isa_shape", "ISA_SHAPE_", table.SHAPES),
            enum("isa_unit", "ISA_UNIT_", table.UNITS),
            enum("isa_operand", "ISA_", table.OPERANDS),
            enum("isa_slot", "ISA_SLOT_", table.SLOTS),
            enum("isa_field", "ISA_FIELD_", fields),
            calls("ISA_VECTOR_RESULTS", "vector", "compare"),
            calls("ISA_SCALAR_RESULTS", "scalar"),
            calls("ISA_SPECIAL_RESULTS", "special"),
            "#endif\n",
        ]
    )


def info(instruction: table.Instruction) -> str:
    uses = " | ".join(f"ISA_USES_{field.upper()}" for field in instruction.fields.split()) or "0"
    unit = table.FORMS[instruction.form].unit
    return (
        f'    {{ "{instruction.name}", ISA_FORM_{instruction.form.upper()},'
        f" ISA_UNIT_{unit.upper()}, {uses}, {str(instruction.modifiers).lower()} }},"
    )


def source() -> str:
    return "\n".join(
        [
            BANNER,
            '#include "backend-rtl/isa/isa.h"\n',
            "const struct isa_info isa_info[ISA_OP_COUNT] = {",
            *map(info, table.INSTRUCTIONS),
            "};\n",
            "const char *const isa_system_value_names[ISA_SYSTEM_COUNT] = {",
            *(f'    "{name}",' for name in table.SYSTEM_VALUES),
            "};\n",
        ]
    )


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(header())
    Path(sys.argv[2]).write_text(source())
