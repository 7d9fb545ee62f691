"""The judge study: judges that are compared on the rated cells, and have no board for it."""

from django.db import models

from judging.models.benchmarks import Benchmark
from judging.models.jobs import Job
from judging.models.judges import Judge


class StudiedJudge(models.Model):
    """A judge of this site. One with verdicts on rated cells is in the study without this row."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="studied_judges")
    judge = models.ForeignKey(Judge, models.CASCADE, related_name="+")
    jobs = models.ManyToManyField(Job, related_name="studies")
    # Its votes were paid for, so they are kept.
    is_removed = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["benchmark", "judge"], name="unique_studied_judge")
        ]

    def __str__(self) -> str:
        return f"studied judge {self.judge_id}"


class ImportedConfiguration(models.Model):
    """A model and prompt that voted elsewhere. It is not a `Judge`, and is never public."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="configurations")
    name = models.CharField(max_length=200)
    file_name = models.TextField()
    # For each cell: [book's id, claim's id, the file's id for the cell, "correct|partial"].
    votes = models.JSONField()
    usd_a_vote = models.FloatField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["benchmark", "name"], name="unique_configuration")
        ]

    def __str__(self) -> str:
        return self.name
