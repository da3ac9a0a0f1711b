"""Each way to get Heddle, from a clone of the last commit and with an empty cache of models."""

import os
import shutil
from pathlib import Path

import pytest
from command import ROOT
from installed import install_and_move, report, run

TINY = {
    "lanes": 1,
    "warps": 4,
    "registers": 64,
    "shared_bytes": 4096,
    "cache_bytes": 2048,
    "cache_ways": 1,
    "texture": 0,
}


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    """Each one's command and data. The checkout that built the installed ones is gone."""
    folder = tmp_path_factory.mktemp("shipping")
    checkout = folder / "checkout"
    run("git", "clone", ROOT.as_uri(), checkout)
    package = run(checkout / "packaging/build-deb", folder).strip()
    unpacked = folder / "unpacked"
    run("dpkg-deb", "--extract", package, unpacked)
    prefix = install_and_move(checkout / "build-deb", folder)
    shutil.rmtree(checkout)
    clone = folder / "my clone"
    run("git", "clone", ROOT.as_uri(), clone)
    yield {
        "clone": (clone / "heddle", clone),
        "install": (prefix / "bin/heddle", prefix / "share/heddle"),
        "deb": (unpacked / "usr/bin/heddle", unpacked / "usr/share/heddle"),
        "package": package,
    }
    shutil.rmtree(folder)


def test_the_package_brings_its_tools_and_no_default_gpu(copies):
    depends = run("dpkg-deb", "--field", copies["package"], "Depends")
    assert {"libvulkan1", "verilator", "g++"} < {name.split()[0] for name in depends.split(",")}
    run("apt-get", "install", "--simulate", copies["package"])
    entries = run("dpkg-deb", "--contents", copies["package"]).splitlines()
    assert all(" root/root " in entry and "/vulkan/icd.d" not in entry for entry in entries)
    assert all(entry[7:9] == "r-" for entry in entries if entry[0] != "l")


@pytest.mark.parametrize("way", ["install", "deb", "clone"])
def test_the_jobs(copies, way, monkeypatch):
    heddle, data = copies[way]
    shutil.copytree(data / "examples", "examples")
    Path("tiny.ini").write_text("".join(f"{key} = {value}\n" for key, value in TINY.items()))
    monkeypatch.setenv("HEDDLE_CACHE", os.path.abspath("cache"))
    monkeypatch.setenv("HEDDLE_CONFIG", "tiny.ini")

    assert report(heddle, "run examples/mandelbrot.amber")["ok"]
    assert Path("mandelbrot.png").exists() and list(Path("cache/models").iterdir())
    inputs = "--push a=2 --buffer x=range:64 --buffer y=range:64"
    assert report(heddle, f"profile examples/saxpy.comp {inputs} --html profile.html")["cycles"]
    assert "<svg" in Path("profile.html").read_text()
    assert "Heddle" in run(heddle, "exec", "--", "vulkaninfo", "--summary")
    assert report(heddle, "synth")["luts"] > 1000
    run(heddle, "sweep", "vecadd", "--set", "memory_latency=8,64", "-o", "sweep")
    assert len(Path("sweep/results.csv").read_text().splitlines()) == 3
