from functools import cached_property
from typing import Self

from django.apps import apps
from django.db import models
from django.db.models import Exists, OuterRef

from judging.core.early_stop import StopRule
from judging.core.errors import Conflict
from judging.core.replies import OFFLINE
from judging.models.base import WriteOnce


class JudgeQuerySet(models.QuerySet["Judge"]):
    def runnable(self) -> Self:
        """Not imported records, nor earlier versions of the offline judge."""
        return self.filter(models.Q(kind=Judge.Kind.LLM) | models.Q(name=OFFLINE))

    def with_trial_result(self) -> Self:
        """Adds `has_failed_trial`: a trial failed, and the judge has not answered since."""
        attempts = apps.get_model("judging", "Attempt").objects
        answers = attempts.filter(
            judge=OuterRef("judge"), pk__gte=OuterRef("attempt"), outcome="answered"
        )
        trials = apps.get_model("judging", "Trial").objects.filter(judge=OuterRef("pk"))
        return self.annotate(
            has_failed_trial=Exists(trials.exclude(report="").filter(~Exists(answers)))
        )


class Judge(WriteOnce):
    """A judge never changes: a different model, prompt or setting needs a new judge."""

    class Kind(models.TextChoices):
        OFFLINE = "offline"
        LLM = "llm"
        IMPORTED = "imported"  # records only; cannot be run
        FAILED = "failed"  # an LLM judge that was not added, because its trial failed
        REMOVED = "removed"  # kept only so that its spending still counts

    name = models.CharField(max_length=200, unique=True)
    kind = models.CharField(max_length=10, choices=Kind)
    model = models.CharField(max_length=300, blank=True)
    base_url = models.CharField(max_length=500, blank=True)
    settings = models.JSONField(default=dict, blank=True)
    passes = models.PositiveSmallIntegerField(default=5)
    stop_when_decided = models.BooleanField(default=False)
    # A cell ends when its first passes, this many, all agree. 0 turns this off.
    stop_after_agreeing = models.PositiveSmallIntegerField(default=0)
    prompt = models.TextField(blank=True)
    prompt_digest = models.CharField(max_length=64, blank=True)
    concurrency = models.PositiveSmallIntegerField(default=16)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = JudgeQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def is_offline(self) -> bool:
        return self.kind == self.Kind.OFFLINE

    @property
    def is_paid(self) -> bool:
        return self.kind == self.Kind.LLM

    @property
    def is_imported(self) -> bool:
        return self.kind == self.Kind.IMPORTED

    @property
    def stop_rule(self) -> StopRule:
        return StopRule(self.passes, self.stop_when_decided, self.stop_after_agreeing)

    @cached_property
    def has_failed_trial(self) -> bool:
        """For many judges, use `with_trial_result`."""
        found = Judge.objects.filter(pk=self.pk).with_trial_result()
        return self.is_paid and any(judge.has_failed_trial for judge in found.defer("prompt"))

    @property
    def label(self) -> str:
        """Its name in a list to choose from."""
        return f"{self.name} (its trial failed)" if self.has_failed_trial else self.name

    def require_runnable(self) -> None:
        if self.kind in (self.Kind.FAILED, self.Kind.REMOVED):
            raise Conflict(f"{self.name} failed its trial or was removed, so it cannot be run.")
        if not (self.is_paid or self.name == OFFLINE):
            what = "an imported record" if self.is_imported else "an earlier offline judge"
            raise Conflict(f"{self.name} is {what} and cannot be run.")


class ProviderHealth(models.Model):
    """How a judge's provider has been answering, as every worker sees it."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="+")
    # A command uses its user's own key, so its failures must not pause the site's jobs.
    is_local = models.BooleanField()
    failures = models.PositiveIntegerField(default=0)  # since the last reply
    failing_since = models.DateTimeField(null=True, blank=True)
    paused_at = models.DateTimeField(null=True, blank=True)
    quiet_until = models.DateTimeField(null=True, blank=True)
    # After a rate limit, requests are spaced out: see judging.core.pacing. 0 is full speed.
    seconds_a_byte = models.FloatField(default=0)
    slowed_at = models.DateTimeField(null=True, blank=True)
    next_send_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["judge", "is_local"], name="unique_health")]

    def __str__(self) -> str:
        return f"health of judge {self.judge_id}"
