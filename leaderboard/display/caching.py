"""ETags for public pages, and a cache of what anonymous visitors see.

Each process has its own cache. A key includes the benchmark's revision, which is read for every
request, so a change invalidates the pages in all processes as soon as it commits.
"""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from hashlib import sha256
from typing import Any

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.cache import caches
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.middleware.gzip import re_accepts_gzip
from django.template.response import SimpleTemplateResponse
from django.utils.cache import get_conditional_response, patch_vary_headers, set_response_etag
from django.views.decorators.http import require_safe

from judging.models import Benchmark, FormerSlug
from leaderboard.display import table_downloads
from leaderboard.display.parameters import drop_unused
from leaderboard.display.throttle import metered

View = Callable[..., HttpResponse]

_LARGEST_CACHED = 1_000_000  # compressed
_LARGEST_KEPT_PLAIN = 300_000
# Building this query with the ORM would take longer than all the rest of a cached response.
_REVISIONS = f"SELECT revision, visibility FROM {Benchmark._meta.db_table}"
_RENAMED = f"SELECT benchmark_id FROM {FormerSlug._meta.db_table} WHERE slug = %s"


@dataclass(frozen=True)
class _Copy:
    """A cached page. It has no secret in it, so its compressed size gives nothing away."""

    headers: dict[str, str]
    compressed: bytes
    plain: bytes | None

    @classmethod
    def of(cls, response: HttpResponse) -> "_Copy":
        body = response.content
        plain = body if len(body) <= _LARGEST_KEPT_PLAIN else None
        return cls(dict(response.headers), gzip.compress(body, compresslevel=6, mtime=0), plain)

    def response_to(self, request: HttpRequest) -> HttpResponse:
        if not re_accepts_gzip.search(request.META.get("HTTP_ACCEPT_ENCODING", "")):
            body = self.plain or gzip.decompress(self.compressed)
            return HttpResponse(body, headers=self.headers)
        encoded = {"Content-Encoding": "gzip", "ETag": f"W/{self.headers['ETag']}"}
        return HttpResponse(self.compressed, headers=self.headers | encoded)


def public_page(view: View) -> View:
    """For a read-only view of the benchmark `slug` or, without that argument, of all benchmarks.

    List the query parameters that the view reads in `parameters.PARAMETERS`.
    """

    def build(request: HttpRequest, key: str | None, arguments: dict[str, Any]) -> HttpResponse:
        response = view(request, **arguments)
        if response.status_code != 200:
            return response
        if isinstance(response, SimpleTemplateResponse):
            response.render()
        if "table" in request.GET:
            response = table_downloads.from_page(request, response, arguments.get("slug", ""))
        set_response_etag(response)
        patch_vary_headers(response, ["Cookie", "Authorization", "Accept-Encoding"])
        # Browsers and proxies may keep a copy, but must ask before each use.
        response["Cache-Control"] = "no-cache" if key else "private, no-cache"
        if not (key and response.content):
            return response
        copy = _Copy.of(response)
        if len(copy.compressed) <= _LARGEST_CACHED:
            caches["pages"].set(key, copy)
        return copy.response_to(request)

    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
        drop_unused(request)
        key = _key(request, arguments.get("slug")) if _is_anonymous(request) else None
        if key and (copy := caches["pages"].get(key)):
            response: HttpResponse = copy.response_to(request)
        else:
            with metered(request):
                response = build(request, key, arguments)
        if response.status_code != 200:
            return response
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
            cursor.execute(f"{_REVISIONS} WHERE slug = %s OR id IN ({_RENAMED})", [slug, slug])
        return sha256(f"{cursor.fetchall()} {request.build_absolute_uri()}".encode()).hexdigest()
