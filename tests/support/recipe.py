"""The scoring protocol as plain loops, to hold the fast code to."""

import random
from fractions import Fraction
from functools import cache


@cache
def draws(claims):
    chance = random.Random(0)
    return [[chance.randrange(claims) for _ in range(claims)] for _ in range(10_000)]


def interval(counts, runs):
    totals = sorted(sum([counts[index] for index in draw]) for draw in draws(len(counts)))
    cells = len(counts) * runs
    return totals[250] / cells, totals[9749] / cells


def standings(tallies):
    """For each tally, how many others are ahead, resolved better and resolved worse."""
    means = [Fraction(sum(tally.counts), tally.cells) for tally in tallies]
    found = []
    for a, mean in zip(tallies, means, strict=True):
        by_claim = [
            [x * b.runs - y * a.runs for x, y in zip(a.counts, b.counts, strict=True)]
            for b in tallies
        ]
        gaps = [interval(each, 1) for each in by_claim if sum(map(bool, each)) >= 6]
        better, worse = sum(high < 0 for _, high in gaps), sum(low > 0 for low, _ in gaps)
        found.append((sum(other > mean for other in means), better, worse))
    return found
