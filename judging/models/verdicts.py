from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from judging.models.base import OUTCOME_CHOICES, Queued, WriteOnce
from judging.models.benchmarks import Claim
from judging.models.books import Book
from judging.models.jobs import Job
from judging.models.judges import Judge

PENDING = models.Q(value="", is_unanswered=False)
# The judge gave up on the cell, and nobody has ruled on it yet.
UNANSWERED = models.Q(is_unanswered=True, value="", ruled_value="")
# A ruling overrides the verdict. This is `Verdict.final_value`, for queries.
FINAL_VALUE = Coalesce(NullIf("ruled_value", models.Value("")), "value")


class Verdict(Queued):
    """One cell under one judge. Until it has a value, the row is also an item in the work queue."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="verdicts", db_index=False)
    claim = models.ForeignKey(Claim, models.CASCADE, related_name="verdicts")
    # With an index here, SQLite would prefer it and scan all of a judge's verdicts.
    judge = models.ForeignKey(Judge, models.PROTECT, related_name="verdicts", db_index=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="verdicts")
    value = models.CharField(max_length=12, choices=OUTCOME_CHOICES, blank=True)
    # A copy of the latest ruling's value.
    ruled_value = models.CharField(max_length=12, choices=OUTCOME_CHOICES, blank=True)
    decided_at = models.DateTimeField(null=True, blank=True)
    # Copied from the claim as it was before its evidence changed, and not judged again.
    is_carried = models.BooleanField(default=False)

    # Reasons to put the cell in the review queue, as `is_unanswered` is.
    is_split = models.BooleanField(default=False)
    lacks_quote = models.BooleanField(default=False)
    is_at_odds = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["book", "claim", "judge"], name="unique_verdict")
        ]
        indexes = [
            models.Index(fields=["job", "id"], condition=PENDING, name="pending_verdicts"),
            models.Index(
                fields=["leased_until"],
                condition=models.Q(leased_until__isnull=False),
                name="leased_verdicts",
            ),
        ]

    def __str__(self) -> str:
        return f"verdict {self.pk}"

    @property
    def is_pending(self) -> bool:
        return not (self.value or self.is_unanswered)

    @property
    def final_value(self) -> str:
        return self.ruled_value or self.value


class Vote(WriteOnce):
    """One answer of the judge, never a failure. An imported vote may have no reply."""

    verdict = models.ForeignKey(Verdict, models.CASCADE, related_name="votes", db_index=False)
    pass_number = models.PositiveSmallIntegerField()
    value = models.CharField(max_length=12, choices=OUTCOME_CHOICES)
    reply = models.JSONField(null=True, blank=True)
    # The reply's quotes: {"part": "points" or "forbidden", "index", "quote", "start", "end"},
    # with null positions for a quote that is not in the book.
    passages = models.JSONField(null=True, blank=True)
    raw_text = models.TextField(blank=True)
    model = models.CharField(max_length=300, blank=True)
    input_tokens = models.PositiveIntegerField(null=True, blank=True)
    output_tokens = models.PositiveIntegerField(null=True, blank=True)
    cost_usd = models.DecimalField(max_digits=14, decimal_places=8, null=True, blank=True)
    latency_ms = models.PositiveIntegerField(null=True, blank=True)
    # Of a graded task: its score as a share of the maximum, and the harness's reason for a failure.
    score = models.FloatField(null=True, blank=True)
    failure_reason = models.TextField(blank=True, default="")

    class Meta:
        ordering = ["verdict_id", "pass_number"]
        constraints = [
            models.UniqueConstraint(fields=["verdict", "pass_number"], name="unique_vote")
        ]


class Ruling(WriteOnce):
    """A reviewer's decision on a cell. The latest wins. `sequence` detects concurrent edits."""

    verdict = models.ForeignKey(Verdict, models.CASCADE, related_name="rulings", db_index=False)
    sequence = models.PositiveIntegerField()
    value = models.CharField(max_length=12, choices=OUTCOME_CHOICES)
    reason = models.TextField()
    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    after_unsealing = models.BooleanField(default=False)
    on_own_books = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["verdict_id", "sequence"]
        constraints = [
            models.UniqueConstraint(fields=["verdict", "sequence"], name="unique_ruling")
        ]
