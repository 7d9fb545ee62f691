"""Keeping a rater from seeing a cell's votes and ratings by accident, before they rate it."""

from django.http import HttpRequest

from judging.calibration import Cell
from judging.models import Benchmark
from leaderboard.access import Viewer
from portal.calibration.views.rating import cells_to_rate


def hidden_cells(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> set[Cell]:
    """Any staff member is offered every sample, so one who will not rate can choose to look."""
    if request.GET.get("unhide"):
        return set()
    waiting = cells_to_rate(viewer, benchmark).filter(is_labelled=False)
    return set(waiting.values_list("book", "claim"))
