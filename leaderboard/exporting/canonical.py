"""Stored JSON in one form, since PostgreSQL reorders keys and rewrites numbers."""

from decimal import Decimal
from typing import Any

# Python writes a larger float with an exponent, which PostgreSQL turns into a whole number.
_LARGEST_WITH_A_POINT = 1e16


def canonical(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: canonical(value[key]) for key in sorted(value)}
    if isinstance(value, list | tuple):
        return type(value)(map(canonical, value))
    if isinstance(value, float):
        # Adding zero turns -0.0 into 0.0, as some columns do.
        return int(Decimal(repr(value))) if abs(value) >= _LARGEST_WITH_A_POINT else value + 0.0
    return value
