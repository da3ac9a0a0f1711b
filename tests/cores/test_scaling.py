"""Four cores against one, on the same memory."""

import pytest
from command import KERNELS, report, write

# These kernels need neither unit, and without them the model builds sooner.
FOUR_CORES = "--set cores=4 --set texture=0 --set graphics=0"


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def speedup(kernel, keys=""):
    one, four = (
        report(f"bench --only run --device rtl {keys} {flags}", kernel)["kernels"][0]
        for flags in ("", FOUR_CORES)
    )
    assert one["correct"] and four["correct"]
    return one["cycles"] / four["cycles"]


def test_sgemm_blocked():
    assert speedup("sgemm_blocked", "--set memory_latency=8") >= 3.2


@pytest.mark.parametrize("kernel", ["sgemm_blocked", "nbody"])
def test_cores_of_four_lanes(kernel):
    assert speedup(kernel, "--set lanes=4 --set texture=0") >= 3.2


def test_nbody_with_enough_bodies():
    """The benchmark's 256 bodies are two warps for each core, and 16 lanes need about eight."""
    text = (KERNELS / "nbody.comp").read_text()
    for small, large in [
        ("groups: 4 ", "groups: 16 "),
        ("f1024 z1024", "f4096 z4096"),
        ("N = 256", "N = 1024"),
    ]:
        assert small in text
        text = text.replace(small, large)
    write("nbody_1024.comp", text)
    assert speedup("nbody_1024.comp") >= 3.2
