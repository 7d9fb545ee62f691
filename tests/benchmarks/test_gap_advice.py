"""The advice beside an unresolved gap, against seeded simulations."""

import pytest

from tests.support.simulated_gaps import World, forecasts, resolved_share

TRIALS = 1_000
WORLDS = {
    "51 claims, 3 runs, alike": World(),
    "51 claims, 3 runs, somewhat different": World(own_strengths=1.5),
    "51 claims, 3 runs, very different": World(own_strengths=4),
    "20 claims, 2 runs, somewhat different": World(20, 2, own_strengths=1.5),
    "200 claims, 5 runs, somewhat different": World(200, 5, own_strengths=1.5),
}


@pytest.mark.parametrize("name", WORLDS)
def test_forecasts_for_more_runs(name, target):
    found = forecasts(WORLDS[name], TRIALS)
    note = f"median error {found['error']:.0%}"
    target(f"{name}: forecast/actual", found["ratio"], at_least=0.9, at_most=1.1, note=note)
    note = f"blames the claims in {found['claims_are_the_limit']:.0%}"
    target(f"{name}: range covers the limit", found["covered"], at_least=0.85, note=note)


@pytest.mark.parametrize("name", [*WORLDS, "51 claims, 1 run"])
def test_how_often_a_real_gap_is_resolved(name, target):
    world = WORLDS.get(name, World(runs=1, own_strengths=1.5))
    for margins, least, most in ((0, 0, 0.09), (1, 0.4, 0.6), (1.5, 0.7, 1)):
        share = resolved_share(world, TRIALS, margins)
        target(f"{name}: resolved at {margins} margins", share, at_least=least, at_most=most)


def test_runs_that_are_good_or_bad_as_a_whole_resolve_gaps_that_are_not_real(target):
    """The interval is over claims, so it cannot see this. The manual warns of it."""
    target("runs differ as a whole: resolved at 0", resolved_share(World(mood=0.5), TRIALS, 0))
