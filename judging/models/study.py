"""The judge study: judges that are compared on the rated cells, and have no board for it."""

from django.db import models

from judging.models.base import OUTCOME_CHOICES
from judging.models.benchmarks import Benchmark, Claim
from judging.models.books import Book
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

    @property
    def votes_by_cell(self) -> dict[tuple[int, int], tuple[str, ...]]:
        return {(book, claim): tuple(cast.split("|")) for book, claim, _, cast in self.votes}

    def copy_votes(self, old: Claim, new: Claim) -> None:
        """For a claim that keeps its verdicts in a new version. Safe to repeat."""
        known = {book for book, claim, *_ in self.votes if claim == new.pk}
        copies = [
            [book, new.pk, *rest]
            for book, claim, *rest in self.votes
            if claim == old.pk and book not in known
        ]
        if copies:
            self.votes += copies
            self.save(update_fields=["votes"])


class ImportedReply(models.Model):
    """The words behind an imported vote. It is shown only while that vote has this `value`."""

    configuration = models.ForeignKey(ImportedConfiguration, models.CASCADE, related_name="replies")
    book = models.ForeignKey(Book, models.CASCADE, related_name="imported_replies", db_index=False)
    claim_code = models.TextField()  # so that it follows its vote to a new version of the claim
    pass_number = models.PositiveSmallIntegerField()
    value = models.CharField(max_length=12, choices=OUTCOME_CHOICES)
    quotes = models.JSONField()
    reasoning = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["book", "claim_code", "configuration", "pass_number"],
                name="unique_imported_reply",
            )
        ]

    def __str__(self) -> str:
        return f"imported reply {self.pk}"
