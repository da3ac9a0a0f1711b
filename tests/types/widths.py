"""Shaders with numbers of any width, and tables of expressions to hold them to."""

import numpy as np
from command import glsl
from spirv import run

EXTENSIONS = "".join(
    f"#extension GL_{name} : require\n"
    for name in [
        "EXT_shader_explicit_arithmetic_types",
        "EXT_scalar_block_layout",
        *(f"EXT_shader_subgroup_extended_types_{t}" for t in ["int8", "int16", "int64", "float16"]),
        *(f"KHR_shader_subgroup_{part}" for part in ["arithmetic", "ballot", "shuffle", "vote"]),
    ]
)
FOLDED = 6  # cases whose operands are also given as constants


def shader(declarations, body, size=32):
    return glsl(EXTENSIONS + declarations, body, size)


def check(read, cases, *operands, declarations="", prelude=""):
    """`cases` maps expressions of x, y and z to the 64-bit words that they must give. `read` turns
    an operand's word, {}, into its declaration, where NAME is its name."""
    count = len(operands[0])
    folded = np.random.default_rng(1).choice(count, FOLDED, replace=False)
    names = "xyz"[: len(operands)]
    loads = "".join(
        read.format(f"w{name}").replace("NAME", name) + f" /* {name} */" for name in names
    )
    stores = "".join(f"d[{k}][i] = uint64_t({text});\n" for k, text in enumerate(cases))
    parameters = ", ".join(f"uint64_t w{name}" for name in names)
    function = f"void test(uint i, {parameters}) {{ {loads} {prelude} {stores} }}"
    body = f"test(i, {', '.join(f'd[{k}][i]' for k in range(len(names)))});\nif (i == 0) {{"
    for k, at in enumerate(folded):
        body += f"test({count + k}, {', '.join(f'{int(o[at])}ul' for o in operands)});\n"
    buffer = f"layout(binding = 0) buffer D {{ uint64_t d[][{count + FOLDED}]; }};\n"

    data = np.zeros((max(len(cases), len(operands)), count + FOLDED), np.uint64)
    data[: len(operands), :count] = operands
    source = shader(buffer + declarations + function, body + "}", 64)
    results = run(source, data, f"--groups {count // 64}")
    order = np.concatenate([np.arange(count), folded])
    wrong = {}
    for (text, expected), found in zip(cases.items(), results, strict=False):
        wanted = np.asarray(expected, np.uint64)[order]
        for at in np.flatnonzero(found != wanted)[:1]:
            inputs = [hex(o[order[at]]) for o in operands]
            wrong[text] = f"{inputs} in case {at} gives {found[at]:#x}, not {wanted[at]:#x}"
    assert not wrong
