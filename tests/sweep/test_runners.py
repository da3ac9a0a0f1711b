"""Ninja and Slurm give the same figures, and a sweep survives being stopped."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from cluster import MAX_ARRAY_SIZE, own_cluster
from command import CANNOT_RUN, COMMAND, WRONG_RESULT, write
from sweeper import cycles, wait_for

GRID = "sum.comp twice.amber --set lanes=1,2 --set memory_latency=4,40,400 --set unroll_trips=1,8"
SLURM = "--slurm --sbatch=--partition=open --sbatch=--time=20"
# One child ignores SIGTERM, in a session of its own.
STUBBORN = ["--", "sh", "-c", "setsid sh -c 'trap \"\" TERM; sleep 600' & sleep 600"]


@pytest.fixture(scope="module")
def cluster():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if re.match("SLURM|SBATCH|SQUEUE|SCANCEL", name)]:
            patch.delenv(name)
        with own_cluster() as running:
            yield running


@pytest.fixture
def on_cluster(sweeper, cluster):
    sweeper.env |= cluster.env
    return sweeper


def finished_jobs(folder):
    return len(list(Path(folder).glob("unfinished-sweep/*.json")))


def known(sweeper):
    return int(re.search(r"of which (\d+) known", sweeper.messages)[1])


def test_twelve_points_agree_through_ninja_and_slurm_and_after_a_kill(on_cluster):
    sweeper = on_cluster
    by_ninja = sweeper.run(f"{GRID} -o ninja")
    assert len({tuple(point) for point in cycles(by_ninja)}) == 12
    assert sweeper.calls() == ["yosys core"] * 2
    assert sweeper.messages.count("] The model at") == 2

    sweeper.forget_points()
    by_slurm = sweeper.run(f"{GRID} {SLURM} -o slurm")
    assert known(sweeper) == 0
    sizes = re.findall(r"Slurm array \d+ has (\d+)", sweeper.messages)
    assert list(map(int, sizes)) == [2, MAX_ARRAY_SIZE, 26 - MAX_ARRAY_SIZE]
    assert by_slurm["points"] == by_ninja["points"]

    sweeper.forget_points()
    for goal in [3, 9, 15]:
        with sweeper.start(f"{GRID} -j1 -o killed") as process:
            wait_for(lambda goal=goal: finished_jobs("killed") >= goal)
            process.kill()
        wait_for(lambda: not sweeper.processes())
    assert not Path("killed/results.json").exists()
    resumed = sweeper.run(f"{GRID} -o killed")
    assert 13 <= known(sweeper) < 26
    assert resumed["points"] == by_ninja["points"]
    tables = {Path(name, "launches.csv").read_text() for name in ["ninja", "slurm", "killed"]}
    assert len(tables) == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_sweep_leaves_no_process(sweeper, stop):
    with sweeper.start("--no-area", *STUBBORN) as process:
        wait_for(lambda: sweeper.processes().count("sleep") == 2)
        process.send_signal(stop)
    assert process.returncode == -stop
    wait_for(lambda: not sweeper.processes(), seconds=60 if stop == signal.SIGKILL else 0)


def test_sigterm_cancels_the_array(on_cluster, cluster):
    with on_cluster.start(f"--no-area --set memory_latency=4,5 -j1 {SLURM}", *STUBBORN) as process:
        wait_for(lambda: on_cluster.processes().count("sleep") == 2)
        assert sorted(cluster.queue()) == ["PENDING", "RUNNING"]
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert not cluster.queue()
    assert not on_cluster.processes()


def test_a_killed_sweep_takes_up_its_array_again(on_cluster, cluster):
    write(
        "gated", 'echo >>starts; until [ -e open ]; do sleep 0.1; done; exec "$1" run twice.amber'
    )
    line = [f"--no-area --set memory_latency=4,5 {SLURM}", "--", "sh", "gated", COMMAND]
    with on_cluster.start(*line) as process:
        wait_for(lambda: Path("starts").exists() and Path("starts").read_text() == "\n\n")
        process.kill()
    assert cluster.queue() == ["RUNNING"] * 2
    with on_cluster.start(*line, stderr=subprocess.PIPE) as process:
        assert b"still in Slurm's queue" in process.stderr.readline()
        write("open", "")
        process.communicate()
    assert process.returncode == 0
    assert Path("starts").read_text() == "\n\n"


def test_a_cancelled_job_fails_only_its_point(on_cluster, cluster):
    own_job = "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
    cancels = f'case $HEDDLE_SET in *=5) scancel {own_job} && sleep 60;; esac; "$0" run "$1"'
    line = f"--no-area --set memory_latency=5,4 {SLURM}"
    command = ["--", "sh", "-c", cancels, COMMAND, "twice.amber"]
    bad, good = on_cluster.run(line, *command, status=WRONG_RESULT)["points"]
    assert "cancelled" in bad["cause"]
    assert good["status"] == "ok"


def test_slurms_refusal_is_passed_on(on_cluster):
    line = "twice.amber --no-area --slurm --sbatch=--partition=lost"
    assert "nvalid partition" in on_cluster.run(line, status=CANNOT_RUN)["error"]["message"]
