"""Logs without any book's text or any secret. Imported before the apps are loaded."""

import json
import logging
import os
import re
import time
import traceback
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse

HIDDEN = "[hidden]"
_SECRET_NAME = re.compile("KEY|SECRET|TOKEN|PASSWORD")
_URL_PASSWORD = re.compile(r"(?<=://)[^/\s:@]*:([^\s@]+)@")
# API tokens, invitations and set-up links.
_LONG_TOKEN = re.compile(r"[\w-]{43,}", re.ASCII)
# These are about connections and settings. Any other exception's message may quote its input.
_HARMLESS_ERRORS = (OSError, OperationalError, ImproperlyConfigured)
_HARMLESS_LIBRARIES = ("boto3.", "botocore.", "kombu.", "redis.")
_PROBES = ("healthz", "readyz", "metrics")

request_logger = logging.getLogger("portal.requests")
event_logger = logging.getLogger("portal.events")


class TextFormatter(logging.Formatter):
    """For a terminal: whole tracebacks, without the environment's secrets."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s", "%H:%M:%S")
        self.secrets = _secrets_in_environment()

    def format(self, record: logging.LogRecord) -> str:
        return _without_secrets(super().format(record), self.secrets)


class JsonFormatter(logging.Formatter):
    """One JSON object a line. `extra={"fields": {...}}` adds keys to it."""

    def __init__(self) -> None:
        super().__init__()
        self.secrets = _secrets_in_environment()

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _without_secrets(_message(record).partition("\n")[0], self.secrets),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = _without_secrets(_describe(error), self.secrets)
            frames = traceback.extract_tb(error.__traceback__)
            line["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps(line, default=str)


def _secrets_in_environment() -> list[str]:
    found = [value for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    found += [match for value in os.environ.values() for match in _URL_PASSWORD.findall(value)]
    found += settings.CLAIMBOARD_SIGNING_KEYS
    # Blanking a very short value would garble ordinary words.
    return sorted({secret.strip() for secret in found if len(secret.strip()) >= 8}, key=len)[::-1]


def _without_secrets(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, HIDDEN)
    return _LONG_TOKEN.sub(_hide_token, _URL_PASSWORD.sub(f"{HIDDEN}@", text))


def _hide_token(match: re.Match[str]) -> str:
    """Long names and digests are in one case; a random token has both."""
    word = match.group()
    return word if word in (word.lower(), word.upper()) else HIDDEN


def _message(record: logging.LogRecord) -> str:
    request = getattr(record, "request", None)
    if isinstance(request, HttpRequest) and record.name != "django.security.DisallowedHost":
        # Django's own messages contain the path, which may include a password reset key.
        return f"{request.method} {_route(request)} gave {getattr(record, 'status_code', 'none')}"
    if record.name == "celery.app.trace" and isinstance(record.args, dict):
        return f"Task {record.args.get('name')} {record.args.get('description', 'ended')}"
    if isinstance(record.msg, BaseException):
        return _describe(record.msg)
    if isinstance(record.args, tuple) and any(isinstance(a, BaseException) for a in record.args):
        arguments = (_describe(a) if isinstance(a, BaseException) else a for a in record.args)
        return str(record.msg) % tuple(arguments)
    return record.getMessage()


def _describe(error: BaseException) -> str:
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    if isinstance(error, _HARMLESS_ERRORS) or name.startswith(_HARMLESS_LIBRARIES):
        return ": ".join([name, *str(error).splitlines()[:1]])
    return name


def _route(request: HttpRequest) -> str:
    return f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"


def log_requests(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware. It logs a route's pattern, since paths and queries can contain secrets."""

    def respond(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        is_routine = request.path.strip("/") in _PROBES and response.status_code == 200
        if request_logger.isEnabledFor(logging.INFO) and not is_routine:
            fields = {
                "method": request.method,
                "route": _route(request),
                "status": response.status_code,
                "ms": round(1000 * (time.perf_counter() - started), 1),
            }
            request_logger.info("%(method)s %(route)s %(status)s", fields, extra={"fields": fields})
        return response

    return respond


def log_event(*, event: Any, **_: Any) -> None:
    """Repeat an audit event without its reason and detail, which people wrote."""
    fields = {
        "subject": f"{event.subject_type} {event.subject_id}",
        "benchmark": event.benchmark_id,
        "actor": event.actor_id,
    }
    event_logger.info("%s", event.action, extra={"fields": fields})
