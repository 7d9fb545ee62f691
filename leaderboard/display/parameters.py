"""The query parameters that each public page reads. The others are dropped before its view runs.

So `?x=1` gets the same cached page as no query, and no link on that page can carry the `x`.
"""

from urllib.parse import urlencode

from django.http import HttpRequest, QueryDict

from leaderboard.display.filters import FILTERS

_BOARD = ("judge", "version", "scores")
_ROWS = (*_BOARD, "q", *FILTERS, "sort")
# By route name. A route that is not listed keeps its whole query.
PARAMETERS: dict[str, tuple[str, ...]] = {
    "home": ("page",),
    "board": (*_ROWS, "page"),
    "board_csv": _ROWS,
    "board_json": _ROWS,
    "plots": (*_BOARD, "entry", "find"),
    "claims": (*_BOARD, "entry", "find", "page"),
    "claim": (*_BOARD, "page"),
    "compare": (*_BOARD, "a", "b", "find", "page"),
    "compare_judges": (*_BOARD, "a", "b", "cells", "entries_page", "page"),
    "about": _BOARD,
    "book": ("cell", "view"),
    "entry": (*_BOARD, "cells", "page"),
    "badge": _BOARD,
    "prompt": _BOARD,
    "cells": _BOARD,
    "versions": ("page",),
    "judges": (),
    "judge": (),
    "api_leaderboard": (*_ROWS, "page", "page_size"),
    "api_entry": _BOARD,
    "api_compare": (*_BOARD, "a", "b"),
    "api_schema": (),
}
_REPEATABLE = {"entry"}


def drop_unused(request: HttpRequest) -> None:
    """Also puts the rest in a fixed order, without empty and overridden values."""
    route = request.resolver_match.view_name if request.resolver_match else ""
    if route not in PARAMETERS or not request.META.get("QUERY_STRING"):
        return
    kept: list[tuple[str, str]] = []
    for name in PARAMETERS[route]:
        given = request.GET.getlist(name)
        values = sorted(set(given)) if name in _REPEATABLE else given[-1:]
        kept += [(name, value) for value in values if value]
    request.META["QUERY_STRING"] = urlencode(kept)
    request.GET = QueryDict(request.META["QUERY_STRING"])
