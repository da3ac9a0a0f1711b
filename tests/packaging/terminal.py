"""Presses Tab in a real shell, on a pseudo-terminal."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

from command import COMMAND, ROOT

SCRIPTS = ROOT / "cli/help"

# What is typed before the Tab key, and the words that the line then has.
CASES = {
    "heddle virt": "heddle|virtual-board",
    "heddle run --max-c": "heddle|run|--max-cycles",
    "heddle run --set cache_w": "heddle|run|--set|cache_ways=",
    "heddle run --set scheduler=ol": "heddle|run|--set|scheduler=oldest",
    "heddle run --set=scheduler=ol": "heddle|run|--set=scheduler=oldest",
    "heddle run --device vulkan:l": "heddle|run|--device|vulkan:llvmpipe",
    "heddle flash --board=ta": "heddle|flash|--board=tang-nano-20k",
    "heddle sweep --set warps=8,1": "heddle|sweep|--set|warps=8,16",
    "heddle run my": "heddle|run|my shader.comp",
    "heddle run --buffer x=inp": "heddle|run|--buffer|x=input.npy",
}


def read_until(terminal, pattern):
    text = ""
    while not (found := re.search(pattern, text)):
        assert select.select([terminal], [], [], 120)[0], text
        text += os.read(terminal, 4096).decode()
    return found


def check_completion(shell, set_up):
    """After the Tab, each line goes to printf, which shows how the shell splits it."""
    for name in ["my shader.comp", "input.npy"]:
        Path(name).touch()
    terminal, its_side = pty.openpty()
    path = f"{Path(COMMAND).parent}:{os.environ['PATH']}"
    environment = {"PATH": path, "HOME": os.getcwd(), "TERM": "xterm"}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], its_side)
    process = subprocess.Popen(["setsid", "--ctty", *shell], env=environment, **streams)
    try:
        os.write(terminal, f"{set_up}; echo re''ady\n".encode())
        read_until(terminal, "ready")
        for typed, expected in CASES.items():
            os.write(terminal, f"{typed}\t\x01printf '%s|' be''gin \x05 en''d\r".encode())
            assert read_until(terminal, r"begin\|(.*)\|end\|")[1] == expected
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(its_side)
