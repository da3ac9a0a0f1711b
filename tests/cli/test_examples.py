"""The examples, run as their comments say, under the validation layer."""

import os
import pty
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import COMMAND, EXAMPLES, VALIDATION_LAYER, heddle, report, write
from pictures import noise, read_png, write_png

DEFAULT_DEVICE = {"HEDDLE_DEVICE": "", **VALIDATION_LAYER}


def run_as_commented(name, flags="", layer=VALIDATION_LAYER):
    os.symlink(EXAMPLES, "examples")
    text = (EXAMPLES / name).read_text().replace("\\\n//", "")
    line = re.search(r"\./heddle (.*)", text)[1]
    done = heddle(f"{line} {flags}", env={"HEDDLE_DEVICE": "", **layer})
    assert "validation layer" not in done.stderr and "warning" not in done.stderr
    return done


def test_mandelbrot_writes_a_picture_and_prints_cycles():
    done = heddle("run", EXAMPLES / "mandelbrot.amber", env=DEFAULT_DEVICE)
    assert re.search(r"^[\d,]+ cycles on rtl", done.stdout)
    assert "validation layer" not in done.stderr and "Running" not in done.stderr
    picture = read_png("mandelbrot.png")
    assert picture.shape == (240, 320, 4)
    assert picture[0, 0] == pytest.approx([3, 23, 73, 255], abs=2)


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("saxpy.comp", "y[0]: 0 3 6 9 12 15 18 21"),
        ("smooth.hlsl", "Matches llvmpipe"),
        ("squares.hasm", "squares[56]: 3136 3249 3364 3481 3600 3721 3844 3969"),
        ("prefix_sum.amber", "3 of 3 expectations hold"),
    ],
)
def test_command_in_comment(name, result):
    assert result in run_as_commented(name).stdout


def test_blur_is_a_gaussian_that_clamps_at_the_edges():
    pixels = noise(21, 30, 4) // 128 * 255
    write_png("weave.png", pixels)
    run_as_commented("blur.comp")
    weights = np.exp(-(np.arange(-8, 10) ** 2) / (2 * 2.5**2))
    padded = np.pad(pixels, ((8, 9), (8, 9), (0, 0)), "edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (18, 18), (0, 1))
    expected = windows @ weights @ weights / weights.sum() ** 2
    assert np.abs(read_png("blurred.png") - expected).max() < 1.5


@pytest.mark.parametrize(
    ("name", "flags", "picture"),
    [
        ("weave.frag", "--size 96x54", "weave.png"),
        ("lit.vert", "--size 96x72", "lit.png"),
        ("path_tracer.amber", "-D SAMPLES=1", "path_tracer.png"),
    ],
)
def test_picture_matches_lavapipe(name, flags, picture):
    """A pixel on the edge of a thread, or a ray that grazes a sphere, may go either way."""
    # The layer would object to lavapipe 22, which does not claim to index images by lane.
    layer = {} if name.endswith(".amber") else VALIDATION_LAYER
    done = run_as_commented(name, f"{flags} --compare --outliers 0.5", layer)
    assert "Matches llvmpipe" in done.stdout
    assert len(np.unique(read_png(picture).reshape(-1, 4), axis=0)) > 500


def test_waves_ripple_the_outline_of_the_model():
    run_as_commented("waves.tesc", "--size 96x72 --device emu -o waves.png")
    heddle("run examples/lit.vert examples/lit.frag --mesh examples/knot.obj --size 96x72")
    rippled, plain = (read_png(name)[..., :3].any(-1) for name in ("waves.png", "lit.png"))
    assert 0 < (rippled != plain).sum() < plain.sum() / 5


def test_path_tracer_marks_every_index_that_differs():
    script = EXAMPLES / "path_tracer.amber"
    assert report("run -D SAMPLES=1 --lint", script, env=VALIDATION_LAYER)["lint"] == []


def test_validation_layer_really_speaks():
    """The driver takes a module that declares a type twice, but SPIR-V does not allow it."""
    write(
        "twice.spvasm",
        """OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid
        %again = OpTypeVoid
        %function = OpTypeFunction %void
        %main = OpFunction %void None %function
        %start = OpLabel
        OpReturn
        OpFunctionEnd""",
    )
    assert (
        "validation layer" in heddle("run twice.spvasm --no-validate", env=VALIDATION_LAYER).stderr
    )


def test_long_run_shows_progress_on_a_terminal():
    ours, theirs = pty.openpty()
    line = [COMMAND, "run", EXAMPLES / "mandelbrot.amber", "--device", "check"]
    with subprocess.Popen(line, stderr=theirs, stdout=subprocess.DEVNULL) as process:
        os.close(theirs)
        shown = b""
        while b"cycles" not in shown:
            shown += os.read(ours, 100)
        process.terminate()
    assert b"Running draw on check" in shown
    assert not list(Path().iterdir())
