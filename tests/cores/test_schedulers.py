"""Each scheduling policy, on a workgroup whose time depends on which of its warps goes first."""

import pytest
from command import report, write

CORE = "lanes=4,warps=8,registers=256,texture=0,graphics=0"
POLICIES = ["mixed", "round_robin", "oldest"]
BY_AGE = {"vector": {"oldest"}, "scalar": {"mixed", "oldest"}}
# Each keeps its unit busy for about 2,000 cycles, when eight warps run it.
WORK = {
    "vector": "v_mov v1, v0\nv_mov v2, v0\nv_mov v3, v0\nv_mov v4, v0\n",
    "scalar": "s_mov s4, s0\n" * 30,
}


def cycles(policy, unit, waiter, rounds):
    """All warps compete for the unit. One does so for `rounds` of 8, and then only waits."""
    write(
        "a.hasm",
        f""".workgroup_size 256
        .shared 64
        s_get s0, subgroup_id
        s_ieq s1, s0, {waiter}
        s_mov s2, 8
        s_sel s2, {rounds}, s2, s1
        work: {WORK[unit]}
        s_isub s2, s2, 1
        b_ine s2, 0, work
        b_ieq s1, 0, done
        wait: load s3, shared[0]
        s_and s3, s3, 0
        s_iadd s2, s2, 1
        b_ult s2, 40, wait
        done: end
        """,
    )
    keys = {"HEDDLE_SET": f"{CORE},scheduler={policy}"}
    return report("run a.hasm --device check", env=keys)["cycles"]


def times(unit, waiter, rounds):
    """The cycles under the policies that give the unit to the oldest warp, and under the others."""
    measured = {policy: cycles(policy, unit, waiter, rounds) for policy in POLICIES}
    return [measured.pop(policy) for policy in BY_AGE[unit]], list(measured.values())


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("unit", WORK)
def test_oldest_first_hides_the_wait_of_the_oldest_warp(unit):
    by_age, in_turn = times(unit, waiter=0, rounds=8)
    assert max(by_age) < 0.9 * min(in_turn)


@pytest.mark.parametrize("unit", WORK)
def test_taking_turns_hides_the_wait_of_the_youngest_warp(unit):
    by_age, in_turn = times(unit, waiter=7, rounds=1)
    assert max(in_turn) < 0.9 * min(by_age)
