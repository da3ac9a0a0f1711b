"""How a config is chosen and shown, and what happens to machine code that is for another."""

from pathlib import Path

from command import EXAMPLES, ROOT, glsl, heddle, printed, refused, report, write

SMALL_WARPS = "--set lanes=4 --set subgroup_size=8"
OUT = "layout(binding = 0) buffer Out { uint words[]; };"


def test_set_wins_over_the_environment_which_wins_over_the_file():
    write("mine.ini", "lanes = 2\nwarps = 8\ncache_ways = 4\npass.simplify = 0\n")
    environment = {"HEDDLE_CONFIG": "mine.ini", "HEDDLE_SET": "warps=16, cache_ways=8 cores=2"}
    info = report("info --set cache_ways=1", env=environment)
    keys = "lanes", "pass.simplify", "warps", "cores", "cache_ways"
    assert [info[key] for key in keys] == [2, 0, 16, 2, 1]


def test_rules_between_keys_apply_to_the_final_values():
    assert report("info --set lanes=4", env={"HEDDLE_SET": "subgroup_size=8"})["lanes"] == 4


def test_a_bad_config_is_refused_before_any_build():
    run = f"run {EXAMPLES}/mandelbrot.amber --device rtl"
    cache = {"HEDDLE_CACHE": str(Path("cache").resolve())}
    refused(run, "--set", "lnaes=4", says="did you mean lanes?", env=cache)
    refused(run, "--set", "subgroup_size=8", says="at least twice lanes", env=cache)
    refused(run, says="HEDDLE_SET: warps must be", env=cache | {"HEDDLE_SET": "lanes=4,warps=5"})


def test_info_and_the_manual_list_every_key():
    lines = heddle("info").stdout.splitlines()
    manual = (ROOT / "docs/simulation.md").read_text()
    for name, key in report("info")["keys"].items():
        assert any(line.startswith(name + " ") and key["range"] in line for line in lines)
        assert name.startswith("pass.") or f"`{name}`" in manual


def test_the_limits_follow_the_subgroup_size():
    info = report("info " + SMALL_WARPS)
    assert (info["subgroup_size"], info["max_workgroup_invocations"]) == (8, 256)


def test_machine_code_runs_only_with_its_own_subgroup_size():
    write("a.comp", glsl(OUT, "words[i] = i;", 40))
    heddle(f"compile a.comp -o small.hbin {SMALL_WARPS}")
    heddle("disasm small.hbin -o small.hasm")
    heddle("compile a.comp -o large.hasm")
    for small in "small.hbin", "small.hasm":
        run = f"run {small} --buffer words=zeros:40"
        assert printed("words", f"{run} {SMALL_WARPS}") == list(range(40))
        refused(run, says="needs subgroup_size = 8")
    refused(f"run large.hasm --buffer words=zeros:40 {SMALL_WARPS}", says="subgroup_size = 32")


def test_assembly_takes_only_a_real_subgroup_size():
    write("a.hasm", ".subgroup_size 12\nend\n")
    refused("asm a.hasm", says=["a.hasm:1", "8, 16 or 32"])


def test_a_pass_that_is_off_does_not_run():
    write("a.comp", glsl(OUT, "words[i] = i / 7;"))
    line = "compile a.comp --print-after divide_by_constants"
    assert "after divide_by_constants" in heddle(line).stderr
    assert heddle(line, "--set", "pass.divide_by_constants=0").stderr == ""
