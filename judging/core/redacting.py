"""Finds and removes the canary in text, and in dataclasses, lists and mappings of text."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from judging.core.checks.canary import find_canary, without_canary

Value = TypeVar("Value")


def holds_canary(value: object, canary: str) -> bool:
    return bool(canary and find_canary(" ".join(_texts(value)), canary))


def redacted(value: Value, canary: str) -> Value:
    """The value with `[canary]` in place of the canary."""
    return cast(Value, _redact(value, canary)) if holds_canary(value, canary) else value


def _parts(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif is_dataclass(value):
        yield from _texts(list(_parts(value).values()))
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _texts(item)


def _redact(value: Any, canary: str) -> Any:
    if isinstance(value, str):
        return without_canary(value, canary)
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **_redact(_parts(value), canary))
    if isinstance(value, dict):
        return dict(_redact(item, canary) for item in value.items())
    if isinstance(value, list | tuple):
        return type(value)(_redact(item, canary) for item in value)
    return value
