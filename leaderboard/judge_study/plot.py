"""Kappa against the cost of an entry."""

from dataclasses import dataclass
from typing import Any

from judging.core.humanize import dollars
from leaderboard.display.short_names import short_names
from leaderboard.judge_study.study import Row
from leaderboard.plots.drawing import INK, MUTED, Figure, axis, figure, line, plain, points

_HEIGHT = 380
_LOG_TICKS = [step * 10.0**power for power in range(-5, 6) for step in (1, 3)]


@dataclass(frozen=True)
class Point:
    number: int  # its row in the table
    name: str
    cost: float
    kappa: float


def priced(rows: list[Row]) -> list[Point]:
    """The cheapest first. A free judge has no place on a log scale."""
    found = [
        Point(number, row.name, row.usd_an_entry, row.kappa)
        for number, row in enumerate(rows, 1)
        if row.usd_an_entry and row.kappa is not None
    ]
    # Costs that agree to two digits count as equal, or noise would put their points on the line.
    return sorted(found, key=lambda point: (float(f"{point.cost:.2g}"), -point.kappa))


def best_for_their_cost(all_points: list[Point]) -> list[Point]:
    best: list[Point] = []
    for point in all_points:
        if not best or point.kappa > best[-1].kappa:
            best.append(point)
    return best


def kappa_against_cost(all_points: list[Point]) -> Figure:
    """Names would cover each other, so the points on the line have their rows' numbers."""
    best = best_for_their_cost(all_points)
    names = dict(zip(all_points, short_names([point.name for point in all_points]), strict=True))

    def dots(some: list[Point], **marker: Any) -> Figure:
        hover = [f"{plain(names[p])}<br>{p.kappa:.3f} for {dollars(p.cost)}" for p in some]
        return points([p.cost for p in some], [p.kappa for p in some], hover, marker)

    steps = [p.cost for p in [*best, all_points[-1]]], [p.kappa for p in [*best, best[-1]]]
    data = [
        line(*steps, color=MUTED, width=1.5, shape="hv"),
        dots([p for p in all_points if p not in best], color=MUTED, size=7, opacity=0.55),
    ]
    numbered = {"mode": "markers+text", "textposition": "top left", "textfont": {"color": INK}}
    data += [
        dots([p], color="var(--accent)", size=9)
        | numbered
        | {"text": [str(p.number)], "name": f"{p.number}: {plain(names[p])}"}
        for p in best
    ]
    is_wide = all_points[-1].cost > 10 * all_points[0].cost
    scale = {"type": "log", "tickvals": _LOG_TICKS} if is_wide else {"rangemode": "tozero"}
    title = "Cost of an entry" + " (log scale)" * is_wide
    costs = axis(title, tickprefix="$", tickformat=",~g", **scale)
    return figure(data, _HEIGHT, xaxis=costs, yaxis=axis("Kappa"))
