"""People's ratings, which measure a judge. They never change a score."""

from typing import Self

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.db import models

from judging.core.formats.labelfiles import MAX_RATER_LENGTH
from judging.models.base import OUTCOME_CHOICES, WriteOnce
from judging.models.benchmarks import Benchmark, Claim, ClaimSet
from judging.models.books import Book


class LabelQuerySet(models.QuerySet["Label"]):
    def counted(self) -> Self:
        """Those that are not withdrawn. Every figure starts from these."""
        return self.filter(withdrawals=None)

    def made_by(self, user: AbstractBaseUser | None) -> Self:
        return self.filter(user=user.pk) if user else self.none()


class Label(WriteOnce):
    """A rating: one person's own verdict on a cell. Only their latest one counts."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="labels")
    claim = models.ForeignKey(Claim, models.CASCADE, related_name="labels")
    # A rating made on the site has a `user`. An imported one has the `rater` from its file, if any.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    rater = models.CharField(max_length=MAX_RATER_LENGTH, blank=True)
    value = models.CharField(max_length=12, choices=OUTCOME_CHOICES)
    note = models.TextField(blank=True)
    is_hand_picked = models.BooleanField(default=False)  # it was made for such a `Sample`
    created_at = models.DateTimeField(auto_now_add=True)

    objects = LabelQuerySet.as_manager()

    @property
    def rater_name(self) -> str:
        """For maintainers only."""
        return str(self.user) if self.user else self.rater or "(no name)"


class LabelImport(WriteOnce):
    """One imported table, with all its ratings, including those that were already stored."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="label_imports")
    file_name = models.TextField()
    from_repository = models.BooleanField(default=False)  # it came with `import_benchmark`
    labels = models.ManyToManyField(Label, related_name="imports")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"import {self.pk}"


class Sample(WriteOnce):
    """Cells for people to rate. They are drawn at random, unless `is_hand_picked`."""

    claim_set = models.ForeignKey(ClaimSet, models.CASCADE, related_name="samples")
    seed = models.PositiveIntegerField()
    drawn_from = models.PositiveIntegerField()  # how many cells there were
    # Ratings that judges dispute, for a second rater. Whoever picked them has seen the votes.
    is_hand_picked = models.BooleanField(default=False)
    picked_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"sample {self.pk}"

    @property
    def is_withdrawn(self) -> bool:
        return hasattr(self, "withdrawal")


class SampledCell(WriteOnce):
    sample = models.ForeignKey(Sample, models.CASCADE, related_name="cells", db_index=False)
    position = models.PositiveIntegerField()
    book = models.ForeignKey(Book, models.CASCADE, related_name="+")
    claim = models.ForeignKey(Claim, models.CASCADE, related_name="+")

    class Meta:
        ordering = ["sample_id", "position"]
        constraints = [
            models.UniqueConstraint(fields=["sample", "position"], name="unique_sampled_cell")
        ]


class RatingWithdrawal(WriteOnce):
    """While this row exists, its ratings count nowhere. Restoring them deletes it."""

    class Kind(models.TextChoices):
        IMPORT = "import"
        RATER = "rater"
        SAMPLE = "sample"
        RATING = "rating"  # a rater removed their own

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="rating_withdrawals")
    kind = models.CharField(max_length=10, choices=Kind)
    # What was withdrawn. A rater is a `user` or a `rater`, as in a Label.
    label_import = models.OneToOneField(
        LabelImport, models.CASCADE, null=True, blank=True, related_name="withdrawal"
    )
    sample = models.OneToOneField(
        Sample, models.CASCADE, null=True, blank=True, related_name="withdrawal"
    )
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    rater = models.CharField(max_length=MAX_RATER_LENGTH, blank=True)
    labels = models.ManyToManyField(Label, related_name="withdrawals")
    reason = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
