"""A sweep with the real Yosys, which takes minutes."""

from command import report


def test_area_is_that_of_heddle_synth(sweeper):
    sweeper.env = {}
    small, large = sweeper.run("sum.comp --set lanes=1,2")["points"]
    assert small["area"]["luts"] == report("synth --config tiny.ini")["luts"]
    assert small["area"]["luts"] < large["area"]["luts"]
    assert small["pareto"]
    assert large["pareto"]
