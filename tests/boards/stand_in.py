"""Plays Yosys, nextpnr, a packer or openFPGALoader, by the name that it is run under.

Each call is added to $STAND_IN/calls. $STAND_IN/script.json says how to behave.
"""

import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path

HOME = Path(os.environ["STAND_IN"])
SCRIPT = json.loads((HOME / "script.json").read_text())
RUNS_A_SCRIPT = Path(sys.argv[0]).name == "python" and sys.argv[1] != "-c"
PROGRAM, *ARGUMENTS = sys.argv[RUNS_A_SCRIPT:]
NAME = Path(PROGRAM).name
OPTIONS = dict(word.split("=", 1) for word in ARGUMENTS if word.startswith("--") and "=" in word)


def yosys():
    cells = {name: {"type": kind, "attributes": {}} for name, kind in SCRIPT["cells"].items()}
    Path("netlist.json").write_text(json.dumps({"modules": {"board_top": {"cells": cells}}}))


def pack():
    module = json.loads(Path(OPTIONS["--json"]).read_text())["modules"]["board_top"]
    module |= {"netnames": {"$glbnet$fast": {"bits": [1]}}, "settings": {"router": "router1"}}
    for cell in module["cells"].values():
        cell["connections"] = {"open": []}
    Path(OPTIONS["--write"]).write_text(json.dumps({"modules": {"top": module}}))
    print("Info:     Derived frequency constraint of 125.0 MHz for net fast")


def nextpnr():
    if "--pack-only" in ARGUMENTS:
        return pack()
    if "--lpf" in OPTIONS:
        shutil.copy(OPTIONS["--lpf"], HOME / "pins")
    if SCRIPT.get("hangs"):
        with (HOME / "running").open("w") as pipe:
            print("routing", file=pipe, flush=True)
            time.sleep(60)
    shutil.copy(OPTIONS["--json"], HOME / "placed.json")
    steps = [
        {"type": "clk-to-q", "delay": 0.5},
        {"type": "routing", "delay": 2, "net": "a_q_LUT4_Z", "from": {"cell": "a_q_TRELLIS_FF_Q"}},
        {"type": "logic", "delay": 0.25},
        {"type": "routing", "delay": 1, "net": "b_d", "to": {"cell": "b_q_TRELLIS_FF_Q"}},
    ]
    clocks = {"clk": {"achieved": SCRIPT["fmax"].get(OPTIONS["--seed"], 20)}}
    for rate, achieved in SCRIPT.get("video_fmax", {}).items():
        clocks[f"clk{rate}"] = {"achieved": achieved, "constraint": float(rate)}
    report = {
        "fmax": clocks,
        "critical_paths": [
            {"from": "<async>", "to": "posedge clk", "path": steps[1:]},
            {"from": "posedge clk", "to": "posedge clk", "path": steps},
        ],
    }
    Path(OPTIONS["--report"]).write_text(json.dumps(report))


def programmer():
    if "--detect" in ARGUMENTS:
        # As version 0.10 does: only the debugging output has the ID's top four bits.
        if OPTIONS.get("--verbose-level") == "2":
            print(f"Raw IDCODE:\n- 0 -> {SCRIPT['id']:#010x}\n- 1 -> 0xffffffff")
        print(f"index 0:\n\tidcode {SCRIPT['id'] & 0xFFFFFFF:#x}" if SCRIPT["id"] else "")
    else:
        shutil.copy(ARGUMENTS[2], HOME / "loaded")


def main():
    if NAME == "python":
        print(HOME, end="")
        return
    if ARGUMENTS[0] in ("--version", "-p", "--list-uarch"):
        print("Yosys 0.69 --top" if NAME == "yosys" else "gowin (Version nextpnr-0.11.1)")
        return
    with (HOME / "calls").open("a") as calls:
        print(NAME, *ARGUMENTS, file=calls)
    if SCRIPT.get("killed") == NAME:
        print("Build succeeded: 0 errors", flush=True)
        signal.raise_signal(signal.SIGKILL)
    for call, message in SCRIPT["failures"].items():
        if call in (NAME, *ARGUMENTS):
            sys.exit(message)
    {
        "yosys": yosys,
        "nextpnr-ecp5": nextpnr,
        "nextpnr-himbaechel": nextpnr,
        "ecppack": lambda: Path(ARGUMENTS[-1]).write_bytes(b"\xff\0Part: x\0\xff\xff\xbd\xb3bits"),
        "gowin_pack": lambda: Path(OPTIONS["--output"]).write_text("1111\n0110\n"),
        "openFPGALoader": programmer,
    }[NAME]()


main()
