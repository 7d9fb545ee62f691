import uuid

from django.db import models
from django.utils import timezone

from judging.models import Benchmark, StoredFile
from leaderboard.models import Entry
from portal.accounts.models import User


class Draft(StoredFile):
    """A pending upload: files that are not yet submitted, joined in one private file."""

    # The submission gets this id, so a pending upload can become only one submission.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="drafts")
    benchmark = models.ForeignKey(Benchmark, models.CASCADE, related_name="+")
    # A maintainer's results for the board itself, and not a team's submission.
    is_import = models.BooleanField(default=False)
    listing = models.JSONField()  # [[path, size], ...]
    # The roles that the person chose, by path. None if the files are as sent, archives unopened.
    roles = models.JSONField(null=True, blank=True)
    # The form values that came from the files, kept to find out which ones were typed later.
    filled_in = models.JSONField(default=dict)
    values = models.JSONField(default=dict)  # the form's current values
    understood = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"draft {self.pk}"


class Receipt(models.Model):
    """A digest of the request that made a submission, used to recognise a repeated request."""

    entry = models.OneToOneField(Entry, models.CASCADE, related_name="receipt")
    request_digest = models.CharField(max_length=64, db_index=True)

    def __str__(self) -> str:
        return f"receipt {self.pk}"


class Notice(models.Model):
    """A message for one person. It also records whether its email must still be sent."""

    user = models.ForeignKey(User, models.CASCADE, related_name="notices")
    title = models.TextField()
    body = models.TextField(blank=True)
    path = models.CharField(max_length=300)
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True, blank=True)
    mail_due_at = models.DateTimeField(null=True, blank=True, db_index=True)
    mail_attempts = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"notice {self.pk}"
