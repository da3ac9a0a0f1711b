#!/usr/bin/env python3
"""Runs random GLSL programs in several ways, and reports each seed whose results differ.

Every seed runs on `emu` three times: as it is, without the optimizer, and with a random config.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
from array import array
from collections import Counter
from dataclasses import replace
from pathlib import Path

import shell
from generator import random_program
from typed_generator import random_typed_program

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(os.environ.get("HEDDLE_COMMAND", ROOT / "build/heddle")).resolve()
BUILD = COMMAND.parent
TARGETS = ["heddle", "heddle_icd.json", "tests/programs/runner"]
OUTPUT_BYTES = 4 * sum(shell.PARTS.values())
BATCH, CONFIGS_IN_BATCH = 200, 20  # a batch of seeds shares one process and its open devices
REFERENCE = "lavapipe"
# Lavapipe spends most of its time in LLVM's optimizer.
ENVIRONMENT = {
    "GALLIVM_PERF": "nopt",
    "MESA_SHADER_CACHE_DISABLE": "true",
    "VK_LOADER_LAYERS_DISABLE": "~implicit~",
    "CMOCKA_TEST_ABORT": "1",  # prints a failed assertion outside a test
}


class Failure(Exception):
    def __init__(self, device, text, status=0):
        super().__init__(f"{device}: {text}")
        self.device, self.status = device, status


def source_for(device, program):
    return "#version 450\n" + "#define REFERENCE\n" * (device == REFERENCE) + program.text


class Runner:
    """runner.c, which starts again after a failure."""

    def __init__(self, lavapipe_manifest=None):
        self.process = None
        self.manifests = [BUILD / "heddle_icd.json", *filter(None, [lavapipe_manifest])]

    def close(self):
        if self.process:
            self.process.communicate()
            self.errors.close()
        self.process = None

    def run(self, device, program):
        """Gives the output, the ticks and the number of spilled values."""
        if not self.process:
            self.errors = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
            self.process = subprocess.Popen(
                [BUILD / "tests/programs/runner", *self.manifests],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.errors,
                env=os.environ | ENVIRONMENT,
            )
        source = source_for(device, program).encode()
        request = f"{device} {program.groups} {len(source)}\n".encode() + source + program.data
        try:
            self.process.stdin.write(request)
            self.process.stdin.flush()
        except BrokenPipeError:
            pass  # reported below
        line, output = self.process.stdout.readline(), self.process.stdout.read(OUTPUT_BYTES)
        if len(output) == OUTPUT_BYTES:
            return output, *map(int, line.split())
        status = self.process.wait()
        self.errors.seek(0)
        text = f"status {status}: {(line + output).decode()}{self.errors.read()[-2000:]}"
        self.close()
        raise Failure(device, text.strip(), status)

    def compare(self, devices, program):
        """Gives the ticks and spilled values of each device, if all agree with the first."""
        runs = {device: self.run(device, program) for device in devices}
        expected = runs[devices[0]][0]
        for device, (output, *_) in runs.items():
            if output != expected:
                raise Failure(device, f"{first_difference(output, expected)} on {devices[0]}")
        return {device: run[1:] for device, run in runs.items()}


def first_difference(output, expected):
    names = (f"word {n} of {part}" for part, words in shell.PARTS.items() for n in range(words))
    words = zip(names, array("I", output), array("I", expected), strict=True)
    return next(f"{name} is {got:#x}, but {want:#x}" for name, got, want in words if got != want)


def optional_passes():
    info = subprocess.run([COMMAND, "info", "--json"], check=True, capture_output=True)
    return [key for key in json.loads(info.stdout)["keys"] if key.startswith("pass.")]


def random_config(seed, passes):
    generator = random.Random(f"{seed // BATCH} {seed % CONFIGS_IN_BATCH}")
    choose = generator.choice
    subgroup_size = choose([8, 16, 32])
    keys = {
        "subgroup_size": subgroup_size,
        "lanes": choose([2, 4]),
        "registers": choose([16, 16, 32, 64]) * 128 // subgroup_size,
        "cores": choose([1, 1, 2, 4]),
        "descriptor_unit": choose([0, 1]),
        "unroll_trips": choose(["auto", "auto", 2, 64]),
        "unroll_size": choose(["auto", "auto", 40, 2000]),
        "unroll_factor": choose(["auto", "auto", 2, 16]),
    }
    share_off = choose([0, 0.1, 0.4])
    keys |= {name: 0 for name in passes if generator.random() < share_off}
    return ",".join(f"{key}={value}" for key, value in keys.items())


def shrink(runner, devices, program, failure):
    """Drops random statements for as long as the same device fails in the same way."""

    def kind(failure):
        return failure.device, failure.status, "No code generated" in str(failure)

    lines, start = program.text.split("\n"), 0
    while start < len(lines):
        depth = len(lines[start]) - len(lines[start].lstrip())
        end = start + 1
        while lines[end - 1].endswith("{") or lines[end - 1].startswith(" " * (depth + 1)):
            end += 1
        if depth and not lines[start].lstrip().startswith(("}", "return")):
            try:
                text = "\n".join(lines[:start] + lines[end:])
                runner.compare(devices, replace(program, text=text))
            except Failure as again:
                if kind(again) == kind(failure):
                    del lines[start:end]
                    continue
        start += 1
    return replace(program, text="\n".join(lines))


class Hunt:
    def __init__(self, flags):
        self.flags, self.runner, self.passes = flags, Runner(flags.manifest), optional_passes()
        self.prefix = "types-" if flags.types else ""  # of its files
        self.counts, self.features, self.failures = Counter(), Counter(), {}

    def device(self, name, flag="", *settings):
        return ",".join([name, flag, *self.flags.set, *settings])

    def without(self, name):
        """Two devices that differ in one pass."""
        keys = ["descriptor_unit=0"] * ("bounds" in name or "look_up" in name)
        return self.device("emu", "", *keys), self.device("emu", "", *keys, f"{name}=0")

    def compare(self, devices, program):
        """A crash in lavapipe is counted, and the other devices must still agree."""
        try:
            return self.runner.compare(devices, program)
        except Failure as failure:
            if (failure.device, failure.status) != (REFERENCE, -signal.SIGSEGV):
                raise
        self.counts.update({"lavapipe": -1, "lavapipe crashed": 1})
        return self.runner.compare(devices[:-1], program)

    def try_seed(self, seed):
        def is_due(kind):
            every = getattr(self.flags, kind)
            return every and seed % every == 0

        program = (random_typed_program if self.flags.types else random_program)(seed)
        plain = self.device("emu")
        configured = f"emu,validate-ir,{random_config(seed, self.passes)}"
        devices = [self.device("emu", "no-optimize"), plain, configured]
        devices += [self.device("check")] * bool(is_due("check"))
        if is_due("passes"):
            devices += [device for name in self.passes for device in self.without(name)]
        devices = list(dict.fromkeys(devices + [REFERENCE] * bool(is_due("lavapipe"))))
        self.counts.update(["emu", *filter(is_due, ["check", "lavapipe", "passes"])])
        self.features.update(program.features)
        try:
            figures = self.compare(devices, program)
        except Failure as failure:
            self.keep(seed, program, devices[0], failure)
            return
        self.features["spills"] += figures[plain][1] > 0
        self.features["spills with the random config"] += figures[configured][1] > 0
        for name in self.passes if is_due("passes") else []:
            on, off = self.without(name)
            self.features[name] += figures[on][0] != figures[off][0]

    def keep(self, seed, program, first, failure):
        self.failures[str(seed)] = str(failure)
        if self.flags.shrink:
            program = shrink(self.runner, [first, failure.device], program, failure)
        path = self.flags.output / f"{self.prefix}{seed}.comp"
        path.write_text(source_for(failure.device, program))
        print(f"{path}: {failure}", flush=True)

    def run(self):
        """Saves its state after each batch."""
        first, end = self.flags.seeds
        job = {key: vars(self.flags)[key] for key in ["set", "check", "lavapipe", "passes"]}
        path = self.flags.output / f"{self.prefix}from-{first}.json"
        self.flags.output.mkdir(parents=True, exist_ok=True)
        if self.flags.resume and path.exists():
            state = json.loads(path.read_text())
            if state["job"] != job:
                sys.exit(f"{path} was made with other flags: {state['job']}")
            first, self.failures = state["next"], state["failures"]
            self.counts.update(state["counts"])
            self.features.update(state["features"])
        for seed in range(first, end):
            self.try_seed(seed)
            if (seed + 1) % BATCH == 0 or seed + 1 == end:
                self.runner.close()
                state = {"job": job, "next": seed + 1, "failures": self.failures}
                state |= {"counts": self.counts, "features": self.features}
                path.with_suffix(".new").write_text(json.dumps(state))
                path.with_suffix(".new").replace(path)

    def shares(self):
        return {
            name: count / self.counts["passes" if name in self.passes else "emu"]
            for name, count in sorted(self.features.items())
        }


def seed_range(text):
    first, end = map(int, text.split(":"))
    return first, end


def existing_file(text):
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return Path(text).resolve()


def parse_flags(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("seeds", type=seed_range, metavar="FIRST:END")
    for name, default, action in [
        ("lavapipe", 1, "on lavapipe"),
        ("check", 10, "under `check`"),
        ("passes", 100, "with each pass off in turn"),
    ]:
        text = f"also run every Nth seed {action}; 0 for none (default {default})"
        add(f"--{name}", type=int, default=default, metavar="N", help=text)
    add("--types", action="store_true", help="use 8-, 16- and 64-bit types and buffer references")
    add("--manifest", type=existing_file, metavar="FILE", help="of lavapipe, if not the system's")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change the config")
    add("--resume", action="store_true", help="go on from the last whole batch of an earlier run")
    add("--shrink", action="store_true", help="make failing programs smaller")
    add("--output", type=Path, default=BUILD / "hunt", help="for failing programs and the state")
    return parser.parse_args(arguments)


def main():
    flags = parse_flags()
    subprocess.run(["ninja", "-C", BUILD, "--quiet", *TARGETS], check=True)
    hunt = Hunt(flags)
    hunt.run()
    for name, share in hunt.shares().items():
        print(f"{name:32}{share:5.0%}")
    print("Programs:", ", ".join(f"{kind} {count:,}" for kind, count in hunt.counts.items()))
    print("Failed seeds:", " ".join(hunt.failures) or "none")
    return bool(hunt.failures)


if __name__ == "__main__":
    sys.exit(main())
