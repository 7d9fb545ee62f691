from django.conf import settings
from django.db import models

from judging.models.base import WriteOnce
from judging.models.benchmarks import Benchmark


class AuditEvent(WriteOnce):
    benchmark = models.ForeignKey(
        Benchmark, models.CASCADE, null=True, blank=True, related_name="events"
    )
    # None for the portal itself and for commands.
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    action = models.CharField(max_length=60)
    subject_type = models.CharField(max_length=40)
    subject_id = models.CharField(max_length=64, db_index=True)
    reason = models.TextField(blank=True)
    detail = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
