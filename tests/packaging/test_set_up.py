"""scripts/setup.sh, with stand-ins for sudo and apt-get that install nothing."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from command import ROOT

PACKAGES = """# A comment that names run.
run,installed first   command  absent-tool
run           present command  mkdir
run           second  header   absent.h
test          third   command  absent-too
"""
BY_HAND = "apt-get install first second\n"


def set_up(user_id=1000, **tools):
    """Each tool notes its arguments among set-up's messages, and then runs its script."""
    Path("scripts").mkdir(exist_ok=True)
    Path("bin").mkdir(exist_ok=True)
    shutil.copy(ROOT / "scripts/setup.sh", "scripts")
    if not Path("scripts/packages.txt").exists():
        Path("scripts/packages.txt").write_text(PACKAGES)
        os.utime("scripts/packages.txt", (0, 0))
        for name in ["mkdir", "flock", "touch", "env", "true"]:
            Path("bin", name).symlink_to(shutil.which(name))
    for name, script in {"id": f"echo {user_id}", **tools}.items():
        tool = Path("bin", name.replace("_", "-"))
        note = f'echo "{tool.name} $*" >>log\n' if name in tools else ""
        tool.write_text(f"#!/bin/sh\n{note}{script}\n")
        tool.chmod(0o755)
    script = "set -euo pipefail; source scripts/setup.sh; need_packages run 2>>log"
    done = subprocess.run([shutil.which("bash"), "-c", script], env={"PATH": "bin", "HOME": "."})
    log = Path("log").read_text()
    Path("log").unlink()
    return done.returncode, log


def test_it_says_what_it_installs_before_sudo_and_does_so_once():
    status, log = set_up(sudo='exec "$@"', apt_get="", dpkg="")
    lines = log.splitlines()
    assert status == 0
    assert lines[0].startswith("heddle: installing with sudo") and lines[0].endswith(
        ": first second"
    )
    assert lines[-1].startswith("apt-get install") and lines[-1].endswith(" first second")
    assert set_up() == (0, "")


def test_root_needs_no_sudo():
    status, log = set_up(user_id=0, apt_get="", dpkg="")
    assert status == 0 and "apt-get install" in log and "sudo" not in log


@pytest.mark.parametrize("tools", [{}, {"sudo": "exit 1"}], ids=["missing", "refusing"])
def test_without_sudo_it_gives_the_command_for_root(tools):
    status, log = set_up(apt_get="", dpkg="", **tools)
    assert status == 1 and log.endswith(BY_HAND) and "\napt-get" not in log
    assert log.count("\nsudo ") == len(tools)


def test_a_failed_install_is_shown_and_tried_again():
    status, log = set_up(sudo='exec "$@"', apt_get="echo E: no network; exit 100", dpkg="")
    assert status == 1 and "E: no network" in log and log.endswith(BY_HAND)
    status, log = set_up(apt_get="")
    assert status == 0 and "\napt-get install" in log


@pytest.mark.parametrize("tools", [{}, {"apt_get": ""}], ids=["no apt-get", "another apt-get"])
def test_other_systems_get_a_list(tools):
    status, log = set_up(sudo="", **tools)
    assert status == 1
    assert [" ".join(line.split()) for line in log.splitlines()[1:]] == [
        "command absent-tool (first in Debian)",
        "header absent.h (second in Debian)",
    ]
