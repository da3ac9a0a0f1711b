"""Each key moves cycles or a counter as it should, and the results stay right.

The keys of the cores, the scheduler and the descriptor unit are tested with those parts.
"""

import pytest
from command import CANNOT_RUN, EXAMPLES, glsl, heddle, refused, report, write

BASE = {
    "texture": 0,
    "lanes": 4,
    "warps": 8,
    "shared_banks": 4,
    "shared_bytes": 4096,
    "cache_bytes": 2048,
    "cache_ways": 1,
    "instruction_cache": 128,
    "descriptor_cache": 4,
}
# Keys that do not disturb each other's measurements share a model.
MODELS = [
    {"lanes": 8, "cache_bytes": 8192, "descriptor_cache": 16, "instruction_cache": 1024},
    {"cache_ways": 8, "warps": 32, "registers": 1024},
    {"shared_banks": 16, "shared_bytes": 16384},
]
WORDS = "layout(binding = 0) buffer Words { uint words[]; };"
OUT = "layout(binding = 1) buffer Out { uint results[]; };"


def measure(settings, groups=1, device="check", inputs="--buffer words=random:4096"):
    """Runs probe.comp, and compares its results with lavapipe's."""
    changes = "".join(f" --set {key}={value}" for key, value in (BASE | settings).items())
    outcome = report(
        f"run probe.comp --device {device} --compare --counters --groups {groups} {inputs}"
        f" --buffer results=zeros:4096 {changes}"
    )
    return outcome | outcome["counters"]


def before_and_after(key, figure, **options):
    model = next(model for model in MODELS if key in model)
    return measure({}, **options)[figure], measure(model, **options)[figure]


def probe(body, size=32, declarations=""):
    main = f"uint x = i; {body} results[i] = x;"
    write("probe.comp", glsl(WORDS + OUT + declarations, main, size))


def repeat(count, statement):
    """A loop that stays one, however the compiler is tuned."""
    return f"for (uint k = 0; k < {count} * gl_NumWorkGroups.y; k++) {{ {statement} }}"


def chase(count):
    """Loads that wait for each other, and miss."""
    return repeat(count, "x = words[(gl_WorkGroupID.x * 16 + k + uint(x == ~0u)) * 16];")


def test_twice_the_lanes_halve_the_cycles_of_arithmetic():
    probe(repeat(50, "x = x * x + k;" * 16), size=256)
    slow, fast = before_and_after("lanes", "cycles")
    assert slow / fast == pytest.approx(2, rel=0.1)


def test_more_warps_hide_latency():
    probe(chase(8), size=1)
    model = MODELS[1] | {"memory_latency": 1000}
    few, many = (measure(c, groups=16)["cycles"] for c in ({"memory_latency": 1000}, model))
    assert few > 1.5 * many


def test_more_shared_memory_keeps_more_workgroups_resident():
    probe(
        f"tile[i % 1024] = i; {chase(16)} x += tile[(i + uint(x == ~0u)) % 1024];",
        size=1,
        declarations="shared uint tile[1024];",
    )
    latency = {"memory_latency": 300}
    one, four = (measure(c | latency, groups=16)["cycles"] for c in ({}, MODELS[2]))
    assert one / four == pytest.approx(4, rel=0.2)


def test_too_few_registers_cause_spills():
    mix = "for (uint j = 0; j < 24; j++) v[j] += v[(j + 1) % 24] * k;"
    probe(
        f"uint v[24]; for (uint j = 0; j < 24; j++) v[j] = words[i + j]; {repeat(4, mix)}"
        " for (uint j = 0; j < 24; j++) x ^= v[j];",
        size=128,
    )
    few, enough = (measure({"registers": count}, device="emu") for count in (64, 128))
    assert enough["issued_memory"] <= 4 * 26 < few["issued_memory"] / 2


def test_smaller_subgroups_issue_more_and_waste_fewer_lanes():
    probe(repeat("(i % 32 < 8 ? 100 : 1)", "x = x * x + words[k];"), size=128)
    large, small = (measure({"subgroup_size": n, "warps": 16}, device="emu") for n in (32, 8))
    assert large["active_lanes"] / large["issued_vector"] / 32 < 0.4
    assert small["active_lanes"] / small["issued_vector"] / 8 > 0.9
    assert small["issued_vector"] > large["issued_vector"]


def test_more_banks_end_the_conflicts_of_a_stride():
    probe(
        "tile[i * 4] = i; barrier(); x = tile[(i ^ 1) * 4];", declarations="shared uint tile[128];"
    )
    # With four banks, each of two accesses takes three more steps in each of eight beats.
    assert before_and_after("shared_banks", "bank_conflicts") == (2 * 3 * 8, 0)


def test_a_cache_that_holds_the_data_misses_once():
    probe(repeat(4 * 32, "x += words[k % 32 * 32 + i];"))
    lines = 4096 // 16
    assert before_and_after("cache_bytes", "cache_misses") == (4 * lines, lines)


def test_more_ways_end_conflict_misses():
    # Lines 0 and 129 have the same set if there are 128 sets.
    probe(repeat(20, "x += words[k % 2 * 129 * 4];"), size=1)
    assert before_and_after("cache_ways", "cache_misses") == (20, 2)


def test_an_instruction_cache_that_holds_the_loop_fetches_it_once():
    probe(repeat(10, "x = x * x + k;" * 400))
    small, large = before_and_after("instruction_cache", "bus_reads")
    assert large < 1.5 * 400 / 2 and small > 5 * large


def test_a_descriptor_cache_that_holds_the_array_misses_once():
    array = "layout(binding = 2) buffer Part { uint word; } parts[8];"
    body = repeat(80, "x += parts[k % 8].word;")
    write("probe.comp", glsl(OUT + array, f"uint x = i; {body} results[i] = x;"))
    inputs = "".join(f" --buffer parts[{n}]={n}" for n in range(8))
    assert before_and_after("descriptor_cache", "descriptor_misses", inputs=inputs) == (81, 9)


def test_each_miss_of_a_chain_pays_the_latency():
    probe(chase(20), size=1)
    near, far = (measure({"memory_latency": cycles})["cycles"] for cycles in (100, 200))
    assert 20 * 100 <= far - near <= 30 * 100  # code and descriptors are fetched too


def test_a_narrow_memory_bounds_a_copy():
    probe("x = words[i];", size=128)
    wide, narrow = (measure({"memory_width_bytes": n}, groups=32)["cycles"] for n in (16, 1))
    assert wide < 2 * 4 * 4096 / 2 and narrow == pytest.approx(2 * 4 * 4096, rel=0.05)


def test_the_memory_size_bounds_what_can_be_allocated():
    probe("x = words[i];")
    run = "run probe.comp --buffer words=zeros:100000 --buffer results=zeros:32 --set"
    heddle(run, "memory_bytes=1048576")
    refused(run, "memory_bytes=262144", says="memory", status=CANNOT_RUN)


def test_the_texture_unit_samples():
    sampler = "layout(binding = 2) uniform sampler2D picture;"
    write("probe.comp", glsl(OUT + sampler, "results[i] = uint(texture(picture, vec2(i)).x);", 32))
    run = "run probe.comp --image picture=random:8x8 --buffer results=zeros:32 --device check"
    assert report(run, "--counters")["counters"]["texel_lookups"] == 32
    refused(run, "--set", "texture=0", "--device=emu", says="texture = 0", status=CANNOT_RUN)


def test_the_rasterizer_makes_quads():
    run = f"run {EXAMPLES}/weave.frag --size 16x8 -o out.png"
    assert report(run, "--counters", "--device=check")["counters"]["quads"] == 16 * 8 / 4
    refused(run, "--set", "graphics=0", says="graphics = 0", status=CANNOT_RUN)


SUM = "for (uint k = 0; k < {}; k++) x += words[k * 32 + i];"
PASS_PROBES = {
    "simplify": "x = (i * 1 + 0) * (i * 1 + 0) + (i ^ i) + words[i] * 0;",
    "convert_ifs": repeat(20, "if ((x & 1) == 0) x >>= 1; else x += k;"),
    "unroll_loops": "uint v[8]; for (uint k = 0; k < 8; k++) v[k] = i * k;"
    " for (uint k = 0; k < 8; k++) x += v[7 - k] * x;",
    "unroll_partially": SUM.format("100 * gl_NumWorkGroups.y"),
    "hoist_invariants": repeat(50, "x = x * x + (i * i * i ^ i) * (i + 5);"),
    "divide_by_constants": "x = words[i] / 7 + words[i + 32] / 11;",
    "combine_atomics": repeat(10, "atomicAdd(results[99], 1);"),
    "split_addresses": "".join(f"x += words[i + {n}];" for n in range(16)),
    "reduce_strength": repeat(50, "x += words[k * (gl_NumWorkGroups.y + 63) + i];"),
    "defer_exits": repeat(40, "if (k == i) { x = x * x / (k + 1) + k; x *= x * x + 3; break; }"),
    "narrow_ranges": repeat(20, "x += int(x & 255) / 4 + clamp(int(x & 63), -1, 99);"),
    "sink_specials": repeat(20, "uint n = bitCount(x + k); if (i == 0) results[99 + k] = n;"),
    "schedule": "".join(f"x = x * x + words[i + {n} * 32];" for n in range(8)),
}


def test_every_pass_has_a_probe():
    keys = {key.removeprefix("pass.") for key in report("info")["keys"] if key.startswith("pass.")}
    assert keys - {"merge_bounds_checks", "look_up_by_lane"} == set(PASS_PROBES)


@pytest.mark.parametrize("name", PASS_PROBES)
def test_a_pass_saves_cycles(name):
    probe(PASS_PROBES[name])
    assert measure({f"pass.{name}": 0})["cycles"] > measure({})["cycles"]


@pytest.mark.parametrize(
    ("count", "key", "low", "high"),
    [
        (16, "unroll_trips", 15, 16),
        (100, "unroll_size", 1, 2000),
        ("100 * gl_NumWorkGroups.y", "unroll_factor", 2, 8),
    ],
)
def test_a_higher_unroll_limit_trades_size_for_fewer_branches(count, key, low, high):
    probe(SUM.format(count))
    rolled, unrolled = (measure({key: value}, device="emu") for value in (low, high))
    assert unrolled["issued_scalar"] < rolled["issued_scalar"]
    sizes = [len(heddle(f"compile probe.comp --set {key}={n}").stdout) for n in (low, high)]
    assert sizes[0] < sizes[1]
