"""The answer to a request while the database or the disk fails."""

import logging
import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from judging.core.faults import BUSY, name_fault

logger = logging.getLogger(__name__)


def _answer(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    if fault := name_fault(error):
        advice = "Try again shortly" if fault == BUSY else "Tell whoever runs the site"
    elif isinstance(error, OperationalError | InterfaceError):
        fault, advice = "The database is not answering", "Try again shortly"
    else:
        return None
    logger.error("A request failed. %s.", fault, exc_info=error)
    message = f"{fault}. {advice}."
    if request.content_type == "multipart/form-data":
        message += " An upload that is sent twice still makes one submission."
    headers = {"Retry-After": "10"}
    if request.path.startswith("/api/v1/"):
        return JsonResponse({"detail": message}, status=503, headers=headers)
    # Plain text, because every page asks the database who is signed in.
    return HttpResponse(message, content_type="text/plain", status=503, headers=headers)


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _answer(request, error)


def server_error(request: HttpRequest) -> HttpResponse:
    """For a fault outside any view, as while an upload is written to a temporary file."""
    return _answer(request, sys.exception()) or defaults.server_error(request)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django reports a session that it could not save as a bad request."""
    return _answer(request, exception) or defaults.bad_request(request, exception)
