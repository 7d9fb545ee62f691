"""Reading the environment. A bad value stops start-up with a sentence."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def switch(name: str, default: bool) -> bool:
    value = text(name, str(default)).lower()
    if value not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ImproperlyConfigured(f"{name} must be true or false, not {value!r}.")
    return value in ("1", "true", "yes", "on")


def number(name: str, default: float) -> float:
    value = text(name, str(default))
    try:
        if 0 < float(value) < float("inf"):
            return float(value)
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{name} must be a number above zero, not {value!r}.")


def choice(name: str, default: str, options: tuple[str, ...]) -> str:
    value = text(name, default).lower()
    if value not in options:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(options)}, not {value!r}.")
    return value


def count(name: str, default: int, *, least: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number from {least}, not {value!r}.")
    return int(value)


def url(name: str, example: str, schemes: tuple[str, ...]) -> str:
    """The address, or "" if it is not set. A refusal never repeats it: it may hold a password."""
    value = text(name)
    try:
        parts = urlsplit(value)
        is_valid = parts.scheme in schemes and parts.port != 0
    except ValueError:
        is_valid = False
    if value and not is_valid:
        raise ImproperlyConfigured(
            f"{name} must look like {example}. Percent-encode any punctuation in a password."
        )
    return value


IN_PRODUCTION = switch("CLAIMBOARD_PRODUCTION", text("CLAIMBOARD_URL").lower().startswith("https:"))
DATA_DIR = Path(text("CLAIMBOARD_DATA_DIR", "claimboard-data")).expanduser().resolve()
