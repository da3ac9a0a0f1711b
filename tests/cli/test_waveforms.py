"""`heddle run --wave`, read back with GTKWave's fst2vcd."""

import json
import subprocess
from pathlib import Path

from command import WRONG_RESULT, glsl, heddle, report, write
from interrupting import PRINTS_AND_RUNS_ON, interrupt, start

SMALL = "--set lanes=2 --set warps=4 --set texture=0 --set graphics=0"
RUN = f"run a.comp --buffer v=zeros:64 --device rtl {SMALL}"
DECLARATIONS = "layout(binding = 0) volatile buffer B { uint v[]; };"


def signals_by_cycle(path, *names):
    """Each cycle's values of the signals whose full names end like these."""
    text = subprocess.run(["fst2vcd", path], check=True, capture_output=True, text=True).stdout
    assert "1ns" in text.split("$timescale")[1].split("$end")[0]
    scopes, codes, now, cycles = [], {}, {}, {}
    for words in map(str.split, text.splitlines()):
        if words[:1] == ["$scope"]:
            scopes.append(words[2])
        elif words[:1] == ["$upscope"]:
            scopes.pop()
        elif words[:1] == ["$var"]:
            full = ".".join([*scopes, words[4]])
            codes |= {name: words[3] for name in names if full.endswith(name)}
        elif words and words[0][0] == "#" and words[0].endswith("5"):
            cycles[int(words[0][1:]) // 10] = [int(now[codes[name]], 2) for name in names]
        elif words and words[0][0] in "01":
            now[words[0][1:]] = words[0][0]
        elif words and words[0][0] == "b":
            now[words[1]] = words[0][1:]
    return cycles


def test_the_range_holds_what_the_trace_says_was_issued():
    write("a.comp", glsl(DECLARATIONS, "for (uint k = 0; k < v[63] + 9; k++) v[i] += k;", 32))
    whole = report(f"{RUN} --wave w.fst")
    first, last = whole["span"][0] + 100, whole["span"][1] - 100
    assert report(f"{RUN} --wave w.fst --trace t.jsonl --cycles {first}:{last}") == whole
    steps = map(json.loads, Path("t.jsonl").read_text().splitlines())
    cycles = signals_by_cycle("w.fst", "trace_issue_o[0]", "shader_core.issued.pc")
    assert list(cycles) == list(range(first, last + 1))
    issues = [(cycle, pc) for cycle, (issuing, pc) in cycles.items() if issuing]
    assert issues == [(step["time"], step["pc"]) for step in steps] != []
    assert "misses the shaders" in heddle(f"{RUN} --wave w.fst --cycles 0:9").stderr


def test_a_run_that_is_stopped_leaves_a_whole_file():
    write("a.comp", glsl(DECLARATIONS, "while (v[0] == 0) v[1]++;"))
    heddle(f"{RUN} --wave w.fst --max-cycles 500", status=WRONG_RESULT)
    assert list(signals_by_cycle("w.fst", "busy_o")) == list(range(501))
    assert sorted(path.name for path in Path().iterdir()) == ["a.comp", "w.fst"]


def test_an_interrupt_between_submits_leaves_a_whole_file():
    checks = "REPEAT 100000\nEXPECT b EQ_BUFFER c\nEND\nRUN p 2 1 1"
    script = PRINTS_AND_RUNS_ON.replace("RUN p 2 1 1", checks).replace("SIZE 1 ", "SIZE 4096 ")
    write(
        "a.amber",
        script.replace("PIPELINE", "BUFFER c DATA_TYPE uint32 SIZE 4096 FILL 0\nPIPELINE"),
    )
    with start(f"run a.amber --device rtl {SMALL} --wave w.fst") as process:
        process.stdout.readline()
        interrupt(process)
    assert signals_by_cycle("w.fst", "busy_o")
    assert sorted(path.name for path in Path().iterdir()) == ["a.amber", "w.fst"]
