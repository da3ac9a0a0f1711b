"""What the tests of an installed copy share."""

import json
import os
import subprocess

ODD_NAME = "my préfix"


def run(*arguments, status=0, env=None, **options):
    environment = {**os.environ, **(env or {})}
    done = subprocess.run(arguments, env=environment, capture_output=True, text=True, **options)
    assert done.returncode == status, f"{arguments}\n{done.stdout}{done.stderr}"
    return done.stdout if status == 0 else done.stderr


def report(heddle, line, *more, **options):
    return json.loads(run(heddle, *line.split(), *more, "--json", **options))


def install_and_move(build, folder):
    """Returns a prefix that is not the one that the build was configured for."""
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", folder / "staged")
    (command,) = (folder / "staged").glob("**/bin/heddle")
    return command.parents[1].rename(folder / ODD_NAME)
