from django.db import models

from judging.models import Benchmark, Book, Judge
from leaderboard.models.entries import Entry


class LooseEnd(models.Model):
    """One thing that an import, or deleting a benchmark, must still deal with.

    If that process is killed, another one does. Each row has one field set.
    """

    # Stored ahead of time, and deleted unless the import is published.
    benchmark = models.ForeignKey(Benchmark, models.CASCADE, null=True, related_name="loose_ends")
    judge = models.ForeignKey(Judge, models.CASCADE, null=True, related_name="loose_ends")
    book = models.ForeignKey(Book, models.CASCADE, null=True, related_name="+")
    storage_name = models.CharField(max_length=200, blank=True)
    # Published, but not yet searched for the canary and queued for judging.
    entry = models.ForeignKey(Entry, models.CASCADE, null=True, related_name="loose_ends")

    def __str__(self) -> str:
        return f"loose end {self.pk}"
