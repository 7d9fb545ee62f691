"""Sends a refused form back to its page, with the reason and what was typed.

A view needs no code for this: it raises a `Refusal` or `Http404`. The session carries the form to
the next page, where parts/refused_form.html and js/refused_form.js put it back. For a form
that is too long for the session, js/form_copy.js has left a copy in the browser.
"""

import json
import re
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from django import template
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

register = template.Library()

_SESSION_KEY = "refused_form"
_MOST_CHARACTERS = 200_000
_MOST_BYTES_FOR_A_STRANGER = 2_000
_SHORT = 300
_NEVER_KEPT = re.compile("password|csrf")


def previous_page(request: HttpRequest) -> str:
    """The path and query of the page that the request came from; "" if it is not on this site."""
    referer = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(referer, request.get_host()):
        return ""
    page = urlunsplit(("", "", *urlsplit(referer)[2:4], ""))
    return page if url_has_allowed_host_and_scheme(page, allowed_hosts=None) else ""


def page_of_form(request: HttpRequest) -> str:
    """The page on which a person sent this form; "" for any other request."""
    if request.method != "POST" or _is_by_script(request) or request.path.startswith("/api/v1/"):
        return ""
    return previous_page(request)


def _is_by_script(request: HttpRequest) -> bool:
    return request.headers.get("Sec-Fetch-Mode", "navigate") != "navigate"


def keep(
    request: HttpRequest, reason: str, *, was_read: bool = False, after_sign_in: bool = False
) -> None:
    """Keep the form for the next page.

    Hidden fields say what the person saw. They are put back too, so that a conflict is still
    noticed, unless the form `was_read`: then the page has to bring them up to date.
    """
    kept: dict[str, Any] = {
        "reason": reason,
        "action": request.get_full_path(),
        "fields": _fields(request),
        "was_read": was_read,
        "after_sign_in": after_sign_in,
    }
    is_stranger = not (hasattr(request, "user") and request.user.is_authenticated)
    if is_stranger and len(json.dumps(kept)) > _MOST_BYTES_FOR_A_STRANGER:
        # The reason may quote what was sent.
        kept |= {"fields": {}, "reason": reason[:_SHORT], "action": kept["action"][:_SHORT]}
    request.session[_SESSION_KEY] = kept


def _fields(request: HttpRequest) -> dict[str, list[str]]:
    # An upload that no view has read stays unread, because only its view knows its limits.
    if request.content_type == "multipart/form-data" and not hasattr(request, "_post"):
        return {}
    fields = {name: values for name, values in request.POST.lists() if not _NEVER_KEPT.search(name)}
    return fields if len(str(fields)) <= _MOST_CHARACTERS else {}


@register.inclusion_tag("parts/refused_form.html", takes_context=True)
def refused_form(context: template.Context) -> dict[str, Any]:
    request = context.get("request")
    kept = request.session.get(_SESSION_KEY) if request and hasattr(request, "session") else None
    if not request or not kept or (kept["after_sign_in"] and not request.user.is_authenticated):
        return {}
    if _is_by_script(request):  # another tab that is updating itself
        return {}
    del request.session[_SESSION_KEY]
    values = [value for name, each in kept["fields"].items() if name != "shown" for value in each]
    # Shown for copying if the form is gone. An id or a single word is not worth showing.
    return {"kept": kept, "sentences": [v for v in values if re.search(r"[^\W\d]\S*\s+\S", v)]}
