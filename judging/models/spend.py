"""Paid requests and what they cost."""

from django.db import models
from django.utils import timezone

from judging.llm.results import Cause, Failure
from judging.models.benchmarks import Benchmark
from judging.models.books import Book
from judging.models.jobs import Job
from judging.models.judges import Judge


class Attempt(models.Model):
    """One paid request, written before it is sent. A trial has no benchmark, job or book."""

    ANSWERED = "answered"

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="attempts", db_index=False)
    benchmark = models.ForeignKey(Benchmark, models.CASCADE, null=True, related_name="attempts")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="attempts")
    book = models.ForeignKey(Book, models.SET_NULL, null=True, related_name="+", db_index=False)
    claim_code = models.CharField(max_length=200, blank=True)
    # It sends no book, so it has none, and says nothing of what judging a claim costs.
    is_for_statement = models.BooleanField(default=False)
    # ANSWERED or a failure's cause. Blank until the answer comes, and forever if its worker died.
    outcome = models.CharField(max_length=20, blank=True)
    detail = models.TextField(blank=True)
    # The worst case, until the provider's own count replaces it. No cost means no known price.
    tokens = models.PositiveIntegerField()
    cost_usd = models.DecimalField(max_digits=14, decimal_places=8, null=True)
    cached_tokens = models.PositiveIntegerField(default=0)
    # Estimates learn from these. `sent_bytes` is 0 unless the provider counted the whole request.
    sent_bytes = models.PositiveIntegerField(default=0)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    on_flex = models.BooleanField(default=False)
    latency_ms = models.PositiveIntegerField(null=True)
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["judge", "id"], name="attempts_by_judge"),
            models.Index(fields=["book", "finished_at"], name="attempts_by_book"),
        ]

    def __str__(self) -> str:
        return f"attempt {self.pk}"

    @property
    def summary(self) -> str:
        """Why it failed, in a sentence."""
        return "" if self.outcome in ("", self.ANSWERED) else Failure(Cause(self.outcome)).summary


class MonthlySpend(models.Model):
    """The running total of a benchmark's attempts in one calendar month."""

    # What a deleted benchmark spent still counts toward the site's ceiling.
    benchmark = models.ForeignKey(
        Benchmark, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    month = models.DateField()
    spent_usd = models.DecimalField(max_digits=16, decimal_places=8, default=0)
    spent_tokens = models.PositiveBigIntegerField(default=0)  # of models with no price

    class Meta:
        constraints = [models.UniqueConstraint(fields=["benchmark", "month"], name="unique_month")]

    def __str__(self) -> str:
        return f"spend in {self.month:%Y-%m}"


class SiteCeiling(models.Model):
    """The most that all benchmarks together may spend in a month. There is at most one row."""

    usd = models.DecimalField(max_digits=10, decimal_places=2, null=True, blank=True)
    tokens = models.PositiveBigIntegerField(null=True, blank=True)

    def __str__(self) -> str:
        return "the site's ceiling"


class Trial(models.Model):
    """A maintainer's request to test a judge. A worker sends the one request."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="trials")
    attempt = models.OneToOneField(Attempt, models.CASCADE, null=True, related_name="+")
    report = models.TextField(blank=True)
    # The judge is added only if this trial succeeds.
    is_required = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"trial {self.pk}"
