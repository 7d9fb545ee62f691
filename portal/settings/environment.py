"""Reading the environment. A bad value stops start-up with a sentence."""

import os
from pathlib import Path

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


DATA_DIR = Path(text("CLAIMBOARD_DATA_DIR", "claimboard-data")).expanduser().resolve()
