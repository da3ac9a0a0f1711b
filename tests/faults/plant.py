#!/usr/bin/env python3
"""Plants each fault of faults.toml in a copy of the checkout, and runs tests until one fails.

A fault is caught only if the copy builds, and the test that failed passes once the fault is gone.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FAULTS = tomllib.loads(Path(__file__).with_name("faults.toml").read_text())
COPY = ROOT / "build/faults"
BUILD = COPY / "build"
LOGS = COPY / "logs"
# What Verilator or the compiler refuses shows only when a test loads the model.
MODEL_FAILURE = "could not build the model"
RUN_ALL = [COPY / "tests/run"]
# This builds only what the named tests need.
RUN_NAMED = ["meson", "test", "-C", BUILD, "--print-errorlogs"]


class BuildFailure(Exception):
    pass


def copy_checkout():
    """Leaves unchanged files alone, so that the copy's build stays good from run to run."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        source, copy = ROOT / name, COPY / name
        if source.is_file() and not (copy.exists() and copy.read_bytes() == source.read_bytes()):
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(source.read_bytes())
            copy.chmod(source.stat().st_mode)


@contextmanager
def planted(fault):
    path = COPY / fault["file"]
    text = path.read_text()
    path.write_text(text.replace(fault["right"], fault["wrong"]))
    try:
        yield
    finally:
        path.write_text(text)


def prepare_copy():
    """Configures the copy, and returns the environment for its likely tests."""
    script = """set -e; source scripts/setup.sh; need_packages run test
        need_configured "$root/build"; need_built "$root/build" build.ninja; python_tools test"""
    tools = Path(subprocess.check_output(["bash", "-c", script], cwd=COPY, text=True).strip())
    # A model with a fault runs once and briefly, so optimizing it would not pay.
    compiler = BUILD / "unoptimized/g++"
    if not compiler.exists():
        compiler.parent.mkdir()
        compiler.write_text(f'#!/bin/sh\nexec {shlex.quote(shutil.which("g++"))} "$@" -O0\n')
        compiler.chmod(0o755)
    return {name: value for name, value in os.environ.items() if "HEDDLE_" not in name} | {
        "PATH": f"{compiler.parent}:{os.environ['PATH']}",
        "PYTHONPATH": str(next(tools.glob("lib/python*/site-packages"))),
        "HEDDLE_CACHE": str(BUILD / "cache"),
    }


def first_failure(command, environment, log):
    """Returns the name of the test that failed, or None."""
    results = BUILD / "meson-logs/testlog.json"
    results.unlink(missing_ok=True)
    with log.open("w") as output:
        command = [*command, "--maxfail", "1"]
        if not subprocess.call(command, env=environment, stdout=output, stderr=output):
            return None
    if not results.exists() or MODEL_FAILURE in log.read_text(errors="replace"):
        raise BuildFailure(f"see {log}")
    tests = map(json.loads, results.read_text().splitlines())
    failed = next(test for test in tests if test["result"] in ("FAIL", "ERROR", "TIMEOUT"))
    return failed["name"].split(" / ", 1)[1]


def find_catcher(name, environment, only_likely):
    """Returns the test that failed, with the command and environment to run it again, or None."""
    rounds = [(RUN_NAMED, [test], environment) for test in FAULTS[name]["likely"]]
    if not only_likely:
        rounds.append((RUN_ALL, [], None))
    with planted(FAULTS[name]):
        for command, tests, variables in rounds:
            if test := first_failure([*command, *tests], variables, LOGS / f"{name}.log"):
                return test, command, variables
    return None


def check_list(build):
    known = {
        test["name"] for test in json.loads((build / "meson-info/intro-tests.json").read_text())
    }
    complaints = []
    for name, fault in FAULTS.items():
        count = (ROOT / fault["file"]).read_text().count(fault["right"])
        if count != 1:
            complaints.append(f"{name}: {fault['file']} has `{fault['right']}` {count} times")
        complaints += [f"{name}: no test is `{test}`" for test in set(fault["likely"]) - known]
    if complaints:
        sys.exit("\n".join([*complaints, "Bring tests/faults/faults.toml up to date."]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FAULT", help="by default, all")
    parser.add_argument("--likely", action="store_true", help="run only each fault's likely tests")
    parser.add_argument("--check", type=Path, metavar="BUILD", help="only see that all still apply")
    options = parser.parse_args()
    if unknown := set(options.names) - set(FAULTS):
        parser.error(f"no fault is named {', '.join(unknown)}")
    if options.check:
        return check_list(options.check)

    copy_checkout()
    environment = prepare_copy()
    check_list(BUILD)
    LOGS.mkdir(exist_ok=True)
    names, catchers = options.names or list(FAULTS), []
    for name in names:
        try:
            catcher = find_catcher(name, environment, options.likely)
            verdict = (
                f"caught by `{catcher[0]}`" if catcher else f"MISSED: {FAULTS[name]['effect']}"
            )
            catchers += [catcher] if catcher else []
        except BuildFailure as failure:
            verdict = f"DOES NOT BUILD: {failure}"
        print(f"{name:20}{verdict}", flush=True)
    for test, command, variables in {catcher[0]: catcher for catcher in catchers}.values():
        if first_failure([*command, test], variables, LOGS / "no_fault.log"):
            sys.exit(f"`{test}` fails with no fault planted, so it has caught nothing")
    print(f"{len(catchers)} of {len(names)} caught")
    return len(catchers) < len(names)


if __name__ == "__main__":
    sys.exit(main())
