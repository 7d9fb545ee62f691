from django.db import models

from judging.models.base import WriteOnce
from leaderboard.models.entries import Entry


class RecordChange(WriteOnce):
    """A judge record that was replaced or detached, with what it said. The log has the actor."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="record_changes")
    # A name, since a judge that was only a typing mistake is deleted with its record.
    judge_name = models.CharField(max_length=200)
    is_detached = models.BooleanField()
    reason = models.TextField(blank=True)
    # Whether the entry had been published by then. If not, only its team and staff see this.
    was_public = models.BooleanField()
    earlier_recall = models.FloatField(null=True, blank=True)
    # Whether that was the mean of graded scores. What ranks a task board can change later.
    earlier_by_score = models.BooleanField(default=False)
    # By book label, then claim id: {"votes": [...], "rulings": [...]}.
    earlier_cells = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
