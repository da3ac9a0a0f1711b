"""--help, the man page and completion say the same, for every command."""

import re
import shlex
import subprocess

import pytest
from command import CANNOT_RUN, ROOT, heddle, report
from help_text import COMMANDS, flags_of, help_of
from terminal import SCRIPTS, check_completion


def offers(line):
    """A line that ends in a blank starts a new word."""
    lines = heddle("--complete", *line.split(" ")).stdout.splitlines()
    return [offer.split("\t")[0] for offer in lines]


@pytest.fixture(scope="module")
def man_page():
    command = ["groff", "-man", "-ww", "-Tutf8", "-P-cbou", "-rLL=300n"]
    done = subprocess.run(
        command, input=heddle("--man-page").stdout, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_commands_are_completed():
    assert {"run", "exec", "virtual-board", "sweep"} < set(COMMANDS)
    assert offers("") == COMMANDS == offers("help ")


@pytest.mark.parametrize("command", COMMANDS)
def test_examples_use_flags_and_files_that_exist(command):
    examples = help_of(command).split("\nExamples:\n")[1].split("\n\n")[0]
    assert examples.startswith(f"  heddle {command}")
    for example in examples.replace("\\\n", "").splitlines():
        _, name, *words = shlex.split(example.split(" -- ")[0])
        assert {word.split("=")[0] for word in words if word[:2] == "--"} <= flags_of(name)
        assert all((ROOT / word).exists() for word in words if word.startswith("examples/"))


def test_other_ways_to_ask_for_help():
    assert heddle("help sweep").stdout == heddle("sweep -h").stdout == help_of("sweep")


@pytest.mark.parametrize("command", COMMANDS)
def test_flags_are_completed_and_in_the_man_page(command, man_page):
    assert "--json" in flags_of(command)
    assert set(offers(f"{command} -")) == flags_of(command)
    section = re.split(
        r"\n   heddle |\nCONFIG KEYS", man_page.split(f"\n   heddle {command}\n")[1]
    )[0]
    for other in set(re.findall(r"as for heddle ([\w-]+)\.", section)):
        section += man_page.split(f"\n   heddle {other}\n")[1].split("\n   heddle ")[0]
    listed = re.findall(r"^ {7}(?:-., )?(-[\w-]+)", section, re.MULTILINE)
    assert flags_of(command) - {"--help"} <= set(listed)
    assert help_of(command).split("\nExamples:\n")[1].splitlines()[0] in section


def test_keys_and_their_values_are_completed(man_page):
    keys = report("info")["keys"]
    assert offers("run --set ") == [f"{name}=" for name in keys]
    assert all(f"\n       {name}" in man_page for name in keys)
    for name in ["lanes", "scheduler", "shared_banks"]:
        assert offers(f"run --set {name}=") == [f"{name}={value}" for value in keys[name]["values"]]
    assert offers("sweep --point lanes=4,sched") == ["lanes=4,scheduler="]
    assert offers("synth --set clock") == offers("sweep --board-set clock") == ["clock_mhz="]
    assert offers("run --set clock") == []


def test_boards_devices_and_kernels_are_completed():
    boards = [board["name"] for board in report("boards")["boards"]]
    assert offers("flash --board ") == offers("package ") == offers("sweep --route ") == boards
    assert offers("run --config ") == ["default", *boards]
    assert offers("info --device ")[:3] == ["rtl", "emu", "check"]
    assert "sgemm_tiled" in offers("bench sg")


@pytest.mark.parametrize(
    "line", ["run ", "run --config ./", "run --compare a", "run -o ", "exec -- app --set "]
)
def test_paths_are_left_to_the_shell(line):
    assert heddle("--complete", *line.split(" "), status=CANNOT_RUN).stdout == ""


@pytest.mark.parametrize("line", ["run --groups ", "info ", "nonsense ", "run --nonsense="])
def test_nothing_is_offered_where_nothing_fits(line):
    assert offers(line) == []


def test_tab_completes_in_bash():
    check_completion(["bash", "--norc"], f"source {shlex.quote(str(SCRIPTS))}/heddle.bash")
