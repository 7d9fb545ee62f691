from typing import Any
from uuid import UUID

from django.db import models

from judging.models import ClaimSet
from judging.models.calibration import Sample
from leaderboard.models.entries import Entry


class RecallRound(models.Model):
    """One entry's part of a random sample whose ratings count for human-checked recall."""

    class State(models.TextChoices):
        OPEN = "open"
        FINISHED = "finished"
        WITHDRAWN = "withdrawn"  # before it was exported; here, withdrawals are rows of their own

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="recall_rounds")
    claim_set = models.ForeignKey(ClaimSet, models.CASCADE, related_name="recall_rounds")
    design = models.JSONField()  # a `leaderboard.core.human_recall.design.Design`
    state = models.CharField(max_length=10, choices=State)
    # A round that is rated here has a sample. An imported one has its file's `Rating`s, and each
    # of them counts while the same `Label` does.
    sample = models.ForeignKey(
        Sample, models.CASCADE, null=True, blank=True, related_name="recall_rounds"
    )
    ratings = models.JSONField(default=list, blank=True)
    # Its `FirstCredit`s, so that a change after publication can be shown.
    first_credits = models.JSONField(default=list, blank=True)
    from_export = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"round {self.pk}"


class HumanRecall(models.Model):
    """What an entry's rounds show, for every board of a version. Derived, so it can be rebuilt."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="human_recalls")
    claim_set = models.ForeignKey(
        ClaimSet, models.CASCADE, related_name="human_recalls", db_index=False
    )
    totals = models.JSONField(null=True, blank=True)  # `Summary.totals`, once there is a figure
    groups = models.JSONField()
    rounds = models.JSONField()  # all of them, also those that do not count

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["claim_set", "entry"], name="unique_human_recall")
        ]

    def __str__(self) -> str:
        return f"human-checked recall {self.pk}"

    @classmethod
    def totals_on(cls, claim_set_id: int) -> dict[UUID, dict[str, Any]]:
        """By the id of each entry that has a figure."""
        found = cls.objects.filter(claim_set=claim_set_id, totals__isnull=False)
        return dict(found.values_list("entry", "totals"))
