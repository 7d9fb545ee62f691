"""A team's experiments and submissions in one list, with its filters and its trend."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from django.db.models import Q
from django.http import QueryDict

from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.models import Board, Entry, Score
from portal.submissions.experiments import own_work
from portal.submissions.experiments.private_metadata import tags_of

FILTERS = ("benchmark", "team", "kind", "tag", "judge", "q")
_MOST_POINTS = 60


@dataclass(frozen=True)
class TrendPoint:
    score: Score
    x: float  # percentages of the drawing, from its left and its top
    y: float
    low: float
    high: float


@dataclass(frozen=True)
class Trend:
    """Mean recall in the order of upload, under one judge and version."""

    board: Board
    points: list[TrendPoint]
    ticks: list[tuple[int, float]]  # a recall, and its height
    baseline: float | None  # its height

    @property
    def steps(self) -> list[tuple[TrendPoint, TrendPoint]]:
        return list(zip(self.points, self.points[1:], strict=False))


class History:
    def __init__(self, viewer: Viewer, query: QueryDict, benchmark: Benchmark | None = None):
        self.viewer = viewer
        self.asked = {key: query.get(key, "").strip() for key in FILTERS}
        self.all = own_work.own_entries(viewer, Q(benchmark=benchmark) if benchmark else Q())
        self.baselines = own_work.baseline_ids(viewer)
        self._scores = own_work.scores_of(viewer, self.all, light=True)

    def _values(self, entry: Entry) -> dict[str, list[str]]:
        return {
            "benchmark": [entry.benchmark.slug],
            "team": [str(entry.team)],
            "kind": [entry.kind],
            "tag": tags_of(entry),
            "judge": [score.board.judge.name for score in self._scores[entry.pk]],
        }

    @property
    def menus(self) -> list[tuple[str, list[str], str]]:
        """Each filter that can narrow the list, with its choices and the one that is chosen."""
        values = [self._values(entry) for entry in self.all]
        return [
            (key, sorted({chosen, *(v for each in values for v in each[key])} - {""}), chosen)
            for key, chosen in self.asked.items()
            if key != "q" and (chosen or any(each[key] != values[0][key] for each in values))
        ]

    @cached_property
    def entries(self) -> list[Entry]:
        """Those that pass the filters, newest first."""
        return list(filter(self._passes, self.all))

    def _passes(self, entry: Entry) -> bool:
        if any(self.asked[key] not in ("", *have) for key, have in self._values(entry).items()):
            return False
        if not self.asked["q"]:
            return True
        fields = [entry.reference, entry.system_name, entry.version, entry.model, entry.notes]
        text = " ".join([*fields, json.dumps(entry.private_metadata, ensure_ascii=False)])
        text = text.casefold()
        return all(word in text for word in self.asked["q"].casefold().split())

    def scores(self, entry_id: UUID) -> list[Score]:
        """Under the chosen judge, or under all."""
        return [
            s for s in self._scores[entry_id] if self.asked["judge"] in ("", s.board.judge.name)
        ]

    @cached_property
    def trend(self) -> Trend | None:
        """On the newest row's benchmark, under the judge that has scored the most of these rows."""
        alike = [e for e in self.entries if e.benchmark_id == self.entries[0].benchmark_id]
        scores = [score for entry in alike for score in self.scores(entry.pk)]
        counts = Counter(own_work.board_key(score.board) for score in scores)
        key = max(counts, key=lambda each: (counts[each], each[2]), default=None)
        drawn = [s for s in scores if own_work.board_key(s.board) == key][:_MOST_POINTS][::-1]
        if len(drawn) < 2:
            return None
        own = (e for e in self.all if e.pk in self.baselines and e.team_id == alike[0].team_id)
        pinned = [s for e in own for s in self.scores(e.pk) if own_work.board_key(s.board) == key]
        bottom = int(10 * min(score.ci_low for score in drawn + pinned)) * 10
        top = min(100, int(10 * max(score.ci_high for score in drawn + pinned)) * 10 + 10)
        bottom = min(bottom, top - 10)

        def height(share: float) -> float:
            return round(94 - 88 * (100 * share - bottom) / (top - bottom), 2)

        points = [
            TrendPoint(
                score,
                round(13 + 84 * at / (len(drawn) - 1), 2),
                *map(height, (score.mean_recall, score.ci_low, score.ci_high)),
            )
            for at, score in enumerate(drawn)
        ]
        step = 10 if top - bottom <= 60 else 20
        ticks = [(tick, height(tick / 100)) for tick in range(bottom, top + 1, step)]
        return Trend(
            drawn[0].board, points, ticks, height(pinned[0].mean_recall) if pinned else None
        )
