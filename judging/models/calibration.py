"""Labels that measure a judge. They never change a score."""

from django.conf import settings
from django.db import models

from judging.core.formats.labelfiles import MAX_RATER_LENGTH
from judging.models.base import OUTCOME_CHOICES, WriteOnce
from judging.models.benchmarks import Claim, ClaimSet
from judging.models.books import Book


class Label(WriteOnce):
    """One rater's own verdict on a cell. Their latest counts."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="labels")
    claim = models.ForeignKey(Claim, models.CASCADE, related_name="labels")
    # A label made here has an account. An imported one has the file's name for its rater, if any.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    rater = models.CharField(max_length=MAX_RATER_LENGTH, blank=True)
    value = models.CharField(max_length=12, choices=OUTCOME_CHOICES)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Sample(WriteOnce):
    """Cells drawn at random for raters to label."""

    claim_set = models.ForeignKey(ClaimSet, models.CASCADE, related_name="samples")
    seed = models.PositiveIntegerField()
    drawn_from = models.PositiveIntegerField()  # how many cells there were
    created_at = models.DateTimeField(auto_now_add=True)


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
