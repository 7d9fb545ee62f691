"""A registration's figures, checked against the stored scores. So the result follows rulings."""

from leaderboard.boards import listed_scores
from leaderboard.core.stats.predictions import Check
from leaderboard.models import Registration, Score


def rival_of(registration: Registration, score: Score) -> Score | None:
    """The entry that it was expected to beat, if that is on the same board now."""
    if not registration.better_than:
        return None
    listed = listed_scores(score.board, Score.Basis(score.basis))
    return listed.filter(entry__slug=registration.better_than).select_related("entry").first()


def checks_of(score: Score) -> list[Check]:
    if (registration := score.entry.registration) is None:
        return []
    rival = rival_of(registration, score)
    return registration.recorded().checked(score.tallies, rival.tallies if rival else None)
