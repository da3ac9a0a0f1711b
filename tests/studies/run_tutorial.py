"""Does docs/studies/new-instruction.md on a copy of the tree: run_tutorial.py HEDDLE

HEDDLE is the command as it was before the patch.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PATCH, KERNEL = ROOT / "docs/studies/new-instruction.patch", ROOT / "docs/studies/tea.comp"
INSTRUCTION = "v_shr_add"
KEY = [0xA341316C, 0xC8013EA4, 0xAD90777D, 0x7E95761E]
GROUPS, GROUP_SIZE = 64, 64


def output_of(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def is_not_source(folder, names):
    return [name for name in names if name == ".git" or Path(folder, name, "build.ninja").exists()]


def build_with_patch(tree):
    shutil.copytree(ROOT, tree, ignore=is_not_source)
    output_of("git", "apply", PATCH, cwd=tree)
    output_of("meson", "setup", "--buildtype=plain", "build", cwd=tree)
    output_of("ninja", "-C", "build", "heddle", "heddle_icd.json", cwd=tree)
    return tree / "build/heddle"


def encrypted(blocks):
    x, y = blocks.T.copy()
    key = np.array(KEY, np.uint32)
    for step in range(1, 33):
        total = np.uint32(step * 0x9E3779B9 % 2**32)
        x += ((y << 4) + key[0]) ^ (y + total) ^ ((y >> 5) + key[1])
        y += ((x << 4) + key[2]) ^ (x + total) ^ ((x >> 5) + key[3])
    return np.stack([x, y], axis=1)


def measure(heddle, folder):
    """Checks the results, and gives the uses of the instruction and the cycles."""
    blocks = np.random.default_rng(1).integers(0, 2**32, (GROUPS * GROUP_SIZE, 2), np.uint32)
    np.save(folder / "plain.npy", blocks)
    line = f"--device check --groups {GROUPS} --buffer blocks=plain.npy --save blocks=secret.npy"
    key = "key=" + ",".join(map(str, KEY))
    run = output_of(heddle, "run", KERNEL, *line.split(), "--push", key, "--json", cwd=folder)
    assert np.array_equal(np.load(folder / "secret.npy").reshape(-1, 2), encrypted(blocks))
    return output_of(heddle, "compile", KERNEL).count(INSTRUCTION), json.loads(run)["cycles"]


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    uses_before, cycles_before = measure(Path(sys.argv[1]).resolve(), folder)
    uses, cycles = measure(build_with_patch(folder / "tree"), folder)
print(f"before: {cycles_before} cycles\nafter:  {cycles} cycles, with {uses} of {INSTRUCTION}")
assert uses > uses_before == 0
assert cycles < 0.9 * cycles_before
