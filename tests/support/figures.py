"""A board as plain values."""

from django.forms.models import model_to_dict

from leaderboard.boards import listed_scores
from leaderboard.models import Score


def board_figures(board):
    """All that a board shows, to compare one board with another."""
    shown = ("slug", "system_name", "version", "model", "effort", "environment_mode", "track")
    shown += ("notes", "date", "total_cost", "has_prompt", "has_trajectories", "by_maintainers")
    claim_set = board.claim_set
    rows = [
        model_to_dict(score, exclude=["id", "board", "entry"]) | model_to_dict(score.entry, shown)
        for basis in Score.Basis
        for score in listed_scores(board, basis)
    ]
    frozen = (claim_set.version, claim_set.digest, claim_set.strata, claim_set.tags)
    return board.judge.name, frozen, rows
