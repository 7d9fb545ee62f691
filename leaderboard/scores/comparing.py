"""The gaps between two stored scores of one board."""

from leaderboard.core.stats import scoring
from leaderboard.core.stats.scoring import Difference
from leaderboard.models import Score


def gaps_between(a: Score, b: Score) -> dict[str, Difference | None]:
    """`a` minus `b`, by the API's name of each figure. None where either lacks the figure."""
    ours, theirs = a.tallies, b.tallies
    gaps: dict[str, Difference | None]
    gaps = dict.fromkeys(("mean_recall", "pass_all", "pass_any", "mean_score"))
    if (one := ours["mean_recall"]) and (two := theirs["mean_recall"]):
        gaps |= scoring.comparison(one, two)
    if (one := ours.get("mean_score")) and (two := theirs.get("mean_score")):
        gaps["mean_score"] = scoring.difference(one, two)
    return gaps
