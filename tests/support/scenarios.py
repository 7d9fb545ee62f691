"""Invented scores in Argo-Bench's shape: 210 tasks in 146 scenarios, from 0 to 100."""

import numpy as np

from leaderboard.core.stats.measures import Measures, Rules

SIZES = [1] * 110 + [2] * 20 + [3] * 8 + [4] * 4 + [5] * 4
CLUSTERS = [scenario for scenario, size in enumerate(SIZES) for _ in range(size)]


def draw_scores(chance, skill, runs=1):
    """Runs × tasks, with the expected share `skill`. A scenario's tasks score nearly alike."""
    scenarios = chance.beta(0.8 * skill, 0.8 * (1 - skill), len(SIZES))
    return chance.binomial(20, scenarios[CLUSTERS], (runs, len(CLUSTERS))) * 5


def coverage(simulations, clusters=CLUSTERS):
    """The share of simulated entries whose 95% interval contains their expected score."""
    chance, covered = np.random.default_rng(0), 0
    for number in range(simulations):
        skill = (0.2, 0.4, 0.6, 0.8)[number % 4]
        scores = draw_scores(chance, skill)
        measures = Measures(scores >= 95, (scores / 100).tolist(), Rules(clusters=clusters))
        low, high = measures.scores.interval()
        covered += low <= skill <= high
    return covered / simulations
