"""The one place where a refusal or a warning about a file becomes an HTTP answer."""

from dataclasses import asdict
from functools import partial
from typing import Any
from urllib.parse import unquote

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from rest_framework.response import Response
from rest_framework.views import exception_handler

from judging.core.errors import Conflict, InputError, NotAllowed, Refusal, TooMany
from judging.core.formats.text import reporting_encodings
from judging.storage import StorageUnavailable

_ANSWERS: dict[type[Refusal], tuple[int, str]] = {
    NotAllowed: (403, "Not allowed"),
    Conflict: (409, "Not possible right now"),
    TooMany: (429, "Limit reached"),
    StorageUnavailable: (503, "Please try again"),
    Refusal: (400, "That could not be done"),
}


def status_for(refusal: Refusal) -> int:
    return _answer(refusal)[0]


def _answer(refusal: Refusal) -> tuple[int, str]:
    return next(answer for kind, answer in _ANSWERS.items() if isinstance(refusal, kind))


def _headers(refusal: Refusal) -> dict[str, str]:
    return {"Retry-After": str(refusal.retry_after)} if isinstance(refusal, TooMany) else {}


def api_exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Http404):
        error = Http404(_why_not_found(error))
    if not isinstance(error, Refusal):
        return exception_handler(error, context)
    body: dict[str, object] = {"detail": str(error)}
    if isinstance(error, InputError):
        body["problems"] = [asdict(problem) for problem in error.problems]
    return Response(body, status=status_for(error), headers=_headers(error))


def _explain(request: HttpRequest, status: int, title: str, message: str) -> HttpResponse:
    if request.path.startswith("/api/v1/"):
        return JsonResponse({"detail": message}, status=status)
    back = request.headers.get("Referer", "")
    context = {
        "title": title,
        "lines": message.splitlines(),
        "back": back if url_has_allowed_host_and_scheme(back, request.get_host()) else "",
    }
    return render(request, "refusal.html", context, status=status)


def _why_not_found(error: Http404) -> str:
    """The message is the same whether the thing is hidden or does not exist."""
    given = error.args[0] if error.args else None
    is_ours = isinstance(given, str) and "matches the given query" not in given
    return str(given) if is_ours else "This page was not found, or you don't have access to it."


def not_found(request: HttpRequest, exception: Http404) -> HttpResponse:
    return _explain(request, 404, "Not found", _why_not_found(exception))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _explain(
        request, 403, "Not allowed", "Your account does not have permission to do this."
    )


class RefusalMiddleware(MiddlewareMixin):
    def __call__(self, request: HttpRequest) -> Any:
        # Only a POST brings files. Showing a stored file warns nobody.
        tell = partial(messages.warning, request) if request.method == "POST" else None
        with reporting_encodings(tell):
            return super().__call__(request)

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # PostgreSQL raises on a NUL, so none may reach a query.
        if "\0" in request.path or "\0" in unquote(request.META.get("QUERY_STRING", "")):
            return _explain(request, 400, "Bad URL", "The URL contains a NUL character.")
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refusal):
            return None
        response = _explain(request, *_answer(error), str(error))
        for name, value in _headers(error).items():
            response[name] = value
        return response
