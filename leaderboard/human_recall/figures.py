"""Reading rounds with the ratings that count, and storing what they show."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from judging.core.verdicts import Outcome
from judging.models import Benchmark, ClaimSet
from judging.models.calibration import Label, SampledCell
from leaderboard.core.human_recall.design import (
    Cell,
    Design,
    FirstCredit,
    Rating,
    Round,
    credits_of,
)
from leaderboard.core.human_recall.summary import summarise
from leaderboard.human_recall.cells import cells_of
from leaderboard.models import Entry
from leaderboard.models.human_recall import HumanRecall, RecallRound

State = RecallRound.State


def rounds_of(entry: Entry, claim_set: ClaimSet) -> list[Round]:
    """Oldest first."""
    return list(_read(entry, claim_set).values())


def _read(entry: Entry, claim_set: ClaimSet) -> dict[RecallRound, Round]:
    stored = entry.recall_rounds.filter(claim_set=claim_set).select_related("sample__withdrawal")
    labels: dict[int, list[tuple[Cell, Label]]] = {}
    rounds = {}
    for each in stored:
        # A round that an erratum carried over is still rated on the version that it was drawn on.
        version = claim_set
        if each.sample and each.sample.claim_set_id != claim_set.pk:
            version = each.sample.claim_set
        if version.pk not in labels:
            labels[version.pk] = _labels_of(entry, version)
        rounds[each] = _with_ratings(each, labels[version.pk])
    return rounds


def _labels_of(entry: Entry, claim_set: ClaimSet) -> list[tuple[Cell, Label]]:
    cells = cells_of(entry, claim_set)
    labels = _not_picked().filter(book__in={book for book, _ in cells}).defer("note")
    return [
        (cells[ids], label)
        for label in labels.order_by("pk")
        if (ids := (label.book_id, label.claim_id)) in cells
    ]


def _not_picked() -> QuerySet[Label]:
    """Second ratings of only the disputed cells would pull the figure towards the judges."""
    return Label.objects.counted().filter(is_hand_picked=False)


def _with_ratings(stored: RecallRound, labels: list[tuple[Cell, Label]]) -> Round:
    """Only ratings that were made for a random sample count, so no other table's do."""
    design = Design.model_validate(stored.design)
    if stored.state == State.WITHDRAWN or (stored.sample and stored.sample.is_withdrawn):
        return Round(design=design, state="withdrawn")
    if stored.state == State.OPEN:
        return Round(design=design, state="open")
    drawn = design.drawn
    in_file = {(r["book"], r["claim"], r["rater"], r["verdict"]) for r in stored.ratings}
    latest: dict[tuple[str, str, str], str] = {}
    for cell, label in labels:
        if label.user_id and stored.sample and cell in drawn:
            latest[*cell, f"user {label.user_id}"] = label.value
        elif not label.user_id and (*cell, label.rater, label.value) in in_file:
            latest[*cell, label.rater] = label.value
    ratings = [
        Rating(book=book, claim=claim, rater=rater, verdict=Outcome(value))
        for (book, claim, rater), value in sorted(latest.items(), key=lambda item: item[0][:2])
    ]
    if in_file and not ratings:
        return Round(design=design, state="withdrawn")
    rated = {(rating.book, rating.claim) for rating in ratings}
    first = [FirstCredit(**c) for c in stored.first_credits if (c["book"], c["claim"]) in rated]
    return Round(design=design, state="finished", ratings=ratings, first_credits=first)


def compute(entry: Entry, claim_set: ClaimSet) -> dict[str, Any]:
    """The fields of its `HumanRecall`."""
    return _fields(rounds_of(entry, claim_set))


def _fields(rounds: list[Round]) -> dict[str, Any]:
    summary = summarise(rounds)
    groups = summary.groups if summary else {}
    return {
        "totals": summary.totals if summary else None,
        "groups": [{"name": name, **asdict(counts)} for name, counts in groups.items()],
        "rounds": [
            {
                "date": each.design.drawn_at.date().isoformat(),
                "judge": each.design.judge,
                "approximate": each.design.approximate,
                "cells": len(each.design.cells),
                "state": each.state,
                "counts": summary is not None and each in summary.counted,
            }
            for each in rounds
        ],
    }


def sampled(rounds: QuerySet[RecallRound]) -> Iterator[tuple[Entry, ClaimSet]]:
    """Each entry and version that these rounds belong to, once."""
    claim_sets: dict[int, ClaimSet] = {}  # each one reads its claims only once
    found = rounds.select_related("entry", "claim_set").defer(
        "design", "ratings", "first_credits", "claim_set__estate"
    )
    for each in {(each.entry_id, each.claim_set_id): each for each in found}.values():
        yield each.entry, claim_sets.setdefault(each.claim_set_id, each.claim_set)


def store(rounds: QuerySet[RecallRound]) -> None:
    for entry, claim_set in sampled(rounds):
        read = _read(entry, claim_set)
        for stored, each in read.items():
            _keep_first_credits(stored, each)
        fields = _fields(list(read.values()))
        HumanRecall.objects.update_or_create(entry=entry, claim_set=claim_set, defaults=fields)


def _keep_first_credits(stored: RecallRound, read: Round) -> None:
    """Once a cell's rating is published, its rater can see what the judges said."""
    known = {(each.book, each.claim) for each in read.first_credits}
    new = [
        FirstCredit(book=book, claim=claim, credit=credit).model_dump()
        for (book, claim), credit in credits_of(read.ratings).items()
        if (book, claim) not in known
    ]
    if new and stored.sample:
        stored.first_credits += new
        stored.save(update_fields=["first_credits"])


def after_ratings(benchmark: Benchmark, book_id: int | None = None) -> None:
    """Call under the benchmark's lock when ratings have changed: any, or those of one book."""
    rounds = RecallRound.objects.filter(claim_set__benchmark=benchmark)
    waiting = unrated(SampledCell.objects.filter(sample=OuterRef("sample")))
    complete = rounds.filter(~Exists(waiting), state=State.OPEN, sample__withdrawal=None)
    if complete.update(state=State.FINISHED) or book_id is None:
        store(rounds)
    else:
        store(rounds.filter(entry__runs__book=book_id, state=State.FINISHED))


def unrated(cells: QuerySet[SampledCell]) -> QuerySet[SampledCell]:
    """Those that nobody has rated on the site."""
    return cells.exclude(_is_rated())


def is_done_in_open_round() -> Q:
    """For sampled cells. Raters share an open round, so that each cell is rated once first."""
    rounds = RecallRound.objects.filter(sample=OuterRef("sample"), state=State.OPEN)
    return Q(Exists(rounds), _is_rated())


def _is_rated() -> Exists:
    labels = _not_picked().exclude(user=None)
    return Exists(labels.filter(book=OuterRef("book"), claim=OuterRef("claim")))


def carry_rounds(earlier: ClaimSet, claim_set: ClaimSet) -> None:
    """For a version that keeps the earlier one's verdicts and ratings."""
    codes = {claim.code for claim in claim_set.claims}
    if codes != {claim.code for claim in earlier.claims}:
        return  # the groups would list cells that are gone
    claim_set.recall_rounds.all().delete()
    for each in earlier.recall_rounds.all():
        each.pk, each.claim_set = None, claim_set
        each.save()
    store(claim_set.recall_rounds.all())
