import uuid
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from judging.models import Benchmark, Book, StoredFile
from judging.models.base import WriteOnce
from leaderboard.models.people import Team
from leaderboard.models.registrations import Registration


class Entry(models.Model):
    """One book for each run of a system. People call it a submission until it is published."""

    class State(models.TextChoices):
        RECEIVED = "received"
        PUBLISHED = "published"
        REJECTED = "rejected"
        WITHDRAWN = "withdrawn"

    class Track(models.TextChoices):
        BRIEF = "frozen-brief", "released brief"
        CUSTOM = "custom", "custom prompt"

    LIVE = (State.RECEIVED, State.PUBLISHED)
    EXPERIMENT = "experiment"  # the state of `Experiment.entry`, and of no stored row

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="entries")
    slug = models.CharField(max_length=200)
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="entries")
    uploader = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    state = models.CharField(max_length=10, choices=State, default=State.RECEIVED)
    state_reason = models.TextField(blank=True)
    withdrawn_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    nonce = models.CharField(max_length=64)
    # It has this entry's id. The column saves a query for each entry that has none.
    registration = models.OneToOneField(Registration, models.SET_NULL, null=True, blank=True)
    is_imported = models.BooleanField(default=False)
    # A team uploaded its own results for graded tasks.
    is_self_reported = models.BooleanField(default=False)
    by_maintainers = models.BooleanField(default=False)
    keep_private = models.BooleanField(default=False)

    system_name = models.CharField(max_length=200)
    version = models.CharField(max_length=200, blank=True)
    model = models.CharField(max_length=200, blank=True)
    effort = models.CharField(max_length=200, blank=True)
    environment_mode = models.CharField(max_length=200, blank=True)
    track = models.CharField(max_length=20, choices=Track, blank=True)
    submitted_by = models.CharField(max_length=200, blank=True)
    contact = models.TextField(blank=True)  # never public
    notes = models.TextField(blank=True)
    extras = models.JSONField(default=dict, blank=True)  # unknown metadata keys; never public
    # `extras` as the team has edited them. Masking still uses the uploaded ones.
    edited_extras = models.JSONField(null=True, blank=True)
    # The members' addresses at the upload, for masking. Erased when the submitter is revealed.
    team_emails = models.JSONField(default=list, blank=True)
    has_prompt = models.BooleanField(default=False)
    has_trajectories = models.BooleanField(default=False)
    # Model plus warehouse, over all runs; None where no cost was reported.
    total_cost = models.FloatField(null=True, blank=True)
    warnings = models.JSONField(default=list, blank=True)  # for the team: they name its files
    understood = models.JSONField(default=list, blank=True)  # how its results were read; the same
    # The totals of its checked statements. `leaderboard.precision.figures` derives them.
    precision = models.JSONField(null=True, blank=True)

    date = models.DateField(default=timezone.localdate)
    created_at = models.DateTimeField(default=timezone.now)
    checked_at = models.DateTimeField(null=True, blank=True)
    # The board whose score the team was last told about.
    judged_board = models.ForeignKey(
        "Board", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    # When the team first read a verdict, or a judge finished. See `leaderboard.quota_use`.
    charged_at = models.DateTimeField(null=True, blank=True)
    # Set if it was reinstated after its own quota window had passed without it being counted.
    requeued_at = models.DateTimeField(null=True, blank=True)
    # Fixed at publication. A live count would show when a blind submission is the same team's.
    judged_submissions = models.PositiveIntegerField(null=True, blank=True)
    other_registrations = models.JSONField(null=True, blank=True)  # also fixed at publication
    review_closed_at = models.DateTimeField(null=True, blank=True)
    unsealed_at = models.DateTimeField(null=True, blank=True)
    # The first publication. It stays set when the entry is withdrawn or rejected.
    published_at = models.DateTimeField(null=True, blank=True)
    # The team deleted its files. The row stays, because quota and spending are counted from it.
    deleted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "entries"
        constraints = [models.UniqueConstraint(fields=["benchmark", "slug"], name="unique_entry")]

    def __str__(self) -> str:
        return self.reference

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.is_experiment:
            raise TypeError("An experiment never becomes an entry.")
        super().save(*args, **kwargs)

    @property
    def is_experiment(self) -> bool:
        return self.state == self.EXPERIMENT

    @property
    def kind(self) -> str:
        """What its team calls it. It is also the name of the route of the team's page for it."""
        return "experiment" if self.is_experiment else "submission"

    @property
    def private_metadata(self) -> dict[str, Any]:
        """Free-form keys that only its team sees, including `tags`."""
        return dict(self.extras if self.edited_extras is None else self.edited_extras)

    @property
    def reference(self) -> str:
        """A short name that does not identify the submitter."""
        return self.id.hex[:8]

    @property
    def is_published(self) -> bool:
        return self.state == self.State.PUBLISHED

    @property
    def uses_quota(self) -> bool:
        return bool(self.charged_at or self.judged_board_id or self.published_at)

    @property
    def quota_from(self) -> datetime:
        """When its slot in the team's quota begins."""
        return self.requeued_at or self.created_at

    def count_judged_submissions(self) -> int | None:
        """How many the team has had judged here so far, published or not. None without a team."""
        own = Entry.objects.filter(benchmark=self.benchmark_id, team=self.team_id)
        return own.filter(scores__isnull=False).distinct().count() if self.team_id else None

    def count_other_registrations(self) -> dict[str, int] | None:
        """As `OtherRegistrations`, for now. None if the team has never registered here."""
        own = Registration.objects.filter(benchmark=self.benchmark_id, team=self.team_id)
        if not (self.team_id and own.exists()):
            return None
        hidden = own.exclude(pk=self.pk).exclude(entry__state=self.State.PUBLISHED)
        statuses = [each.status for each in hidden.select_related("entry")]
        abandoned = statuses.count("abandoned") + statuses.count("expired")
        return {"abandoned": abandoned, "unpublished": len(statuses) - abandoned}

    @property
    def books(self) -> list[Book]:
        """In run order, with their text left to load on first use."""
        return [run.book for run in self.runs.select_related("book").defer("book__text")]


class Correction(WriteOnce):
    """A change of an entry's metadata. The entry has the new values, and this keeps the old."""

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="corrections")
    changes = models.JSONField()  # a list of `leaderboard.core.uploads.corrections.Change`
    reason = models.TextField(blank=True)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    after_publication = models.BooleanField()  # only these are public
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "pk"]

    def __str__(self) -> str:
        return f"correction {self.pk}"


class Run(models.Model):
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="runs")
    number = models.PositiveSmallIntegerField()
    book = models.OneToOneField(Book, models.CASCADE, related_name="run")
    file_name = models.TextField(blank=True)
    model_cost = models.FloatField(null=True, blank=True)
    warehouse_cost = models.FloatField(null=True, blank=True)
    tokens = models.PositiveBigIntegerField(null=True, blank=True)
    seconds = models.FloatField(null=True, blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["entry", "number"], name="unique_run")]

    def __str__(self) -> str:
        return f"run {self.number}"


class Attachment(StoredFile):
    class Kind(models.TextChoices):
        PROMPT = "prompt"
        TRAJECTORY = "trajectory"  # never public
        RESULTS = "results"  # a harness's own file; never public
        ORIGINAL = "original"  # what a book was converted or joined from; never public

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="attachments")
    kind = models.CharField(max_length=10, choices=Kind)
    book = models.ForeignKey(Book, models.CASCADE, null=True, blank=True, related_name="originals")
    name = models.TextField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"
