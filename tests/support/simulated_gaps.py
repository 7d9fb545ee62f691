"""Invented pairs of systems whose true chance on each claim is known, to check advice against."""

from dataclasses import dataclass

import numpy as np

from leaderboard.core.stats import scoring
from leaderboard.core.stats.resolution import resolution


@dataclass(frozen=True)
class World:
    """Spreads are in log odds. With the defaults, about 45% of claims vary between three runs."""

    claims: int = 51
    runs: int = 3
    own_strengths: float = 0  # how far a system's chance on a claim is its own
    difficulty: float = 2
    mood: float = 0  # how far a whole run is better or worse than the next

    def odds(self, random, claims=None):
        shared = random.normal(0, self.difficulty, claims or self.claims)
        return shared + random.normal(0, self.own_strengths, (2, len(shared)))

    def compared(self, random, odds, runs):
        """The product's own gap between new runs of two systems, and its advice."""
        moods = random.normal(0, self.mood, (2, runs, 1))
        a, b = random.random((2, runs, self.claims)) < chance(odds[:, None] + moods)
        gap = scoring.difference(*(scoring.Tally(s.sum(axis=0).tolist(), runs) for s in (a, b)))
        return gap, resolution(gap, a, b)


def chance(odds):
    return 1 / (1 + np.exp(-odds))


def forecasts(world, trials):
    """How the advice compares with what more runs of the same systems then give."""
    random = np.random.default_rng(0)
    rows = []
    for _ in range(trials):
        odds = world.odds(random)
        _, advice = world.compared(random, odds, world.runs)
        doubled, _ = world.compared(random, odds, 2 * world.runs)
        endless = 1.96 * np.subtract(*chance(odds)).std() / world.claims**0.5
        low, high = advice.with_endless_runs
        actual = (doubled.ci95[1] - doubled.ci95[0]) / 2
        rows.append(
            (
                advice.with_twice_the_runs / actual,
                low <= endless <= high,
                advice.claims_are_the_limit,
            )
        )
    ratios, covered, limited = np.array(rows).T
    return {
        "ratio": np.median(ratios),
        "error": np.median(abs(ratios - 1)),
        "covered": covered.mean(),
        "claims_are_the_limit": limited.mean(),
    }


def resolved_share(world, trials, margins):
    """How often a real gap of so many times the advised margin is resolved."""
    random = np.random.default_rng(1)
    advised = [world.compared(random, world.odds(random), world.runs)[1].margin for _ in range(25)]
    many, shifts = world.odds(random, 5_000)[0], np.linspace(0, 8, 41)
    gains = [chance(many + shift / 2).mean() - chance(many - shift / 2).mean() for shift in shifts]
    apart = np.interp(margins * np.median(advised), gains, shifts) * np.array([[0.5], [-0.5]])
    gaps = [
        world.compared(random, world.odds(random) + apart, world.runs)[0] for _ in range(trials)
    ]
    return np.mean([gap.resolved for gap in gaps])
