"""vkcube and the link on the virtual ULX3S. The benchmark compares the screen with emu's window."""

import json
import subprocess

from command import COMMAND


def test_the_screen_and_the_link_reach_their_targets():
    report = subprocess.check_output([COMMAND, "bench", "--only", "screen,link", "--json"])
    rows = [row for row in json.loads(report)["targets"] if row["result"] != "not measured"]
    print(*(f"{row['measure']}: {row['text']}" for row in rows), sep="\n")
    assert [row["result"] for row in rows] == ["reached"] * 3
