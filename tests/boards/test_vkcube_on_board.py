"""vkcube on the virtual ULX3S, as its monitor decodes it."""

import json
import subprocess

import numpy as np
from command import COMMAND
from PIL import Image
from virtual import virtual_board
from vkcube import last_frame

SIZE = 640, 480
BITS = np.array([5, 6, 5])


def test_the_screen_shows_what_emu_draws():
    with virtual_board("--board ulx3s --screen screen.png") as device:
        window = last_frame(device, *SIZE, 2)
    assert not window.any()

    screen = np.asarray(Image.open("screen.png")).astype(int)
    expected = np.rint(last_frame("emu", *SIZE, 2) * (2**BITS - 1) / 255)
    assert (screen >> 8 - BITS == expected).all()


def test_the_screen_and_the_link_reach_their_targets():
    report = subprocess.check_output([COMMAND, "bench", "--only", "screen,link", "--json"])
    rows = {row["measure"].split(",")[0]: row for row in json.loads(report)["targets"]}
    frames, rate, repeat = rows["vkcube 640x480"], rows["Link payload"], rows["Repeated dispatch"]
    print(*(f"{row['measure']}: {row['text']}" for row in (frames, rate, repeat)), sep="\n")
    assert frames["value"] >= 30  # the row counts as reached only beside a routed bitstream
    assert rate["result"] == repeat["result"] == "reached"
