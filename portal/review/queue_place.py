"""A cell's place in one reviewer's queue.

Deriving a long queue takes a second or more. So while a reviewer moves from cell to cell, its
order is kept for a minute, and only the cells that were ruled on meanwhile are taken out.
"""

from dataclasses import dataclass
from hashlib import sha256

from django.core.cache import caches
from django.db.models import Max

from judging.models import Ruling, Verdict
from leaderboard.access import Viewer
from portal.review.queue import Filters, Reason, id_after, queued

_KEPT_SECONDS = 60

# The reasons of each queued cell, by its verdict's id, in the queue's order.
_Order = dict[int, list[Reason]]


@dataclass(frozen=True)
class Place:
    reasons: list[Reason]
    # After the last cell comes the first. None if no other cell is queued.
    next_id: int | None
    waiting: int


def place_of(verdict: Verdict, viewer: Viewer, filters: Filters, *, moving_on: bool) -> Place:
    """Unless the reviewer is `moving_on` through the queue, it is derived again."""
    benchmark = verdict.claim.benchmark
    whose = f"{benchmark.pk} {viewer.user and viewer.user.pk} {filters!r}"
    key = f"queue:{sha256(whose.encode()).hexdigest()}"
    if moving_on and (kept := caches["pages"].get(key)):
        order, last_ruling = kept
        newer = Ruling.objects.filter(pk__gt=last_ruling, verdict__book__benchmark=benchmark)
        for ruled in newer.values_list("verdict", flat=True):
            order.pop(ruled, None)
        # Before saying that the queue is empty, look for new cells.
        if verdict.pk in order and len(order) > 1:
            return _place(order, verdict)
    last_ruling = Ruling.objects.aggregate(last=Max("pk", default=0))["last"]
    order = {item.verdict_id: item.reasons for item in queued(benchmark, viewer, filters)}
    caches["pages"].set(key, (order, last_ruling), _KEPT_SECONDS)
    return _place(order, verdict)


def _place(order: _Order, verdict: Verdict) -> Place:
    return Place(order.get(verdict.pk, []), id_after(list(order), verdict.pk), len(order))
