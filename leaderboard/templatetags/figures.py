"""How figures are written on pages. A missing value is a dash, never a zero."""

from decimal import Decimal

from django import template

from judging.core import humanize
from leaderboard.core.stats import scoring
from leaderboard.display.names import pass_name

register = template.Library()

ABSENT = "—"


@register.filter
def percent(share: float | None) -> str:
    return ABSENT if share is None else f"{scoring.percent(share):.1f}"


@register.filter
def signed_percent(share: float | None) -> str:
    if share is None:
        return ABSENT
    value = scoring.percent(share)
    return f"{value:+.1f}".replace("-", "−") if value else "0.0"


@register.filter
def dollars(amount: float | Decimal | None) -> str:
    return ABSENT if amount is None else humanize.dollars(amount)


@register.filter
def pass_k(runs: int) -> str:
    return pass_name(runs)


@register.filter
def percents(shares: list[float]) -> str:
    return " · ".join(map(percent, shares))


@register.filter
def span(ends: tuple[int, int]) -> str:
    low, high = ends
    return str(low) if low == high else f"{low}–{high}"


@register.filter
def within(gap: float, reach: float) -> float:
    """Where a difference lies, as a share of the way from `-reach` to `reach`."""
    return (gap + reach) / (2 * reach)


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return ABSENT
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"
