from django.db import models

from judging.models import ClaimSet, Job, Judge


class SelfCheck(models.Model):
    """A request to test a draft's claims. It has no job until a worker writes the test books."""

    claim_set = models.ForeignKey(ClaimSet, models.CASCADE, related_name="self_checks")
    judge = models.ForeignKey(Judge, models.PROTECT, related_name="+")
    job = models.OneToOneField(Job, models.CASCADE, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["claim_set", "judge"], name="unique_self_check")
        ]

    def __str__(self) -> str:
        return f"self-check {self.pk}"
