"""Intervals and ranks on boards in Argo-Bench's shape."""

import timeit

import numpy as np

from leaderboard.core.stats import ranks
from leaderboard.core.stats.measures import Measures, Rules
from tests.support import scenarios

SIMULATIONS = 5_000


def test_clustered_intervals_cover_the_truth(target):
    note = f"{100 * scenarios.coverage(SIMULATIONS, None):.1f} without clusters"
    name = f"clustered 95% intervals that cover the truth, % of {SIMULATIONS:,}"
    target(name, 100 * scenarios.coverage(SIMULATIONS), at_least=92, note=note)


def test_ranking_by_score(target):
    chance, rules = np.random.default_rng(0), Rules(clusters=scenarios.CLUSTERS)
    drawn = [scenarios.draw_scores(chance, chance.uniform(0.2, 0.8), 3) for _ in range(1_000)]
    entries = [Measures((each >= 95).tolist(), (each / 100).tolist(), rules) for each in drawn]

    def seconds(tallies):
        return min(timeit.repeat(lambda: ranks.standings(tallies), number=1, repeat=3))

    scores, passes = seconds([e.scores for e in entries]), seconds([e.passes for e in entries])
    note = f"{scores:.2f} s and {passes:.2f} s"
    name = "ranking 1,000 entries by score against by pass rate, time"
    target(name, scores / passes, at_most=2, note=note)
