import uuid

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from judging.models import Benchmark
from leaderboard.core.export_format.registrations import ERASED, RecordedRegistration
from leaderboard.models.people import Team


class RegistrationQuerySet(models.QuerySet["Registration"]):
    def open(self) -> "RegistrationQuerySet":
        return self.filter(entry=None, abandoned_at=None, deadline__gt=timezone.now())

    def with_id(self, typed: str) -> "Registration | None":
        try:
            return self.filter(pk=typed).first()
        except ValidationError:
            return None

    def erase_texts(self) -> None:
        """Their digest stays, so the ledger still agrees, and the registration still counts."""
        self.filter(erased_at=None).update(**ERASED, erased_at=timezone.now())


class Registration(models.Model):
    """What a team said before an upload. Only its team sees it until the submitter is revealed."""

    # The entry that fills it gets this id and this nonce, and so these labels.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    nonce = models.CharField(max_length=64, blank=True)  # blank if it was imported
    labels = models.JSONField()
    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="registrations")
    team = models.ForeignKey(
        Team, models.PROTECT, null=True, blank=True, related_name="registrations"
    )

    system_name = models.CharField(max_length=200, blank=True)
    expectation = models.TextField(blank=True)
    falsifier = models.TextField(blank=True)
    salt = models.CharField(max_length=64, blank=True)
    digest = models.CharField(max_length=64)  # of the four fields above
    # The figures that the portal checks: a percentage to exceed, and an entry's slug.
    measure = models.CharField(max_length=20, default="mean_recall")
    above = models.FloatField(null=True, blank=True)
    better_than = models.CharField(max_length=200, blank=True)

    created_at = models.DateTimeField(default=timezone.now)
    deadline = models.DateTimeField()
    abandoned_at = models.DateTimeField(null=True, blank=True)
    erased_at = models.DateTimeField(null=True, blank=True)

    objects = RegistrationQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.reference

    @property
    def reference(self) -> str:
        return self.id.hex[:8]

    @property
    def status(self) -> str:
        """One of open, filled, abandoned and expired."""
        if hasattr(self, "entry"):
            return "filled"
        if self.abandoned_at:
            return "abandoned"
        return "open" if timezone.now() < self.deadline else "expired"

    @property
    def measure_name(self) -> str:
        if self.measure == "mean_score":
            return "mean score"
        return "mean recall" if self.benchmark.has_books else "pass rate"

    def names(self, system_name: str) -> bool:
        """Whether it is the registered name, apart from case and spacing."""
        return self.system_name.casefold().split() == system_name.casefold().split()

    def recorded(self) -> RecordedRegistration:
        same = (*ERASED, "deadline", "labels", "digest", "measure", "above")
        return RecordedRegistration(
            at=self.created_at,
            better_than=self.better_than or None,
            redacted=self.erased_at is not None,
            **{field: getattr(self, field) for field in same},
        )
