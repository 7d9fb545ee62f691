"""The figure of human-checked recall: its interval as a band, and the judge's figure as a tick."""

from leaderboard.display.human_recall import Checked
from leaderboard.plots import drawing
from leaderboard.plots.drawing import INK, Figure, line, percent_axis, points, tick

_COLOUR = "var(--accent)"
_ROW = 44
_LABEL_AT, _MARKS_AT = 10, 29


def beside_the_judge(checked: list[Checked]) -> Figure:
    data = []
    for row, each in enumerate(checked):
        y, estimate, ends = [_ROW * row + _MARKS_AT], each.totals["estimate"], each.totals["ci95"]
        hover = f"people {estimate}, 95% from {ends[0]} to {ends[1]}"
        people = points([estimate], y, [hover], {"color": _COLOUR, "size": 10})
        judge = points([each.judged], y, [f"judge {each.judged}"], tick(INK, 14))
        if row == 0:  # for the legend of a downloaded plot
            people["name"], judge["name"] = "people", "the judge"
        data += [line(ends, y * 2, color=_COLOUR, width=9) | {"opacity": 0.25}, people, judge]
    names = drawing.labels_for([each.score for each in checked])
    labels = {_ROW * row + _LABEL_AT: name for row, name in enumerate(names)}
    return drawing.in_rows(data, labels, _ROW * len(checked), percent_axis("Mean recall"))
