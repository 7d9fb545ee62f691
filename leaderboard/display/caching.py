"""ETags for public pages, and a cache of what anonymous visitors see.

Each process has its own cache. A key includes the benchmark's revision, which is read for every
request, so a change invalidates the pages in all processes as soon as it commits.
"""

from collections.abc import Callable
from functools import wraps
from hashlib import sha256
from typing import Any

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.cache import caches
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.template.response import SimpleTemplateResponse
from django.utils.cache import get_conditional_response, patch_vary_headers, set_response_etag
from django.views.decorators.http import require_safe

from judging.models import Benchmark

View = Callable[..., HttpResponse]

_LARGEST_CACHED = 1_000_000
# Building this query with the ORM would take longer than all the rest of a cached response.
_REVISIONS = f"SELECT revision, visibility FROM {Benchmark._meta.db_table}"


def public_page(view: View) -> View:
    """For a read-only view of the benchmark `slug` or, without that argument, of all benchmarks."""

    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
        key = _key(request, arguments.get("slug")) if _is_anonymous(request) else None
        if key and (cached := caches["pages"].get(key)):
            response = HttpResponse(cached[0], headers=cached[1])
        else:
            response = view(request, **arguments)
            if response.status_code != 200:
                return response
            if isinstance(response, SimpleTemplateResponse):
                response.render()
            set_response_etag(response)
            patch_vary_headers(response, ["Cookie", "Authorization"])
            # Browsers and proxies may keep a copy, but must ask before each use.
            response["Cache-Control"] = "no-cache" if key else "private, no-cache"
            if key and len(response.content) <= _LARGEST_CACHED:
                caches["pages"].set(key, (response.content, dict(response.headers)))
        return get_conditional_response(request, response.get("ETag"), None, response) or response

    return require_safe(answer)


def _is_anonymous(request: HttpRequest) -> bool:
    return not (
        "HTTP_AUTHORIZATION" in request.META
        or settings.SESSION_COOKIE_NAME in request.COOKIES
        or CookieStorage.cookie_name in request.COOKIES
    )


def _key(request: HttpRequest, slug: str | None) -> str:
    with connection.cursor() as cursor:
        if slug is None:
            cursor.execute(f"{_REVISIONS} ORDER BY id")
        else:
            cursor.execute(f"{_REVISIONS} WHERE slug = %s", [slug])
        return sha256(f"{cursor.fetchall()} {request.build_absolute_uri()}".encode()).hexdigest()
