"""The CSV files, and the page in real Chromium."""

import csv
import shutil
from pathlib import Path

from browser import open_page
from command import WRONG_RESULT

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)&amp;'\""
FORMULAS = ["=1+1", "+SUM(A1,A2)", "-2+3", "@A1", "\t=A1", " =A1", "a;=A1", '="a\n=b"']


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_the_page_shows_the_pareto_front(sweeper):
    results = sweeper.run("sum.comp twice.amber --set lanes=1,2 --set memory_latency=4,40,400")
    pairs = [(point["area"]["luts"], point["cycles"]) for point in results["points"]]
    front = [not any(b != a and b[0] <= a[0] and b[1] <= a[1] for b in pairs) for a in pairs]
    assert [point["pareto"] for point in results["points"]] == front
    assert 2 <= sum(front) < 6

    with open_page("sweep-1/results.html") as page:
        place = "(r => [r.x, r.y, r.width])(e.getBoundingClientRect())"
        dots = page.each("body > svg circle", f"[e.textContent, e.getAttribute('fill'), {place}]")
        dots.sort()
        assert [tip.splitlines() for tip, _, _ in dots] == [
            [f"#{point['point']} {point['label']}", f"{cycles:,} cycles, {luts:,} LUT4"]
            for point, (luts, cycles) in zip(results["points"], pairs, strict=True)
        ]
        assert [color == dots[front.index(True)][1] for _, color, _ in dots] == front
        for (_, _, a), (a_luts, a_cycles) in zip(dots, pairs, strict=True):
            assert a[2] > 5
            for (_, _, b), (b_luts, b_cycles) in zip(dots, pairs, strict=True):
                assert (a[0] < b[0], a[1] > b[1]) == (a_luts < b_luts, a_cycles < b_cycles)
        labels = [f"#{i + 1}" for i, on_front in enumerate(front) if on_front]
        assert page.each("body > svg .label") == labels
        assert page.each("summary") == ["sum", "twice"]
        assert results["command"] in page.evaluate("document.body.textContent")
        page.resize(400)
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        assert page.errors == []
        assert [url for url in page.requests if not url.startswith("data:")] == page.requests[:1]

    table = rows("sweep-1/results.csv")
    runs = [(point, run) for point in results["points"] for run in point["runs"]]
    assert [(row["lanes"], row["workload"], row["cycles"], row["luts"]) for row in table] == [
        (
            point["settings"]["lanes"],
            run["workload"],
            str(run["cycles"]),
            str(point["area"]["luts"]),
        )
        for point, run in runs
    ]
    assert sum(int(row["cycles"]) for row in rows("sweep-1/launches.csv")) == sum(
        run["cycles"] for _, run in runs
    )


def test_markup_and_formulas_stay_text(sweeper):
    names = [MARKUP, *FORMULAS]
    for name in names:
        shutil.copy("twice.amber", f"{name}.amber")
    files = [f"./{name}.amber" for name in names]
    points = ["--point", "lanes=1", "--point", f"{MARKUP.replace('=', ' ')}==A1"]
    results = sweeper.run("", *points, *files, status=WRONG_RESULT)
    assert [run["workload"] for run in results["points"][0]["runs"]] == names

    with open_page("sweep-1/results.html") as page:
        assert page.each("summary") == names
        assert page.each("img, script") == []
        assert "<img" in page.each("h1")[0]
        assert page.errors == []

    for name in ["results.csv", "launches.csv"]:
        path = Path("sweep-1", name)
        shown = dict.fromkeys(row["workload"].replace("'", "") for row in rows(path))
        assert list(shown) == [name.replace("'", "") for name in names]
        for delimiter in ",;":
            with path.open(newline="") as file:
                cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
            assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
