"""The judges in a study, from this site or imported, each with its votes on the rated cells."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from django.db.models import Exists, OuterRef, QuerySet

from judging.calibration import Cell
from judging.models import Benchmark, ClaimSet, Judge, Verdict
from judging.models.calibration import Label
from judging.models.study import ImportedConfiguration
from leaderboard.core.judge_study.grid import Votes


@dataclass(frozen=True)
class Contender:
    name: str
    source: Judge | ImportedConfiguration
    votes: dict[Cell, Votes]
    usd_a_vote: float | None
    # An imported file's own ids for the cells.
    cell_ids: dict[Cell, str] = field(default_factory=dict)

    @property
    def judge(self) -> Judge | None:
        return self.source if isinstance(self.source, Judge) else None

    @property
    def key(self) -> str:
        """For forms. Unlike a name, it never comes to mean another judge."""
        return f"{'judge' if self.judge else 'imported'}-{self.source.pk}"


def ratings_on(claim_set: ClaimSet) -> QuerySet[Label]:
    return Label.objects.counted().filter(claim__listings__claim_set=claim_set)


def removed_judges(benchmark: Benchmark) -> set[int]:
    return set(benchmark.studied_judges.filter(is_removed=True).values_list("judge", flat=True))


def contenders(benchmark: Benchmark, ratings: QuerySet[Label]) -> list[Contender]:
    here = _judged_here(benchmark, ratings)
    taken = {each.name for each in here}
    imported = []
    for stored in benchmark.configurations.order_by("pk"):
        name = f"{stored.name} (imported)" if stored.name in taken else stored.name
        ids = {(book, claim): cell_id for book, claim, cell_id, _ in stored.votes if cell_id}
        imported.append(Contender(name, stored, stored.votes_by_cell, stored.usd_a_vote, ids))
    return here + imported


def _judged_here(benchmark: Benchmark, ratings: QuerySet[Label]) -> list[Contender]:
    """Rulings are ignored, as they are wherever a judge is measured."""
    is_rated = Exists(ratings.filter(book=OuterRef("book"), claim=OuterRef("claim")))
    decided = Verdict.objects.filter(is_rated, book__in=ratings.values("book")).exclude(value="")
    votes: dict[int, dict[Cell, Votes]] = defaultdict(dict)
    costs = defaultdict(list)
    for judge, book, claim, verdict, vote, cost in decided.order_by(
        "votes__pass_number"
    ).values_list("judge", "book", "claim", "value", "votes__value", "votes__cost_usd"):
        votes[judge][book, claim] = (*votes[judge].get((book, claim), ()), vote or verdict)
        if cost is not None:
            costs[judge].append(cost)
    added = benchmark.studied_judges.values_list("judge", flat=True)
    judges = Judge.objects.filter(pk__in={*votes, *added} - removed_judges(benchmark))
    prices = {judge: fmean(paid) for judge, paid in costs.items()}
    return [
        Contender(
            judge.name, judge, votes[judge.pk], 0 if judge.is_offline else prices.get(judge.pk)
        )
        for judge in judges.exclude(kind=Judge.Kind.REMOVED).defer("prompt").order_by("name")
    ]
