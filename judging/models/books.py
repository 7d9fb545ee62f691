from django.db import models

from judging.models.base import StoredFile
from judging.models.benchmarks import Benchmark


class Book(StoredFile):
    """One run's document, known by its label. Its text is attached once, or never."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="books")
    label = models.CharField(max_length=64, unique=True)
    text = models.TextField(blank=True)
    text_sha256 = models.CharField(max_length=64, blank=True)
    words = models.PositiveIntegerField(default=0)
    # Judged for `score` or a self-check; belongs to no entry.
    is_scratch = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.label
