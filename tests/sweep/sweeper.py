"""Runs sweeps on tiny cores, with an empty cache of points, and stand-ins for Yosys and nextpnr."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from command import COMMAND, ROOT, heddle, write

TINY = """lanes = 1
warps = 4
registers = 64
shared_bytes = 4096
cache_bytes = 2048
cache_ways = 1
instruction_cache = 128
descriptor_cache = 4
texture = 0
"""

SUM = """#version 450
// groups: 2 1 1
// buffers: u512:99 z64
#include "terms.glsl"
layout(local_size_x = 32) in;
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { uint b[]; };
void main() {
    uint i = gl_GlobalInvocationID.x, sum = 0;
    for (uint k = 0; k < TERMS; k++) sum += a[64 * k + i] * k;
    b[i] = sum;
}
"""

TWICE = """#!amber
SHADER compute double GLSL
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer A { uint a[]; };
void main() { a[gl_GlobalInvocationID.x] *= 2; }
END
BUFFER a DATA_TYPE uint32 SIZE 96 FILL 3
PIPELINE compute p
  ATTACH double
  BIND BUFFER a AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN p 3 1 1
RUN p 1 1 1
EXPECT a IDX 0 EQ 12
"""

# A core has 1000 LUTs a lane. A whole board goes to the stand-in of the boards' tests.
YOSYS = r"""#!/bin/sh
if [ "$1" != -s ] || [ -e board_top.sv ]; then exec "$STAND_IN/whole/yosys" "$@"; fi
echo "yosys core" >>"$STAND_IN/calls"
lanes=$(sed -n 's/.* LANES = \([0-9]*\);/\1/p' heddle_config_pkg.sv)
cells="{\"num_cells_by_type\": {\"LUT4\": ${lanes}000}}"
echo "{\"modules\": {\"heddle_core\": $cells}, \"design\": $cells}" >area.json
"""


def shared_cache():
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("HEDDLE_CACHE") or home / "heddle").resolve()


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def cycles(results):
    return [[run.get("cycles") for run in point["runs"]] for point in results["points"]]


class Sweeper:
    def __init__(self, home):
        self.home, self.tools, self.cache = home, home / "tools", home / "cache"
        stand_in = f"#!{sys.executable} -S\n" + (ROOT / "tests/boards/stand_in.py").read_text()
        programs = {"yosys": YOSYS} | dict.fromkeys(
            ["whole/yosys", "nextpnr-ecp5", "ecppack"], stand_in
        )
        for name, text in programs.items():
            write(self.tools / name, text)
            (self.tools / name).chmod(0o755)
        self.script_tools()
        (shared_cache() / "models").mkdir(parents=True, exist_ok=True)
        self.cache.mkdir()
        (self.cache / "models").symlink_to(shared_cache() / "models")
        self.env = {
            "PATH": f"{self.tools}:{os.environ['PATH']}",
            "STAND_IN": str(self.tools),
            "HEDDLE_CACHE": str(self.cache),
        }
        write("tiny.ini", TINY)
        write("sum.comp", SUM)
        write("terms.glsl", "#define TERMS 8\n")
        write("twice.amber", TWICE)

    def script_tools(self, **changes):
        script = {"cells": {"leds_o_LUT4_Z": "LUT4"}, "fmax": {"7": 33.3}, "failures": {}}
        write(self.tools / "script.json", json.dumps(script | changes))
        write(self.tools / "calls", "")

    def calls(self):
        return (self.tools / "calls").read_text().splitlines()

    def forget_points(self):
        for name in ["sweeps", "synth"]:
            shutil.rmtree(self.cache / name)

    def run(self, line, *more, status=0):
        """Gives the results, and keeps the messages."""
        done = heddle(f"sweep --config tiny.ini --json {line}", *more, status=status, env=self.env)
        self.messages = done.stderr
        return json.loads(done.stdout)

    @contextlib.contextmanager
    def start(self, line, *more, stderr=subprocess.DEVNULL):
        arguments = [COMMAND, "sweep", "--config", "tiny.ini", "--json", *line.split(), *more]
        env = os.environ | self.env
        with subprocess.Popen(
            arguments, env=env, stdout=subprocess.DEVNULL, stderr=stderr
        ) as child:
            try:
                yield child
            except BaseException:
                child.terminate()
                raise

    def processes(self):
        """The names of those that work in this test's folders, but for the test itself."""
        names = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                inside = (process / "cwd").readlink().is_relative_to(self.home)
                if inside and int(process.name) != os.getpid():
                    names.append((process / "comm").read_text().strip())
            except OSError:  # It has ended, or is another user's.
                pass
        return names
