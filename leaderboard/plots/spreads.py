"""Figures with a row for each entry or group: the three kinds of noise, and the strata."""

from collections import Counter
from typing import Any

from judging.core.humanize import counted
from leaderboard.core.stats.scoring import percent
from leaderboard.display.names import Words
from leaderboard.display.short_names import short_names
from leaderboard.plots import drawing
from leaderboard.plots.drawing import (
    INK,
    MUTED,
    Figure,
    Series,
    axis,
    line,
    percent_axis,
    plain,
    points,
    tick,
)
from leaderboard.scores.strata import Dimension, Group

_GROUPS_A_FIGURE = 3
_GROUP_NAME = 30  # its size follows on the same line
_LEAST_REACH = 4.0
_ROW = 44
_LABEL_AT, _MARKS_AT = 10, 29


def claim_intervals(series: list[Series], words: Words) -> Figure:
    data = []
    for row, each in enumerate(series):
        score = each.score
        data += _band(each, row, {"95% from": score.ci_low, "95% to": score.ci_high})
        data.append(_mean(each, row))
    return _by_entry(data, series, percent_axis(f"Mean {words.recall}"))


def run_variance(series: list[Series], words: Words) -> Figure:
    data = []
    for row, each in enumerate(series):
        score = each.score
        ends = ("lowest run", "highest run") if words.by_score else ("in every run", "in any run")
        data += _band(each, row, dict(zip(ends, score.run_band, strict=True)))
        x = [percent(recall) for recall in score.run_recalls]
        data += [_mean(each, row), _dots(each, row, "run", score.run_recalls, x)]
    return _by_entry(data, series, percent_axis(words.recall.capitalize()))


def judge_variance(series: list[Series]) -> Figure:
    """The votes' recalls are very close, so they are drawn as distances from the entry's score."""
    data, reach = [], _LEAST_REACH
    for row, each in enumerate(series):
        passes = each.score.pass_recalls or []
        gaps = [percent(recall - each.score.mean_recall) for recall in passes]
        reach = max(reach, *map(abs, gaps))
        data += [_bar(each, row, [min(gaps), max(gaps)]), _dots(each, row, "vote", passes, gaps)]
    distances = axis("Points above or below the entry’s score", range=[-reach - 1, reach + 1])
    return _by_entry(data, series, distances | {"zeroline": True, "zerolinecolor": MUTED})


def by_stratum(dimension: Dimension, series: list[Series], words: Words) -> list[Figure]:
    """One figure or, for many groups, two to show side by side."""
    groups = dimension.groups
    half = (len(groups) + 1) // 2
    panels = [groups[:half], groups[half:]] if len(groups) > _GROUPS_A_FIGURE else [groups]
    full = [group.name for group in groups]
    names = dict(zip(full, short_names(full, _GROUP_NAME), strict=True))
    return [_stems(panel, names, series, words) for panel in panels if panel]


def _stems(
    groups: list[Group], names: dict[str, str], series: list[Series], words: Words
) -> Figure:
    """In each group, a line for each entry in the legend's order, and a dotted line at the mean."""
    step = 11 if len(series) > 4 else 14
    depth = 34 + step * len(series)
    tops = [depth * index for index in range(len(groups))]
    data, labels = [], {}
    for top, group in zip(tops, groups, strict=True):
        size = counted(group.claims, words.claim)
        labels[top + _LABEL_AT] = f"{plain(names[group.name])} · {size}{' †' * group.is_small}"
        pooled = [percent(group.pooled)] * 2
        data.append(line(pooled, [top + 20, top + depth - 4], color=MUTED, width=1.5, dash="dot"))
    if len(series) > 1:
        data[0] |= {"name": "these entries, pooled"}
    for index, each in enumerate(series):
        x = [percent(group.recalls[index]) for group in groups]
        y = [top + 29 + step * index for top in tops]
        hover = [f"{plain(each.short_name or each.name)}: {value}" for value in x]
        stems = {"symmetric": False, "array": [0] * len(x), "arrayminus": x}
        stems |= {"width": 0, "thickness": 1, "color": each.colour}
        data.append(points(x, y, hover, each.marker(9)) | {"error_x": stems} | each.legend)
    return drawing.in_rows(data, labels, depth * len(tops), percent_axis(f"Mean {words.recall}"))


def _by_entry(data: list[Figure], series: list[Series], xaxis: dict[str, Any]) -> Figure:
    labels = {
        _ROW * row + _LABEL_AT: plain(each.short_name or each.name)
        for row, each in enumerate(series)
    }
    return drawing.in_rows(data, labels, _ROW * len(series), xaxis)


def _band(each: Series, row: int, ends: dict[str, float]) -> list[Figure]:
    x, y = [percent(share) for share in ends.values()], [_ROW * row + _MARKS_AT] * 2
    hover = [f"{name} {value}" for name, value in zip(ends, x, strict=True)]
    return [_bar(each, row, x), points(x, y, hover, tick(each.colour, 7))]


def _bar(each: Series, row: int, ends: list[float]) -> Figure:
    y = [_ROW * row + _MARKS_AT] * 2
    return line(ends, y, color=each.colour, width=9) | {"opacity": 0.25}


def _mean(each: Series, row: int) -> Figure:
    mean = percent(each.score.mean_recall)
    return points([mean], [_ROW * row + _MARKS_AT], [f"score {mean}"], tick(INK, 12))


def _dots(each: Series, row: int, noun: str, shares: list[float], x: list[float]) -> Figure:
    """Equal figures are stacked, so that none hides another."""
    equals = Counter(x)
    y = [
        _ROW * row + _MARKS_AT + (x[:i].count(value) - (equals[value] - 1) / 2) * 14 / equals[value]
        for i, value in enumerate(x)
    ]
    hover = [f"{noun} {number}: {percent(share)}" for number, share in enumerate(shares, 1)]
    marker = {"color": each.colour, "size": 8, "line": {"color": drawing.PAPER, "width": 1}}
    return points(x, y, hover, marker)
