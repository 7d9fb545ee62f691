"""Figures with a point for each entry. Of a long board, pages pass a sample."""

from collections.abc import Callable, Iterable
from typing import Any

from leaderboard.core.stats.scoring import percent
from leaderboard.display.names import Words
from leaderboard.display.short_names import short_names
from leaderboard.models import Score
from leaderboard.plots.drawing import (
    MUTED,
    Figure,
    Series,
    axis,
    figure,
    labels_for,
    line,
    percent_axis,
    plain,
    points,
)

MOST_POINTS = 200
_HEIGHT = 340
_OTHERS = {"color": MUTED, "size": 6, "opacity": 0.45}
_DAY = 86_400_000  # Plotly counts time in milliseconds


def records(scores: Iterable[Score]) -> list[Score]:
    """The scores that are higher than every score before them."""
    best: list[Score] = []
    for score in scores:
        if not best or score.mean_recall > best[-1].mean_recall:
            best.append(score)
    return best


def by_cost(scores: list[Score]) -> list[Score]:
    costed = [score for score in scores if score.entry.total_cost is not None]
    return sorted(costed, key=lambda score: (score.entry.total_cost, -score.mean_recall))


def by_date(scores: list[Score]) -> list[Score]:
    return sorted(scores, key=lambda score: (score.entry.date, -score.mean_recall))


def against_cost(costed: list[Score], series: list[Series], words: Words) -> Figure:
    """`costed` is from `by_cost`. The line is the best score at or below each cost."""
    least, most = (costed[end].entry.total_cost or 0 for end in (0, -1))
    is_wide = least > 0 and most > 30 * least
    scale = {"type": "log", "dtick": 1} if is_wide else {"rangemode": "tozero"}
    title = "Total cost, model plus warehouse" + " (log scale)" * is_wide
    costs = axis(title, tickprefix="$", tickformat=",~g", **scale)
    return _staircase(costed, series, words, costs, lambda score: score.entry.total_cost)


def over_time(dated: list[Score], series: list[Series], words: Words) -> Figure:
    """`dated` is from `by_date`. The line is the best score so far."""
    dates = axis("Date", type="date")
    if (dated[-1].entry.date - dated[0].entry.date).days < 7:
        # By default, Plotly would mark hours or fractions of a second.
        dates |= {"dtick": _DAY, "tickformat": "%b %-d, %Y"}
    return _staircase(dated, series, words, dates, lambda score: score.entry.date.isoformat())


def precision_against_recall(checked: list[Score], series: list[Series]) -> Figure:
    """Each entry is a cross of its two intervals. All of `checked` have a precision."""
    chosen = {each.score.pk: each for each in series}
    lines, dots, lowest = [], [], 100.0
    for score, name in zip(checked, labels_for(checked), strict=True):
        totals, own = score.entry.precision or {}, chosen.get(score.pk)
        x, y = percent(score.mean_recall), totals["estimate"]
        across = [percent(score.ci_low), percent(score.ci_high), None, x, x]
        up = [y, y, None, *totals["ci95"]]
        lines.append(line(across, up, color=own.colour if own else MUTED, width=1))
        hover = f"{name}: recall {x}, precision {y}, {totals['unchecked']}% unchecked"
        dot = points([x], [y], [hover], own.marker(11) if own else _OTHERS)
        dots.append(dot | own.legend if own else dot)
        lowest = min(lowest, totals["ci95"][0])
    # Most books are near the top, where a scale from zero would hide their differences.
    precisions = axis("Precision, %", range=[lowest // 10 * 10 - 1, 101])
    data = [each | {"opacity": 0.45} for each in lines] + dots
    return figure(data, _HEIGHT, xaxis=percent_axis("Mean recall"), yaxis=precisions)


def judge_against_judge(pairs: list[tuple[Score, Score]], first: str, second: str) -> Figure:
    x, y = ([percent(pair[side].mean_recall) for pair in pairs] for side in (0, 1))
    names = labels_for([a for a, _ in pairs])
    hover = [f"{name}: {a} and {b}" for name, a, b in zip(names, x, y, strict=True)]
    data = [
        line([0, 100], [0, 100], color=MUTED, width=1, dash="dot"),
        points(x, y, hover, {"color": "var(--accent)", "size": 8, "opacity": 0.8}),
    ]
    across, up = (percent_axis(plain(name)) for name in short_names([first, second], 34))
    return figure(data, _HEIGHT, xaxis=across, yaxis=up)


def _staircase(
    scores: list[Score], series: list[Series], words: Words, xaxis: Figure, x: Callable[..., Any]
) -> Figure:
    names = dict(zip(scores, labels_for(scores), strict=True))

    def dots(some: list[Score], marker: dict[str, Any]) -> Figure:
        y = [percent(score.mean_recall) for score in some]
        hover = [f"{names[score]}: {value}" for score, value in zip(some, y, strict=True)]
        return points([x(score) for score in some], y, hover, marker)

    best = records(scores)
    heights = [percent(score.mean_recall) for score in [*best, best[-1]]]
    chosen = {each.score.pk for each in series}
    steps = [x(score) for score in [*best, scores[-1]]]
    data = [line(steps, heights, color=MUTED, width=1.5, shape="hv")]
    data.append(dots([score for score in scores if score.pk not in chosen], _OTHERS))
    data += [
        dots([each.score], each.marker(11)) | each.legend for each in series if each.score in scores
    ]
    return figure(data, _HEIGHT, xaxis=xaxis, yaxis=percent_axis(f"Mean {words.recall}"))
