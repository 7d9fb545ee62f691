from typing import Self

from django.db import models

from judging.models import Benchmark, Job, Judge, Verdict


class TakeoverQuerySet(models.QuerySet["Takeover"]):
    def proposed(self) -> Self:
        return self.filter(accepted_at=None)

    def accepted(self) -> Self:
        """Including those that have ended."""
        return self.exclude(accepted_at=None)

    def active(self) -> Self:
        return self.accepted().filter(ended_at=None)


class Takeover(models.Model):
    """A judge that runs here continues an imported judge's board. It is public once accepted."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="takeovers")
    imported = models.ForeignKey(Judge, models.PROTECT, related_name="+")
    judge = models.ForeignKey(Judge, models.PROTECT, related_name="+")
    # Sentences. Differences from the records need a `reason`; notes do not.
    differences = models.JSONField(default=list)
    notes = models.JSONField(default=list)
    reason = models.TextField(blank=True)
    # The recorded verdicts that `judge` is compared with. Its own are stored under its own name.
    sample = models.ManyToManyField(Verdict, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="takeovers")
    accepted_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)
    end_reason = models.TextField(blank=True)

    objects = TakeoverQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"takeover {self.pk}"
