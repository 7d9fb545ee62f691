"""What the commands that talk to a portal share: the token, retries, output and exit codes."""

import argparse
import os
import re
import sys
from enum import IntEnum
from time import sleep
from typing import Any

import httpx

from portal.submissions.upload.choice_names import as_flags

_RETRY_PAUSES = (1, 2, 4, 8)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Exit(IntEnum):
    OK = 0
    REFUSED = 1
    NOT_ALLOWED = 3
    NOT_NOW = 4
    UNREACHABLE = 5
    ENDED = 6
    UNFINISHED = 7
    INTERRUPTED = 130


_EXIT_BY_STATUS = {
    **dict.fromkeys((400, 413), Exit.REFUSED),
    **dict.fromkeys((401, 403, 404), Exit.NOT_ALLOWED),
    **dict.fromkeys((409, 429), Exit.NOT_NOW),
}


class Stop(Exception):
    def __init__(self, code: Exit, message: str) -> None:
        super().__init__(message)
        self.code = code


def address(typed: str) -> str:
    """The portal's root, also from the URL of one of its pages."""
    if not re.match(r"https?://[^\s/]+(/\S*)?$", typed):
        raise argparse.ArgumentTypeError("give a URL such as https://board.example.org")
    return re.sub(r"(?<!/)/(api/v1|b/[^/]+)(/.*)?$", "", typed).rstrip("/")


def connect(url: str) -> httpx.Client:
    token = os.environ.get("CLAIMBOARD_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise Stop(Exit.NOT_ALLOWED, f"Set CLAIMBOARD_TOKEN to a token from {url}/account/.")
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=f"{url}/api/v1/", headers=headers, timeout=120)


def request(portal: httpx.Client, method: str, route: str, **content: Any) -> httpx.Response:
    """Retries while the portal is unavailable. Repeating a request makes nothing twice."""
    for pause in (*_RETRY_PAUSES, None):
        try:
            response = portal.request(method, route, **content)
        except httpx.TransportError as error:
            trouble = f"{portal.base_url} did not answer: {error}"
        else:
            if response.is_success:
                return response
            trouble = _detail(response)
            if not response.is_server_error:
                raise Stop(_EXIT_BY_STATUS.get(response.status_code, Exit.UNREACHABLE), trouble)
        if pause:
            sleep(pause)
    raise Stop(Exit.UNREACHABLE, trouble)


def request_json(portal: httpx.Client, method: str, route: str, **content: Any) -> Any:
    try:
        return request(portal, method, route, **content).json()
    except ValueError:
        raise Stop(Exit.UNREACHABLE, f"{portal.base_url} is not a Claimboard API.") from None


def _detail(response: httpx.Response) -> str:
    if response.is_redirect:
        return f"The portal has moved to {response.headers.get('Location')}. Change --url."
    try:
        return as_flags(str(response.json()["detail"]))
    except (ValueError, KeyError, TypeError):
        return f"{response.url} answered {response.status_code} {response.reason_phrase}."


def show(text: str) -> None:
    """Print a server's text without control codes, also on a terminal that is not UTF-8."""
    encoding = sys.stdout.encoding or "utf-8"
    print(_CONTROLS.sub("", text).encode(encoding, "replace").decode(encoding))


def say(text: str) -> None:
    print(_CONTROLS.sub("", text), file=sys.stderr, flush=True)
