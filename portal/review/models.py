from typing import Self

from django.db import models

from judging.core.verdicts import Outcome
from judging.models import Book, Ruling, Verdict
from leaderboard.models import Entry


class AppealQuerySet(models.QuerySet["Appeal"]):
    def open(self) -> Self:
        """Those that wait for a reviewer. If a submission is reinstated, its appeals do again."""
        return self.filter(
            ruling=None,
            withdrawn_at=None,
            entry__state__in=Entry.LIVE,
            verdict__book__taken_down_at=None,
        )


class Appeal(models.Model):
    """A team's request to look again at one cell. The next ruling on the cell answers it."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="appeals")
    verdict = models.OneToOneField(Verdict, models.CASCADE, related_name="appeal")
    argument = models.TextField(blank=True)
    # The passage, as offsets in the book's text, so that it disappears when the book is taken down.
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    ruling = models.OneToOneField(Ruling, models.CASCADE, null=True, blank=True, related_name="+")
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
    def is_upheld(self) -> bool:
        return self.ruling is not None and self.ruling.value == Outcome.CORRECT

    @property
    def why_closed(self) -> str:
        """Why an appeal with no answer is not `open()`; otherwise ""."""
        if self.ruling_id:
            return ""
        if self.verdict.book.taken_down_at:
            return "The book was taken down."
        if self.entry.state not in Entry.LIVE:
            return f"The submission is {self.entry.state}."
        return "The team withdrew the appeal." if self.withdrawn_at else ""

    @property
    def passage(self) -> str:
        book = self.verdict.book
        return book.text[self.start : self.end] if book.is_servable else ""


class QuotingReason(models.Model):
    """A reason that quotes a taken-down book. That can only be found while the book has text."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="quoting_reasons")
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="quoting_reasons")
    key = models.CharField(max_length=40)  # as in `reasons.Use`

    def __str__(self) -> str:
        return self.key
