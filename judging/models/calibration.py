"""People's ratings, which measure a judge. They never change a score."""

from django.conf import settings
from django.db import models

from judging.core.formats.labelfiles import MAX_RATER_LENGTH
from judging.models.base import OUTCOME_CHOICES, WriteOnce
from judging.models.benchmarks import Claim, ClaimSet
from judging.models.books import Book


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
    created_at = models.DateTimeField(auto_now_add=True)


class Sample(WriteOnce):
    """Cells drawn at random for people to rate."""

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
