"""The one place where a refusal or a warning about a file becomes an HTTP answer."""

from dataclasses import asdict
from functools import partial
from typing import Any
from urllib.parse import unquote

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from rest_framework.response import Response
from rest_framework.views import exception_handler

from judging.core.errors import Conflict, InputError, NotAllowed, Refusal, TooMany
from judging.core.formats.warnings import reporting_warnings
from judging.storage import StorageUnavailable
from portal import refused_forms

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
    if page := refused_forms.page_of_form(request):
        refused_forms.keep(request, message, was_read=status in (400, 409))
        return redirect(page)
    back = refused_forms.previous_page(request)
    context = {"title": title, "lines": message.splitlines(), "back": back}
    return render(request, "refusal.html", context, status=status)


def _why_not_found(error: Http404) -> str:
    """The message is the same whether the thing is hidden or does not exist."""
    given = error.args[0] if error.args else None
    is_ours = isinstance(given, str) and "matches the given query" not in given
    return str(given) if is_ours else "This page was not found, or you don't have access to it."


def not_found(request: HttpRequest, exception: Http404) -> HttpResponse:
    message = _why_not_found(exception)
    if refused_forms.page_of_form(request):
        message = "Nothing was changed: it no longer exists, or you don't have access to it."
    return _explain(request, 404, "Not found", message)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _explain(
        request, 403, "Not allowed", "Your account does not have permission to do this."
    )


def too_often(request: HttpRequest) -> HttpResponse:
    message = (
        "This form was sent too often from your network, or for this account. "
        "Try again in a minute."
    )
    return _explain(request, 429, "Too many attempts", message)


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in again, in any tab, makes the forms of older pages expire."""
    # Without cookies, nothing can be carried back to the form.
    if request.COOKIES and refused_forms.page_of_form(request):
        message = "The form had expired, so nothing was changed. Send it again."
        return _explain(request, 403, "The form has expired", message)
    return render(request, "403_csrf.html", status=403)


class RefusalMiddleware(MiddlewareMixin):
    def __call__(self, request: HttpRequest) -> Any:
        # Only a POST brings files. Showing a stored file warns nobody.
        tell = partial(messages.warning, request) if request.method == "POST" else None
        with reporting_warnings(tell):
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

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        page = refused_forms.page_of_form(request)
        if page and response.get("Location") == redirect_to_login(request.get_full_path()).url:
            message = "You had been signed out, so nothing was changed. Send the form again."
            refused_forms.keep(request, message, after_sign_in=True)
            return redirect_to_login(page)
        if response.status_code == 405 and request.method == "GET" and not response.content:
            message = "This URL only receives a form. Open the page that has the form."
            explained = _explain(request, 405, "Nothing to show", message)
            explained["Allow"] = response.get("Allow", "POST")
            return explained
        return response
