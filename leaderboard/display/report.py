"""What the one-page report says about a board. Every list is cut so that the page cannot grow."""

from dataclasses import dataclass
from math import ceil
from unicodedata import east_asian_width

import numpy as np

from judging.models import Claim
from leaderboard.core.stats.scoring import Difference
from leaderboard.display.board_context import Scene
from leaderboard.display.names import named
from leaderboard.models import Score
from leaderboard.scores.comparing import gaps_between
from leaderboard.scores.strata import Group, dimensions

MOST_ENTRIES = 8
_MOST_STRENGTHS = 2
_MOST_ON_SCREEN = 100
# The room for the claims that nobody found, in lines; static/css/report.css has the sizes.
_LINES = 33
_LINES_AN_ENTRY = 3
_LINE_WIDTH = 100


@dataclass(frozen=True)
class Strength:
    group: Group
    share: float
    is_best: bool  # ahead of every other entry in the report


@dataclass(frozen=True)
class Line:
    score: Score
    name: str
    gap: Difference | None  # the leader's figure minus this one; None for the leader
    strengths: list[Strength]
    found_alone: int

    @property
    def found(self) -> int:
        return round(self.score.mean_recall * len(self.score.counts))


@dataclass(frozen=True)
class Unfound:
    count: int
    printed: list[tuple[Claim, int]]  # each with the lines that it may take
    others: list[Claim]

    @property
    def unprinted(self) -> int:
        return self.count - len(self.printed)


@dataclass(frozen=True)
class Report:
    lines: list[Line]
    claims: int
    stratum: str  # the one whose groups are the strengths
    unfound: Unfound | None  # None if the viewer may not see the claims

    @property
    def leader(self) -> Line:
        return self.lines[0]

    @property
    def level(self) -> list[Line]:
        """Those that share the first rank."""
        return [line for line in self.lines if line.score.ahead == 0]

    @property
    def rival(self) -> Line | None:
        """The best entry that the leader is not clearly ahead of, or else the second."""
        close = (line for line in self.lines if line.gap and not line.gap.resolved)
        return next(close, next(iter(self.lines[1:]), None))

    @property
    def has_groups(self) -> bool:
        return any(line.strengths for line in self.lines)


def report_of(scene: Scene) -> Report | None:
    """None while the board is empty."""
    scores = list(scene.scores[:MOST_ENTRIES])
    if not scores:
        return None
    finders = _finders(scene, len(scores[0].counts)) if scene.sees_claims else None
    strata = dimensions(scene.board.claim_set, scores, scene.viewer)
    # One stratum, because a group's name alone, such as "high", may not say which it is from.
    title, groups = next(((s.title, s.groups) for s in strata if len(s.groups) > 1), ("", []))
    measure = "mean_score" if scores[0].by_score else "mean_recall"
    lines = [
        Line(
            score,
            name,
            gaps_between(scores[0], score)[measure] if at else None,
            _strengths(groups, at),
            sum(bool(n) and by == 1 for n, by in zip(score.counts, finders or (), strict=False)),
        )
        for at, (score, name) in enumerate(named(scores))
    ]
    room = _LINES - _LINES_AN_ENTRY * len(lines)
    unfound = _unfound(scene, finders, room) if finders else None
    return Report(lines, len(scores[0].counts), title, unfound)


def _finders(scene: Scene, claims: int) -> list[int]:
    """For each claim, how many of all the board's entries found it in any run."""
    finders = np.zeros(claims, dtype=np.int64)
    for counts in scene.scores.order_by().values_list("counts", flat=True).iterator(100):
        finders += np.asarray(counts) > 0
    return [int(count) for count in finders]


def _strengths(groups: list[Group], at: int) -> list[Strength]:
    """Where the entry leads, by the most claims first. If it leads nowhere, its own best group."""

    def lead(group: Group) -> float:
        others = (share for index, share in enumerate(group.recalls) if index != at)
        return (group.recalls[at] - max(others, default=1)) * group.claims

    if led := sorted((group for group in groups if lead(group) > 0), key=lead, reverse=True):
        return [Strength(group, group.recalls[at], True) for group in led[:_MOST_STRENGTHS]]
    best = max(groups, key=lambda group: group.recalls[at], default=None)
    return [Strength(best, best.recalls[at], False)] if best and best.recalls[at] else []


def _unfound(scene: Scene, finders: list[int], room: int) -> Unfound:
    positions = [at for at, count in enumerate(finders) if not count]
    claims = scene.claim_index.at(positions[:_MOST_ON_SCREEN])
    printed = []
    for claim in claims:
        text = (claim.text or claim.code)[: 2 * _LINE_WIDTH]
        width = sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
        lines = min(2, ceil(width / _LINE_WIDTH))
        if (room := room - lines) < 0:
            break
        printed.append((claim, lines))
    return Unfound(len(positions), printed, claims[len(printed) :])
