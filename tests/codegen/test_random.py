"""Runs random shaders through `heddle run` and compares their results with the model's.

test_random.py HEDDLE FIRST_SEED COUNT [--device check] [--lavapipe] [--keep FOLDER]
"""

import argparse
import functools
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from random_shader import GROUPS, Shader
from random_subgroups import SIZE


def heddle(*arguments):
    command = [options.heddle, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=True).stdout


@functools.cache
def pass_keys():
    return [key for key in json.loads(heddle("info", "--json")) if key.startswith("pass.")]


def tuning(seed):
    """Flags that switch some passes off, and change how far loops are unrolled."""
    generator = random.Random(seed)
    settings = [f"{key}=0" for key in pass_keys() if generator.random() < 0.3]
    settings += [f"unroll_{name}={2 ** generator.randrange(6)}" for name in ("trips", "factor")]
    return [f"--set={setting}" for setting in settings]


def small_core(shader):
    """Flags for a core that leaves each subgroup as few as 8 vector registers."""
    warps = 1 << (-(-shader.invocations // SIZE) - 1).bit_length()
    return ["--set", f"registers={max(64, 8 * warps)}", "--set", f"warps={max(4, warps)}"]


def squeeze(shader, source, flags):
    """The binary runs on the usual core, which spares building a model of the small one."""
    binary = source.with_suffix(".hbin")
    heddle("compile", source, "--emit", "binary", "-o", binary, *small_core(shader), *flags)
    return binary


def find_fault(seed, folder):
    shader = Shader(seed)
    expected = shader.expected()
    source, data = folder / f"{seed}.comp", folder / f"{seed}.npy"
    source.write_text(shader.source())
    np.save(data, shader.data)
    flags = ["--validate-ir", *(["--no-optimize"] if seed % 7 == 0 else [])]
    flags += tuning(seed) if seed % 3 == 2 else []
    if seed % 5 == 0 and shader.texels is None:
        command = [squeeze(shader, source, flags)]
    else:
        # Subgroup results depend on the subgroup's size, which is not the same on lavapipe, and
        # its LLVM 15 crashes on some of these texture reads.
        compares = options.lavapipe and not shader.uses_subgroups and shader.texels is None
        command = [source, *flags, *(["--compare"] if compares else [])]
    if shader.texels is not None:
        command += small_core(shader) if seed % 4 == 1 and options.device == "emu" else []
        for index, texels in enumerate(shader.texels):
            np.save(folder / f"{seed}_{index}.npy", texels)
            command += ["--image", f"textures[{index}]={folder}/{seed}_{index}.npy"]
    command += ["--device", options.device, "--groups", GROUPS, "--buffer", f"data={data}"]
    for name, words in expected.items():
        command += ["--buffer", f"{name}=zeros:{words.size}", "--save", f"{name}={folder / name}"]
    heddle("run", *command)
    for name, words in expected.items():
        actual = np.fromfile(folder / name, np.uint32)
        for index in np.flatnonzero(actual != words)[:1]:
            return f"{name}[{index}] is {actual[index]}, not {words[index]}"
    return None


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("heddle")
parser.add_argument("first_seed", type=int)
parser.add_argument("count", type=int)
parser.add_argument("--device", default="emu")
parser.add_argument("--lavapipe", action="store_true", help="also compare with lavapipe")
parser.add_argument("--keep", type=Path, help="leave the shaders and their data in this folder")
options = parser.parse_args()

print(f"1..{options.count}")
failed = False
with tempfile.TemporaryDirectory() as temporary:
    for number in range(options.count):
        try:
            fault = find_fault(options.first_seed + number, options.keep or Path(temporary))
        except subprocess.CalledProcessError as error:
            fault = f"exit {error.returncode}: {(error.stderr or error.stdout)[:400]}"
        print(f"{'not ok' if fault else 'ok'} {number + 1} seed {options.first_seed + number}")
        for line in (fault or "").splitlines():
            print("#", line)
        sys.stdout.flush()
        failed |= bool(fault)
sys.exit(failed)
