"""The cost, tokens and time of a run, as people type them: `$1,204.50`, `1.2M`, `1h 20m`."""

import re
from collections.abc import Sequence

from judging.core.formats.numbers import check_whole_number

_NUMBER = r"(?:[1-9]\d{0,2}(?:[, _]\d{3})+|\d+)(?:\.\d*)?(?:e[+-]?\d{1,2})?|\.\d+"
_DOLLARS = re.compile(rf"(?:us\$|usd|\$)? ?({_NUMBER}) ?(?:usd|\$)?")
_TOKENS = re.compile(rf"({_NUMBER}) ?([kmb]?)(?: ?tokens)?")
_CLOCK = re.compile(r"(\d+):([0-5]\d):([0-5]\d)")
_SPAN = re.compile(rf"({_NUMBER}) ?(?:(h)(?:ours?|rs?)?|(m)(?:inutes?|ins?)?|s(?:econds?|ecs?)?) ?")
_NOT_REPORTED = {"", "-", "–", "—", "?", "n/a", "na", "none", "null", "unknown"}
_ONE_MARK = re.compile(r"(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?![\d.,])")
_LARGEST = 1e15


def parse_dollars(typed: str) -> float | None:
    if (text := _tidy(typed)) is None:
        return None
    if match := _DOLLARS.fullmatch(text):
        return _bounded(_number(match[1]), typed)
    raise ValueError(f"{typed[:40]!r} is not an amount in dollars. Write it like 12.50.")


def parse_tokens(typed: str) -> int | None:
    if (text := _tidy(typed)) is None:
        return None
    check_whole_number(text.removesuffix("tokens"))
    if match := _TOKENS.fullmatch(text):
        count = _number(match[1]) * {"": 1, "k": 1e3, "m": 1e6, "b": 1e9}[match[2]]
        if match[2] or count.is_integer():
            return round(_bounded(count, typed))
    raise ValueError(f"{typed[:40]!r} is not a number of tokens. Write it like 1200000 or 1.2M.")


def parse_seconds(typed: str) -> float | None:
    if (text := _tidy(typed)) is None:
        return None
    if re.fullmatch(_NUMBER, text):
        return _bounded(_number(text), typed)
    if clock := _CLOCK.fullmatch(text):
        return _bounded(int(clock[1]) * 3600.0 + int(clock[2]) * 60 + int(clock[3]), typed)
    if not _SPAN.sub("", text):
        parts = (_number(n) * (3600 if h else 60 if m else 1) for n, h, m in _SPAN.findall(text))
        return _bounded(sum(parts), typed)
    raise ValueError(f"{typed[:40]!r} is not a time. Write it like 4800, 1h 20m or 1:20:00.")


def doubt_about(figures: Sequence[str], *, whole: bool) -> str:
    """A warning if a figure's point or comma could be the other one, and no figure settles it."""
    marked = [found for figure in figures if (found := _ONE_MARK.search(figure))]
    others = [figure for figure in figures if not _ONE_MARK.search(figure)]
    if any(re.search(r"\.\d", figure) for figure in others):
        return ""
    has_integer = any(figure.strip("$ ").isdigit() for figure in others)
    for found in marked:
        if found[1] == ",":
            # A count with no unit has no decimals, and whoever writes $ groups with commas.
            has_unit = re.search(r"\d ?[kmb]", found.string, re.IGNORECASE)
            is_doubtful = bool(has_unit) if whole else "$" not in found.string
        else:
            is_doubtful = not whole and (has_integer or found[0].endswith("0"))
        if is_doubtful:
            large, small = re.sub("[.,]", "", found[0]), f"{float(found[0].replace(',', '.')):g}"
            read, other = (large, small) if found[1] == "," else (small, large)
            return f"{found[0]!r} was read as {read}. If you mean {other}, write it that way."
    return ""


def _tidy(typed: str) -> str | None:
    text = " ".join(typed.lower().split())
    if len(text) > 40:
        raise ValueError(f"{typed[:40]!r}… is too long for a figure. Give just the number.")
    return None if text in _NOT_REPORTED else text


def _number(text: str) -> float:
    return float(re.sub("[, _]", "", text))


def _bounded(value: float, typed: str) -> float:
    if value >= _LARGEST:
        raise ValueError(f"{typed[:40]!r} is too large. Check its unit.")
    return value
