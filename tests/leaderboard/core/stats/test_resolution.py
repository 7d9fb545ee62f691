import numpy as np
import pytest

from leaderboard.core.stats import scoring
from leaderboard.core.stats.resolution import resolution
from tests.support.simulated_gaps import World, forecasts, resolved_share


def between(a, b):
    """Each side has a string of 0 and 1 for each run."""
    sides = [[list(map(int, run)) for run in side] for side in (a, b)]
    tallies = [scoring.Tally(list(map(sum, zip(*s, strict=True))), len(s)) for s in sides]
    return resolution(scoring.difference(*tallies), *sides)


def test_steady_systems_with_different_strengths_gain_nothing_from_more_runs():
    found = between(["1" * 10 + "0" * 40] * 3, ["0" * 40 + "1" * 10] * 3)
    assert found.margin == pytest.approx(1.96 * 20**0.5 / 50, abs=0.01)
    assert found.with_twice_the_runs == pytest.approx(found.margin, abs=0.01)
    assert "the claims are the limit" in found.advice()


def test_one_run_says_what_cannot_be_known():
    a, b = "1" * 10 + "0" * 40, "0" * 40 + "1" * 10
    found = between([a], [b])
    assert (found.with_twice_the_runs, found.with_endless_runs) == (None, None)
    assert found.advice("task").startswith("With 50 tasks and these runs, a gap must be about 18 ")
    assert "With one run each" in found.advice()
    assert "cannot be known" in found.advice()
    assert "With one run on one side" in between([a], [b, a]).advice()


def test_the_margin_is_never_less_than_the_six_claims_that_must_differ():
    for gained in (0, 5):
        found = between(["1" * gained + "0" * (50 - gained)] * 2, ["0" * 50] * 2)
        assert (found.margin, found.with_endless_runs) == (0.12, (0.12, 0.12))
        assert "6 whole claims of these 50 are about 12 points" in found.advice()
        assert "more will not help" in found.advice()
    assert "With only 5 claims, no gap can be resolved" in between(["11111"], ["00000"]).advice()


def test_a_cluster_of_copies_is_worth_no_more_than_one_of_them():
    a, b = np.random.default_rng(0).integers(0, 5, (2, 3, 30))

    def advised(copies, clusters):
        sides = [np.repeat(side, copies, axis=1) for side in (a, b)]
        gap = scoring.difference(*(scoring.Tally.of_runs(s.tolist(), 4, clusters) for s in sides))
        found = resolution(gap, *(side / 4 for side in sides), clusters)
        return found.units, found.margin, found.with_twice_the_runs, *found.with_endless_runs

    assert advised(4, [at // 4 for at in range(120)]) == pytest.approx(advised(1, None))


@pytest.mark.parametrize(("own_strengths", "is_limited"), [(0, 0), (4, 1)])
def test_forecasts_come_true_in_simulation(own_strengths, is_limited):
    found = forecasts(World(own_strengths=own_strengths), trials=100)
    assert found["ratio"] == pytest.approx(1, abs=0.1)
    assert found["covered"] >= 0.85
    assert found["claims_are_the_limit"] == pytest.approx(is_limited, abs=0.05)


def test_a_real_gap_of_the_advised_size_is_resolved_half_of_the_time():
    world = World(own_strengths=1.5)
    assert resolved_share(world, 200, margins=1) == pytest.approx(0.5, abs=0.1)
    assert resolved_share(world, 200, margins=1.5) >= 0.75
