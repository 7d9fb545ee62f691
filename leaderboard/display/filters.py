"""Searching, filtering and sorting a board, for its page, its downloads and the API."""

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce, Lower
from django.http import QueryDict

from judging.core.errors import InputError
from leaderboard.display.search import containing
from leaderboard.models import Score

FILTERS = {
    "model": "entry__model",
    "environment": "entry__environment_mode",
    "track": "entry__track",
}
ORDERS: dict[str, F | Lower | Coalesce] = {
    "rank": F("ahead"),
    "system": Lower("entry__system_name"),
    "model": Lower("entry__model"),
    "mean_recall": Coalesce("pass_rate", "mean_recall"),
    "mean_score": F("mean_score"),
    "pass_all": F("pass_all"),
    "pass_any": F("pass_any"),
    "trap_rate": F("trap_rate"),
    "cost": F("entry__total_cost"),
    "date": F("entry__date"),
}
_SEARCHED = ("system_name", "version", "model", "slug", "submitted_by")
_MOST_WORDS = 12


def searched(scores: QuerySet[Score], words: str) -> QuerySet[Score]:
    for word in words.split()[:_MOST_WORDS]:
        anywhere = [containing(f"entry__{field}", word) for field in _SEARCHED]
        scores = scores.filter(Q(*anywhere, _connector=Q.OR))
    return scores


def narrowed(scores: QuerySet[Score], query: QueryDict) -> QuerySet[Score]:
    """Apply `?q=`, the filters and `?sort=`. Entries keep their rank on the whole board."""
    scores = searched(scores, query.get("q", ""))
    scores = scores.filter(
        **{field: query[key] for key, field in FILTERS.items() if query.get(key)}
    )
    sort = query.get("sort", "")
    if not sort:
        return scores
    key = ORDERS.get(sort.removeprefix("-"))
    if key is None:
        raise InputError(f"Use one of {', '.join(ORDERS)}; a leading - reverses it.", place="sort")
    order = key.desc(nulls_last=True) if sort.startswith("-") else key.asc(nulls_last=True)
    return scores.order_by(order, *scores.query.order_by)


def is_filtered(query: QueryDict) -> bool:
    return any(query.get(key) for key in ("q", *FILTERS))
