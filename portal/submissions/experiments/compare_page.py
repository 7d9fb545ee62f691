"""The compare page, for a person's own work too. It never passes through the cache of pages."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from django.contrib.auth.decorators import login_required
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from judging.core.errors import Conflict
from leaderboard.access import Viewer
from leaderboard.boards import released_boards
from leaderboard.display.board_context import NoBoardYet, Scene
from leaderboard.display.names import distinct_names, words_for
from leaderboard.display.parameters import with_query
from leaderboard.display.short_names import short_names
from leaderboard.models import Entry, Score
from leaderboard.views.choosing import offer
from leaderboard.views.comparing import comparison
from portal.submissions.experiments import own_work, pairs

_OPTION_WIDTH = 60


@dataclass(frozen=True)
class _OwnScene(Scene):
    """Its links lead to the team's own pages, and never name a self-reported judge in public."""

    unpublished: dict[str, Entry] = field(default_factory=dict)  # by slug

    def url(self, route: str, *arguments: str, **query: object) -> str:
        if route in ("entry", "cells") and (entry := self.unpublished.get(arguments[0])):
            page = with_query(
                reverse(entry.kind, args=[entry.pk]), {"judge": self.board.judge.name}
            )
            return page + "".join(f"#claim-{quote(code, safe='')}" for code in arguments[1:])
        same_claims = (b for b in self.boards if b.claim_set_id == self.board.claim_set_id)
        board = self.board if self.board.pk else next(same_claims, self.boards[0])
        public = Scene(self.viewer, self.benchmark, self.boards, board, self.basis)
        return public.url(route, *arguments, **query)


@login_required
@require_safe
@never_cache
def compare(request: HttpRequest, slug: str) -> HttpResponse:
    """`?a=` defaults to the newest work, and `?b=` to the baseline or the work before `a`."""
    viewer = Viewer(request.user)
    benchmark = viewer.benchmark_or_404(slug)
    own = own_work.own_entries(viewer, Q(benchmark=benchmark))
    chosen = {
        side: pairs.find(viewer, benchmark, given)
        for side in "ab"
        if (given := request.GET.get(side))
    }
    try:
        main = Scene.asked_for(viewer, benchmark, QueryDict())
    except NoBoardYet:
        return render(request, "leaderboard/no_board.html", {"benchmark": benchmark})
    offered = offer(main, request.GET, [])
    others = [score.entry for score in offered.scores] + list(chosen.values())
    entries = list(dict.fromkeys(own + others))
    a = chosen.get("a") or next((entry for entry in entries if entry != chosen.get("b")), None)
    b = chosen.get("b") or (a and _usual_rival(viewer, a, own, entries))
    names = dict(zip(entries, distinct_names(entries), strict=True))
    labels = short_names(list(names.values()), _OPTION_WIDTH)
    values = {entry: str(entry.pk) if viewer.owns(entry) else entry.slug for entry in entries}
    context: dict[str, Any] = {
        "benchmark": benchmark,
        "tab": "compare",
        "words": words_for(benchmark),
        "offer": offered,
        "board": main.board,
        "options": [
            (f"Your {entry.kind}s" if viewer.owns(entry) else "Published", values[entry], label)
            for entry, label in sorted(
                zip(entries, labels, strict=True),
                key=lambda named: (not viewer.owns(named[0]), named[0].kind),
            )
        ],
    }
    if a and b:
        context["sides"] = {"a": values[a], "b": values[b]}
        try:
            pair = pairs.pair_of(viewer, a, b, request.GET)
        except Conflict as conflict:
            context["obstacle"] = str(conflict)
        else:
            unpublished = {entry.slug: entry for entry in (a, b) if not entry.is_published}
            boards, basis = released_boards(benchmark), Score.Basis.REVIEWED
            scene = _OwnScene(
                viewer, benchmark, boards, pair.a.board, basis, unpublished=unpublished
            )
            context |= comparison(request, scene, pair.a, pair.b)
            context |= {"scene": scene, "boards": pair.boards}
            context |= {"a_name": names[a], "b_name": names[b]}
    return render(request, "experiments/compare.html", context)


def _usual_rival(viewer: Viewer, a: Entry, own: list[Entry], entries: list[Entry]) -> Entry | None:
    baseline = own_work.baseline_of(viewer, a.benchmark, a.team_id)
    earlier = (entry for entry in own if entry.created_at < a.created_at)
    return next((entry for entry in (baseline, *earlier, *entries) if entry not in (None, a)), None)
