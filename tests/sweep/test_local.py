"""What a sweep measures, what it keeps, and what it does when a point goes wrong."""

import json
import shutil
import subprocess
from pathlib import Path

from command import BAD_INPUT, COMMAND, ROOT, WRONG_RESULT, heddle, report, write
from sweeper import SUM, TINY, TWICE, cycles, wait_for

RUN_TWICE = ["--", COMMAND, "run", "twice.amber"]


def ran_nothing(sweeper):
    return "Jobs to run: 0," in sweeper.messages


def test_figures_are_those_of_the_other_commands(sweeper):
    sweeper.env["HEDDLE_SET"] = "memory_width_bytes=2"
    results = sweeper.run("twice.amber sum.comp --no-area --set memory_latency=9,90", *RUN_TWICE)
    assert "--set memory_width_bytes=2" in results["command"]
    core = "--device rtl --config tiny.ini --set memory_latency=90 --set memory_width_bytes=2"
    script, shader, program = results["points"][1]["runs"]
    alone = report(f"run twice.amber {core}")
    assert script["cycles"] == alone["cycles"]
    assert script["counters"]["issued_vector"] == alone["counters"]["issued_vector"]
    assert [launch["cycles"] for launch in script["launches"]] == [
        dispatch["cycles"] for dispatch in alone["dispatches"]
    ]
    assert [launch["name"] for launch in program["launches"]] == [
        launch["name"] for launch in script["launches"]
    ]
    assert program["counters"]["issued_vector"] == script["counters"]["issued_vector"]
    assert program["instructions"] == script["instructions"] > 0
    assert [run["checked_by"] for run in (script, shader, program)] == [
        "EXPECT",
        "lavapipe",
        "exit status",
    ]
    product = script["cycles"] * shader["cycles"] * program["cycles"]
    assert results["points"][1]["cycles"] == round(product ** (1 / 3))


def test_a_built_in_kernel_runs_under_check(sweeper):
    results = sweeper.run("reduce --check --no-area --set warps=8 --set registers=128")
    assert results["device"] == "check"
    assert results["points"][0]["runs"][0]["checked_by"] == "lavapipe"


def test_alternatives_are_crossed_with_lists(sweeper):
    line = "twice.amber --no-area --set unroll_trips=1,2 --set memory_latency=7"
    points = sweeper.run(f"{line} --point memory_latency=8,memory_width_bytes=1 --point lanes=1")
    keys = ["unroll_trips", "memory_latency", "memory_width_bytes"]
    chosen = [[point["config"][key] for key in keys] for point in points["points"]]
    assert chosen == [[1, 8, 1], [1, 7, 16], [2, 8, 1], [2, 7, 16]]


def test_the_cache_follows_contents(sweeper):
    line = "sum.comp --no-area --force -o out"
    first = sweeper.run(line)
    Path("sum.comp").touch()
    write("tiny.ini", f"\ufeff# The same core\n{TINY}".replace("\n", "\r\n"))
    assert sweeper.run(line)["points"] == first["points"]
    assert ran_nothing(sweeper)
    assert sweeper.run(f"{line} --fresh")["points"] == first["points"]
    assert not ran_nothing(sweeper)

    write("terms.glsl", "#ifndef TERMS\n#define TERMS 4\n#endif\n")
    fewer = cycles(sweeper.run(line))
    assert cycles(sweeper.run(f"{line} -DTERMS=2")) < fewer < cycles(first)
    write("tiny.ini", f"{TINY}memory_latency = 200\n")
    assert cycles(sweeper.run(line)) > fewer

    for entry in (sweeper.cache / "sweeps").glob("*.json"):
        entry.write_text(entry.read_text()[:30])
    assert sweeper.run(line)["ok"]
    assert not ran_nothing(sweeper)


def test_debugging_variables_reach_neither_figures_nor_files(sweeper):
    write("sum.comp", SUM.replace("sum += a[64 * k + i] * k", "sum += uvec2(k, 3)[a[i] % 2]"))
    plain = sweeper.run("sum.comp --no-area")
    sweeper.env |= {"HEDDLE_LINT": "1", "HEDDLE_TRACE": "trace.txt"}
    assert sweeper.run("sum.comp --no-area --fresh")["points"] == plain["points"]
    assert not Path("trace.txt").exists()


def test_a_program_is_cached_only_if_its_inputs_are_named(sweeper):
    for line, is_cached in [("--no-area", False), ("--no-area --input terms.glsl", True)]:
        sweeper.run(line, *RUN_TWICE)
        sweeper.run(line, *RUN_TWICE)
        assert ran_nothing(sweeper) == is_cached
    for name in ["terms.glsl", "twice.amber"]:
        write(name, Path(name).read_text() + "\n")
        sweeper.run(line, *RUN_TWICE)
        assert not ran_nothing(sweeper)


def test_an_input_may_be_larger_than_a_script(sweeper):
    with open("large.bin", "wb") as file:
        file.truncate(65 << 20)
    assert sweeper.run("--no-area --input large.bin", *RUN_TWICE)["ok"]


def test_an_input_that_changes_meanwhile_fails_its_points(sweeper):
    edits = ["--", "sh", "-c", '"$0" run twice.amber; echo >>terms.glsl', COMMAND]
    results = sweeper.run("--no-area --input terms.glsl", *edits, status=WRONG_RESULT)
    assert "changed during the sweep" in results["points"][0]["cause"]
    assert not list((sweeper.cache / "sweeps").glob("*.json"))


def test_an_argument_that_changes_meanwhile_is_not_cached(sweeper):
    edits = ["--", "sh", "-c", 'echo "RUN p 1 1 1" >>"$1"; "$0" run "$1"', COMMAND, "twice.amber"]
    assert sweeper.run("--no-area --input terms.glsl", *edits)["ok"]
    assert not list((sweeper.cache / "sweeps").glob("*.json"))


def test_names_cannot_drive_the_terminal(sweeper):
    write("\x1b[2J.amber", TWICE.replace("EQ 12", "EQ 13"))
    line = "sweep --config tiny.ini --no-area"
    done = heddle(line, "\x1b[2J.amber", status=WRONG_RESULT, env=sweeper.env)
    assert "[2J" in done.stdout and "EXPECT failed" in done.stderr
    assert "\x1b" not in done.stdout + done.stderr


def test_bad_points_keep_their_causes_and_stop_no_other(sweeper):
    write("wrong.amber", TWICE.replace("EQ 12", "EQ 13"))
    line = "twice.amber wrong.amber --set memory_latency=1000,0,1 --max-cycles 3000"
    results = sweeper.run(line, status=WRONG_RESULT)
    slow, refused, fast = results["points"]
    assert slow["status"] == "failed"
    assert "limit" in slow["cause"]
    assert refused["status"] == "refused"
    assert "memory_latency must be" in refused["cause"]
    assert [run["status"] for run in fast["runs"]] == ["ok", "wrong"]
    assert "wrong.amber:15: EXPECT failed" in fast["cause"]
    assert fast["runs"][0]["pareto"]
    assert not any(point["pareto"] or point["cycles"] for point in results["points"])


def test_a_result_unlike_lavapipes_is_wrong(sweeper):
    write("terms.glsl", "#extension GL_KHR_shader_subgroup_basic : enable\n")
    results = sweeper.run(
        "sum.comp --no-area --target-env spv1.3 -DTERMS=gl_SubgroupSize/4", status=WRONG_RESULT
    )
    assert results["points"][0]["status"] == "wrong"
    assert "differ from lavapipe's" in results["points"][0]["cause"]


def test_a_program_may_fail_crash_idle_or_hang(sweeper):
    cases = "case $HEDDLE_SET in *=1) echo oh; exit 7;; *=2) kill $$;; *=4) sleep 600;; esac"
    sweeper.run("twice.amber --no-area")  # so that the time limit need not cover a model's build
    line = "--no-area --timeout 5 --set memory_latency=1,2,3,4"
    points = sweeper.run(line, "--", "sh", "-c", cases, status=WRONG_RESULT)["points"]
    causes = ["status 7", "status 143", "ran no dispatch", "--timeout of 5 s"]
    assert all(cause in point["cause"] for cause, point in zip(causes, points, strict=True))
    assert points[0]["runs"][0]["log"].startswith("oh\n")
    assert not sweeper.processes()


def test_each_core_is_routed_once_and_a_failure_keeps_the_rest(sweeper):
    line = "twice.amber --set memory_latency=4,40 --route ulx3s-25f --board-set placer=heap"
    points = sweeper.run(f"{line} --board-set seed=7")["points"]
    assert [point["route"]["fmax_mhz"] for point in points] == [33.3, 33.3]
    assert sum(call.startswith("nextpnr") for call in sweeper.calls()) == 1
    assert "Time against area" in Path("sweep-1/results.html").read_text()

    sweeper.script_tools(failures={"nextpnr-ecp5": "ERROR: no room"})
    point = sweeper.run(f"{line} --board-set seed=8", status=WRONG_RESULT)["points"][0]
    assert "no room" in point["cause"]
    assert point["pareto"]


def test_results_are_not_overwritten_by_accident(sweeper):
    first, other = "twice.amber --no-area", "twice.amber --no-area --set memory_latency=5"
    for line in [first, other, first]:
        sweeper.run(line)
    assert sorted(path.name for path in Path().glob("sweep-*")) == ["sweep-1", "sweep-2"]
    before = {path: path.read_bytes() for path in Path("sweep-1").iterdir()}
    assert len(before) == 4
    assert "--force" in sweeper.run(f"{other} -o sweep-1", status=BAD_INPUT)["error"]["message"]
    assert before == {path: path.read_bytes() for path in Path("sweep-1").iterdir()}
    sweeper.run(f"{other} -o sweep-1 --force")
    assert json.loads(Path("sweep-1/results.json").read_text())["command"].endswith("--force")

    write("mine/results.csv", "precious")
    sweeper.run(f"{first} -o mine", status=BAD_INPUT)
    assert [path.read_text() for path in Path("mine").iterdir()] == ["precious"]


def test_two_sweeps_do_not_share_a_folder(sweeper):
    with sweeper.start("--no-area -o out -- sleep 600") as process:
        wait_for(lambda: "sleep" in sweeper.processes())
        error = sweeper.run("twice.amber --no-area -o out", status=BAD_INPUT)["error"]
        process.terminate()
    assert "another sweep is running" in error["message"]


def test_the_recorded_command_repeats_the_sweep(sweeper):
    name = "it's a $file.amber"
    shutil.copy("twice.amber", name)
    results = sweeper.run("--no-area --fresh --set", "memory_latency=4, 5", name)
    path = f"{Path(COMMAND).parent}:{sweeper.env['PATH']}"
    again = subprocess.run(
        results["command"], shell=True, env=sweeper.env | {"PATH": path}, capture_output=True
    )
    assert json.loads(again.stdout)["points"] == results["points"]
    assert results["format_version"] == 1
    assert results["tools"]["verilator"].startswith("Verilator")
    head = subprocess.run(["git", "-C", ROOT, "rev-parse", "HEAD"], capture_output=True, text=True)
    if (ROOT / ".git").exists():
        assert results["heddle"]["commit"] == head.stdout.strip()
        assert results["heddle"]["modified"] in (True, False)
