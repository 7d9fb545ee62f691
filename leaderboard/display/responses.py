"""Helpers for views, here and in `portal`: pagination, and the header of a download."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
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
