from django.conf import settings
from django.db import models
from django.db.models.functions import Lower

from judging.models import Benchmark


class Team(models.Model):
    name = models.CharField(max_length=100)
    # Stays when the founder leaves. None if it is not known who really made the team.
    founder = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="founded_teams",
    )
    former_names = models.JSONField(default=list, blank=True)  # still masked in review
    # A deleted team that has submitted keeps its row, for its published entries and its quota.
    deleted_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(Lower("name"), name="unique_team_name")]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    is_owner = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="unique_membership")]

    def __str__(self) -> str:
        return f"membership {self.pk}"


class Role(models.Model):
    """What a person may do on one benchmark or, if `benchmark` is None, on all of them."""

    class Level(models.IntegerChoices):
        MEMBER = 1  # sees and submits to a private benchmark
        REVIEWER = 2  # also rules on cells
        MAINTAINER = 3  # also approves, publishes and configures

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="roles")
    benchmark = models.ForeignKey(
        Benchmark, models.CASCADE, null=True, blank=True, related_name="roles"
    )
    level = models.PositiveSmallIntegerField(choices=Level)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "benchmark"], name="unique_role"),
            models.UniqueConstraint(
                fields=["user"], condition=models.Q(benchmark=None), name="unique_site_role"
            ),
        ]

    def __str__(self) -> str:
        return self.get_level_display()
