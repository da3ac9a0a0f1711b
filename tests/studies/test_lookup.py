"""With descriptor_unit = 0, shader code looks descriptors up, and gives the same results."""

import re

import numpy as np
import pytest
from command import (
    KERNELS,
    ROOT,
    glsl,
    heddle,
    printed,
    refused,
    report,
    write,
)

SOFTWARE = "--set descriptor_unit=0"
SMALL_CORE = f"--device check {SOFTWARE} --set lanes=4"
NONUNIFORM = "#extension GL_EXT_nonuniform_qualifier : require\n"
VARIANTS = {
    "on the RTL": SMALL_CORE,
    "each access checked": f"{SOFTWARE} --set pass.merge_bounds_checks=0",
    "loop": f"{SOFTWARE} --set pass.look_up_by_lane=0",
    "not optimized": f"{SOFTWARE} --no-optimize",
}
each_variant = pytest.mark.parametrize("flags", VARIANTS.values(), ids=list(VARIANTS))

# Four indices into a buffer, in each of the shapes that can share a bounds check, and in none.
INDICES = {
    "constant distances": ["i - 2u", "i", "i + 1u", "i + 5u"],
    "uniform distances": ["i", "i + n", "i + 2u * n", "i + 3u * n"],
    "a negative distance": ["i", "i - n", "i + n", "i + 2u * n"],
    "masks": ["i & 63u", "(i + 1u) & 63u", "(i + 2u) & 127u", "(i + 3u) & 15u"],
    "uniform": ["n * 30u", "n * 30u + 1u", "n * 30u + 2u", "n * 30u + 10u"],
    "wrapping": ["i + 0x3fffffc0u", "i + 0x3fffffc1u", "i + 0x3fffffc2u", "i + 0x3fffffc3u"],
    "unrelated": ["i * i", "i ^ 77u", "i * 0x10000000u", "i * 0x08000000u + 3u"],
}
TABLE_WORDS = [100, 128, 7]
INVOCATIONS, N = 128, 3


def words_of(index):
    values = eval(re.sub(r"(?<=\w)u\b", "", index), {"i": np.arange(INVOCATIONS), "n": N})
    return np.broadcast_to(values % 2**30, INVOCATIONS)


def run_on_tables(body, flags, size=32):
    declarations = f"""{NONUNIFORM}layout(binding = 0) buffer Table {{ uint v[]; }} table[3];
        layout(binding = 1) buffer Seen {{ uint seen[]; }};
        layout(push_constant) uniform Push {{ uint n; }};"""
    write("a.comp", glsl(declarations, body, size))
    line = f"run a.comp --validate-ir --groups 4 --push n={N} --buffer seen=zeros:512 {flags}"
    for number, words in enumerate(TABLE_WORDS):
        np.save(f"{number}.npy", 1000 * (number + 1) + np.arange(words))
        line += f" --buffer table[{number}]={number}.npy --print table[{number}]"
    return report(line, "--print", "seen")["buffers"]


@each_variant
@pytest.mark.parametrize("choice", ["0", "gl_WorkGroupID.x", "i % 2", "nonuniformEXT(i % 5)"])
def test_loads_out_of_range_give_zero(choice, flags):
    indices = [index for shape in INDICES.values() for index in shape]
    body = "uvec4 sum = uvec4(0);\n"
    for shape in INDICES.values():  # the barrier keeps each shape in a run of its own
        loads = ", ".join(f"table[{choice}].v[{index}]" for index in shape)
        body += f"sum = 3u * sum + uvec4({loads});\nbarrier();\n"
    body += "for (uint k = 0; k < 4; k++) seen[4 * i + k] = sum[k];"

    i = np.arange(INVOCATIONS)
    chosen = {"0": 0 * i, "gl_WorkGroupID.x": i // 32, "i % 2": i % 2}.get(choice, i % 5)
    lengths = np.array([*TABLE_WORDS, 0, 0])[chosen]
    expected = np.zeros((INVOCATIONS, 4), np.int64)
    for number, words in enumerate(map(words_of, indices)):
        loaded = np.where(words < lengths, 1000 * (chosen + 1) + words, 0)
        expected[:, number % 4] = 3 * expected[:, number % 4] + loaded
    assert run_on_tables(body, flags)["seen"] == expected.ravel().tolist()


@each_variant
@pytest.mark.parametrize("choice", ["0", "gl_WorkGroupID.x", "nonuniformEXT(i % 5)"])
def test_stores_atomics_and_lengths_match_the_hardware(choice, flags):
    stores = "".join(f"table[{choice}].v[4 * i + {k}] = i + {k};" for k in range(3))
    body = f"""{stores} atomicAdd(table[{choice}].v[4 * i + 3], n);
        seen[i] = table[{choice}].v.length();"""
    assert run_on_tables(body, flags) == run_on_tables(body, "")


@pytest.mark.parametrize(
    ("size", "guard", "shuffles"), [(32, "true", True), (32, "i > 2", False), (36, "true", False)]
)
def test_a_short_array_is_shuffled_if_its_lanes_are_there(size, guard, shuffles):
    loads = " + ".join(f"table[nonuniformEXT((i + {k}) % 8)].v[i + {k}]" for k in range(8))
    body = f"if ({guard}) seen[i] = {loads};"
    assert run_on_tables(body, SMALL_CORE, size) == run_on_tables(body, "", size)
    assert ("shuffle" in code_of("a.comp")) == shuffles


@pytest.mark.parametrize(
    "shader", sorted((ROOT / "tests/cli/shaders").iterdir()), ids=lambda path: path.name
)
def test_matches_lavapipe(shader):
    inputs = " ".join(re.findall(r"// run: (.*)", shader.read_text()))
    done = heddle(f"run --compare --validate-ir {inputs} {SMALL_CORE}", shader)
    assert "Matches llvmpipe" in done.stdout and "out of bounds" not in done.stderr


@each_variant
def test_storage_images_with_an_index_for_each_lane(flags):
    declarations = f"""{NONUNIFORM}layout(binding = 0, r32ui) uniform uimage2D images[2];
        layout(binding = 1) buffer Seen {{ uint seen[]; }};"""
    image = "images[nonuniformEXT(i % 3)]"
    body = f"""ivec2 at = ivec2(i % 8, i / 8);
        imageStore({image}, at, uvec4(i + 1));
        imageAtomicAdd({image}, at, 100);
        seen[i] = imageLoad({image}, at).x + 1000 * imageSize({image}).x;"""
    write("a.comp", glsl(declarations, body, 64))
    line = f"run a.comp --image images[0]=6x5 --image images[1]=8x3 --buffer seen=zeros:64 {flags}"
    i = np.arange(64)
    width, height = np.array([6, 8, 0])[i % 3], np.array([5, 3, 0])[i % 3]
    inside = (i % 8 < width) & (i // 8 < height)
    assert printed("seen", line) == (inside * (i + 101) + 1000 * width).tolist()


def code_of(source, flags=""):
    return heddle(f"compile {SOFTWARE} {flags}", source).stdout


def test_uniform_lookups_leave_loops():
    declarations = "layout(binding = 0) buffer Table { uint v[]; } table[8];"
    body = "for (uint k = i; k < table[0].v[0]; k += 32) table[gl_WorkGroupID.x].v[k + 1] = k;"
    write("a.comp", glsl(declarations, body, 32))
    before, loop = re.split(r"^L\d+:", code_of("a.comp"), maxsplit=1, flags=re.M)
    assert before.count("s_descriptors") == before.count("s_descriptor_count") == 1
    assert "s_descriptor" not in loop
    assert len(re.findall(r"load s\d+, memory\[s\d+( \+ 4)?\]", before)) >= 4


def test_only_a_divergent_index_gets_a_loop():
    looping = "--set pass.look_up_by_lane=0"
    assert "read_lane" not in code_of(KERNELS / "bindless.comp")
    assert code_of(KERNELS / "bindless.comp", looping).count("read_lane") == 16
    assert code_of(KERNELS / "conv3.comp", looping) == code_of(KERNELS / "conv3.comp")


def test_merged_checks_save_cycles():
    def cycles(flags):
        line = "--groups 1,1 --buffer a=zeros:4096 --buffer b=zeros:4096 --buffer c=zeros:4096"
        return report(f"run {line} {SMALL_CORE} {flags}", KERNELS / "sgemm_naive.comp")["cycles"]

    assert 2 * cycles("") < cycles("--set pass.merge_bounds_checks=0")


@pytest.mark.parametrize(("compiled", "run"), [(0, 1), (1, 0)])
def test_machine_code_for_the_other_core_is_refused(compiled, run):
    heddle(f"compile -o a.hbin --set descriptor_unit={compiled}", KERNELS / "collatz.comp")
    line = "run a.hbin --buffer start=0,1,2,3 --buffer steps=zeros:4 --set descriptor_unit="
    refused(f"{line}{run}", says=f"needs descriptor_unit = {compiled}")
    heddle("disasm a.hbin -o a.hasm")
    assert printed("steps", f"{line}{compiled}".replace("hbin", "hasm")) == [0, 1, 7, 2]


def test_the_default_core_takes_addresses_too():
    write(
        "a.hasm",
        """.storage x, 0, 0
        .device_memory memory
        size s0, x, 0
        load v0, memory[s0 + 4]
        store v0, memory[s0]
        end""",
    )
    assert printed("x", "run a.hasm --device check --buffer x=1,2") == [2, 2]
