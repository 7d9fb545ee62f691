"""Which claims the other published entries of a board solve."""

import numpy as np
from django.db.models import QuerySet

from leaderboard.core.stats.next_fixes import Rivals
from leaderboard.models import Score


def rivals_among(scores: QuerySet[Score], codes: list[str]) -> Rivals:
    """Only published entries count. `codes` are the ids of the board's claims, in order."""
    listed = scores.filter(basis=Score.Basis.REVIEWED, is_listed=True)
    solving, entries = np.zeros(len(codes), dtype=np.int64), 0
    for counts, recalls, scale in listed.values_list("counts", "run_recalls", "scale").iterator(
        100
    ):
        solving += 2 * np.array(counts) > len(recalls) * scale
        entries += 1
    return Rivals(entries, dict(zip(codes, solving.tolist(), strict=True)))
