"""Drawing one score on a page, with no script. Needs css/board.css."""

from typing import Any

from django import template

from leaderboard import strata
from leaderboard.access import Viewer
from leaderboard.models import Score
from leaderboard.wording import words_for

register = template.Library()


@register.inclusion_tag("leaderboard/parts/score_figures.html")
def score_figures(score: Score, viewer: Viewer) -> dict[str, Any]:
    """Its three kinds of noise, run variance among them, and its recall in each stratum."""
    claim_set = score.board.claim_set
    return {
        "score": score,
        "runs": len(score.run_recalls),
        "words": words_for(claim_set.benchmark),
        "dimensions": strata.dimensions(claim_set, [score], viewer),
        "small_group": strata.SMALL_GROUP,
    }
