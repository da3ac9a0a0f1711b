"""Bad input gets one message, before any folder is made or any tool runs."""

import pytest
from command import CANNOT_RUN, refused, write

HUNDRED = ",".join(map(str, range(1, 101)))


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("", "name a workload"),
        ("lost", "there is no kernel 'lost'"),
        ("lost.amber", "cannot read lost.amber"),
        ("bare.comp", "needs '// groups:'"),
        ("idle.amber", "runs nothing"),
        ("sum.comp sum.comp", "named twice"),
        ("-- ./lost", "no such program"),
        ("--input lost -- true", "cannot read lost"),
        ("sum.comp --input sum.comp", "only to -- COMMAND"),
        ("sum.comp --set lane=1,2", "unknown key 'lane'"),
        ("sum.comp --set lanes=3,5", "lanes must be a power of two"),
        ("sum.comp --set lanes", "--set"),
        ("sum.comp --set lanes=1,,2", "empty item"),
        ("sum.comp --set lanes=1,1", "lists 1 twice"),
        ("sum.comp --set lanes=1,warps=4", "a --set of its own"),
        ("sum.comp --set lanes=1 --set lanes=2", "names lanes twice"),
        ("sum.comp --set lanes=1,2 --point lanes=4", "both --set and --point"),
        ("sum.comp --point lanes=4,lanes=2", "twice"),
        (f"sum.comp --set a={HUNDRED} --set b={HUNDRED} --set c=1,2", "limit of 10,000 points"),
        ("sum.comp --config lost.ini", "lost.ini"),
        ("sum.comp --route lost", "unknown board"),
        ("sum.comp --route ulx3s --board-set lanes=2", "--set changes the core"),
        ("sum.comp --board-set seed=2", "needs --route"),
        ("sum.comp --sbatch=--time=1", "needs --slurm"),
        ("sum.comp --slurm --sbatch long", "one whole option"),
        ("sum.comp -j 0", "--jobs"),
        ("sum.comp -o -", "names a folder"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_input(sweeper, line, says):
    write("bare.comp", "#version 450\nvoid main() {}\n")
    write("idle.amber", "#!amber\n")
    refused(f"sweep {line}", says=says, env=sweeper.env)
    assert sweeper.calls() == []


def test_slurm_must_be_installed(sweeper):
    env = sweeper.env | {"PATH": str(sweeper.tools)}
    refused("sweep sum.comp --slurm", says="cannot run sbatch", status=CANNOT_RUN, env=env)
