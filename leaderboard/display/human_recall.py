"""An entry's human-checked recall beside its judge's figure."""

from dataclasses import dataclass
from typing import Any

from rest_framework import serializers

from leaderboard.core.stats.scoring import percent
from leaderboard.models import Score

CSV_COLUMNS = tuple(f"human_recall{end}" for end in ("", "_ci95_low", "_ci95_high", "_labelled"))


class HumanRecallSerializer(serializers.Serializer[Any]):
    """The recall that people would have given, from their ratings of a random sample of cells."""

    estimate = serializers.FloatField()
    ci95 = serializers.ListField(
        child=serializers.FloatField(),
        min_length=2,
        max_length=2,
        help_text="The 95% interval over the choice of cells to rate.",
    )
    labelled = serializers.IntegerField(help_text="The number of rated cells.")


def totals_of(score: Score) -> dict[str, Any] | None:
    return score.board.human_recall_totals.get(score.entry_id)


def for_row(score: Score) -> dict[str, Any] | None:
    totals = totals_of(score)
    return totals and {key: totals[key] for key in ("estimate", "ci95", "labelled")}


def for_csv(figure: dict[str, Any] | None) -> list[float | None]:
    """What `for_row` gave, in `CSV_COLUMNS`."""
    if figure is None:
        return [None] * len(CSV_COLUMNS)
    return [figure["estimate"], *figure["ci95"], figure["labelled"]]


@dataclass(frozen=True)
class Checked:
    score: Score
    name: str
    totals: dict[str, Any]

    @property
    def judged(self) -> float:
        """The judge's own figure, as a percentage. Rulings are not the judge's errors."""
        score = self.score
        ruled = score.raised - score.lowered if score.basis == Score.Basis.REVIEWED else 0
        cells = score.tally.cells
        return percent((round(score.mean_recall * cells) - ruled) / cells)

    @property
    def lean(self) -> str:
        """How the judge errs, if its figure is outside the interval."""
        low, high = self.totals["ci95"]
        return "generous" if self.judged > high else "strict" if self.judged < low else ""
