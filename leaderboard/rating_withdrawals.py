"""Withdrawing ratings, and restoring them. A withdrawn rating is kept, but counts nowhere."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from judging import audit, benchmarks
from judging.core.errors import Conflict, InputError
from judging.core.formats.text import storable
from judging.models import Benchmark
from judging.models.calibration import Label, LabelImport, RatingWithdrawal, Sample, SampledCell
from leaderboard.access import Viewer
from leaderboard.human_recall import figures

Kind = RatingWithdrawal.Kind


@transaction.atomic
def withdraw_import(imported: LabelImport, by: Viewer, reason: str) -> RatingWithdrawal:
    """A rating stays if another import has it too. Ratings that it had replaced count again."""
    benchmark = _lock(imported.benchmark, by)
    if RatingWithdrawal.objects.filter(label_import=imported).exists():
        raise Conflict("This import is already withdrawn.")
    others = benchmark.label_imports.filter(withdrawal=None).exclude(pk=imported.pk)
    labels = imported.labels.exclude(pk__in=Label.objects.filter(imports__in=others))
    return _withdraw(benchmark, Kind.IMPORT, labels, by, reason, label_import=imported)


@transaction.atomic
def withdraw_rater(one_of_theirs: Label, by: Viewer, reason: str) -> RatingWithdrawal:
    """Withdraw all that this rater has rated so far. They can still rate again."""
    benchmark = _lock(one_of_theirs.claim.benchmark, by)
    who = {"user": one_of_theirs.user, "rater": one_of_theirs.rater}
    labels = Label.objects.filter(claim__benchmark=benchmark, **who)
    if not labels.counted().exists():
        raise Conflict("This rater's ratings are already withdrawn.")
    return _withdraw(benchmark, Kind.RATER, labels, by, reason, **who)


@transaction.atomic
def withdraw_sample(sample: Sample, by: Viewer, reason: str) -> RatingWithdrawal:
    """The sample stays listed. A rating stays if its cell is in another sample too."""
    benchmark = _lock(sample.claim_set.benchmark, by)
    if RatingWithdrawal.objects.filter(sample=sample).exists():
        raise Conflict("This sample is already withdrawn.")
    elsewhere = SampledCell.objects.filter(sample__withdrawal=None).exclude(sample=sample)
    labels = _rated_in(sample).exclude(_is_among(elsewhere))
    return _withdraw(benchmark, Kind.SAMPLE, labels, by, reason, sample=sample)


@transaction.atomic
def withdraw_own_rating(cell: SampledCell, by: Viewer) -> None:
    """The cell is then unrated for this rater, as if they had skipped it."""
    benchmark = cell.claim.benchmark
    by.require_reviewer(benchmark)
    benchmarks.lock(benchmark)
    own = Label.objects.filter(book=cell.book_id, claim=cell.claim_id).made_by(by.user)
    if not own.counted().exists():
        raise Conflict("You have no rating on this cell.")
    _withdraw(benchmark, Kind.RATING, own, by, "Removed by the rater.")


@transaction.atomic
def restore(withdrawal: RatingWithdrawal, by: Viewer) -> None:
    benchmark = _lock(withdrawal.benchmark, by)
    if not RatingWithdrawal.objects.filter(pk=withdrawal.pk).exists():
        raise Conflict("These ratings are already restored.")
    _record("labels.restored", withdrawal, by)
    # A rating that two imports or samples share went with the later withdrawal of the two.
    source, sample = withdrawal.label_import, withdrawal.sample
    if shared := source.labels.all() if source else _rated_in(sample) if sample else None:
        for other in benchmark.rating_withdrawals.filter(kind=withdrawal.kind):
            other.labels.remove(*shared)
    withdrawal.delete()
    figures.after_ratings(benchmark)


def _rated_in(sample: Sample) -> QuerySet[Label]:
    return Label.objects.filter(_is_among(sample.cells.all()), user__isnull=False)


def _is_among(cells: QuerySet[SampledCell]) -> Exists:
    alike = cells.filter(sample__is_hand_picked=OuterRef("is_hand_picked"))
    return Exists(alike.filter(book=OuterRef("book"), claim=OuterRef("claim")))


def _lock(benchmark: Benchmark, by: Viewer) -> Benchmark:
    by.require_maintainer(benchmark)
    benchmarks.lock(benchmark)
    return benchmark


def _withdraw(
    benchmark: Benchmark,
    kind: Kind,
    labels: QuerySet[Label],
    by: Viewer,
    reason: str,
    **subject: object,
) -> RatingWithdrawal:
    if not (reason := storable(reason).strip()):
        raise InputError("Give a reason for withdrawing these ratings.", place="reason")
    withdrawal = benchmark.rating_withdrawals.create(kind=kind, reason=reason, **subject)
    withdrawal.labels.set(labels.values_list("pk", flat=True))
    _record("labels.withdrawn", withdrawal, by, reason)
    figures.after_ratings(benchmark)
    return withdrawal


def _record(action: str, withdrawal: RatingWithdrawal, by: Viewer, reason: str = "") -> None:
    benchmarks.touch(withdrawal.benchmark)
    audit.record(
        action,
        withdrawal,
        benchmark=withdrawal.benchmark,
        actor=by.user,
        reason=reason,
        what=str(withdrawal.sample or withdrawal.label_import or withdrawal.kind),
        ratings=withdrawal.labels.count(),
    )
