"""Precision: statements drawn from books, the sources they are checked against, and the answers."""

from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, When
from django.utils import timezone

from judging.models.base import Queued, StoredFile, WriteOnce
from judging.models.benchmarks import Benchmark, ClaimSet
from judging.models.books import Book
from judging.models.jobs import Job
from judging.models.judges import Judge
from judging.models.verdicts import PENDING


class Truth(models.TextChoices):
    SUPPORTED = "supported"
    FALSE = "false"
    UNKNOWN = "unknown"
    NOT_A_STATEMENT = "not_a_statement", "Not a statement"


# `Statement.final_value`, for queries.
FINAL_TRUTH = Case(
    When(~Q(ruled_value=""), then=F("ruled_value")),
    When(setup__judge=None, then=F("labelled_value")),
    default=F("value"),
)


class SourcePack(StoredFile):
    """A maintainer's sources, as one file. An imported pack may have only its digest."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="source_packs")
    name = models.TextField(blank=True)
    digest = models.CharField(max_length=64)  # of the paths and texts in it
    file_count = models.PositiveIntegerField(default=0)
    text_bytes = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name or f"sources {self.digest[:12]}"


class PrecisionSetup(models.Model):
    """How a benchmark checks statements. Another pack, judge or method needs a new setup."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="precision_setups")
    # The sources are the pack, if there is one, and these claims, which follow each erratum.
    pack = models.ForeignKey(
        SourcePack, models.RESTRICT, null=True, blank=True, related_name="setups"
    )
    claim_set = models.ForeignKey(ClaimSet, models.CASCADE, related_name="precision_setups")
    # With no judge, reviewers do the checking.
    judge = models.ForeignKey(
        Judge, models.PROTECT, null=True, blank=True, related_name="precision_setups"
    )
    per_book = models.PositiveSmallIntegerField()  # it can be raised, but not lowered
    method = models.CharField(max_length=20)  # the version of splitting and drawing
    prompt_version = models.CharField(max_length=20, blank=True)
    prompt_digest = models.CharField(max_length=64, blank=True)
    sources_are_public = models.BooleanField(default=False)
    # Precision is off while no setup is current.
    is_current = models.BooleanField(default=True)
    is_scratch = models.BooleanField(default=False)  # it lasts for one run of `score`
    # The cost is approved for the entries that existed then.
    approved_at = models.DateTimeField(null=True, blank=True)
    # A book with nothing to draw has no statements, so they cannot tell this.
    drawn_books = models.ManyToManyField(Book, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["benchmark"], condition=Q(is_current=True), name="one_current_setup"
            )
        ]

    def __str__(self) -> str:
        return f"precision setup {self.pk}"

    @classmethod
    def current(cls, benchmark: Benchmark | int) -> Self | None:
        return cls.objects.filter(benchmark=benchmark, is_current=True).first()


class Statement(Queued):
    """A statement drawn from a book under one setup, with the judge's answer."""

    setup = models.ForeignKey(
        PrecisionSetup, models.CASCADE, related_name="statements", db_index=False
    )
    book = models.ForeignKey(Book, models.CASCADE, related_name="statements")
    # From 0, in the order drawn. The first few are a random sample too.
    position = models.PositiveSmallIntegerField()
    drawn_from = models.PositiveIntegerField()  # how many distinct statements the book has
    # Its place in `Book.text`.
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    # A takedown erases these, the quotes and the justification.
    text = models.TextField(blank=True)
    heading = models.TextField(blank=True)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)

    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="statements")
    # The judge's answer, never a failure.
    value = models.CharField(max_length=16, choices=Truth, blank=True)
    # [{"quote", "path"}], only those that are in the sources.
    quotes = models.JSONField(default=list, blank=True)
    justification = models.TextField(blank=True)
    # The judge said `supported` or `false` with no such quote, so the value is `unknown`.
    lacks_quote = models.BooleanField(default=False)
    model = models.CharField(max_length=300, blank=True)
    decided_at = models.DateTimeField(null=True, blank=True)

    # Copies from the latest standing ruling and label. `judging.statements.labels` writes them.
    ruled_value = models.CharField(max_length=16, choices=Truth, blank=True)
    labelled_value = models.CharField(max_length=16, choices=Truth, blank=True)
    is_model_labelled = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["setup", "book", "position"], name="unique_statement")
        ]
        indexes = [
            models.Index(fields=["job", "id"], condition=PENDING, name="pending_statements"),
            models.Index(
                fields=["leased_until"],
                condition=Q(leased_until__isnull=False),
                name="leased_statements",
            ),
        ]

    def __str__(self) -> str:
        return f"statement {self.pk}"

    @property
    def is_pending(self) -> bool:
        return not (self.value or self.is_unanswered)

    @property
    def final_value(self) -> str:
        """What counts, or "" if nothing does yet. With a judge, labels only measure the judge."""
        return self.ruled_value or (self.value if self.setup.judge_id else self.labelled_value)


class StatementLabelQuerySet(models.QuerySet["StatementLabel"]):
    def standing(self) -> Self:
        """Each statement's latest ruling and each person's latest label, unless it was removed."""
        same_person = Q(user=OuterRef("user")) | (
            Q(user=None, rater=OuterRef("rater")) & ~Q(rater="")
        )
        later = StatementLabel.objects.filter(
            Q(is_ruling=True) | same_person,
            statement=OuterRef("statement"),
            is_ruling=OuterRef("is_ruling"),
            pk__gt=OuterRef("pk"),
        )
        return self.filter(~Exists(later)).exclude(value="")


class StatementLabel(WriteOnce):
    """A person's blind label for a statement, or a ruling on it. The latest wins."""

    statement = models.ForeignKey(Statement, models.CASCADE, related_name="labels")
    is_ruling = models.BooleanField(default=False)
    # One made on the site has a `user`. Any other has a `rater`, such as a model's name.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    rater = models.CharField(max_length=200, blank=True)
    is_model_labelled = models.BooleanField(default=False)
    value = models.CharField(max_length=16, choices=Truth, blank=True)  # "" removes the earlier one
    quotes = models.JSONField(default=list, blank=True)  # as a statement's
    reason = models.TextField(blank=True)
    after_unsealing = models.BooleanField(default=False)
    on_own_books = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    objects = StatementLabelQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
