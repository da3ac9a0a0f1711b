"""`meson install`, into a prefix that then moves. test_shipping.py also removes the checkout."""

import re
import shutil
from pathlib import Path

import pytest
from command import BAD_INPUT, CANNOT_RUN, COMMAND, ROOT
from installed import install_and_move, report, run

BUILD = Path(COMMAND).parent
SAXPY = BUILD / "examples/vulkan/saxpy"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    yield install_and_move(BUILD, folder)
    shutil.rmtree(folder)


@pytest.fixture
def heddle(prefix):
    """Reached by a link, as from ~/bin."""
    Path("heddle").symlink_to(prefix / "bin/heddle")
    return "./heddle"


def test_no_desktop_program_would_find_the_driver_or_a_layer(prefix):
    manifests = [path for path in prefix.rglob("*.json") if "library_path" in path.read_text()]
    assert manifests
    assert all(path.is_relative_to(prefix / "lib/heddle") for path in manifests)
    assert not list(prefix.glob("*/vulkan"))


def test_the_man_page_and_completion_are_where_they_are_looked_for(prefix):
    for name in ["man/man1/heddle.1", "bash-completion/completions/heddle", "fish/*/heddle.fish"]:
        assert "heddle" in next((prefix / "share").glob(name)).read_text()
    assert list(prefix.glob("share/zsh/*/_heddle"))


def test_every_file_that_tools_read_at_run_time_is_installed(prefix):
    patterns = ["*.sv", "*.v", "*.cpp", "*.lpf", "*.cst", "board.ini", "core.ini", "sources.txt"]
    wanted = [
        path.relative_to(ROOT)
        for folder in ["backend-rtl", "boards", "sim"]
        for pattern in patterns
        for path in (ROOT / folder).rglob(pattern)
    ]
    data = prefix / "share/heddle"
    assert [name for name in wanted if not (data / name).exists()] == []
    # A model is built from copies in one folder, with the headers that Verilator makes or brings.
    shims = [*data.glob("sim/**/*.[ch]*"), *data.glob("boards/**/*.[ch]*")]
    text = "".join(path.read_text() for path in shims if path.suffix in (".cpp", ".h"))
    included = set(re.findall(r'#include "(?!V|verilated|svdpi)(.*)"', text))
    assert included and included <= {path.name for path in shims}


def test_installed_headers_need_no_others(prefix):
    headers = sorted(prefix.glob("include/heddle/*.h"))
    assert headers
    run("cc", "-fsyntax-only", "-I", prefix / "include", *headers)


def test_an_example_runs_on_the_rtl(heddle):
    examples = re.search("files are in (.*),", run(heddle, "--help"))[1]
    assert not Path(examples).is_relative_to(ROOT)
    assert report(heddle, "run --device rtl", f"{examples}/prefix_sum.amber")["ok"]


def test_other_programs_can_opt_in(heddle, prefix):
    assert str(prefix) in run(heddle, "exec", "--device=emu", "--", "printenv", "VK_DRIVER_FILES")
    run(heddle, "exec", "--device=emu", "--", SAXPY)
    assert "dispatch" in run(heddle, "profile", "--device=emu", "--", SAXPY)


@pytest.mark.parametrize(
    ("name", "line", "status"),
    [
        ("tests/bench/kernels/vecadd.comp", "bench vecadd --only run --device emu", BAD_INPUT),
        ("boards/tang-nano-20k/core.ini", "boards", BAD_INPUT),
        ("sim/heddle_sim.sv", "exec --device rtl -- true", CANNOT_RUN),
    ],
)
def test_data_comes_from_the_prefix_and_never_the_checkout(heddle, prefix, name, line, status):
    run(heddle, *line.split())
    path = prefix / "share/heddle" / name
    hidden = path.rename(path.with_suffix(".hidden"))
    try:
        assert path.name in run(heddle, *line.split(), status=status)
    finally:
        hidden.rename(path)
