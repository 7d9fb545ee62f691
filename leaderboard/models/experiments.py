"""A team's private trials of its agent.

An experiment has no row among the entries, books, jobs, verdicts, scores, judges or audit events,
and no model has a reverse relation to it. So no query on those can show it, count it, reuse its
votes or pay to judge it. `Viewer.experiments` is the way to read one for a person.
"""

import uuid
from functools import cached_property

from django.db import models
from django.utils import timezone

from judging.models import Benchmark, ClaimSet, Judge
from leaderboard.models.entries import Entry
from leaderboard.models.people import Team


class Experiment(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="+")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    metadata = models.JSONField()  # the keys that a submission can correct
    extras = models.JSONField(default=dict)  # any other keys, and `tags`
    warnings = models.JSONField(default=list)
    request_digest = models.CharField(max_length=64)  # recognises a repeated request
    created_at = models.DateTimeField(default=timezone.now)
    # Making its preview raised an error, so it is not tried again.
    preview_failed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.id.hex[:8]

    @cached_property
    def entry(self) -> Entry:
        """Its stand-in for the code that shows and compares entries. It cannot be saved."""
        return Entry(
            id=self.id,
            slug=str(self.id),
            state=Entry.EXPERIMENT,
            benchmark=self.benchmark,
            team=self.team,
            extras=self.extras,
            warnings=self.warnings,
            created_at=self.created_at,
            date=self.created_at.date(),
            **{key: value for key, value in self.metadata.items() if isinstance(value, str)},
        )


class ExperimentBook(models.Model):
    """Its text is kept only here, so deleting the row deletes the book."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="books")
    number = models.PositiveSmallIntegerField()
    file_name = models.TextField()
    text = models.TextField()
    # Of the text in UTF-8, which is what `score` hashes.
    sha256 = models.CharField(max_length=64)
    size = models.PositiveIntegerField()

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return f"run {self.number}"


class ExperimentResult(models.Model):
    """One judge's votes on all of an experiment's cells, and the score that they give."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="results")
    claim_set = models.ForeignKey(ClaimSet, models.CASCADE, related_name="+")
    # The offline judge. None if the team reported the votes itself.
    judge = models.ForeignKey(Judge, models.CASCADE, null=True, blank=True, related_name="+")
    reported_judge = models.JSONField(null=True, blank=True)  # its name and settings
    # By run, then by claim in id order: a list of {value, reply, passages}.
    votes = models.JSONField()
    figures = models.JSONField()  # the fields of a `Score`
    size = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["experiment", "claim_set", "judge"], name="unique_experiment_preview"
            ),
            models.UniqueConstraint(
                fields=["experiment"], condition=models.Q(judge=None), name="one_reported_result"
            ),
        ]

    def __str__(self) -> str:
        return f"result {self.pk}"


class Baseline(models.Model):
    """The experiment or submission that a team measures its other work against."""

    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="+")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    experiment = models.ForeignKey(Experiment, models.CASCADE, null=True, related_name="+")
    entry = models.ForeignKey(Entry, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "benchmark"], name="one_baseline")]

    def __str__(self) -> str:
        return f"baseline {self.pk}"
