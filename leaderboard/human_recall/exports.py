"""Rounds in an export: writing them, and taking them from another site's."""

from collections.abc import Container
from uuid import UUID

from django.db import transaction

from judging import audit, benchmarks
from judging.core.humanize import counted
from judging.models import ClaimSet
from judging.models.calibration import Label
from leaderboard.core.export_format.checkout import Checkout
from leaderboard.core.export_format.human_recall import (
    HUMAN_RECALL,
    read_human_recall,
    write_human_recall,
)
from leaderboard.core.export_format.packing import File
from leaderboard.core.human_recall.design import Rating
from leaderboard.human_recall import figures
from leaderboard.human_recall.cells import cells_of
from leaderboard.human_recall.from_tables import known_round
from leaderboard.models import Entry
from leaderboard.models.human_recall import RecallRound


def export_rounds(
    claim_set: ClaimSet, entry_ids: Container[UUID], *, figures_only: bool
) -> list[File]:
    rounds = {
        entry.slug: figures.rounds_of(entry, claim_set)
        for entry, _ in figures.sampled(claim_set.recall_rounds.all())
        if entry.pk in entry_ids
    }
    return write_human_recall(rounds, figures_only=figures_only)


@transaction.atomic
def import_rounds(checkout: Checkout, claim_set: ClaimSet) -> str:
    """Say what was added, if anything. A round that this site drew or took from a table stays."""
    checked = read_human_recall(checkout)
    if not checked:
        return ""
    benchmark = claim_set.benchmark
    benchmarks.lock(benchmark)
    labels: list[Label] = []
    changed = 0
    for entry in benchmark.entries.filter(slug__in=checked.keys() & checkout.slugs).order_by(
        "slug"
    ):
        for each in checked[entry.slug].rounds:
            stored = known_round(entry, claim_set, each.design) or RecallRound(
                entry=entry,
                claim_set=claim_set,
                design=each.design.model_dump(mode="json"),
                from_export=True,
            )
            dumped = each.model_dump(mode="json")
            given = each.state, dumped["ratings"], dumped["first_credits"]
            is_new = given != (stored.state, stored.ratings, stored.first_credits)
            # An open round cannot be rated here, so it would never finish.
            if stored.from_export and is_new and each.state != "open":
                stored.state, stored.ratings, stored.first_credits = given
                stored.save()
                labels += _labels_for(each.ratings, entry, claim_set)
                changed += 1
    if not changed:
        return ""
    if labels:
        made = benchmark.label_imports.create(file_name=HUMAN_RECALL, from_repository=True)
        made.labels.set(labels)
        counts = {"new": len(labels), "changed": 0}
        audit.record(
            "labels.imported", benchmark, benchmark=benchmark, actor=None, reason="", **counts
        )
    figures.after_ratings(benchmark)
    benchmarks.touch(benchmark)
    rounds, ratings = counted(changed, "round"), counted(len(labels), "new rating")
    return f"{HUMAN_RECALL}: Read {rounds}, with {ratings}."


def _labels_for(ratings: list[Rating], entry: Entry, claim_set: ClaimSet) -> list[Label]:
    """Store those that were never here, so that a withdrawn rating stays withdrawn."""
    ids = {cell: ids for ids, cell in cells_of(entry, claim_set).items()}
    stored = Label.objects.filter(book__run__entry=entry, user=None)
    seen = set(stored.values_list("book", "claim", "rater", "value"))
    given = ((*ids[each.book, each.claim], each.rater, each.verdict.value) for each in ratings)
    return Label.objects.bulk_create(
        Label(book_id=book, claim_id=claim, rater=rater, value=value)
        for book, claim, rater, value in given
        if (book, claim, rater, value) not in seen
    )
