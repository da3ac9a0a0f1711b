"""Writes the C view of the memory layouts: generate_layouts.py HEADER."""

import sys
from pathlib import Path

import layouts


def c_type(width: int) -> str:
    return "uint64_t" if width > 32 else "uint32_t"


def record_functions(
    name: str, layout: layouts.Layout, word_0: str = "0", word_2: str = "0"
) -> str:
    """A function that packs the fields over those two words, and one that reads each field."""
    parameters = ", ".join(f"{c_type(width)} {field}" for field, (_, width) in layout.items())
    halves = [[word_0], [word_2]]
    readers = ""
    for field, (low, width) in layout.items():
        half, shift = divmod(low, 64)
        assert shift + width <= 64, f"{name}.{field} crosses bit 64"
        mask = f"0x{(1 << width) - 1:x}ULL"
        halves[half].append(f"({field} & {mask}) << {shift}")
        readers += (
            f"enum {{ {name.upper()}_{field.upper()}_LOW = {low}, "
            f"{name.upper()}_{field.upper()}_BITS = {width} }};\n"
            f"static inline {c_type(width)} {name}_get_{field}(struct device_record record)\n"
            f"{{\n    return record.halves[{half}] >> {shift} & {mask};\n}}\n"
        )
    value = ", ".join(" | ".join(terms) for terms in halves)
    return (
        f"static inline struct device_record {name}({parameters or 'void'})\n"
        f"{{\n    return (struct device_record){{ {{ {value} }} }};\n}}\n{readers}"
    )


def signed_readers(name: str, layout: layouts.Layout) -> str:
    return "".join(
        f"static inline int32_t {name}_get_signed_{field}(struct device_record record)\n{{\n"
        f"    return (int32_t)({name}_get_{field}(record) << {32 - width}) >> {32 - width};\n}}\n"
        for field, (_, width) in layout.items()
    )


def header() -> str:
    return "\n".join(
        [
            "/* Generated from backend-rtl/device/layouts.py. */",
            "#ifndef HEDDLE_DEVICE_LAYOUTS_H\n#define HEDDLE_DEVICE_LAYOUTS_H\n",
            "#include <stdint.h>\n",
            *(f"#define DEVICE_{key.upper()} {value}" for key, value in layouts.CONSTANTS.items()),
            "\n/* A command or a descriptor, as it lies in device memory. */",
            "struct device_record {\n    uint64_t halves[2];\n};\n",
            "enum command_opcode {",
            *(f"    COMMAND_{name.upper()}," for name in layouts.COMMANDS),
            "};\n",
            "static inline enum command_opcode command_get_opcode(struct device_record record)",
            "{\n    return (enum command_opcode)(record.halves[0] & 0xff);\n}\n",
            *(
                record_functions(f"command_{name}", layout, f"COMMAND_{name.upper()}")
                for name, layout in layouts.COMMANDS.items()
            ),
            record_functions("buffer_descriptor", layouts.BUFFER_DESCRIPTOR, word_2="size_bytes"),
            *(record_functions(f"raster_{n}", r) for n, r in layouts.RASTER_RECORDS.items()),
            signed_readers("raster_edge", layouts.EDGE),
            *(record_functions(name, layout) for name, layout in layouts.IMAGE_RECORDS.items()),
            *(
                f"enum device_{name} {{ {', '.join(f'{name}_{m}'.upper() for m in members)} }};"
                for name, members in layouts.IMAGE_ENUMS.items()
            ),
            "enum device_counter {",
            *(f"    COUNTER_{name.upper()}," for name in [*layouts.COUNTERS, "count"]),
            "};\n",
            "static const struct device_counter_info {\n    const char *name, *description;",
            "} device_counter_info[COUNTER_COUNT] = {",
            *(f'    {{ "{name}", "{text}" }},' for name, text in layouts.COUNTERS.items()),
            "};\n\n#endif\n",
        ]
    )


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(header())
