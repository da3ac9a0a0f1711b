#!/usr/bin/env python3
"""Fails if a kernel's cycles or the core's area are more than 3% above .ci/figures.json.

After a change that is worth its cost, record the new figures with --update.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ALLOWED_PERCENT = 3
MAX_LUTS = 63_000
IN_BLOCK_RAM = ["vector_registers", "data_banks", "instruction_cache", "descriptor_unit"]
DSPS_PER_LANE = 4  # a product of 32 by 32 bits

Figures = dict[str, int]
Measurement = tuple[Figures, list[str]]  # and faults that no update can excuse


def read_cycles(report: Any) -> Measurement:
    faults = []
    for row in report.get("targets", []):
        print(f"{row['measure']:32}{row['text'] or '-':30}{row['result']}")
        # Unlike a time, a count of cycles is the same on every machine.
        if row["measure"].endswith(", cycles") and row["result"] == "missed":
            faults.append(f"{row['measure']}: {row['text']} miss the target of {row['target']}")
    figures = {
        f"{kernel['name']}{suffix}": kernel[key]
        for kernel in report["kernels"]
        for key, suffix in [("cycles", ""), ("ulx3s_cycles", " on ulx3s")]
        if key in kernel
    }
    return figures, faults


def read_area(report: Any) -> Measurement:
    units = {unit["name"]: unit for unit in report["units"]}
    faults = [
        f"{name} is not in block RAM" for name in IN_BLOCK_RAM if not units[name]["block_rams"]
    ]
    if units["lane"]["dsps"] < DSPS_PER_LANE * report["lanes"]:
        faults.append("the lanes' multipliers are not in DSP blocks")
    if report["luts"] > MAX_LUTS:
        faults.append(f"the core takes {report['luts']:,} LUT4, and the budget is {MAX_LUTS:,}")
    return {name: report[name] for name in ["luts", "flops", "block_rams", "dsps"]}, faults


PARTS: dict[str, tuple[list[str], Callable[[Any], Measurement]]] = {
    "cycles": (["bench", "--device", "rtl"], read_cycles),
    "area": (["synth"], read_area),
}


def measure(part: str, saved_report: Path | None) -> Measurement:
    arguments, read = PARTS[part]
    if saved_report:
        text = saved_report.read_text()
    else:
        command = [str(HERE.parent / "heddle"), *arguments, "--config", "default", "--json"]
        text = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
    report = json.loads(text or "{}")
    return read(report) if report.get("ok") else ({}, [f"heddle {arguments[0]} failed"])


def compare(recorded: Figures, measured: Figures) -> list[str]:
    faults = [f"{name} was not measured" for name in recorded if name not in measured]
    for name, now in measured.items():
        before = recorded.get(name)
        if before is None:
            faults.append(f"{name} has no recorded figure")
        elif 100 * now > (100 + ALLOWED_PERCENT) * before:
            faults.append(f"{name} grew from {before:,} to {now:,}")
        elif now != before:
            print(f"{name} went from {before:,} to {now:,}")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="by default, both")
    parser.add_argument("--update", action="store_true", help="record what is measured")
    parser.add_argument("--report", type=Path, help="the part's --json output, from an earlier run")
    parser.add_argument("--figures", type=Path, default=HERE / "figures.json")
    flags = parser.parse_args()
    if flags.report and not flags.part:
        parser.error("--report needs a part")

    recorded = json.loads(flags.figures.read_text())
    status = 0
    for part in [flags.part] if flags.part else PARTS:
        measured, faults = measure(part, flags.report)
        if flags.update and not faults:
            recorded[part] = measured
            flags.figures.write_text(json.dumps(recorded, indent=2) + "\n")
        elif not faults and (faults := compare(recorded[part], measured)):
            faults.append(f"If that is meant, run: .ci/figures.py {part} --update")
        print("\n".join(faults) or f"{part}: {len(measured)} figures hold", flush=True)
        status |= bool(faults)
    return status


if __name__ == "__main__":
    sys.exit(main())
