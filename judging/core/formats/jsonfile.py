"""Reads uploaded JSON in any common encoding, and rejects values that a database can't store."""

import json
import math
import re
from collections import Counter
from typing import Any

from judging.core.errors import InputError
from judging.core.formats.text import decode_text, without_fence

MAX_DEPTH = 32
_RISKY_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def load_json(data: bytes, name: str) -> Any:
    text = without_fence(decode_text(data, name))
    try:
        value = json.loads(
            text, object_pairs_hook=_unique_keys, parse_constant=_finite, parse_float=_finite
        )
        _check_nested(value, MAX_DEPTH, strings=bool(_RISKY_ESCAPE.search(text)))
    except json.JSONDecodeError as error:
        cause = f"This is not valid JSON: {error.msg}."
        raise InputError(cause, file=name, place=f"line {error.lineno}") from None
    except RecursionError:
        raise InputError(f"This JSON is nested more than {MAX_DEPTH} deep.", file=name) from None
    except ValueError as error:
        raise InputError(str(error), file=name) from None
    return value


def dump_json(value: object) -> bytes:
    return (json.dumps(value, indent=1) + "\n").encode()


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"The key {key!r} appears twice in one object. Keep one.")
    return mapping


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number.")
    return number


def _check_nested(value: object, depth: int, *, strings: bool) -> None:
    if depth < 0:
        raise RecursionError
    if isinstance(value, dict):
        value = [*value, *value.values()] if strings else list(value.values())
    if isinstance(value, list):
        for item in value:
            if strings or not isinstance(item, str):
                _check_nested(item, depth - 1, strings=strings)
    elif isinstance(value, str) and _UNSTORABLE.search(value):
        raise ValueError("A \\u escape gives a NUL or half a surrogate pair. Remove it.")
