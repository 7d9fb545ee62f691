"""Figures with a row for each entry or group: the three kinds of noise, and the strata."""

from collections import Counter

from leaderboard.core.scoring import percent
from leaderboard.plots import drawing
from leaderboard.plots.drawing import INK, MUTED, Figure, Series, line, plain, points, tick
from leaderboard.strata import Dimension
from leaderboard.wording import Words

_ROW = 44
_LABEL_AT, _MARKS_AT = 10, 29


def claim_intervals(series: list[Series], words: Words) -> Figure:
    data = []
    for row, each in enumerate(series):
        score = each.score
        data += _band(each, row, {"95% from": score.ci_low, "95% to": score.ci_high})
        data.append(_mean(each, row))
    return _by_entry(data, series, f"Mean {words.recall}")


def run_variance(series: list[Series], words: Words) -> Figure:
    data = []
    for row, each in enumerate(series):
        score = each.score
        data += _band(each, row, {"in every run": score.pass_all, "in any run": score.pass_any})
        data += [_mean(each, row), _dots(each, row, "run", score.run_recalls)]
    return _by_entry(data, series, words.recall.capitalize())


def judge_variance(series: list[Series]) -> Figure:
    data = []
    for row, each in enumerate(series):
        data += [_mean(each, row), _dots(each, row, "pass", each.score.pass_recalls)]
    return _by_entry(data, series, "Mean recall")


def by_stratum(dimension: Dimension, series: list[Series], words: Words) -> Figure:
    """For each group a stem for each entry, in the legend's order, and their mean dotted."""
    step = 11 if len(series) > 4 else 14
    depth = 34 + step * len(series)
    tops = [depth * index for index in range(len(dimension.groups))]
    data, labels = [], {}
    for top, group in zip(tops, dimension.groups, strict=True):
        size = f"{group.claims} {words.claim}{'s' * (group.claims != 1)}"
        labels[top + _LABEL_AT] = f"<b>{plain(group.name)}</b> · {size}{' †' * group.is_small}"
        pooled = [percent(group.pooled)] * 2
        data.append(line(pooled, [top + 20, top + depth - 4], color=MUTED, width=1.5, dash="dot"))
    for index, each in enumerate(series):
        x = [percent(group.recalls[index]) for group in dimension.groups]
        y = [top + 29 + step * index for top in tops]
        hover = [f"{plain(each.name)}: {value}" for value in x]
        stems = {"symmetric": False, "array": [0] * len(x), "arrayminus": x}
        stems |= {"width": 0, "thickness": 1, "color": each.colour}
        data.append(points(x, y, hover, each.marker(9)) | {"error_x": stems})
    return drawing.in_rows(data, labels, depth * len(tops), f"Mean {words.recall}")


def _by_entry(data: list[Figure], series: list[Series], title: str) -> Figure:
    labels = {_ROW * row + _LABEL_AT: plain(each.name) for row, each in enumerate(series)}
    return drawing.in_rows(data, labels, _ROW * len(series), title)


def _band(each: Series, row: int, ends: dict[str, float]) -> list[Figure]:
    x, y = [percent(share) for share in ends.values()], [_ROW * row + _MARKS_AT] * 2
    hover = [f"{name} {value}" for name, value in zip(ends, x, strict=True)]
    band = line(x, y, color=each.colour, width=9) | {"opacity": 0.25}
    return [band, points(x, y, hover, tick(each.colour, 7))]


def _mean(each: Series, row: int) -> Figure:
    mean = percent(each.score.mean_recall)
    return points([mean], [_ROW * row + _MARKS_AT], [f"score {mean}"], tick(INK, 12))


def _dots(each: Series, row: int, noun: str, shares: list[float]) -> Figure:
    """Equal figures are stacked, so that none hides another."""
    x = [percent(share) for share in shares]
    equals = Counter(x)
    y = [
        _ROW * row + _MARKS_AT + (x[:i].count(value) - (equals[value] - 1) / 2) * 14 / equals[value]
        for i, value in enumerate(x)
    ]
    hover = [f"{noun} {number}: {value}" for number, value in enumerate(x, 1)]
    marker = {"color": each.colour, "size": 8, "line": {"color": drawing.PAPER, "width": 1}}
    return points(x, y, hover, marker)
