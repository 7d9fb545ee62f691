"""What views share, here and in `portal`: a list's pages, and a download's header."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.http import content_disposition_header


def page_of(
    request: HttpRequest, items: Sequence[Any] | QuerySet[Any], size: int = 50
) -> "Page[Any]":
    """The page that `?page=` asks for, for parts/pages.html. A bad number is never an error."""
    return Paginator(items, size).get_page(request.GET.get("page"))


def saved_as(name: str) -> dict[str, str]:
    """The header that has a browser save the answer under this name, whatever it holds."""
    return {"Content-Disposition": content_disposition_header(True, name) or ""}
