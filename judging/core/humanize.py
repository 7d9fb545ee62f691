"""Formats counts, lists and amounts of money for messages."""

from collections.abc import Sequence
from decimal import Decimal


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    """Such as "a, b and 40 more"."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def dollars(amount: float | Decimal) -> str:
    """One request can cost less than a cent, and must not be shown as $0.00."""
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:.4f}" if 0 < amount < 0.00995 else f"${amount:,.2f}"
