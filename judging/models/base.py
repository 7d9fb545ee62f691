from typing import Any, Self, TypeVar

from django.db import models

from judging.core.verdicts import Outcome

OUTCOME_CHOICES = [(outcome.value, outcome.value) for outcome in Outcome]
STORED = models.Q(taken_down_at=None) & ~models.Q(storage_name="")
_File = TypeVar("_File", bound="StoredFile")


class WriteOnce(models.Model):
    """A row that is never edited. To correct it, add another row."""

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError(f"A {self._meta.verbose_name} never changes once written.")
        super().save(*args, **kwargs)


class Queued(models.Model):
    """Something to ask a judge about. Until it has a `value`, it is an item in the work queue."""

    # The judge failed on it too often, and has given up.
    is_unanswered = models.BooleanField(default=False)
    lease_token = models.UUIDField(null=True, blank=True)
    leased_until = models.DateTimeField(null=True, blank=True)
    retry_at = models.DateTimeField(null=True, blank=True)
    # Failures since its last answer, not counting those caused by a provider outage.
    failures = models.PositiveSmallIntegerField(default=0)
    last_error = models.TextField(blank=True)

    class Meta:
        abstract = True


class StoredFileQuerySet(models.QuerySet[_File]):
    def stored(self) -> Self:
        return self.filter(STORED)

    def servable(self) -> Self:
        return self.stored().filter(holds_canary=False)


class StoredFile(models.Model):
    """Uploaded bytes, stored unchanged. A takedown removes them but keeps the hash."""

    storage_name = models.CharField(max_length=200, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    size = models.PositiveIntegerField(default=0)
    holds_canary = models.BooleanField(default=False, null=True)  # None until searched
    taken_down_at = models.DateTimeField(null=True, blank=True)
    takedown_reason = models.TextField(blank=True)

    objects = StoredFileQuerySet.as_manager()

    class Meta:
        abstract = True

    @property
    def is_stored(self) -> bool:
        return bool(self.storage_name) and self.taken_down_at is None

    @property
    def is_servable(self) -> bool:
        """Whether the file, or a passage of it, may be shown, downloaded or exported."""
        return self.is_stored and self.holds_canary is False
