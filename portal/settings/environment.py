"""Reading the environment. A bad value stops start-up with a clear message."""

import os
from collections.abc import Callable
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env

_T = TypeVar("_T")


def text(name: str, default: str = "") -> str:
    # Not `Env.str`, which takes a secret that starts with "$" for another variable's name.
    return os.environ.get(name, "").strip() or default


def _read(name: str, default: _T, cast: Any, is_valid: Callable[[str], bool], rule: str) -> _T:
    """Check before parsing: django-environ alone reads "ture" as false, and "5m" as 5."""
    value = text(name)
    with suppress(ValueError):
        if not value or is_valid(value):
            return Env.parse_value(value, cast) if value else default
    # The value is left out, because it may contain a password.
    raise ImproperlyConfigured(f"{name} must {rule}.")


def switch(name: str, default: bool) -> bool:
    words = ("1", "true", "yes", "on", "0", "false", "no", "off")
    return _read(name, default, bool, lambda v: v.lower() in words, "be true or false")


def number(name: str, default: float) -> float:
    # As text, because django-environ's float parser reads "1e3" as 13.
    return float(_read(name, default, str, lambda v: 0 < float(v) < inf, "be a number above zero"))


def choice(name: str, default: str, options: tuple[str, ...]) -> str:
    rule = f"be one of {', '.join(options)}"
    return _read(name, default, str.lower, lambda v: v.lower() in options, rule)


def count(name: str, default: int, *, least: int = 1) -> int:
    return _read(name, default, int, lambda v: int(v) >= least, f"be a whole number from {least}")


def url(name: str, example: str, schemes: tuple[str, ...]) -> str:
    def is_valid(value: str) -> bool:
        return urlsplit(value).scheme in schemes and urlsplit(value).port != 0

    rule = f"look like {example}. Percent-encode any punctuation in a password"
    return _read(name, "", str, is_valid, rule)


IN_PRODUCTION = switch("CLAIMBOARD_PRODUCTION", text("CLAIMBOARD_URL").lower().startswith("https:"))
DATA_DIR = Path(text("CLAIMBOARD_DATA_DIR", "claimboard-data")).expanduser().resolve()
