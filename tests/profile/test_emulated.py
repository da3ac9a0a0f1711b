"""What `heddle profile` knows on the emulator, its sources of text, and bad input."""

import subprocess
from pathlib import Path

import pytest
from command import CANNOT_RUN, EXAMPLES, KERNELS, WRONG_RESULT, glsl, heddle, refused, write
from profiles import FRAME, PLANTED, findings, line_with, lines, profile

DATA = "layout(binding = 0) buffer B { uint data[]; };"
FLAGS = "--buffer data=zeros:32"
SHADER = glsl(DATA, "\tdata[i] = 3 * i; // triple", 32)


def test_instructions_and_lanes():
    found = profile("", *PLANTED)
    assert findings(found) == [("divergent branch", "divergent branch")]
    store = line_with(found, "// a quarter")
    assert (store["counters"]["issued_memory"], store["memory_lanes"]) == (32, 256)
    assert (found["nearest_limit"], list(found["rates"])) == (None, ["lane_use"])
    assert "--device rtl" in found["notes"][0]


def test_lines_do_not_change_the_code():
    def code(*more):
        rows = heddle("compile", *more).stdout.splitlines()
        return [row.split("@")[0].split() for row in rows if not row.startswith(".file")]

    for kernel in KERNELS / "sgemm_tiled.comp", KERNELS / "collatz.comp", PLANTED[0]:
        assert code(kernel) == code("-g", kernel)


@pytest.mark.parametrize(
    ("declarations", "size", "limit", "warps"),
    [("", 32, "warps", 32), ("shared uint s[4096];", 64, "shared memory", 4)],
)
def test_occupancy(declarations, size, limit, warps):
    body = "s[i] = i; barrier(); data[i] = s[i ^ 1];" if declarations else "data[i] = i;"
    write("a.comp", glsl(DATA + declarations, body, size))
    (program,) = profile("a.comp --buffer data=zeros:64")["programs"]
    assert (program["occupancy_limit"], program["resident_warps"]) == (limit, warps)


def test_a_script_is_told_by_its_lines_and_pipelines():
    script = EXAMPLES / "prefix_sum.amber"
    found, text = profile("", script), script.read_text().splitlines()
    assert found["ok"] and found["run"]["expectations"] > 0
    for work in found["work"]:
        command, pipeline = text[int(work["label"].split()[1]) - 1].split()[:2]
        assert (command, work["kind"]) == ("RUN", "dispatch")
        assert work["name"].endswith(f"of {pipeline} (compute)")
    assert all(line["source"] == text[line["line"] - 1] for line in lines(found) if "line" in line)


def test_a_mesh_and_frames():
    shaders = EXAMPLES / "lit.vert", EXAMPLES / "lit.frag"
    found = profile("--size 32x32 --frames 2 --mesh", EXAMPLES / "knot.obj", *shaders)
    (work,) = found["work"]
    assert (work["kind"], len(work["runs"])) == ("draw", 2)
    assert {"lit.vert", "lit.frag", "driver: setup"} <= {part["name"] for part in found["programs"]}


@pytest.mark.parametrize(
    "saved",
    ["\ufeff" + SHADER, SHADER.replace("\n", "\r\n"), SHADER.replace("\n", "\r"), SHADER.rstrip()],
    ids=["BOM", "CRLF", "CR", "no final newline"],
)
def test_text_as_people_save_it(saved):
    write("a.comp", saved)
    line = line_with(profile(f"a.comp {FLAGS}"), "// triple")
    assert (line["line"], line["source"]) == (6, "\tdata[i] = 3 * i; // triple")


@pytest.mark.parametrize("flags", ["-g", "-g --target-env vulkan1.1", "-gVS"])
def test_source_that_a_module_holds_comes_before_the_file(flags):
    write("a.comp", SHADER)
    subprocess.run(["glslangValidator", "-V", *flags.split(), "a.comp", "-o", "a.spv"], check=True)
    write("a.comp", "changed\n" * 9)
    assert line_with(profile(f"a.spv {FLAGS}"), "// triple")["line"] == 6


def test_machine_code_is_told_by_instruction():
    write("a.comp", SHADER)
    heddle("compile a.comp -o a.hasm")
    found = profile(f"a.hasm {FLAGS}")
    assert [line["pc"] for line in lines(found)] == list(range(found["total"]))


def test_text_cannot_drive_the_terminal():
    write("a.comp", SHADER.replace("triple", "\x1b[2J\u009b triple"))
    text = heddle(f"profile a.comp {FLAGS}").stdout
    assert "triple" in text
    assert not {"\x1b", "\u009b", "\t"} & set(text)


def test_a_program():
    found = profile("--", FRAME)
    assert (found["exit_status"], len(found["work"])) == (0, 8 + 3 + 1)


def test_a_program_that_fails_still_has_its_profile():
    found = profile("-- sh -c", '"$0" "disp*"; exit 7', FRAME, status=WRONG_RESULT)
    assert (found["ok"], found["exit_status"]) == (False, 7)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("a.comp --html a.comp", "would overwrite the input"),
        ("a.comp --html nowhere/a.html", "cannot write nowhere/a.html"),
        ("a.comp --html a --timeline a", "both be saved as a"),
        ("a.comp --timeline t.json", "needs the device rtl or check"),
        ("a.comp --timeline-cycles 1:2", "needs --timeline"),
        ("a.comp --timeline t.json --timeline-cycles 9:2", "LAST of --timeline-cycles"),
        ("a.comp --batched", "is for -- COMMAND"),
    ],
)
def test_bad_flags(line, says):
    write("a.comp", SHADER)
    refused(f"profile {line} {FLAGS}", says=says)
    assert Path("a.comp").read_text() == SHADER


def test_bad_commands():
    refused("profile --", says="name a program")
    refused("profile a.comp -- true", says="either a file or -- COMMAND")
    refused("profile -- ./absent", says="cannot run ./absent")
    refused("profile --set lanes=3 -- true", says="lanes")
    refused("profile --device vulkan:llvmpipe -- true", says="only Heddle's own devices")
    refused("profile -- true", says="opened no Vulkan device", status=CANNOT_RUN)
