"""The model cache, as an installed program sees it: test_model_cache.py PROGRAM SOURCE BUILD.

Shell scripts stand in for the tools, and "build" a model by copying the real one.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM, SOURCE, BUILD = map(Path, sys.argv[1:4])
BUILDING = "Building the Verilator model"

FAKE_VERILATOR = """#!/bin/sh
echo run >> "$RUNS"
[ -z "$STARTED" ] || { echo > "$STARTED"; /bin/sleep 60; }
printf '\\nVERILATOR_ROOT = /nowhere\\n' > Vmodel.mk
"""
FAKE_COMPILER = """#!/bin/sh
[ "$1" != -shared ] || /bin/cp "$MODEL" model.so
"""


def real_model():
    """Builds it if need be, and asks the dynamic loader where it is."""
    env = os.environ | {"LD_DEBUG": "files"}
    command = [PROGRAM, "1", "1", "check"]
    subprocess.run(command, check=True, capture_output=True)
    words = subprocess.run(command, env=env, capture_output=True, text=True).stderr.splitlines()
    return next(w.split("calling init: ")[1] for w in words if "init: " in w and "/models/" in w)


class ModelCache(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.model = real_model()

    def setUp(self):
        self.root = Path(tempfile.mkdtemp(prefix="heddle $(a b) '"))
        self.addCleanup(shutil.rmtree, self.root)
        self.data = self.root / "share/heddle"
        for folder in ("backend-rtl/rtl", "sim"):
            shutil.copytree(SOURCE / folder, self.data / folder)
        (self.data / "backend-rtl/isa").mkdir()
        for package in BUILD.glob("backend-rtl/*/*.sv"):
            shutil.copy(package, self.data / package.relative_to(BUILD))
        self.bin = self.root / "bin"
        self.bin.mkdir()
        shutil.copy(PROGRAM, self.bin / "program")
        self.write_tool("verilator", FAKE_VERILATOR)
        self.write_tool("g++", FAKE_COMPILER)
        self.models = self.root / "cache/models"
        self.env = os.environ | {
            "PATH": str(self.bin),
            "HEDDLE_CACHE": str(self.models.parent),
            "RUNS": str(self.root / "runs"),
            "MODEL": self.model,
        }

    def write_tool(self, name, text):
        (self.bin / name).write_text(text)
        (self.bin / name).chmod(0o755)

    def start(self, *settings, **env):
        return subprocess.Popen(
            [self.bin / "program", "1", "1", "check", *settings],
            env=self.env | env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def builds(self, *settings):
        process = self.start(*settings)
        messages = process.communicate()[1]
        self.assertEqual(process.returncode, 0, messages)
        return BUILDING in messages

    def assert_fails(self, cause, *settings, **env):
        process = self.start(*settings, **env)
        self.assertIn(cause, process.communicate()[1])
        self.assertNotEqual(process.returncode, 0)

    def assert_one_model_and_nothing_else(self):
        self.assertEqual([path.suffix for path in self.models.iterdir()], [".so"])

    def test_only_the_core_needs_a_new_model(self):
        self.assertTrue(self.builds())
        self.assertFalse(self.builds())
        self.assertFalse(self.builds("memory_latency=5"))
        self.assertFalse(self.builds("pass.simplify=0", "unroll_trips=2", "shared_banks=16"))
        self.assertEqual((self.root / "runs").read_text(), "run\n")
        self.assertTrue(self.builds("instruction_cache=128"))

    def test_an_edit_of_one_line_is_seen_even_with_the_same_size_and_time(self):
        self.builds()
        source = self.data / "backend-rtl/rtl/memory/store_queue.sv"
        text, status = source.read_text(), source.stat()
        source.write_text(text.replace("DEPTH = 16;", "DEPTH = 32;"))
        os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
        self.assertTrue(self.builds())
        source.write_text(text)
        self.assertFalse(self.builds())

    def test_a_new_tool_means_a_new_model(self):
        self.builds()
        self.write_tool("g++", FAKE_COMPILER + "# another version\n")
        self.assertTrue(self.builds())

    def test_programs_that_start_together_build_once(self):
        for process in [self.start() for _ in range(4)]:
            process.communicate()
            self.assertEqual(process.returncode, 0)
        self.assertEqual((self.root / "runs").read_text(), "run\n")
        self.assert_one_model_and_nothing_else()

    @contextlib.contextmanager
    def endless_build(self):
        started = self.root / "started"
        os.mkfifo(started)
        process = self.start(STARTED=str(started))
        started.read_text()
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)
            process.communicate()

    def test_an_interrupted_build_does_no_harm(self):
        with self.endless_build():
            pass
        self.assertTrue(self.builds())
        self.assert_one_model_and_nothing_else()

    def test_another_models_build_removes_only_interrupted_work(self):
        self.assert_fails("build.log", "instruction_cache=512", MODEL="/nowhere")
        failed = set(self.models.glob("*-*"))
        with self.endless_build():
            self.builds("instruction_cache=128")
            self.assertEqual(len(list(self.models.glob("*-*"))), 2)
        self.builds("instruction_cache=256")
        self.assertEqual(set(self.models.glob("*-*")), failed)

    def test_a_damaged_model_is_built_again(self):
        self.builds()
        model = next(self.models.iterdir())
        for size in (0, model.stat().st_size // 2):
            os.truncate(model, size)
            self.assertTrue(self.builds())

    def test_an_error_in_the_rtl_is_quoted(self):
        (self.data / "backend-rtl/rtl/heddle_core.sv").write_text("\nmodule ;\n")
        self.assert_fails("heddle_core.sv:2", PATH=os.environ["PATH"])

    def test_a_missing_tool_or_folder_is_named(self):
        self.assert_fails("cannot make the cache folder", HEDDLE_CACHE=str(self.bin / "g++"))
        (self.bin / "verilator").unlink()
        self.assert_fails("needs verilator")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
