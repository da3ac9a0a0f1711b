"""seeds.py COMMAND FOLDER MODULE...: writes each target's first inputs, and its parser's words."""

import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMAND, FOLDER, *MODULES = (Path(argument).absolute() for argument in sys.argv[1:])
PARSERS = {
    "amber": ["cli/amber/*.c", "cli/job/names.c"],
    "assembly": ["backend-rtl/isa/*.c", "backend-rtl/isa/table.py"],
    "ir": ["ir/parse.c", "ir/syntax.c", "ir/ops.def"],
}


def compiled(module, *flags):
    return subprocess.run([COMMAND, "compile", module, *flags], check=True, capture_output=True)


def spirv():
    yield from (module.read_bytes() for module in MODULES)
    for kernel in ROOT.glob("tests/bench/kernels/*.comp"):
        compiled(kernel, "-o", FOLDER / "kernel.spv")
        yield (FOLDER / "kernel.spv").read_bytes()


def ir():
    for module in MODULES[::3]:
        early = compiled(module, "--emit", "ir", "--print-after", "input")
        yield from (early.stdout, early.stderr[early.stderr.index(b"shader ") :])


def assembly():
    yield (ROOT / "examples/squares.hasm").read_bytes()
    modules = (module for module in MODULES[::3] if ".comp." in module.name)
    yield from (compiled(module, "--emit", "asm").stdout for module in modules)


def amber():
    """Without the shaders' text, in which most changes would be wasted."""
    for script in [*ROOT.glob("examples/*.amber"), *ROOT.glob("tests/fuzz/*.amber")]:
        yield re.sub(rb"(?ms)^(SHADER [^\n]*GLSL\n).*?^END", rb"\1END", script.read_bytes())


def npy():
    for dtype, shape, fortran in [
        ("<f4", (3,), False),
        (">i2", (2, 3), True),
        ("|b1", (12,), False),
    ]:
        header = repr({"descr": dtype, "fortran_order": fortran, "shape": shape}).encode()
        for version, length in [(1, "<HH"), (2, "<HI")]:
            yield b"\x93NUMPY" + struct.pack(length, version, len(header)) + header + bytes(12)


def link():
    """A board's answers to a greeting, identify, reset, two writes and four reads."""
    payloads = [b"", bytes(128), bytes(16), b"", b"", b"the lower half\0\0", *[bytes(256)] * 3]
    frames = [struct.pack("<HBI", n, 0, 0) + payload for n, payload in enumerate(payloads)]
    yield b"".join(struct.pack("<H", len(f) | (n == 1) << 14) + f for n, f in enumerate(frames))


def words(patterns):
    text = "".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern))
    return sorted(set(re.findall(r'(?:"|OP\()([\w.-]{2,40})[",]', text)))


shutil.rmtree(FOLDER, ignore_errors=True)
for target in [spirv, ir, assembly, amber, npy, link]:
    name = target.__name__
    (FOLDER / name).mkdir(parents=True)
    for number, seed in enumerate(target()):
        (FOLDER / name / str(number)).write_bytes(seed)
    (FOLDER / f"{name}.words").write_text("".join(f'"{w}"\n' for w in words(PARSERS.get(name, []))))
