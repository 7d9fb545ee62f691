"""Compressing pages and API answers. Cached public pages arrive here already compressed."""

from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware

_TEXT = ("text/", "application/json", "image/svg+xml")


class CompressionMiddleware(GZipMiddleware):
    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        is_text = response.get("Content-Type", "").startswith(_TEXT)
        # A streamed file keeps its length and its bytes, and is often an archive already.
        if response.streaming or not is_text or _is_forced_by_another_site(request):
            return response
        return super().process_response(request, response)


def _is_forced_by_another_site(request: HttpRequest) -> bool:
    """In the BREACH attack, another site makes a signed-in browser ask for a page many times, and
    guesses a secret from the compressed sizes. Django's random padding only slows that down."""
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    return is_foreign and bool(request.COOKIES)
