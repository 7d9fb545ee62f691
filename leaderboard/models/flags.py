from django.db import models

from judging.models import Book
from leaderboard.models.entries import Attachment, Entry


class Flag(models.Model):
    """Something that a check found in an upload. A maintainer decides what to do about it."""

    class Kind(models.TextChoices):
        DUPLICATE = "duplicate"
        GOLD_WORDING = "gold_wording"
        CANARY = "canary"
        ADDRESSES_JUDGE = "addresses_judge"
        NAMES_ITSELF = "names_itself"
        REASONING = "reasoning"

    HOLDS_PUBLICATION = (Kind.CANARY, Kind.GOLD_WORDING)

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="flags")
    kind = models.CharField(max_length=20, choices=Kind)
    # Identifies the finding, so that running a check again does not create the same flag twice.
    key = models.CharField(max_length=200, blank=True)
    # The file that the passages come from. Both are None if they come from the metadata.
    book = models.ForeignKey(Book, models.CASCADE, null=True, blank=True, related_name="flags")
    attachment = models.ForeignKey(
        Attachment, models.CASCADE, null=True, blank=True, related_name="flags"
    )
    detail = models.TextField()  # stored masked
    # Stored masked: {"line", "note", "before", "match", "after"}.
    passages = models.JSONField(default=list, blank=True)
    cleared_at = models.DateTimeField(null=True, blank=True)
    cleared_reason = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["entry", "kind", "key"], condition=~models.Q(key=""), name="unique_flag"
            )
        ]

    def __str__(self) -> str:
        return self.kind

    @property
    def holds_publication(self) -> bool:
        is_serious = self.cleared_at is None and self.kind in self.HOLDS_PUBLICATION
        return is_serious and self.entry.benchmark.flags_hold
