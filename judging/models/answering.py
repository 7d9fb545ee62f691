from django.db import models
from django.utils import timezone

from judging.models.benchmarks import Benchmark
from judging.models.judges import Judge


class AnsweringModel(models.Model):
    """A model that has answered for a judge, under the name that its provider gave in the reply.

    The judge's first model has no benchmark, and counts on all of them. A later one has a row for
    each benchmark where it answered, and counts there once that benchmark has accepted it.
    """

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="answering_models")
    benchmark = models.ForeignKey(Benchmark, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=300)
    first_seen_at = models.DateTimeField(default=timezone.now)
    accepted_at = models.DateTimeField(null=True, blank=True)
    note = models.TextField(blank=True)  # public; the audit log keeps earlier wordings

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["judge", "benchmark", "name"], name="unique_answering"),
            models.UniqueConstraint(
                fields=["judge"], condition=models.Q(benchmark=None), name="one_first_model"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_first(self) -> bool:
        return self.benchmark_id is None

    @property
    def counts(self) -> bool:
        """Whether its replies become votes."""
        return self.is_first or self.accepted_at is not None
