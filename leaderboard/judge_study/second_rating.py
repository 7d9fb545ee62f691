"""Handing disputed ratings to a second rater. These cells are picked, not drawn at random."""

import random

from django.db import transaction

from judging import audit, benchmarks
from judging.core.errors import Conflict
from judging.models import ClaimSet
from judging.models.calibration import Sample, SampledCell
from leaderboard import labelling
from leaderboard.access import Viewer
from leaderboard.human_recall.sampling import add_cells
from leaderboard.judge_study.study import RatedCell, Study


def not_handed_over(study: Study) -> list[RatedCell]:
    """The disputed cells that a rater can read, and that no standing hand-picked sample has."""
    picked = SampledCell.objects.filter(
        sample__claim_set=study.claim_set, sample__is_hand_picked=True, sample__withdrawal=None
    )
    handed = set(picked.values_list("book", "claim"))
    readable = set(labelling.readable_books(study.benchmark).values_list("pk", flat=True))
    return [c for c in study.disputed if c.ids not in handed and c.run.book_id in readable]


@transaction.atomic
def hand_over(claim_set: ClaimSet, by: Viewer) -> Sample:
    benchmark = claim_set.benchmark
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    study = Study(claim_set)
    if not (cells := [cell.ids for cell in not_handed_over(study)]):
        raise Conflict("No disputed rating is left to hand over.")
    sample = Sample.objects.create(
        claim_set=claim_set,
        seed=0,
        drawn_from=len(study.cells),
        is_hand_picked=True,
        picked_by_id=by.user.pk if by.user else None,
    )
    add_cells(sample, cells, random.Random(sample.pk))
    audit.record("sample.picked", sample, benchmark=benchmark, actor=by.user, size=len(cells))
    return sample
