"""Any table on a public page as a file: `?table=NAME&as=md`, `tex` or `csv`."""

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.html import escape
from django.utils.text import slugify

from judging.core.errors import InputError
from leaderboard.core.tables import write
from leaderboard.core.tables.from_page import last_table
from leaderboard.display.parameters import with_query
from leaderboard.display.responses import saved_as

_FORMATS = {
    "md": ("text/markdown", write.as_markdown),
    "tex": ("application/x-tex", write.as_latex),
    "csv": ("text/csv", write.as_csv),
}


def from_page(request: HttpRequest, page: HttpResponse, slug: str) -> HttpResponse:
    """The table before the links that parts/downloads.html gave this name."""
    name = request.GET["table"]
    before, found, _ = page.text.partition(f'data-table="{escape(name)}"')
    if not found:
        raise Http404(f"This page has no table named “{name}”.")
    query = dict(request.GET.lists()) | {"table": None, "as": None}
    source = request.build_absolute_uri(with_query(request.path, query))
    return as_file(before, request.GET.get("as", "csv"), slugify(f"{slug} {name}"), source)


def as_file(html: str, extension: str, name: str, source: str) -> HttpResponse:
    if extension not in _FORMATS:
        raise InputError("Use `md`, `tex` or `csv`.", place="as")
    kind, writer = _FORMATS[extension]
    text = writer(last_table(html), source)
    return HttpResponse(text, f"{kind}; charset=utf-8", headers=saved_as(f"{name}.{extension}"))
