from django.db import models

from leaderboard.models.entries import Entry


class Flag(models.Model):
    """Something that a check found in an upload. It flags; a person decides."""

    class Kind(models.TextChoices):
        DUPLICATE = "duplicate"
        GOLD_WORDING = "gold_wording"
        CANARY = "canary"
        ADDRESSES_JUDGE = "addresses_judge"
        NAMES_ITSELF = "names_itself"

    HOLDS_PUBLICATION = (Kind.CANARY, Kind.GOLD_WORDING)

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="flags")
    kind = models.CharField(max_length=20, choices=Kind)
    detail = models.TextField()  # stored masked
    passages = models.JSONField(default=list, blank=True)  # stored masked
    cleared_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.kind
