"""A shader that does not end: the limit, hangs that are found without one, and the warps."""

import os
import signal
import subprocess

import pytest
from command import COMMAND, WRONG_RESULT, glsl, heddle, report, write

DECLARATIONS = """layout(binding = 0) coherent volatile buffer B { uint v[]; };
shared uint flag;"""
BODY_LINE = 7
RUN = "run a.comp --buffer v=zeros:256"
DEVICES = ["emu", "rtl", "check"]

SPIN_BEFORE_BARRIER = """if (i == 0) flag = 0;
barrier();
if (i >= 32 && i < 40) while (atomicAdd(flag, 0) == 0) {}
barrier();
if (i == 0) atomicExchange(flag, 1);"""


def positions(done):
    return [
        (w["subgroup"], w["at_barrier"], w["mask"], w["file"], w["line"]) for w in done["warps"]
    ]


@pytest.mark.parametrize("device", DEVICES)
def test_a_spin_on_what_a_waiting_warp_would_write_is_a_deadlock(device):
    write("a.comp", glsl(DECLARATIONS, SPIN_BEFORE_BARRIER, 80))
    done = report(f"{RUN} --device {device}", status=WRONG_RESULT)
    assert "deadlocked at a barrier" in done["error"]["message"]
    first, spinner, last = positions(done)
    assert first == (0, True, 0xFFFFFFFF, "a.comp", BODY_LINE + 3)
    assert last == (2, True, 0xFFFF, "a.comp", BODY_LINE + 3)
    assert spinner[:2] + spinner[3:] == (1, False, "a.comp", BODY_LINE + 2)
    assert spinner[2] & 0xFF == spinner[2]


def test_the_text_lists_each_warp():
    write("a.comp", glsl(DECLARATIONS, SPIN_BEFORE_BARRIER, 64))
    cause, waiter, spinner = heddle(RUN, status=WRONG_RESULT).stderr.splitlines()
    assert cause.startswith("a.comp: error: the shader can never end")
    assert waiter.startswith(
        "  warp 0 (workgroup 0,0,0, subgroup 0) waits at a.comp:10, mask ffffffff"
    )
    assert waiter.endswith(": barrier") and "runs at a.comp:9, mask" in spinner


@pytest.mark.parametrize("device", ["emu", "rtl"])
@pytest.mark.parametrize(
    "body",
    [
        "while (atomicCompSwap(v[0], 0, 1) != 0) {} v[1]++; atomicExchange(v[0], 0);",
        "while (atomicExchange(v[0], 1) != 0) {} v[1]++; v[0] = 0;",
        "uint spins = 0; while (v[i] == 0) spins++; v[i] = spins;",
        "while (v[0] == 0) barrier();",
        "if (i == 3) for (;;) {}",
    ],
)
def test_loops_that_change_nothing_are_found(body, device):
    write("a.comp", glsl(DECLARATIONS, body, 64))
    done = report(f"{RUN} --device {device} --max-cycles 9000000", status=WRONG_RESULT)
    assert "every warp is in a loop that changes nothing" in done["error"]["message"]
    assert {warp["line"] for warp in done["warps"]} == {BODY_LINE}


def test_waiting_for_a_workgroup_that_has_no_room():
    body = "if (gl_WorkGroupID.x == 99) v[0] = 1; while (v[0] == 0) {}"
    write("a.comp", glsl(DECLARATIONS, body, 64))
    done = report(f"{RUN} --groups 100", status=WRONG_RESULT)
    assert {warp["workgroup"][0] for warp in done["warps"]} == set(range(16))


@pytest.mark.parametrize(("device", "rounds"), [("emu", 2000000), ("rtl", 2400)])
@pytest.mark.parametrize(
    "work",
    [
        "for (uint k = 0, n = v[2]; k != n; k += 1) sum = sum * 3 + 1;",
        "while (atomicAdd(v[1], 1) < v[2] / 2) {}",
        "while (v[1] < v[2] / 2) v[1]++;",
    ],
)
def test_a_long_wait_is_not_taken_for_a_hang(work, device, rounds):
    body = f"""uint sum = 1;
        if (i == 0) {{ {work} v[3] = sum; v[0] = 1; }}
        else if (i >= 32 && i < 64) while (v[0] == 0) {{}}
        barrier();"""
    write("a.comp", glsl(DECLARATIONS, body, 96))
    done = report(f"run a.comp --buffer v=0,0,{rounds},0 --device {device}")
    probe_interval = 16384 if device == "rtl" else 1 << 21
    assert done.get("cycles", done.get("instructions")) > 2 * probe_interval


@pytest.mark.parametrize("device", DEVICES)
def test_the_limit_is_exact_and_lists_the_warps(device):
    body = "if (i % 32 < 4) while (v[0] == 0) atomicAdd(v[i + 1], 1);"
    write("a.comp", glsl(DECLARATIONS, body, 32))
    line = f"{RUN} --groups 2 --device {device} --max-cycles 4000"
    done = report(line, status=WRONG_RESULT)
    assert "limit of 4000" in done["error"]["message"]
    assert [(w["workgroup"][0], w["line"]) for w in done["warps"]] == [
        (0, BODY_LINE),
        (1, BODY_LINE),
    ]
    assert all(warp["mask"] | 15 == 15 for warp in done["warps"])
    assert report(line, status=WRONG_RESULT) == done


@pytest.mark.parametrize("device", DEVICES)
def test_a_barrier_in_divergent_flow_does_not_hang(device):
    write("a.comp", glsl(DECLARATIONS, "if (i < 40) { barrier(); v[i] = 1; }", 96))
    assert sum(report(f"{RUN} --device {device} --print v")["buffers"]["v"]) == 40


def test_a_fragment_shader_that_hangs():
    write(
        "a.frag",
        """#version 450
        layout(location = 0) out vec4 color;
        void main() {
            while (gl_FragCoord.x < 1) {}
            color = vec4(1);
        }""",
    )
    (warp,) = report("run a.frag --size 2x2", status=WRONG_RESULT)["warps"]
    assert (warp["shader"], warp["line"], warp["mask"]) == ("fragment", 4, 0b0101)


def test_an_interrupt_lists_the_warps():
    write("a.comp", glsl(DECLARATIONS, "while (v[0] == 0) v[1]++;"))
    with subprocess.Popen(
        [COMMAND, *RUN.split(), "--trace", "-", "--cycles", ":9999"],
        env={**os.environ, "HEDDLE_DEVICE": "emu"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()  # so the shader runs
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == -signal.SIGINT
    assert "the run was stopped" in errors and f"runs at a.comp:{BODY_LINE}" in errors
