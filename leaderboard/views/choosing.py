"""The entries that a reader has chosen to see side by side, with `?entry=`."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q
from django.http import QueryDict

from leaderboard.display.board_context import Scene
from leaderboard.display.filters import searched
from leaderboard.display.names import distinct_names
from leaderboard.models import Score
from leaderboard.models.boards import BULKY
from leaderboard.plots.drawing import MOST_SERIES, Series, series_of

USUAL_CHOICE = 8
MOST_OFFERED = 100


@dataclass(frozen=True)
class Choice:
    """For leaderboard/parts/chooser.html."""

    series: list[Series]
    options: list[tuple[Score, str, bool]]  # with its name, and whether it is ticked
    is_explicit: bool
    warning: str
    most: int = MOST_SERIES

    @property
    def scores(self) -> list[Score]:
        return [each.score for each in self.series]


@dataclass(frozen=True)
class Offer:
    """The entries that a picker lists. For leaderboard/parts/find_entry.html."""

    scores: list[Score]  # in rank order; counts and letters load on first use
    words: str
    matches: int
    is_partial: bool
    most: int = MOST_OFFERED


def offer(scene: Scene, query: QueryDict, slugs: Iterable[str]) -> Offer:
    """The entries with these slugs, the top entries, and the best matches of `?find=`."""
    words = query.get("find", "")
    matching = searched(scene.scores, words)
    listed = scene.scores.filter(
        Q(entry__slug__in=slugs)
        | Q(pk__in=scene.scores.values("pk")[:USUAL_CHOICE])
        | Q(pk__in=matching.values("pk")[:MOST_OFFERED])
    )
    matches = matching.count() if words else scene.board.entry_count
    is_partial = bool(words) or matches > MOST_OFFERED
    return Offer(list(listed.defer(*BULKY)), words, matches, is_partial)


def choose(scores: list[Score], query: QueryDict) -> Choice:
    """The entries that the URL asks for, in rank order. The default is the top entries."""
    asked = set(query.getlist("entry"))
    found = [score for score in scores if score.entry.slug in asked]
    shown = found[:MOST_SERIES] or scores[:USUAL_CHOICE]
    warning = ""
    if len(found) > MOST_SERIES:
        warning = f"Only {MOST_SERIES} entries fit side by side, so the best ranked are shown."
    elif missing := len(asked) - len(found):
        warning = f"This board does not have {missing} of the chosen entries."
    names = distinct_names([score.entry for score in scores])
    # A search keeps the ticks that were sent with it, even if there were none.
    ticked = shown if found or not query.get("find") else []
    options = [(score, name, score in ticked) for score, name in zip(scores, names, strict=True)]
    # The list scrolls, so a tick further down could not be seen.
    options.sort(key=lambda option: not option[2])
    return Choice(series_of(shown), options, bool(found), warning)
