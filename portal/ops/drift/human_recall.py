"""Differences between stored human-checked recall and what its ratings give."""

from collections.abc import Iterator

from django.db import transaction

from judging import benchmarks
from judging.models import Benchmark
from leaderboard.human_recall import figures
from leaderboard.models import RecallRound


def in_figures() -> Iterator[str]:
    for entry, claim_set in figures.sampled(RecallRound.objects.all()):
        computed = figures.compute(entry, claim_set)
        if entry.human_recalls.filter(claim_set=claim_set).values(*computed).first() != computed:
            place = f"{claim_set.benchmark}, {claim_set}, entry {entry.reference}"
            yield f"{place}: its human-checked recall is out of date."


def rebuild() -> None:
    for benchmark in Benchmark.objects.filter(claim_sets__recall_rounds__isnull=False).distinct():
        with transaction.atomic():
            benchmarks.lock(benchmark)
            figures.after_ratings(benchmark)
            benchmarks.touch(benchmark)
