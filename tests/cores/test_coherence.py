"""Shaders whose workgroups share memory, under `check`, on the cores that HEDDLE_SET asks for."""

from pathlib import Path

import numpy as np
import pytest
from command import heddle, report
from pictures import noise, read_png, write_png

SHADERS = Path(__file__).with_name("shaders")
GROUPS = 12


@pytest.fixture(autouse=True)
def several_cores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert report("info")["cores"] > 1


def run(name, *flags, **buffers):
    """Returns the buffers as they are afterwards."""
    for key, values in buffers.items():
        Path(f"{key}.bin").write_bytes(np.asarray(values, np.uint32).tobytes())
        flags += (f"--buffer={key}={key}.bin", f"--save={key}={key}.out")
    heddle(f"run --device check --groups {GROUPS} --max-cycles 1000000", SHADERS / name, *flags)
    return [np.fromfile(f"{key}.out", np.uint32) for key in buffers]


def random_words(*shape):
    return np.random.default_rng(0).integers(0, 2**32, shape, np.uint32)


def test_every_atomic():
    given = random_words(GROUPS, 32)
    signed = given.view(np.int32)
    start = np.repeat([0, 0, 2**32 - 1, 0, 2**32 - 1, 0, 2**31 - 1, 2**31, 0, 0], 32)
    _, totals, olds = run("atomics.comp", Given=given, Totals=start, Olds=np.zeros(2 * given.size))
    totals, olds = totals.reshape(-1, 32), olds.reshape(GROUPS, 32, 2)

    assert (totals[0] == GROUPS).all()
    assert np.sort(olds[..., 0], 0).T.tolist() == 32 * [list(range(GROUPS))]
    assert (totals[1] == 2**GROUPS - 1).all() and (totals[2] == 2**32 - 2**GROUPS).all()
    assert (totals[3] == np.bitwise_xor.reduce(given)).all()
    assert (totals[4:6] == [given.min(0), given.max(0)]).all()
    assert (totals[6:8].view(np.int32) == [signed.min(0), signed.max(0)]).all()
    # Whatever is swapped in is swapped out later, or is left at the end.
    assert (np.sort([*olds[..., 1], totals[8]], 0)[1:] == np.sort(given, 0)).all()
    assert (totals[9] == given.sum(0, np.uint32)).all()


def test_spin_lock():
    takers = np.repeat(np.arange(0, 64 * GROUPS, report("info")["subgroup_size"]), 2)
    (state,) = run("lock.comp", State=np.zeros(2 + takers.size))
    assert state[:2].tolist() == [0, takers.size]
    assert sorted(state[2:]) == takers.tolist()


@pytest.mark.parametrize(
    "way",
    [
        "-DQUALIFIER=coherent -DFENCED",
        "-DQUALIFIER=coherent",
        "-DQUALIFIER=volatile",
        "-DQUALIFIER= -DACQUIRING",
        "-DQUALIFIER= -DFENCED",
        "-DQUALIFIER=nonprivate -DACQUIRING -DVULKAN_MODEL",
        "-DQUALIFIER=devicecoherent -DACQUIRING -DVULKAN_MODEL",
    ],
)
def test_messages_pass_from_workgroup_to_workgroup(way):
    empty = np.zeros((GROUPS, 64))
    rows, *_ = run("chain.comp", *way.split(), Rows=empty, Flags=empty[0], Early=empty[0])
    expected = np.arange(63, dtype=np.uint32)
    for row in rows.reshape(GROUPS, 64):
        assert (row[:63] == expected).all()
        expected = 3 * np.roll(expected, -1) + 1


def test_each_core_spills_to_its_own_memory():
    count = 128 * GROUPS
    given, expected = random_words(count + 72), np.zeros(count, np.uint32)
    compiled = report("compile --stats -o a.hbin", SHADERS / "spills.comp")
    assert compiled["statistics"]["spilled_values"] > 0
    for n in range(72):
        expected = 31 * expected + given[n : n + count]
    assert (run("spills.comp", Given=given, Results=np.zeros(count))[1] == expected).all()


def test_texels_that_share_a_word():
    pixels = noise(32, GROUPS)
    write_png("in.png", pixels)
    images = f"--image source=in.png --image copy={GROUPS}x32 --save copy=out.png"
    (seen,) = run("image.comp", *images.split(), Seen=np.zeros(pixels.size))
    assert (seen == pixels.ravel()).all()
    assert (read_png("out.png").reshape(32, GROUPS, -1)[..., 0] == pixels).all()
