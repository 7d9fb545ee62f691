"""What an entry of a task board cost: the model and the warehouse apart, and a solved task."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from judging.models import Benchmark
from leaderboard.models import Score


@dataclass(frozen=True)
class Costs:
    """US dollars over all runs. None where nothing was reported."""

    model_cost: float | None = None
    warehouse_cost: float | None = None
    cost_per_solved: float | None = None


def with_runs(scores: QuerySet[Score], benchmark: Benchmark) -> QuerySet[Score]:
    """So that `costs_of` needs no query for each of these."""
    return scores if benchmark.has_books else scores.prefetch_related("entry__runs")


def costs_of(score: Score) -> Costs:
    if score.run_solved is None or score.entry.total_cost is None:
        return Costs()
    runs = list(score.entry.runs.all())
    # A run with no reported cost would make the others' tasks look cheaper.
    solved = sum(
        count
        for run, count in zip(runs, score.run_solved, strict=False)
        if run.model_cost is not None or run.warehouse_cost is not None
    )
    return Costs(
        _total(run.model_cost for run in runs),
        _total(run.warehouse_cost for run in runs),
        round(score.entry.total_cost / solved, 6) if solved else None,
    )


def cost_columns(scores: list[Score]) -> dict[str, Any]:
    """Which columns of costs a table of these scores can fill."""
    costs = [costs_of(score) for score in scores]
    return {
        "has_costs": any(score.entry.total_cost is not None for score in scores),
        "splits_costs": any(each.warehouse_cost is not None for each in costs),
        "has_solved_costs": any(each.cost_per_solved is not None for each in costs),
    }


def _total(amounts: Iterable[float | None]) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return round(sum(known), 6) if known else None
