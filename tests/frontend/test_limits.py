"""Input past a stated limit gets one message, within a cap on memory and on processor time.

The validator is on, as it is for users. test_refusals.py tries each limit's edge.
"""

import os
import resource
import struct
import subprocess

import pytest
from command import EXAMPLES, glsl, heddle, refused, write
from spirv import compute
from test_refusals import COPY, call_chain, nested_ifs, type_chain

CAP_BYTES = 512 << 20
CAP_SECONDS = 5


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))


def assembled(source):
    command = ["spirv-as", "--target-env", "spv1.3", "-", "-o", "-"]
    return subprocess.run(command, input=source.encode(), check=True, capture_output=True).stdout


def with_id_bound(bound):
    module = assembled(compute(COPY))
    return module[:12] + struct.pack("I", bound) + module[16:]


MODULES = {
    "id bound of 4294967295": lambda: with_id_bound(2**32 - 1),
    "control flow nests deeper": lambda: assembled(nested_ifs(5000)),
    "calls nest deeper": lambda: assembled(call_chain(20000)),
    "once its calls are inlined": lambda: assembled(call_chain(60, calls_each=2)),
    "types nest deeper": lambda: assembled(type_chain(50000, "OpTypeArray {} %u1")),
    "members at all depths": lambda: assembled(type_chain(60, "OpTypeStruct {0} {0}")),
}


@pytest.mark.parametrize("cause", MODULES)
def test_module(cause):
    write("a.spv", MODULES[cause]())
    for line in "compile a.spv", "run a.spv", "compile a.spv --no-validate":
        refused(line, says=[cause, "the limit of"], preexec_fn=cap)


@pytest.mark.parametrize(
    "line", ["run a.amber", "run a.spv", "compile a.comp", "asm a.hasm -o a.hbin"]
)
def test_size_of_a_file(line):
    name = line.split()[1]
    write(name, "")
    os.truncate(name, (64 << 20) + 1)
    refused(line, says=[name, "limit of 64 MiB"], preexec_fn=cap)


@pytest.mark.parametrize(
    ("body", "limit", "most", "cause"),
    [
        ("D(" * 40 + ";" + ")" * 40, resource.RLIMIT_AS, 256 << 20, "256 MiB of memory"),
        ("M40", resource.RLIMIT_CPU, 1, "1 s of processor time"),
    ],
)
def test_macros_that_double(body, limit, most, cause):
    """A lower limit of the user's stands in for the command's own, which is slow to reach."""
    chain = "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(40))
    write("a.comp", glsl("#define D(x) x x\n#define M0\n" + chain, body))
    says = ["a.comp", f"limit of {cause}"]
    refused("compile a.comp", says=says, preexec_fn=lambda: resource.setrlimit(limit, (most, -1)))


def test_glslang_has_limits_by_default():
    write("glslangValidator", '#!/bin/sh\nsleep 0.2; echo "$(ulimit -v) KiB, $(ulimit -t) s"\n')
    os.chmod("glslangValidator", 0o755)
    path = f"{os.getcwd()}:{os.environ['PATH']}"
    refused("compile", EXAMPLES / "saxpy.comp", says="1048576 KiB, 30 s", env={"PATH": path})


def test_a_stream_with_no_end():
    refused("run /dev/zero", says="limit of 64 MiB", preexec_fn=cap)


def test_a_script_of_the_largest_size_runs():
    write("a.amber", "#!amber\n#".ljust(64 << 20))
    heddle("run a.amber")


def test_size_of_data():
    write("x.bin", "")
    os.truncate("x.bin", (1 << 30) + 1)
    line = "run --push a=1 --buffer x=x.bin --buffer y=1"
    refused(line, EXAMPLES / "saxpy.comp", says=["x.bin", "limit of 1 GiB"], preexec_fn=cap)


def script_of(statement, count):
    write("a.amber", "#!amber\n" + "".join(statement.format(i) + "\n" for i in range(count)))


@pytest.mark.parametrize("statement", ["BUFFER b{} DATA_TYPE uint32 DATA 1 END", "SAMPLER s{}"])
def test_declarations(statement):
    script_of(statement, 100_000)
    refused("run a.amber", says=["a.amber:16386:", "limit of 16384 declarations"], preexec_fn=cap)


def test_buffers_together():
    """Their pages are never touched, but they would not fit under the cap on addresses."""
    script_of("IMAGE i{} FORMAT R32G32B32A32_SFLOAT DIM_2D WIDTH 8192 HEIGHT 8192", 1000)
    refused("run a.amber", says=["a.amber:6:", "limit of 4 GiB"], env={"MALLOC_PERTURB_": "0"})
