#!/usr/bin/env python3
"""Measures the line coverage of the core with Verilator, and lists the lines not reached.

Verilator counts blocks: the body of a process, loop or function, and each arm of an `if` or `case`,
written or not. A line is reached if every block that it belongs to ran, in any instance and config.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
GOAL_PERCENT = 95
HARNESS = "heddle_sim.sv"

# Each config after the default has logic that it lacks.
TWO_CORES = "lanes=2 warps=8 registers=256 cache_bytes=8192 cores=2 scheduler=round_robin"
NO_DESCRIPTOR_UNIT = "descriptor_unit=0 lanes=8 shared_banks=4"
RUNS = [
    "sim/test_instructions check",
    "sim/test_commands check",
    "sim/test_texture check",
    "sim/test_raster check",
    "sim/test_random 1 100 check",
    f"cores/test_dispatches check {TWO_CORES}",
    f"sim/test_random 1 20 check {TWO_CORES}",
    f"sim/test_random 1 30 check {NO_DESCRIPTOR_UNIT}",
]


def run_tests(folder):
    programs = {f"tests/{run.split()[0]}" for run in RUNS}
    subprocess.run(["ninja", "--quiet", "-C", BUILD, *programs], check=True)
    for run in RUNS:
        print(run, file=sys.stderr)
        result = subprocess.run(
            f"tests/{run}".split(),
            cwd=BUILD,
            env=os.environ | {"HEDDLE_COVERAGE": str(folder)},
            capture_output=True,
            text=True,
        )
        if result.returncode:
            sys.exit(result.stdout + result.stderr)


def read_blocks(folder):
    """How often each block ran, by its file, first line, column, kind and lines."""
    counts = Counter()
    for path in folder.iterdir():
        for key, count in re.findall(r"^C '(.*)' (\d+)$", path.read_text(), re.MULTILINE):
            counts[key] += int(count)
    blocks = Counter()
    for key, count in counts.items():
        fields = dict(field.split("\x02") for field in key.split("\x01")[1:])
        if fields["f"] != HARNESS:
            place = fields["f"], int(fields["l"]), fields["n"], fields["o"], fields.get("S", "")
            blocks[place] += count
    return blocks


def lines_of(block):
    name, first, _, _, spans = block
    numbers = {first}
    for span in filter(None, spans.split(",")):
        low, _, high = span.partition("-")
        numbers.update(range(int(low), int(high or low) + 1))
    return {(name, number) for number in numbers}


def main():
    with tempfile.TemporaryDirectory() as folder:
        run_tests(folder)
        blocks = read_blocks(Path(folder))
    lines = {line for block in blocks for line in lines_of(block)}
    idle = [block for block, count in blocks.items() if not count]
    missed = {line: block[3] for block in idle for line in lines_of(block)}

    paths = {path.name: path for top in (ROOT, BUILD) for path in top.glob("backend-rtl/**/*.sv")}
    for (name, number), kind in sorted(missed.items()):
        text = paths[name].read_text().splitlines()[number - 1].strip()
        print(f"{paths[name].relative_to(ROOT)}:{number}: [{kind}] {text}")
    percent = 100 * (1 - len(missed) / len(lines))
    print(f"{len(lines) - len(missed)} of {len(lines)} lines reached: {percent:.1f}%")
    print(f"{len(blocks) - len(idle)} of {len(blocks)} blocks ran")
    return percent < GOAL_PERCENT


if __name__ == "__main__":
    sys.exit(main())
