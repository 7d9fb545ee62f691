"""Helpers for views, here and in `portal`: pagination, and headers."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header


def page_of(
    request: HttpRequest,
    items: Sequence[Any] | QuerySet[Any],
    size: int = 50,
    *,
    parameter: str = "page",
) -> "Page[Any]":
    """The page that `?page=` asks for, for parts/pages.html. A bad number is never an error."""
    return Paginator(items, size).get_page(request.GET.get(parameter))


def saved_as(name: str) -> dict[str, str]:
    """The header that makes a browser save the response as a file. Any name is safe."""
    return {"Content-Disposition": content_disposition_header(True, name) or ""}


def readable_anywhere(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Lets other sites' scripts read it. With `*`, a browser allows that only without cookies."""

    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = view(request, **arguments)
        response["Access-Control-Allow-Origin"] = "*"
        return response

    return answer
