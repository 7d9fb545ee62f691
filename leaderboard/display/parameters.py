"""The query parameters that each public page reads. The others are dropped before its view runs.

So `?x=1` gets the same cached page as no query, and no link on that page can carry the `x`.
The same table says which parameters a link from one public page to another keeps.
"""

from collections.abc import Mapping
from urllib.parse import urlencode

from django.http import HttpRequest, QueryDict

from leaderboard.display.filters import FILTERS

_BOARD = ("judge", "version", "scores")
_ROWS = (*_BOARD, "q", *FILTERS, "sort")
_TABLES = (*_BOARD, "table", "as")  # for a page whose tables can be downloaded
# By route name. A route that is not listed keeps its whole query.
PARAMETERS: dict[str, tuple[str, ...]] = {
    "home": ("page",),
    "board": (*_ROWS, "page", "table", "as"),
    "board_csv": (*_ROWS, "for"),
    "board_markdown": _ROWS,
    "board_latex": _ROWS,
    "embed": _ROWS,
    "board_json": _ROWS,
    "plots": (*_TABLES, "entry", "find"),
    "claims": (*_TABLES, "entry", "find", "page"),
    "claim": (*_TABLES, "page"),
    "compare": (*_TABLES, "a", "b", "find", "page"),
    "compare_judges": (*_TABLES, "a", "b", "cells", "entries_page", "ranks_page", "page"),
    "about": _BOARD,
    "report": _BOARD,
    "book": (*_BOARD, "cell", "view"),
    "entry": (*_TABLES, "cells", "page"),
    "badge": _BOARD,
    "prompt": _BOARD,
    "cells": _BOARD,
    "versions": (*_BOARD, "page"),
    "ledger": (*_BOARD, "page"),
    "judges": _TABLES,
    "judge": _TABLES,
    "api_leaderboard": (*_ROWS, "page", "page_size"),
    "api_entry": _BOARD,
    "api_compare": (*_BOARD, "a", "b"),
    "api_judge_ranks": ("judge", "version", "page", "page_size"),
    "api_schema": (),
}
_REPEATABLE = {"entry"}
# These mean the same on every page that reads them.
_KEPT = {*_ROWS, "entry"}


def kept_for(route: str, query: QueryDict) -> dict[str, list[str]]:
    """The reader's choices in `query` that a link to this route keeps."""
    names = (name for name in PARAMETERS.get(route, ()) if name in _KEPT)
    return {name: query.getlist(name) for name in names if name in query}


def with_query(path: str, query: Mapping[str, object]) -> str:
    """A value may be a list. One that is None is left out."""
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given, doseq=True)}".removesuffix("?")


def spell_out(request: HttpRequest, defaults: Mapping[str, str]) -> None:
    """Put what the view chose into the request's query, so that links made from it say so."""
    query = dict(defaults) | {k: v for k, v in request.GET.lists() if k not in defaults}
    _set_query(request, urlencode(query, doseq=True))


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
    _set_query(request, urlencode(kept))


def _set_query(request: HttpRequest, encoded: str) -> None:
    request.META["QUERY_STRING"] = encoded
    request.GET = QueryDict(encoded)
