"""The passes on real shaders, run through the command."""

import functools
import operator
import re
from pathlib import Path

import pytest
from command import KERNELS, glsl, heddle, printed, report, write

OUT = "layout(binding = 0) buffer Out { uint result[]; };"


@pytest.fixture(autouse=True)
def work_in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def both_ways(name, flags):
    """A buffer after running a.comp, which must not depend on the optimizer."""
    values = printed(name, f"run a.comp --validate-ir {flags}")
    assert values == printed(name, f"run a.comp --no-optimize {flags}")
    return values


def scaling_kernel(qualifier):
    return glsl(
        OUT + f"layout(binding = 1) {qualifier} buffer In {{ uint count, scale; }};",
        "for (uint k = 0; k < count; k++) result[k * 32 + i] = (k + i) * scale / 7;",
        size=32,
    )


def test_access_inference_takes_loads_out_of_a_loop():
    flags = "run a.comp --buffer result=zeros:3200 --buffer In=100,21 --print result"
    runs = {}
    for qualifier in ("", "restrict", "readonly"):
        write("a.comp", scaling_kernel(qualifier))
        runs[qualifier] = report(flags)
        assert runs[qualifier]["buffers"]["result"][-1] == (99 + 31) * 3
        loops = heddle("compile a.comp --emit ir").stdout.split("loop", 1)[1]
        assert ("= load " in loops) == (qualifier == "")
    assert runs["restrict"]["instructions"] <= runs[""]["instructions"] - 2 * 99


def test_a_load_stays_in_a_loop_whose_store_may_alias_it():
    source = glsl(
        OUT + "layout(binding = 1) buffer In { uint count, total; };",
        "for (uint k = 0; k < count; k++) result[1] = total + 5;",
    )
    write(
        "a.amber",
        f"""#!amber
        SHADER compute shader GLSL\n{source}END
        BUFFER memory DATA_TYPE uint32 DATA 10 1 END
        PIPELINE compute pipeline
          ATTACH shader
          BIND BUFFER memory AS storage DESCRIPTOR_SET 0 BINDING 0
          BIND BUFFER memory AS storage DESCRIPTOR_SET 0 BINDING 1
        END
        RUN pipeline 1 1 1
        EXPECT memory IDX 0 EQ 10 51
        """,
    )
    heddle("run a.amber")


def test_a_loop_that_never_runs_loads_nothing():
    source = glsl(
        OUT + "layout(binding = 1) readonly buffer In { uint count, far[]; };",
        "for (uint k = 0; k < count; k++) result[k] = far[1000];",
    )
    write("a.comp", source)
    flags = "run a.comp --buffer result=zeros:4 --buffer In={},0"
    assert "out of bounds" not in heddle(flags.format(0)).stderr
    assert "out of bounds" in heddle(flags.format(1)).stderr


def test_combined_atomics_give_each_lane_its_own_slot():
    body = """if (i % 3 != 0) {
        result[atomicAdd(next, 2) / 2] = i;
        atomicAdd(sum, i); atomicMax(most, i * 7 % 50); atomicXor(parity, 5);
    }"""
    state = "layout(binding = 1) buffer State { uint next, sum, most, parity; };"
    write("a.comp", glsl(OUT + state, body, size=47))
    lanes = [i for i in range(94) if i % 3]
    flags = f"--groups 2 --buffer result=zeros:{len(lanes)} --buffer State=zeros:4"
    assert "elect" in heddle("compile a.comp --emit ir").stdout
    assert sorted(printed("result", f"run a.comp {flags}")) == lanes
    assert both_ways("State", flags) == [2 * len(lanes), sum(lanes), 49, len(lanes) % 2 * 5]


def test_combined_atomic_out_of_bounds_gives_every_lane_zero():
    write("a.comp", glsl(OUT, "result[i] = atomicAdd(result[32], 1);", size=32))
    assert both_ways("result", "--buffer result=range:32") == [0] * 32


@pytest.mark.parametrize(
    "kind, start, bound, step",
    [
        ("uint", 0, 45, 1),
        ("uint", 0, 2, 3),
        ("uint", 2**32 - 100, 2**32 - 8, 7),
        ("uint", 0, 2**31 + 2**30, 2**30),
        ("int", -(2**31), -(2**31) + 2, 1),
        ("int", -40, 25, 3),
        ("int", 2**31 - 60, 2**31 - 4, 4),
    ],
)
def test_partial_unrolling_keeps_each_lanes_count(kind, start, bound, step):
    source = glsl(
        OUT + f"layout(binding = 1) readonly buffer In {{ {kind} start, bound, step, one[2]; }};",
        f"for ({kind} k = start + {kind}(i); k < bound; k += step) result[i] += one[k & 1];",
        size=32,
    )
    write("a.comp", source)
    assert heddle("compile a.comp --emit ir").stdout.count("loop") == 2
    counts = both_ways("result", f"--buffer result=zeros:32 --buffer In={start},{bound},{step},1,1")
    assert counts == [len(range(start + lane, bound, step)) for lane in range(32)]


@pytest.mark.parametrize("n", [0, 5, 2**31 + 3])
def test_strength_reduction_takes_the_product_out_of_a_loop(n):
    source = glsl(
        OUT + "layout(binding = 1) readonly buffer In { uint n; };",
        """uint sum = 0;
        for (uint k = 3; k < i; k += 2) sum ^= (k * n - 7) << 2;
        result[i] = sum;""",
        size=32,
    )
    write("a.comp", source)
    assert not re.search(
        "imul|ishl", heddle("compile a.comp --emit ir").stdout.split("loop")[1].split("}")[0]
    )
    terms = [[(k * n - 7) * 4 % 2**32 for k in range(3, i, 2)] for i in range(32)]
    expected = [functools.reduce(operator.xor, lane, 0) for lane in terms]
    assert both_ways("result", f"--buffer result=zeros:32 --buffer In={n}") == expected


def test_tables_become_constant_data_and_unrolled_arrays_registers():
    squares = ", ".join(str(n * n) for n in range(300))
    body = """uint powers[5]; powers[0] = 1;
        for (int k = 1; k < 5; k++) powers[k] = powers[k - 1] * i;
        result[i] = SQUARES[i * 9] + powers[4];"""
    write("a.comp", glsl(OUT + f"const uint SQUARES[] = uint[]({squares});", body, size=32))
    ir = heddle("compile a.comp --emit ir").stdout
    assert "constant_data" in ir and "scratch" not in ir
    assert both_ways("result", "--buffer result=zeros:32") == [81 * i**2 + i**4 for i in range(32)]


@pytest.mark.parametrize("kernel", sorted(KERNELS.glob("*.comp")), ids=lambda path: path.stem)
def test_kernel_gives_the_same_bits_without_the_optimizer(kernel):
    header = dict(re.findall(r"// (groups|buffers): (.*)", kernel.read_text()))
    flags = ["--groups", header["groups"].replace(" ", ",")]
    buffers = re.findall(r"(?:(\d+)\*)?([fuz])(\d+)", header["buffers"])
    for binding, (copies, kind, words) in enumerate(buffers):
        source = {"f": "random", "u": "range", "z": "zeros"}[kind]
        names = [f"0.{binding}[{k}]" for k in range(int(copies))] if copies else [f"0.{binding}"]
        flags += [f"--buffer={name}={source}:{words}" for name in names]

    output = f"0.{len(buffers) - 1}"
    heddle(f"run --validate-ir --save {output}=on.bin", kernel, *flags)
    heddle(f"run --no-optimize --save {output}=off.bin", kernel, *flags)
    assert Path("on.bin").read_bytes() == Path("off.bin").read_bytes()
    assert any(Path("on.bin").read_bytes())


@pytest.mark.parametrize("end, loops", [(96, 0), (100, 1)])
def test_a_loop_from_the_local_id_is_unrolled_if_all_lanes_take_as_many_trips(end, loops):
    body = f"for (uint k = gl_LocalInvocationID.x; k < {end}; k += 32) result[k] = k;"
    write("a.comp", glsl(OUT, body, size=32))
    assert heddle("compile a.comp --emit ir").stdout.count("loop") == loops
    assert both_ways("result", "--buffer result=zeros:128") == [*range(end), *[0] * (128 - end)]


def test_a_nest_is_unrolled_if_that_fixes_the_inner_counts():
    body = """uint sum = i;
        for (uint size = 2; size <= 16; size *= 2)
            for (uint step = size / 2; step > 0; step /= 2) sum = sum * size + step;
        result[i] = sum;"""
    write("a.comp", glsl(OUT, body, size=32))
    assert "loop" not in heddle("compile a.comp --emit ir").stdout
    assert len(set(both_ways("result", "--buffer result=zeros:32"))) > 1


def test_shared_vectors_and_structs_meet_in_no_bank():
    declarations = OUT + "struct S { uvec3 v; uint w; }; shared S items[2][32];"
    body = """items[0][i] = S(uvec3(i, 100 + i, 200 + i), 300 + i);
        items[1][i] = S(uvec3(1000, 2000, 3000), 4000);
        barrier();
        uint k = 31 - i;
        result[i] = items[0][k].v[i / 16] + items[0][k].w + items[1][k].v.z;"""
    write("a.comp", glsl(declarations, body, size=32))
    run = report("run a.comp --buffer result=zeros:32 --print result --counters --device rtl")
    assert run["buffers"]["result"] == [2 * (31 - i) + i // 16 * 100 + 3300 for i in range(32)]
    assert run["counters"]["bank_conflicts"] == 0


def test_a_factor_goes_inside_an_address_with_the_same_result():
    declarations = OUT + "layout(binding = 1) readonly buffer In { uint pitch, words[]; };"
    body = """uint row = i * i % 5, column = i * 7 % 3;
        result[i] = words[row * pitch + column] + 100 * words[(i + pitch) & 7];"""
    write("a.comp", glsl(declarations, body, size=32))
    flags = "--buffer result=zeros:32 --buffer pitch=3 --buffer words=range:16"
    values = both_ways("result", flags)
    assert values == [i * i % 5 * 3 + i * 7 % 3 + 100 * ((i + 3) & 7) for i in range(32)]
