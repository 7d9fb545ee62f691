from typing import Self

from django.db import models

from judging.core.verdicts import Outcome
from judging.models import Book, Ruling, Verdict
from judging.models.statements import Statement, StatementLabel, Truth
from leaderboard.models import Entry

# Precision was turned off, or has other sources or another judge now.
_LAPSED = models.Q(statement__isnull=False, statement__setup__is_current=False)


class AppealQuerySet(models.QuerySet["Appeal"]):
    def open(self) -> Self:
        """Those that wait for a reviewer. If a submission is reinstated, its appeals do again."""
        return self.unanswered().filter(
            ~_LAPSED,
            withdrawn_at=None,
            entry__state__in=Entry.LIVE,
            verdict__book__taken_down_at=None,
            statement__book__taken_down_at=None,
        )

    def unanswered(self) -> Self:
        return self.filter(ruling=None, statement_ruling=None)

    def counted(self) -> Self:
        """Against the limit. A team gets back one that lapsed before it was answered."""
        return self.exclude(_LAPSED, statement_ruling=None)


class Appeal(models.Model):
    """A team's request to look again at a cell or a false statement. The next ruling answers it."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="appeals")
    # It has one of these two.
    verdict = models.OneToOneField(
        Verdict, models.CASCADE, null=True, blank=True, related_name="appeal"
    )
    statement = models.OneToOneField(
        Statement, models.CASCADE, null=True, blank=True, related_name="appeal"
    )
    argument = models.TextField(blank=True)
    # The passage, as offsets in the book's text, so that it disappears when the book is taken down.
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    ruling = models.OneToOneField(Ruling, models.CASCADE, null=True, blank=True, related_name="+")
    # Always the statement's latest ruling, so that a wrong answer can be replaced.
    statement_ruling = models.OneToOneField(
        StatementLabel, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # That ruling's reason may quote private sources, so the reviewer chooses whether to show it.
    shares_reason = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    # Rises with each correction, so that a reviewer answers the text that they have read.
    version = models.PositiveIntegerField(default=1)

    objects = AppealQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"appeal {self.pk}"

    @property
    def book(self) -> Book:
        subject = self.verdict or self.statement
        assert subject is not None
        return subject.book

    @property
    def answer(self) -> Ruling | StatementLabel | None:
        return self.ruling or self.statement_ruling

    @property
    def reason_for_team(self) -> str:
        is_shown = (
            not self.statement or self.shares_reason or self.statement.setup.sources_are_public
        )
        return self.answer.reason if self.answer and is_shown else ""

    @property
    def is_upheld(self) -> bool:
        if self.statement_ruling:
            return self.statement_ruling.value != Truth.FALSE
        return self.ruling is not None and self.ruling.value == Outcome.CORRECT

    @property
    def why_closed(self) -> str:
        """Why an appeal with no answer is not `open()`; otherwise ""."""
        if self.ruling_id or self.statement_ruling_id:
            return ""
        if self.book.taken_down_at:
            return "The book was taken down."
        if self.statement and not self.statement.setup.is_current:
            return "Precision was turned off or set up again, so this appeal does not count."
        if self.entry.state not in Entry.LIVE:
            return f"The submission is {self.entry.state}."
        return "The team withdrew the appeal." if self.withdrawn_at else ""

    @property
    def passage(self) -> str:
        return self.book.text[self.start : self.end] if self.book.is_servable else ""


class QuotingReason(models.Model):
    """A reason that quotes a taken-down book. That can only be found while the book has text."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="quoting_reasons")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="quoting_reasons")
    key = models.CharField(max_length=40)  # as in `reasons.Use`

    def __str__(self) -> str:
        return self.key
