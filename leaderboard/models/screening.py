"""What the checks store in addition to flags. All of it can be rebuilt from the books."""

from django.db import models

from judging.models import Book, ClaimSet
from leaderboard.models.entries import Entry


class ScreeningLease(models.Model):
    """Checks that are running, or that failed and wait to be tried again."""

    entry = models.OneToOneField(Entry, models.CASCADE, related_name="screening_lease")
    until = models.DateTimeField()
    attempts = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"screening lease {self.pk}"


class Fingerprint(models.Model):
    """The hash of a sampled word sequence in a book. Books that share many are compared."""

    book = models.ForeignKey(Book, models.CASCADE, related_name="fingerprints", db_index=False)
    value = models.BigIntegerField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["book", "value"], name="unique_fingerprint")]

    def __str__(self) -> str:
        return f"fingerprint {self.value}"


class BookCitations(models.Model):
    """What a book cites, against one version's gold sources and estate index."""

    book = models.OneToOneField(Book, models.CASCADE, related_name="citations")
    claim_set = models.ForeignKey(ClaimSet, models.CASCADE, related_name="+")
    gold = models.PositiveIntegerField()
    gold_cited = models.PositiveIntegerField()
    cited = models.PositiveIntegerField()
    existing = models.PositiveIntegerField()
    unknown = models.JSONField(default=list)  # the first of those that don't exist: [kind, name]

    def __str__(self) -> str:
        return f"citations {self.pk}"

    @property
    def source_recall(self) -> float | None:
        return self.gold_cited / self.gold if self.gold else None

    @property
    def precision(self) -> float | None:
        return self.existing / self.cited if self.cited else None
