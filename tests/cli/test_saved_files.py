"""Files as people save and name them give the same result as clean ones."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from command import CANNOT_RUN, COMMAND, EXAMPLES, ODD, glsl, heddle, printed, refused, write

SAXPY = "--push a=2 --buffer x=1,2 --buffer y=3,4"

FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "no final newline": str.rstrip,
}


@pytest.mark.parametrize("kind", ["comp", "hlsl", "spvasm", "hasm", "amber", "ini"])
def test_text(kind, saxpy):
    heddle("compile saxpy.comp -o saxpy.spv")
    line, clean = {
        "comp": ("compile --emit ir", lambda: Path("saxpy.comp").read_text()),
        "hlsl": ("compile --emit ir", (EXAMPLES / "smooth.hlsl").read_text),
        "spvasm": (
            "compile --emit ir",
            lambda: subprocess.check_output(["spirv-dis", "saxpy.spv"], text=True),
        ),
        "hasm": (f"run {SAXPY} --print y", lambda: heddle("compile saxpy.comp").stdout),
        "amber": ("run", (EXAMPLES / "prefix_sum.amber").read_text),
        "ini": ("info --config", lambda: "# small\nlanes = 2\nwarps = 8\n"),
    }[kind]
    name, text = f"a.{kind}", clean()
    write(name, text)
    expected = heddle(line, name).stdout
    for form, save in FORMS.items():
        write(name, save(text))
        assert heddle(line, name).stdout == expected, form


@pytest.mark.parametrize("name", ["a.spv", "a.bin"])
def test_spirv_in_the_other_byte_order(saxpy, name):
    heddle("compile saxpy.comp -o a.spv")
    np.fromfile("a.spv", np.uint32).byteswap().tofile(name)
    assert printed("y", f"run {name} {SAXPY}") == [5, 8]


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("dtype", ["?", "i1", ">u2", "u4", ">i8", "u8", ">f2", ">f8"])
def test_npy(saxpy, dtype, version):
    with open("x.npy", "wb") as file:
        np.lib.format.write_array(file, np.array([[1, 1, 0], [0, 1, 0]], dtype, order="F"), version)
    line = "run saxpy.comp --push a=2 --buffer x=x.npy --buffer y=zeros:6"
    assert printed("y", line) == [2, 2, 0, 0, 2, 0]


def test_odd_names_for_every_file_of_a_run():
    folder = Path.cwd() / ODD
    folder.mkdir()
    shader, config, values = (folder / f"{ODD}.{kind}" for kind in ["comp", "ini", "npy"])
    write(shader, '#version 450\n#include "near é.h"\n')
    write(folder / "near é.h", (EXAMPLES / "saxpy.comp").read_text().replace("#version", "//"))
    write(config, "lanes = 2\n")
    np.save(values, [1, 2])
    flags = ["--config", config, "--buffer", f"x={values}", "--buffer", f"y={values}"]
    flags += ["--push", "a=2"]
    env = {"TMPDIR": str(folder), "HEDDLE_CACHE": str(folder)}
    heddle("profile", shader, *flags, "--html", folder / f"{ODD}.html", env=env)
    heddle("run", shader, *flags, "--save", f"y={values}", "--trace", folder / ODD, env=env)
    assert np.load(values).tolist() == [3, 6]
    assert os.listdir() == [ODD] and len(os.listdir(folder)) == 6


def test_a_colon_in_the_commands_own_path_is_named():
    write("a:b/heddle_icd.json", "")
    shutil.copy(COMMAND, "a:b/heddle")
    refused("info", says="colon", status=CANNOT_RUN, executable="a:b/heddle")


@pytest.mark.parametrize(("value", "is_rounded"), [(2**53, False), (2**53 + 1, True)])
def test_a_mix_of_types_never_rounds_in_silence(value, is_rounded):
    declarations = """#extension GL_ARB_gpu_shader_int64 : require
    layout(binding = 0) buffer B { uint small; uint64_t large; };"""
    write("a.comp", glsl(declarations, "small++;"))
    done = heddle(f"run a.comp --buffer B=0,{value} --save B=b.npy --save large=large.npy")
    assert done.stderr.count(f"rounds {value}") == is_rounded
    assert np.load("b.npy").tolist() == [1, 2**53] and np.load("large.npy").item() == value
