"""The guard that CI keeps on cycles and area, given made-up reports."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from command import ROOT, write

RAMS = ["vector_registers", "data_banks", "instruction_cache", "descriptor_unit"]


def cycles(ok=True, **kernels):
    rows = [{"name": name, "cycles": a, "ulx3s_cycles": b} for name, (a, b) in kernels.items()]
    return "cycles", {"ok": ok, "kernels": rows}


def area(luts=50_000, block_rams=100, lane_dsps=64):
    units = [{"name": name, "block_rams": 1} for name in RAMS]
    units.append({"name": "lane", "dsps": lane_dsps})
    totals = {"luts": luts, "flops": 30_000, "block_rams": block_rams, "dsps": 100}
    return "area", {"ok": True, "lanes": 16, "units": units, **totals}


def guard(measurement, *flags):
    part, report = measurement
    write("report.json", json.dumps(report))
    command = [sys.executable, ROOT / ".ci/figures.py", part, *flags]
    command += ["--report", "report.json", "--figures", "figures.json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stderr == ""
    return done.returncode, done.stdout


@pytest.fixture(autouse=True)
def recorded(empty_directory):
    write("figures.json", "{}")
    for measurement in cycles(sort=(1000, 2000)), area():
        assert guard(measurement, "--update")[0] == 0


@pytest.mark.parametrize(
    "measurement", [cycles(sort=(1030, 2060)), cycles(sort=(500, 500)), area(luts=51_500)]
)
def test_three_percent_more_or_any_less_passes(measurement):
    assert guard(measurement)[0] == 0


@pytest.mark.parametrize(
    "measurement, says",
    [
        (cycles(sort=(1031, 2000)), "sort grew from 1,000 to 1,031"),
        (cycles(sort=(1000, 2061)), "sort on ulx3s grew"),
        (cycles(), "sort was not measured"),
        (cycles(sort=(1000, 2000), scan=(1, 1)), "scan has no recorded figure"),
        (area(luts=51_501), "luts grew"),
        (area(block_rams=104), "block_rams grew"),
    ],
)
def test_a_change_fails_until_it_is_recorded(measurement, says):
    status, text = guard(measurement)
    assert status == 1 and says in text and "--update" in text
    assert guard(measurement, "--update")[0] == 0
    assert guard(measurement)[0] == 0
    assert json.loads(Path("figures.json").read_text()).keys() == {"cycles", "area"}


@pytest.mark.parametrize(
    "measurement", [cycles(ok=False, sort=(9, 9)), area(luts=70_000), area(lane_dsps=0)]
)
def test_a_fault_cannot_be_recorded(measurement):
    before = Path("figures.json").read_text()
    assert guard(measurement, "--update")[0] == 1
    assert Path("figures.json").read_text() == before


@pytest.mark.parametrize("measure, status", [("sort, cycles", 1), ("Verilator, cycles/s", 0)])
def test_a_missed_target_fails_unless_it_depends_on_the_machine(measure, status):
    part, report = cycles(sort=(1010, 2000))
    row = {"measure": measure, "text": "1,010", "target": "1,005", "result": "missed"}
    assert guard((part, report | {"targets": [row]}))[0] == status


def test_every_row_of_the_benchmark_is_recorded():
    rows = json.loads((ROOT / "tests/bench/targets.json").read_text())
    recorded = json.loads((ROOT / ".ci/figures.json").read_text())["cycles"]
    assert recorded.keys() == {row + memory for row in rows for memory in ["", " on ulx3s"]}
