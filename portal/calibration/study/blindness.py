"""Keeping a rater from seeing a cell's votes and ratings by accident, while their rating is due."""

from django.db.models import Q
from django.http import HttpRequest

from judging.calibration import Cell
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.models import RecallRound
from portal.calibration.views.rating import cells_to_rate


def hidden_cells(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> set[Cell]:
    """Any staff member is offered every sample, so one who will not rate can choose to look."""
    if request.GET.get("unhide"):
        return set()
    # Until a round is published, a rater could still change a rating to suit the judges.
    is_open = Q(sample__recall_rounds__state=RecallRound.State.OPEN)
    waiting = cells_to_rate(viewer, benchmark).filter(Q(is_labelled=False) | is_open)
    return set(waiting.values_list("book", "claim"))
