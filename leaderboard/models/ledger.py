from django.db import models

from judging.models import Benchmark
from judging.models.base import WriteOnce
from leaderboard.core.ledger.lines import Line, Opening

_PUBLIC = ("number", "time", "kind", "mark", "commitment", "previous")


class LedgerLine(WriteOnce):
    """A `core.ledger.lines.Line`. `leaderboard.ledger.opening` decides who gets its opening."""

    benchmark = models.ForeignKey(
        Benchmark, models.CASCADE, related_name="ledger_lines", db_index=False
    )
    number = models.PositiveIntegerField()
    time = models.DateTimeField()
    kind = models.CharField(max_length=20)
    mark = models.CharField(max_length=64, blank=True)
    commitment = models.CharField(max_length=64)
    previous = models.CharField(max_length=64)
    opening = models.TextField()  # JSON, kept as text so that every database gives the same bytes
    # Not a foreign key, because a registration has the id before its entry exists.
    entry_id = models.UUIDField(null=True, blank=True, db_index=True)
    # Only the entry's team gets it opened, even after the entry is published.
    is_private = models.BooleanField(default=False)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["benchmark", "number"], name="unique_ledger_line")
        ]

    def __str__(self) -> str:
        return f"line {self.number}"

    @classmethod
    def of(cls, line: Line, **fields: object) -> "LedgerLine":
        assert line.opening
        public = {name: getattr(line, name) for name in _PUBLIC}
        return cls(**public, opening=line.opening.model_dump_json(), **fields)

    def as_line(self, *, is_open: bool) -> Line:
        opening = Opening.model_validate_json(self.opening) if is_open else None
        return Line(**{name: getattr(self, name) for name in _PUBLIC}, opening=opening)
