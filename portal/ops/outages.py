"""The answer to a request while the database is unavailable."""

import logging

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

logger = logging.getLogger(__name__)

_MESSAGE = (
    "The database is not answering. Try again shortly: "
    "an upload that is sent twice still makes one submission."
)


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OperationalError | InterfaceError):
            return None
        logger.error("The database failed a request", exc_info=error)
        headers = {"Retry-After": "10"}
        if request.path.startswith("/api/v1/"):
            return JsonResponse({"detail": _MESSAGE}, status=503, headers=headers)
        # Plain text, because every page asks the database who is signed in.
        return HttpResponse(_MESSAGE, content_type="text/plain", status=503, headers=headers)
