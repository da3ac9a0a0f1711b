"""A quick batch of random programs, and that the hunt would notice a fault."""

from dataclasses import replace

import generator
import hunt
import pytest
import typed_expressions
import typed_generator


def hunted(folder, line):
    done = hunt.Hunt(hunt.parse_flags([*line.split(), "--output", str(folder)]))
    done.run()
    return done


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    return hunted(tmp_path_factory.mktemp("hunt"), "0:300 --lavapipe 5 --check 3 --passes 10")


def test_all_agree(batch):
    assert batch.failures == {}
    assert batch.counts == {"emu": 300, "lavapipe": 60, "check": 100, "passes": 30}


def test_every_feature_is_exercised(batch):
    shares = batch.shares()
    for feature in [*generator.OPTIONAL, "nested divergence", "early exits", "switches"]:
        assert shares[feature] > 0.2, feature
    assert shares["spills"] > 0.05
    # That one only moves instructions, which seldom changes how many run.
    assert {name for name in batch.passes if not shares[name]} <= {"pass.sink_specials"}


def test_other_widths_agree(tmp_path):
    """Debian's lavapipe 22 gets seed 20 wrong. Lavapipe 26 agrees with Heddle on it."""
    typed = hunted(tmp_path, "0:40 --types --lavapipe 6 --check 20 --passes 0")
    assert typed.failures == {}
    assert typed.counts == {"emu": 40, "lavapipe": 7, "check": 2}
    for feature in [*typed_generator.OPTIONAL, *(kind.feature for kind in typed_expressions.TYPES)]:
        assert typed.shares()[feature] > 0.1, feature


def test_a_difference_is_reported_shrunk_and_remembered(tmp_path, monkeypatch):
    fault = " atomicAdd(totals[15], EITHER(1u, 2u));"

    def faulty(seed):
        program = generator.random_program(seed)
        return replace(program, text=program.text.replace("b1 = false;", f"b1 = false;\n{fault}"))

    with monkeypatch.context() as patch:
        patch.setattr(hunt, "random_program", faulty)
        first = hunted(tmp_path, "1:2 --shrink")
    assert first.failures["1"].startswith("lavapipe: word 15 of totals")
    main = (tmp_path / "1.comp").read_text().split("void main")[1]
    assert [line for line in main.split("\n") if line.startswith(" ")] == [fault]

    resumed = hunted(tmp_path, "1:3 --resume")
    assert resumed.failures == first.failures and resumed.counts["emu"] == 2
