"""Where many judges differ from the ratings, the fault may be in the rating or in the claim."""

from collections import defaultdict
from dataclasses import dataclass

from leaderboard.core.judge_study.grid import Flags, Grid

_FEWEST_JUDGES = 3


@dataclass(frozen=True)
class ClaimMistakes:
    """The counts after `cells` are of verdicts, over all judges."""

    code: str
    cells: int
    verdicts: int
    false_credits: int
    false_misses: int

    @property
    def wrong(self) -> int:
        return self.false_credits + self.false_misses

    @property
    def share(self) -> float:
        return self.wrong / self.verdicts


def disputed(grid: Grid) -> Flags:
    """The cells where at least nine in ten of the judges differ from the rating."""
    judges = grid.judged.sum(axis=0)
    found: Flags = (judges >= _FEWEST_JUDGES) & (10 * grid.wrong.sum(axis=0) >= 9 * judges)
    return found


def by_claim(grid: Grid) -> list[ClaimMistakes]:
    """The claims with a wrong verdict, the most first. By share, one bad rating would lead."""
    cells: dict[str, list[int]] = defaultdict(list)
    for at, code in enumerate(grid.claims):
        cells[code].append(at)
    counts = [flags.sum(axis=0) for flags in (grid.judged, grid.false_credits, grid.false_misses)]
    claims = [
        ClaimMistakes(code, len(own), *(int(each[own].sum()) for each in counts))
        for code, own in cells.items()
    ]
    return sorted((c for c in claims if c.wrong), key=lambda c: (-c.wrong, -c.share, c.code))
