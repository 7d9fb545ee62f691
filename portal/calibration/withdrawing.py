"""What a maintainer can withdraw on the Ratings page, and how it is described there."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from django.db.models import Count

from judging.calibration import Rater
from judging.core.humanize import counted
from judging.models import Benchmark
from judging.models.calibration import Label, RatingWithdrawal, Sample
from leaderboard import rating_withdrawals
from leaderboard.access import Viewer


@dataclass(frozen=True)
class Choice:
    key: str
    title: str
    withdraw: Callable[[Viewer, str], RatingWithdrawal]


def choices(benchmark: Benchmark, raters: list[Rater], samples: list[Sample]) -> Iterator[Choice]:
    standing = benchmark.label_imports.filter(withdrawal=None).annotate(size=Count("labels"))
    for each in standing.order_by("-pk"):
        when = f"{each.created_at:%Y-%m-%d %H:%M}"
        title = f"Import {each.pk}: {each.file_name}, {counted(each.size, 'rating')}, {when}"
        yield Choice(f"import-{each.pk}", title, partial(rating_withdrawals.withdraw_import, each))
    for rater in raters:
        if first := rater.first_label:
            title = f"Rater: {first.rater_name}, {counted(len(rater.labels), 'rating')}"
            withdraw = partial(rating_withdrawals.withdraw_rater, first)
            yield Choice(f"rater-{first.pk}", title, withdraw)
    for sample in samples:
        if not sample.is_withdrawn:
            withdraw = partial(rating_withdrawals.withdraw_sample, sample)
            how = "hand-picked" if sample.is_hand_picked else f"seed {sample.seed}"
            yield Choice(f"sample-{sample.pk}", f"Sample {sample.pk}, {how}", withdraw)


def withdrawn(benchmark: Benchmark) -> list[tuple[RatingWithdrawal, str]]:
    """The withdrawals that a maintainer can undo, each with its title."""
    found = benchmark.rating_withdrawals.exclude(kind=RatingWithdrawal.Kind.RATING)
    found = found.select_related("label_import", "sample", "user").annotate(size=Count("labels"))
    return [(each, _title(each)) for each in found.order_by("-pk")]


def _title(withdrawal: RatingWithdrawal) -> str:
    if imported := withdrawal.label_import:
        return f"Import {imported.pk}: {imported.file_name}"
    if withdrawal.sample:
        return f"Sample {withdrawal.sample.pk}"
    return f"Rater: {Label(user=withdrawal.user, rater=withdrawal.rater).rater_name}"
