"""The offline judge's preview of an experiment. It is the only judge that ever reads one here.

A preview is free and always comes out the same, so it needs no lease. It is due until it is
stored, and if two workers make the same one, one copy is kept.
"""

import logging
import random
import threading
from time import monotonic

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery

from judging import claimsets
from judging.core import offline
from judging.core.replies import OFFLINE
from judging.judges import offline_judge
from judging.models import Benchmark, ClaimSet
from judging.worker.lane import PASSING_TROUBLE
from leaderboard.models.experiments import Experiment, ExperimentResult
from portal.submissions.experiments.results import result_of, votes_on

logger = logging.getLogger(__name__)

FAILED = (
    "The preview could not be made, because of an error in the portal. Tell the site's operator, "
    "and upload the books again when it is fixed. You can still attach your own votes."
)
# A call starts no preview after this long. The next sweep continues.
_SECONDS_A_CALL = 5
# Previews take one of a worker's threads at most, so that the others stay free.
_busy = threading.Lock()


def _due() -> QuerySet[Experiment]:
    """An erratum, or a new offline judge, makes every preview due again."""
    released = ClaimSet.objects.filter(benchmark=OuterRef("benchmark")).exclude(released_at=None)
    current = Subquery(released.order_by("-version").values("pk")[:1])
    previews = ExperimentResult.objects.filter(
        experiment=OuterRef("pk"),
        claim_set=OuterRef("current"),
        judge__name=OFFLINE,
        judge__model=offline.VERSION,
    )
    unsealed = Experiment.objects.exclude(benchmark__visibility=Benchmark.Visibility.SEALED)
    return unsealed.annotate(current=current).filter(~Exists(previews), preview_failed=False)


def status_of(experiment: Experiment) -> str:
    """One of "judging", "judged" and "failed"."""
    if _due().filter(pk=experiment.pk).exists():
        return "judging"
    experiment.refresh_from_db(fields=["preview_failed"])
    return "failed" if experiment.preview_failed else "judged"


def make_due_previews() -> None:
    if not _busy.acquire(blocking=False):
        return
    try:
        until = monotonic() + _SECONDS_A_CALL
        while monotonic() < until and (experiment := _next_due()):
            _try_preview(experiment)
    finally:
        _busy.release()


def _next_due() -> Experiment | None:
    """The newest of a team that is drawn by lot, so that no team's backlog delays the others."""
    teams = list(_due().values_list("team", flat=True).distinct())
    return _due().filter(team=random.choice(teams)).order_by("created_at").last() if teams else None


def _try_preview(experiment: Experiment) -> None:
    try:
        _make_preview(experiment)
    except PASSING_TROUBLE:
        raise
    except Exception:
        logger.exception("Could not make the preview of experiment %s.", experiment)
        Experiment.objects.filter(pk=experiment.pk).update(preview_failed=True)


def _make_preview(experiment: Experiment) -> None:
    claim_set, judge = claimsets.require_current(experiment.benchmark), offline_judge()
    claims, votes = [claim.spec for claim in claim_set.claims], []
    for text in experiment.books.values_list("text", flat=True):
        vote, replies = votes_on(text), map(offline.OfflineJudge(text).judge, claims)
        votes.append([[vote(reply.verdict, reply)] for reply in replies])
    if not votes:  # it was deleted just now
        return
    result = result_of(claim_set, votes, experiment=experiment, judge=judge)
    with transaction.atomic():
        if Experiment.objects.select_for_update().filter(pk=experiment.pk).first():
            ExperimentResult.objects.bulk_create([result], ignore_conflicts=True)
