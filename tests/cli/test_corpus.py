"""Public AmberScript tests, from the folder that HEDDLE_CORPUS names."""

import csv
import os
from pathlib import Path

import pytest
from command import VALIDATION_LAYER, WRONG_RESULT, heddle

CORPUS = os.environ.get("HEDDLE_CORPUS")
# Some scripts ask for full subgroups in a workgroup that is 119 wide.
SCRIPTS_OWN_FAULT = "VUID-VkPipelineShaderStageCreateInfo-flags-02759"


def cases(tiers=("compute",), paths=None):
    if not CORPUS:
        return [pytest.param(None, marks=pytest.mark.skip("HEDDLE_CORPUS is not set"))]
    with open(Path(CORPUS, "MANIFEST.tsv")) as manifest:
        rows = [row for row in csv.DictReader(manifest, delimiter="\t") if row["tier"] in tiers]
    rows = [row for row in rows if not paths or row["path"] in paths]
    assert rows
    return [pytest.param(row, id=row["path"]) for row in rows]


def arguments_of(case):
    version = [] if case["target_env"] == "-" else ["--target-env", case["target_env"]]
    return [Path(CORPUS, case["path"]), *version]


def expect_result(case, device):
    passes = case["expect"] == "pass"
    done = heddle(
        f"run --device {device} --validate-ir",
        *arguments_of(case),
        status=0 if passes else WRONG_RESULT,
        env=VALIDATION_LAYER if device == "emu" else None,
    )
    complaints = [line for line in done.stderr.splitlines() if "validation layer" in line]
    assert all(SCRIPTS_OWN_FAULT in line for line in complaints)
    assert passes or "EXPECT failed" in done.stderr


@pytest.mark.parametrize(
    "device", ["rtl", "emu", "emu --no-optimize", "emu --set descriptor_unit=0"]
)
@pytest.mark.parametrize("case", cases())
def test_gives_expected_result(case, device):
    expect_result(case, device)
