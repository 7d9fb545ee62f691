"""What the figures share. A colour such as `var(--ink)` is looked up when the page draws it."""

from dataclasses import dataclass
from html import escape
from typing import Any

from leaderboard.display.names import distinct_names
from leaderboard.display.short_names import short_names
from leaderboard.models import Score

Figure = dict[str, Any]

INK, MUTED, RULE, PAPER = "var(--ink)", "var(--muted)", "var(--rule)", "var(--paper)"
_COLOURS = 8
# With the colours, these distinguish twelve entries. The legend writes them as characters.
_SYMBOLS = {
    "circle": "●",
    "square": "■",
    "diamond": "◆",
    "triangle-up": "▲",
    "triangle-down": "▼",
    "cross": "✚",
    "star": "★",
    "x": "✖",
    "circle-open": "○",
    "square-open": "□",
    "diamond-open": "◇",
    "triangle-up-open": "△",
}
MOST_SERIES = len(_SYMBOLS)
_LONGEST_LABEL = 46


@dataclass(frozen=True)
class Series:
    """One entry as every figure on a page draws it."""

    score: Score
    name: str
    position: int
    short_name: str = ""

    @property
    def colour_name(self) -> str:
        return f"series-{self.position % _COLOURS}"

    @property
    def glyph(self) -> str:
        return list(_SYMBOLS.values())[self.position]

    @property
    def colour(self) -> str:
        return f"var(--{self.colour_name})"

    @property
    def legend(self) -> dict[str, str]:
        """For the legend of a downloaded plot."""
        return {"name": plain(self.short_name or self.name)}

    def marker(self, size: int) -> dict[str, Any]:
        return {"color": self.colour, "symbol": list(_SYMBOLS)[self.position], "size": size}


def series_of(scores: list[Score]) -> list[Series]:
    names = distinct_names([score.entry for score in scores])
    short = short_names(names)
    return [Series(score, names[at], at, short[at]) for at, score in enumerate(scores)]


def labels_for(scores: list[Score]) -> list[str]:
    """A short name for each score's entry, ready for Plotly."""
    return list(map(plain, short_names(distinct_names([score.entry for score in scores]))))


def plain(text: str) -> str:
    """Plotly reads tags and links in its labels, so users' text is escaped and kept short."""
    half = _LONGEST_LABEL // 2
    cut = text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[-half:]}"
    return escape(cut, quote=False)


def points(x: list[Any], y: list[Any], hover: list[str], marker: dict[str, Any]) -> Figure:
    tooltips = {"hovertext": hover, "hoverinfo": "text"}
    return {"mode": "markers", "x": x, "y": y, "marker": marker} | tooltips


def line(x: list[Any], y: list[Any], **style: Any) -> Figure:
    return {"mode": "lines", "x": x, "y": y, "hoverinfo": "skip", "line": style}


def tick(colour: str, size: int) -> dict[str, Any]:
    return {"symbol": "line-ns", "size": size, "line": {"color": colour, "width": 2}}


def axis(title: str, **options: Any) -> dict[str, Any]:
    style = {"gridcolor": RULE, "zeroline": False, "fixedrange": True, "automargin": True}
    return style | {"title": {"text": title, "standoff": 8, "font": {"size": 12}}} | options


def percent_axis(title: str) -> dict[str, Any]:
    return axis(f"{title}, %", range=[-2, 102], dtick=20)


def figure(data: list[Figure], height: int, **layout: Any) -> Figure:
    style = {
        "height": height,
        "showlegend": False,
        "hovermode": "closest",
        "dragmode": False,
        "margin": {"l": 4, "r": 12, "t": 6, "b": 44},
        "paper_bgcolor": PAPER,
        "plot_bgcolor": PAPER,
        "font": {"family": "var(--sans)", "color": MUTED, "size": 12},
        "hoverlabel": {"bgcolor": "var(--panel)", "bordercolor": RULE, "font": {"color": INK}},
    }
    return {"data": data, "layout": style | layout}


def in_rows(
    data: list[Figure], labels: dict[int, str], depth: int, xaxis: dict[str, Any]
) -> Figure:
    """A figure whose y is pixels from the top. Titles go above their rows, to fit a phone."""
    style = {"xanchor": "left", "showarrow": False, "bgcolor": PAPER, "font": {"color": INK}}
    left_edge = {"x": 0, "xref": "paper", "xshift": 4}
    annotations = [{"text": text, "y": y} | left_edge | style for y, text in labels.items()]
    rows = {"range": [depth, 0], "visible": False, "fixedrange": True}
    return figure(data, depth + 50, xaxis=xaxis, yaxis=rows, annotations=annotations)
