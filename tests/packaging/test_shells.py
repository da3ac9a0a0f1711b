"""Completion in the shells that set-up does not install."""

import shlex
import shutil

import pytest
from terminal import SCRIPTS, check_completion

FOLDER = shlex.quote(str(SCRIPTS))
SHELLS = {
    "zsh": f"bindkey -e; fpath+=({FOLDER}); autoload compinit; compinit -D -u",
    "fish": f"source {FOLDER}/heddle.fish",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    check_completion([shell, "--no-rcs" if shell == "zsh" else "--no-config"], SHELLS[shell])
