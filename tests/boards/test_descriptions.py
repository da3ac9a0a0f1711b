"""Board folders and --set, up to the point where a model would be built."""

import re
from pathlib import Path

import pytest
from command import CANNOT_RUN, ROOT, refused, report, write

BOARDS = ROOT / "boards"


def test_every_folder_is_a_board_and_a_config():
    listed = {board["name"]: board for board in report("boards")["boards"]}
    assert set(listed) == {path.parent.name for path in BOARDS.glob("*/board.ini")}
    for name, board in listed.items():
        config = report("info --config", name)
        assert all(config[key] == board[key] for key in ["lanes", "texture", "graphics"])
        assert board["clock_mhz"] >= (27 if name == "tang-nano-20k" else 65)


def test_the_ulx3s_has_the_default_core():
    def core(name):
        info = report("info --config", name)
        return {k: v for k, v in info.items() if k != "config" and not k.startswith("memory_")}

    assert core("ulx3s") == core("default")


@pytest.mark.parametrize("top", sorted(BOARDS.glob("*/board_top.sv")), ids=lambda p: p.parent.name)
def test_every_port_has_a_pin_of_its_own(top):
    ports = []
    declarations = re.findall(r"(?:input|output|inout) +\w+ +(?:\[(\d+):0\])?(.*)", top.read_text())
    for high, names in declarations:
        for name in re.findall(r"\w+", names):
            ports += [f"{name}[{bit}]" for bit in range(int(high) + 1)] if high else [name]
    (pins,) = top.parent.glob("pins.*")
    sites = dict(re.findall(r'(?:LOCATE COMP|IO_LOC) "(.+?)" (?:SITE )?(\S+);', pins.read_text()))
    assert sorted(sites) == sorted(ports)
    assert len(set(sites.values())) == len(ports)


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("", "--board"),
        ("--board ulx4", ["unknown board 'ulx4'", "colorlight-i5"]),
        ("--board ulx3s --set memory=ddr", "sdram or bram"),
        ("--board ulx3s --set clock_mhz=133", "from 10 to 100"),
        ("--board ulx3s --set clock_mhz=11", "too slow for 3000000 baud"),
        ("--board ulx3s --set baud=12345", ["921600", "not 12345"]),
        ("--board ulx3s --set sdram_trp_ns=10", "only a board.ini"),
        ("--board ulx3s --set lanes=3", "lanes must be"),
        ("--board colorlight-i5 --set memory_bytes=16777216", "at most 8388608"),
        ("--board ulx3s-12f --screen out.png", "has no video"),
        ("--board colorlight-i5 --set video=1", "16-bit SDRAM"),
        ("--board ulx3s --noise 0", "--noise"),
    ],
)
def test_bad_flags(flags, says):
    refused(f"virtual-board {flags}", says=says)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("title = mine\n", "must set family"),
        ("base = ulx3s\ncolour = red\n", ["board.ini:2", "unknown key 'colour'"]),
        ("base = ulx3s\nbaud = 115200\nbaud = 115200", ["board.ini:3", "twice"]),
        ("base = ulx3s\nclock_mhz = 6 5\n", ["board.ini:2", "not '6 5'"]),
        ("base = ulx3s\nclock_mhz\nbaud = x\n", ["board.ini:2", "KEY = VALUE"]),
        ("base = ulx3s\ntop = lost.sv\n", ["board.ini:2", "lost.sv"]),
        ("base = ulx3s\nfamily = ice40\n", "ecp5 or gowin"),
        ("base = ulx3s\nsdram_row_bits = 11\n", "sdram_bytes does not match"),
        ("baud = 115200\nbase = ulx3s\n", "first key"),
        ("base = .\n", "loop"),
        ("base = ulx3s\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_descriptions(text, says):
    write("mine/board.ini", text)
    refused("virtual-board --board mine", says=says)


def test_a_description_as_people_type_it():
    write("mine/core.ini", "lanes = 8\n")
    write(
        "mine/board.ini",
        f"\ufeff# {'x' * 300}\r\nbase=ulx3s\r\n\tcore = core.ini\r\n clock_mhz=65 # !",
    )
    (board,) = report("boards mine")["boards"]
    assert (board["name"], board["lanes"], board["clock_mhz"]) == ("mine", 8, 65)


@pytest.mark.parametrize(
    ("line", "units"), [("", (0, 0)), ("texture = 1", (1, 0)), ("graphics = 1", (1, 1))]
)
def test_a_board_has_only_the_units_that_its_config_asks_for(line, units):
    write("mine/core.ini", f"lanes = 4\n{line}\n")
    write("mine/board.ini", "base = ulx3s-25f\ncore = core.ini\n")
    (board,) = report("boards mine")["boards"]
    assert (board["texture"], board["graphics"]) == units


def test_a_variant_does_not_inherit_the_bram_core_of_another_core():
    boards = report("boards ulx3s ulx3s-45f --set memory=bram")["boards"]
    assert [board["lanes"] for board in boards] == [16, 8]


@pytest.mark.parametrize(("asked", "made"), [(60, 60), (52, 51.79), (100, 100)])
def test_the_clock_never_passes_what_was_asked(asked, made):
    (board,) = report(f"boards ulx3s --set clock_mhz={asked}")["boards"]
    assert board["clock_mhz"] == pytest.approx(made, abs=0.15)
    assert board["clock_mhz"] <= asked


def test_ports_that_are_no_board():
    Path("notes").write_text("precious")
    refused("self-test", says="--device serial:")
    refused(
        "self-test --device serial:lost", says=["'link'", "plug the board in"], status=CANNOT_RUN
    )
    refused("self-test --device serial:notes", says="not a serial port", status=CANNOT_RUN)
    assert Path("notes").read_text() == "precious"
    refused("info --device serial:lost --set lanes=2", says="heddle flash")
