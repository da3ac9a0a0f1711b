"""Other people's Vulkan libraries, unchanged, through the programs in examples/python."""

import os
from pathlib import Path

import numpy as np
import pytest
from command import heddle
from PIL import Image

EXAMPLES = Path(__file__).parents[2] / "examples/python"


@pytest.fixture(params=["emu", "rtl"])
def client(request):
    def run(name, *arguments):
        python = os.environ["HEDDLE_CLIENT_PYTHON"]
        done = heddle(f"exec --device {request.param} --", python, EXAMPLES / name, *arguments)
        device, *lines = done.stdout.splitlines()
        assert device.startswith(f"Heddle ({request.param}")
        return lines

    return run


def collatz_steps(n):
    return 0 if n == 1 else 1 + collatz_steps(3 * n + 1 if n % 2 else n // 2)


def test_wgpu_computes_and_draws_a_textured_triangle(client, tmp_path):
    [steps] = client("webgpu.py", tmp_path / "triangle.png")
    assert steps.split() == [str(collatz_steps(n)) for n in range(1, 101)]

    y, x = np.indices((64, 64))
    texture = np.dstack([x // 8 * 32, y // 8 * 32, np.full((64, 64, 2), 255)])
    inside = 2 * abs(x + 0.5 - 32) < y + 0.5
    assert (np.array(Image.open(tmp_path / "triangle.png")) == texture * inside[..., None]).all()


def test_ncnn_matches_its_cpu_path(client):
    lines = (line.split() for line in client("convnet.py"))
    scores = {label: np.array(values, float) for label, *values in lines}
    assert scores["cpu"].max() > 2 * scores["cpu"].min()
    assert scores["fp32"] == pytest.approx(scores["cpu"], rel=1e-4)
    assert scores["fp16"] == pytest.approx(scores["cpu"], rel=1e-2)
