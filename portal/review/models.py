from django.db import models

from judging.core.verdicts import Outcome
from judging.models import Ruling, Verdict
from leaderboard.models import Entry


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

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"appeal {self.pk}"

    @property
    def is_upheld(self) -> bool:
        return self.ruling is not None and self.ruling.value == Outcome.CORRECT

    @property
    def passage(self) -> str:
        book = self.verdict.book
        return book.text[self.start : self.end] if book.is_servable else ""
