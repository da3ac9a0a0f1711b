"""Ctrl-C ends each command and its tools, and leaves no partial file and nothing in the cache."""

import os
import select
from pathlib import Path

import pytest
from command import EXAMPLES, glsl, heddle, write
from interrupting import PATIENCE_SECONDS, PRINTS_AND_RUNS_ON, interrupt, start

# It holds the pipe open for as long as it lives.
ENDLESS_TOOL = """#!/bin/sh
case $1 in
--version) echo 'Yosys 0.99' ;;
-p) echo --top ;;
*) exec 9>"$STARTED"; echo >&9; exec sleep 600 ;;
esac
"""
BUILDERS = "verilator yosys openFPGALoader"
RUN = "run a.comp --buffer v=0 --save v=old.npy"

WHILE_A_TOOL_RUNS = {
    "compile a.comp -o old.hbin": "glslangValidator",
    RUN: "glslangValidator",
    f"{RUN} --device rtl": BUILDERS,
    f"{RUN} --device rtl --wave new.fst": BUILDERS,
    "profile a.comp --buffer v=0 --device rtl --html new.html": BUILDERS,
    "exec --device rtl -- true": BUILDERS,
    "bench --device rtl": BUILDERS,
    "virtual-board --board ulx3s --screen new.png": BUILDERS,
    "synth": BUILDERS,
    "synth --board ulx3s-12f -o new.bit": BUILDERS,
    "flash --board ulx3s-12f --device serial:no-port": BUILDERS,
    "package ulx3s-12f -o .": BUILDERS,
}


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("line", WHILE_A_TOOL_RUNS)
def test_while_a_tool_runs(line, tmp_path_factory):
    tools, cache, temporary = (tmp_path_factory.mktemp(name) for name in ["bin", "cache", "tmp"])
    for name in WHILE_A_TOOL_RUNS[line].split():
        write(tools / name, ENDLESS_TOOL)
        (tools / name).chmod(0o755)
    os.mkfifo(tools / "started")
    write("a.comp", glsl('#include "a.h"', "v++;"))
    write("a.h", "layout(binding = 0) buffer B { uint v; };")
    write("old.npy", "precious")
    write("old.hbin", "precious")
    before = contents()

    places = {"HEDDLE_CACHE": cache, "TMPDIR": temporary, "STARTED": tools / "started"}
    with (
        open(os.open(tools / "started", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as pipe,
        start(line, PATH=f"{tools}:{os.environ['PATH']}", **places) as process,
    ):
        for expected in b"\n", b"":
            assert select.select([pipe], [], [], PATIENCE_SECONDS)[0]
            assert pipe.read(1) == expected
            if expected:
                interrupt(process)
    assert contents() == before
    assert not list(temporary.iterdir())
    assert not list(cache.glob("models/*.so")) + list(cache.glob("synth/" + "?" * 16))


@pytest.mark.parametrize("device", ["emu", "rtl"])
@pytest.mark.parametrize(
    "line", ["run a.amber --save b=new.npy", "profile a.amber --html new.html"]
)
def test_while_a_shader_runs(line, device):
    write("a.amber", PRINTS_AND_RUNS_ON)
    with start(f"{line} --device {device}") as process:
        assert "started" in process.stdout.readline()
        interrupt(process)
    assert list(contents()) == [Path("a.amber")]
    heddle(f"run --device {device}", EXAMPLES / "prefix_sum.amber")
