"""The tutorial shows its patch, which fits today's tree. run_tutorial.py builds and runs it."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATCH = ROOT / "docs/studies/new-instruction.patch"


def changes():
    """For each file of the patch, its lines without the headers."""
    parts = re.split(r"^--- a/(.*)\n\+\+\+ .*\n", PATCH.read_text(), flags=re.M)[1:]
    return [
        (path, re.sub(r"^@@.*\n", "", hunks, flags=re.M))
        for path, hunks in zip(parts[::2], parts[1::2], strict=True)
    ]


def test_each_step_shows_one_file_of_the_patch():
    text = PATCH.with_suffix(".md").read_text()
    assert re.findall(r"^In `(\S+)`:\n\n```diff\n(.*?)^```", text, re.M | re.S) == changes()
    assert text.count("```diff") == len(changes()) == 4


def test_the_patch_fits():
    """Or a reader has applied it."""
    tries = [["git", "apply", "--check", *way, PATCH] for way in ([], ["--reverse"])]
    assert 0 in [subprocess.run(command, cwd=ROOT).returncode for command in tries]
