from django.db import models


class Heartbeat(models.Model):
    """When a process last showed that it is alive, by the database's clock."""

    class Role(models.TextChoices):
        WORKER = "worker"
        SWEEPER = "sweeper"

    name = models.CharField(max_length=300, unique=True)
    role = models.CharField(max_length=10, choices=Role)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
