"""What the tests of `heddle profile` share."""

import json
from collections import Counter
from pathlib import Path

from command import COMMAND, heddle

HERE = Path(__file__).parent
FRAME = Path(COMMAND).parent / "tests/profile/frame"
OF_THE_BUS = {"bus_reads", "bus_writes", "descriptor_misses"}
PLANTED = [
    HERE / "planted.comp",
    "--groups=4",
    "--buffer=source=random:16384",
    "--buffer=result=zeros:1024",
]


def profile(line, *more, **options):
    """The JSON of a profile, whose parts must add up to what the hardware counted."""
    done = heddle(f"profile --json {line}", *more, **options)
    assert "add up" not in done.stderr
    found = json.loads(done.stdout)
    check_sums(found)
    return found


def summed(parts):
    return sum((Counter(part["counters"]) for part in parts), Counter())


def check_sums(found):
    counters = +Counter(found["counters"])
    uses = [name for name in counters if name.startswith(("issued_", "stall_"))]
    assert found["total"] == sum(counters[name] for name in uses) > 0
    assert summed(found["work"]) == counters
    unit = "cycles" if "cycles" in found else "instructions"
    assert sum(sum(work["runs"]) for work in found["work"]) == found[unit]
    if found["device"].startswith("serial:"):
        return
    for work in found["work"]:
        assert sum(share["total"] for share in work["programs"]) == work["total"]
    for program in found["programs"]:
        for parts in program["lines"], program["instructions"]:
            assert summed([*parts, program["rest"]]) == Counter(program["counters"])
    by_program = summed(found["programs"])
    for name in set(counters) - OF_THE_BUS if unit == "cycles" else [*uses, "active_lanes"]:
        assert by_program[name] == counters[name], name


def lines(found):
    return [line for program in found["programs"] for line in program["lines"]]


def line_with(found, text):
    (line,) = (line for line in lines(found) if text in line.get("source", ""))
    return line


def findings(found):
    """Each kind, with the comment on its line."""
    return sorted(
        (finding["kind"], line["source"].partition("// ")[2])
        for line in lines(found)
        for finding in line["findings"]
    )


def expect_planted_faults(found):
    kinds = ["bank conflict", "divergent branch", "uncoalesced"]
    assert findings(found) == [(kind, kind) for kind in kinds]


def read_timeline(path):
    """The slices by track. Perfetto requires those of a track to nest."""
    events = json.loads(Path(path).read_text())["traceEvents"]
    named = {(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name"}
    tracks = {}
    for event in events:
        if event["ph"] == "X":
            tracks.setdefault((event["pid"], event["tid"]), []).append(event)
    assert set(tracks) <= named
    for track in tracks.values():
        ends = []
        for event in sorted(track, key=lambda event: (event["ts"], -event["dur"])):
            while ends and ends[-1] <= event["ts"]:
                ends.pop()
            assert event["dur"] > 0
            assert not ends or event["ts"] + event["dur"] <= ends[-1]
            assert len(ends) <= (event["cat"] == "wait")
            ends.append(event["ts"] + event["dur"])
    return [event for track in tracks.values() for event in track]
