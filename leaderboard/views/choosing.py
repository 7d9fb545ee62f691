"""The entries that a reader has chosen to see side by side, with `?entry=`."""

from dataclasses import dataclass

from django.http import QueryDict

from leaderboard.display.names import distinct_names
from leaderboard.models import Score
from leaderboard.plots.drawing import MOST_SERIES, Series, series_of

USUAL_CHOICE = 8


@dataclass(frozen=True)
class Choice:
    """For leaderboard/parts/chooser.html."""

    series: list[Series]
    options: list[tuple[Score, str, bool]]  # with its name, and whether it is shown
    is_explicit: bool
    warning: str
    most: int = MOST_SERIES

    @property
    def scores(self) -> list[Score]:
        return [each.score for each in self.series]


def choose(scores: list[Score], query: QueryDict) -> Choice:
    """The entries that the URL asks for, in rank order. The default is the top entries."""
    asked = set(query.getlist("entry"))
    found = [score for score in scores if score.entry.slug in asked]
    shown = found[:MOST_SERIES] or scores[:USUAL_CHOICE]
    warning = ""
    if len(found) > MOST_SERIES:
        warning = f"Only {MOST_SERIES} entries fit side by side, so the best ranked are shown."
    elif missing := len(asked) - len(found):
        warning = f"This board does not have {missing} of the entries that the URL asks for."
    names = distinct_names([score.entry for score in scores])
    options = [(score, name, score in shown) for score, name in zip(scores, names, strict=True)]
    return Choice(series_of(shown), options, bool(found), warning)
