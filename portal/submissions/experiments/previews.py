"""The offline judge's preview of an experiment. It is the only judge that ever reads one here."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from judging import claimsets
from judging.core import offline
from judging.core.replies import OFFLINE
from judging.judges import offline_judge
from judging.models import Benchmark, ClaimSet
from leaderboard.models.experiments import Experiment, ExperimentResult
from portal.submissions.experiments.results import result_of, votes_on

# A preview that has not ended by then has lost its worker.
_TRY_AGAIN_AFTER = timedelta(minutes=10)
_MOST_IN_A_SWEEP = 3


def lacking_preview(experiments: QuerySet[Experiment]) -> QuerySet[Experiment]:
    """An erratum, or a new offline judge, makes every preview due again."""
    released = ClaimSet.objects.filter(benchmark=OuterRef("benchmark")).exclude(released_at=None)
    current = Subquery(released.order_by("-version").values("pk")[:1])
    previews = ExperimentResult.objects.filter(
        experiment=OuterRef("pk"),
        claim_set=OuterRef("current"),
        judge__name=OFFLINE,
        judge__model=offline.VERSION,
    )
    return experiments.annotate(current=current).filter(~Exists(previews))


def make_due_previews(experiment_id: str = "") -> None:
    """Of this experiment, or else of the newest few that need one."""
    now = timezone.now()
    is_idle = Q(preview_started_at=None) | Q(preview_started_at__lt=now - _TRY_AGAIN_AFTER)
    idle = Experiment.objects.filter(is_idle, Q(pk=experiment_id) if experiment_id else Q())
    due = lacking_preview(idle.exclude(benchmark__visibility=Benchmark.Visibility.SEALED))
    for experiment in list(due.order_by("-created_at")[:_MOST_IN_A_SWEEP]):
        if Experiment.objects.filter(is_idle, pk=experiment.pk).update(preview_started_at=now):
            _make_preview(experiment)


def _make_preview(experiment: Experiment) -> None:
    claim_set, judge = claimsets.require_current(experiment.benchmark), offline_judge()
    claims, votes = [claim.spec for claim in claim_set.claims], []
    for text in experiment.books.values_list("text", flat=True):
        vote, replies = votes_on(text), map(offline.OfflineJudge(text).judge, claims)
        votes.append([[vote(reply.verdict, reply)] for reply in replies])
    if not votes:  # it was deleted just now
        return
    result = result_of(claim_set, votes, judge=judge)
    with transaction.atomic():
        if Experiment.objects.filter(pk=experiment.pk).update(preview_started_at=None):
            experiment.results.filter(claim_set=claim_set, judge=judge).delete()
            result.experiment = experiment
            result.save()
