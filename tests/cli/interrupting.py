"""Starts the command as a terminal would, in a process group that Ctrl-C reaches as a whole."""

import contextlib
import os
import signal
import subprocess

from command import COMMAND

PATIENCE_SECONDS = 60

PRINTS_AND_RUNS_ON = """#!amber
SHADER compute s GLSL
#version 450
#extension GL_EXT_debug_printf : require
layout(binding = 0) volatile buffer B { uint v; };
void main() {
    if (gl_NumWorkGroups.x == 1) debugPrintfEXT("started");
    else while (v != 1) atomicAdd(v, 2);
}
END
BUFFER b DATA_TYPE uint32 SIZE 1 FILL 0
PIPELINE compute p
ATTACH s
BIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN p 1 1 1
EXPECT b IDX 0 EQ 0
RUN p 2 1 1
"""


@contextlib.contextmanager
def start(line, *more, **env):
    """Standard output is line-buffered, as on a terminal."""
    with subprocess.Popen(
        ["stdbuf", "-oL", COMMAND, *line.split(), *map(str, more)],
        env={**os.environ, "HEDDLE_DEVICE": "emu", **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def interrupt(process):
    """The command must die of the signal, or a shell's loop would go on."""
    os.killpg(process.pid, signal.SIGINT)
    errors = process.communicate(timeout=PATIENCE_SECONDS)[1]
    assert process.returncode == -signal.SIGINT, errors
