"""The command and the driver, through a virtual board with the real core."""

import fcntl
import os
import signal
import time

import pytest
from command import (
    CANNOT_RUN,
    COMMAND,
    EXAMPLES,
    WRONG_RESULT,
    glsl,
    heddle,
    printed,
    refused,
    report,
    write,
)
from interrupting import PATIENCE_SECONDS, PRINTS_AND_RUNS_ON, start
from virtual import virtual_board

BOARD = "ulx3s-12f"


@pytest.fixture(scope="module")
def device():
    with virtual_board(f"--board {BOARD} --noise 1000") as name:
        yield name


def test_self_test(device):
    steps = report("self-test --device", device)["steps"]
    assert list(steps) == ["link", "memory", "kernel"]
    assert BOARD in steps["link"]
    assert "32 MiB" in steps["memory"]


def test_the_board_gives_its_config(device):
    found, expected = report("info --device", device), report("info --config", BOARD)
    for key in "config", "lanes", "warps", "shared_bytes", "isa_hash", "max_workgroup_invocations":
        assert found[key] == expected[key]
    assert found["clock_hz"] >= 50_000_000


def test_only_the_compilers_keys_can_change(device):
    info = report("info --set pass.simplify=0 --device", device)
    assert (info["config"], info["pass.simplify"]) == (BOARD, 0)
    refused("info --set lanes=16 --device", device, says="fixed by its bitstream")


def test_a_shader_gives_right_results(device):
    write("a.comp", glsl("layout(binding = 0) buffer B { uint v[]; };", "v[i] = v[i] * i + 1;", 64))
    values = printed("v", f"run a.comp --groups 16 --buffer v=range:1024 --device {device}")
    assert values == [i * i + 1 for i in range(1024)]


def test_a_shader_past_a_limit_is_refused(device):
    limit = report("info --device", device)["max_workgroup_invocations"]
    write("a.comp", glsl("", "", 2 * limit))
    refused(f"run a.comp --device {device}", says=["workgroup", f"at most {limit}"])


def test_an_endless_shader_is_stopped(device):
    write("a.comp", glsl("layout(binding = 0) volatile buffer B { uint v; };", "while (v == 0);"))
    done = heddle(
        f"run a.comp --buffer v=zeros --max-cycles 20000 --device {device}", status=WRONG_RESULT
    )
    assert "limit of 20000 cycles" in done.stderr
    heddle(f"run --device {device}", EXAMPLES / "prefix_sum.amber")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_run_after_an_interrupted_one_works(device, number):
    write("a.amber", PRINTS_AND_RUNS_ON)
    with start(f"run a.amber --device {device}") as process:
        assert "started" in process.stdout.readline()
        time.sleep(0.5)  # so that the second dispatch is most likely on the core
        os.killpg(process.pid, number)
        assert process.wait(PATIENCE_SECONDS) == -number
    heddle(f"run --device {device}", EXAMPLES / "prefix_sum.amber")


def test_printf_works_and_outlives_a_hang(device):
    declarations = """#extension GL_EXT_debug_printf : require
    layout(binding = 0) volatile buffer B { uint v; };"""
    write("a.comp", glsl(declarations, 'debugPrintfEXT("%u", v + i); while (v == 0);', 2))
    line = f"run a.comp --max-cycles 20000 --device {device} --buffer"
    assert [entry["message"] for entry in report(line, "v=5")["printf"]] == ["5", "6"]
    stopped = report(line, "v=0", status=WRONG_RESULT)
    assert [entry["message"] for entry in stopped["printf"]] == ["0", "1"]
    assert "a board cannot tell where its warps are" in stopped["error"]["message"]


def test_a_second_program_is_told_busy(device):
    port = os.open(device.removeprefix("serial:"), os.O_RDWR | os.O_NOCTTY)
    fcntl.flock(port, fcntl.LOCK_EX)
    try:
        refused(f"info --device {device}", says="device busy", status=CANNOT_RUN)
    finally:
        os.close(port)


def test_a_silent_port():
    master, slave = os.openpty()
    refused(
        f"self-test --device serial:{os.ttyname(slave)}",
        says=["'link'", "heddle flash"],
        status=CANNOT_RUN,
    )
    os.close(master)
    os.close(slave)


def test_runs_a_command_and_passes_its_status_on():
    assert "kernel  ok" in heddle(f"virtual-board --board {BOARD} --", COMMAND, "self-test").stdout
    heddle(f"virtual-board --board {BOARD} -- sh -c", "exit 7", status=7)


def test_an_image_crosses_the_link_both_ways(device):
    """Rows of 3 bytes start anywhere in a word."""
    write(
        "a.amber",
        """#!amber
SHADER compute twice GLSL
#version 450
layout(local_size_x = 3, local_size_y = 3) in;
layout(binding = 0, r8ui) uniform uimage2D image;
void main() {
    ivec2 p = ivec2(gl_LocalInvocationID);
    imageStore(image, p, 2 * imageLoad(image, p));
}
END
IMAGE image DATA_TYPE uint8 DIM_2D WIDTH 3 HEIGHT 3 DATA 1 2 3 4 5 6 7 8 9 END
PIPELINE compute doubling
  ATTACH twice
  BIND BUFFER image AS storage_image DESCRIPTOR_SET 0 BINDING 0
END
RUN doubling 1 1 1
EXPECT image IDX 0 EQ 2 4 6 8 10 12 14 16 18
""",
    )
    heddle(f"run a.amber --device {device}")
