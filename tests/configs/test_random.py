"""Seeded random configs run every benchmark kernel in lock step, and agree with lavapipe.

The keys and their values come from `heddle info`, so a new key is drawn too.
"""

import functools
import os
import random

import pytest
from command import EXAMPLES, KERNELS, heddle, refused, report

SEED = int(os.environ.get("HEDDLE_SEED", "1"))
COUNT, FEW = 30, 2
WIDEST_WORKGROUP, LEAST_MEMORY = 256, 2**20
# No config with one of these values runs every kernel, so they have a test of their own.
TOO_SMALL = {"warps": 4, "registers": 64, "shared_bytes": 4096}
TOO_LARGE = {"histogram": "limit of 128", "sgemm_tiled": "limit of 128", "sgemm_blocked": "of 4096"}


@functools.cache
def choices():
    """Of a long range, its ends and values between that are evenly spaced in their logarithm."""
    found = {}
    for name, key in report("info")["keys"].items():
        between = {round(key["maximum"] ** (n / 6)) for n in range(7)}
        values = key["values"] or sorted(between) + ["auto"] * key["range"].startswith("auto")
        found[name] = [value for value in values if value != TOO_SMALL.get(name)]
    found["memory_bytes"] = [size for size in found["memory_bytes"] if size >= LEAST_MEMORY]
    return found


def flags(config):
    return " ".join(f"--set {key}={value}" for key, value in config.items())


def is_quick(config):
    """A large model or a slow memory is fine, but not with all else that takes time."""
    size = config["cores"] * (config["lanes"] + 4 + 8 * config["texture"])
    slow_memory = config["memory_latency"] > 100 or config["memory_width_bytes"] < 4
    roomy = config["cache_bytes"] >= 16384 and config["instruction_cache"] >= 512
    return size <= 40 and (not slow_memory or (roomy and config["registers"] >= 256))


def runs_every_kernel(config):
    if config["lanes"] * 2 > config["subgroup_size"] or config["graphics"] > config["texture"]:
        return False  # spares asking about the commonest refusals
    info = report("info " + flags(config), status=None)
    return info.get("max_workgroup_invocations", 0) >= WIDEST_WORKGROUP


@functools.cache
def drawn():
    """Values that no earlier config has are drawn more readily."""
    generator, configs = random.Random(SEED), []
    while len(configs) < COUNT:
        config = {}
        for key, values in choices().items():
            used = {earlier[key] for earlier in configs}
            weights = [1 if value in used else 20 for value in values]
            if key.startswith("pass."):
                weights = [1, 3]
            elif key == "lanes":  # the fewer, the slower to simulate
                weights = [weight * lanes for weight, lanes in zip(weights, values, strict=True)]
            config[key] = generator.choices(values, weights)[0]
        if is_quick(config) and runs_every_kernel(config):
            configs.append(config)
    return configs


def run_kernels(config, names):
    done = report(f"bench --only run --device check {flags(config)}", *names)
    assert {kernel["name"]: kernel["result"] for kernel in done["kernels"]} == dict.fromkeys(
        names, "right"
    )


def run_everything(config, left_out=frozenset()):
    names = sorted({path.stem for path in KERNELS.glob("*.comp")} - left_out)
    run_kernels(config, names + ["textures_8"] * config["texture"])
    if config["graphics"]:
        heddle(
            f"run --device check --compare --outliers 1 --size 96x72 -o out.png {flags(config)}",
            *(EXAMPLES / "lit.vert", EXAMPLES / "lit.frag", "--mesh", EXAMPLES / "knot.obj"),
        )


def test_every_value_is_covered():
    for key, values in choices().items():
        assert {config[key] for config in drawn()} == set(values), key


@pytest.mark.parametrize("number", range(FEW))
def test_first_few(number):
    run_everything(drawn()[number])


@pytest.mark.parametrize("number", range(FEW, COUNT))
def test_the_rest(number):
    run_everything(drawn()[number])


def test_the_smallest_core_runs_what_fits_and_refuses_the_rest():
    config = TOO_SMALL | {"lanes": 4, "texture": 1, "graphics": 1}
    run_everything(config, left_out=set(TOO_LARGE))
    for name, limit in TOO_LARGE.items():
        refused(f"compile {flags(config)}", KERNELS / f"{name}.comp", says=limit)
