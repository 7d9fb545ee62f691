"""The words beside an unresolved gap between two scores, for `parts/resolution.html`."""

from leaderboard.core.stats.resolution import resolution
from leaderboard.core.stats.scoring import Difference
from leaderboard.display.names import Words
from leaderboard.models import Score


def gap_advice(gap: Difference, a: Score, b: Score, words: Words) -> str:
    """Empty if the gap is resolved. It names no claim, so a sealed benchmark can show it."""
    if gap.resolved:
        return ""
    ours, theirs = ((score.by_score and score.shares) or score.passed for score in (a, b))
    found = resolution(gap, ours, theirs, a.clusters)
    return found.advice(words.unit)
