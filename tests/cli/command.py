"""Runs the heddle command for the tests, each of which has an empty working directory."""

import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
KERNELS = ROOT / "tests/bench/kernels"
COMMAND = os.path.abspath(os.environ.get("HEDDLE_COMMAND", ROOT / "build/heddle"))
VALIDATION_LAYER = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}
# A shell would split it, expand it, and make a file.
ODD = '-a "b" it\'s $HOME;`touch made` é#%s'

WRONG_RESULT, BAD_INPUT, CANNOT_RUN = 1, 2, 3


def heddle(line, *more, status=0, env=None, **options):
    """The line is split at blanks; other arguments are passed whole. The default device is emu.

    A status of None accepts any.
    """
    arguments = [COMMAND, *line.split(), *map(str, more)]
    environment = {**os.environ, "HEDDLE_DEVICE": "emu", **(env or {})}
    # Mesa's drivers leak when unloaded. A sanitizer's status must not pass for one of ours.
    loads_mesa = re.search("vulkan:|--compare", line + environment["HEDDLE_DEVICE"])
    environment["ASAN_OPTIONS"] = f"exitcode=99:detect_leaks={int(not loads_mesa)}"
    environment["UBSAN_OPTIONS"] = "exitcode=99:halt_on_error=1"
    done = subprocess.run(arguments, env=environment, capture_output=True, text=True, **options)
    assert status in (None, done.returncode), f"{' '.join(arguments)}\n{done.stdout}{done.stderr}"
    return done


def report(line, *more, **options):
    return json.loads(heddle(line, *more, "--json", **options).stdout)


def printed(name, line, *more):
    """The values of one buffer after a run."""
    return report(line, *more, "--print", name)["buffers"][name]


def refused(line, *more, says, status=BAD_INPUT, **options):
    """Expects one message, with every part of `says` in it, and no new file."""
    before = set(Path().iterdir())
    done = heddle(line, *more, status=status, **options)
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1, done.stderr
    for part in [says] if isinstance(says, str) else says:
        assert part in done.stderr
    assert set(Path().iterdir()) == before


def write(name, contents):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())


def glsl(declarations, body, size=1):
    """The declarations start on line 2."""
    return (
        f"#version 450\n{declarations}\nlayout(local_size_x = {size}) in;\n"
        f"void main() {{\nuint i = gl_GlobalInvocationID.x;\n{body}\n}}\n"
    )
