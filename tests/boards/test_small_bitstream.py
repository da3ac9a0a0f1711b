"""The real tools build the smallest ECP5 design, and a stand-in programmer loads it."""

import os
import re
import subprocess
from pathlib import Path

from command import report
from stand_ins import Tools

SMALLEST = "--set lanes=1 --set warps=4 --set registers=64 --set shared_bytes=4096"


def test_it_meets_its_clock_and_loads(tmp_path):
    built = report(f"synth --board ulx3s-12f {SMALLEST} -o small.bit")
    assert built["fmax_mhz"] >= built["clock_mhz"] >= 65
    assert built["critical_path"]["nets"] and built["dsps"] >= 4

    # nextpnr has followed all of Heddle's routes, and was left only a few nets of the PLL.
    folder = Path(report(f"synth --board ulx3s-12f {SMALLEST}")["bitstream"]).parent
    assert int(re.search(r"Routing (\d+) arcs", (folder / "nextpnr.log").read_text())[1]) < 20
    database = next(folder.parents[1].glob("nextpnr-ecp5/*/lib/*/*/*/share/ecp5/chipdb-25k.bin"))
    subprocess.run([os.environ["PLACER_TEST"], database], check=True)

    # The preamble, and the command that checks the chip's ID.
    bits = Path("small.bit").read_bytes()
    assert bytes.fromhex("ffffbdb3") in bits and bytes.fromhex("e200000021111043") in bits

    tools = Tools(tmp_path / "tools")
    tools.run("flash --board ulx3s-12f --bitstream small.bit --no-self-test")
    assert (tools.home / "loaded").read_bytes() == bits
