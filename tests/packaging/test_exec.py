from pathlib import Path

import pytest
from command import COMMAND, heddle, refused, write


def test_the_program_gets_heddle_as_its_only_driver():
    manifest = heddle("exec -- printenv VK_DRIVER_FILES", env={"VK_DRIVER_FILES": "other"}).stdout
    assert Path(manifest.strip()).samefile(Path(COMMAND).with_name("heddle_icd.json"))
    heddle("exec --", Path(COMMAND).parent / "examples/vulkan/saxpy")


def test_the_config_reaches_a_program_that_changes_its_folder():
    write("small.ini", "lanes = 2\n")
    line = "exec --config small.ini --set warps=8 -- env -C /"
    shown = " ".join(heddle(line, COMMAND, "info").stdout.split())
    assert " lanes 2 " in shown and " warps 8 " in shown


def test_the_program_keeps_its_arguments_and_status():
    done = heddle("exec -- sh -c", 'echo "$@"; exit 7', "sh", "--json", "--", "a  b", status=7)
    assert done.stdout == "--json -- a  b\n"


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("exec", "after --"),
        ("exec touch ran", "after --"),
        ("exec -- ./absent", "cannot run ./absent"),
        ("exec --set lanes=3 -- touch ran", "lanes"),
        ("exec --device vulkan:llvmpipe -- touch ran", "Heddle's own devices"),
    ],
)
def test_refusals(line, says):
    refused(line, says=says)
