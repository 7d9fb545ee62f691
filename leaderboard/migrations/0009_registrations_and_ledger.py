import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0005_statements"),
        ("leaderboard", "0008_small_samples"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="other_registrations",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="entry",
            name="precision",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.CreateModel(
            name="Registration",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("nonce", models.CharField(blank=True, max_length=64)),
                ("labels", models.JSONField()),
                ("system_name", models.CharField(blank=True, max_length=200)),
                ("expectation", models.TextField(blank=True)),
                ("falsifier", models.TextField(blank=True)),
                ("salt", models.CharField(blank=True, max_length=64)),
                ("digest", models.CharField(max_length=64)),
                ("measure", models.CharField(default="mean_recall", max_length=20)),
                ("above", models.FloatField(blank=True, null=True)),
                ("better_than", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("deadline", models.DateTimeField()),
                ("abandoned_at", models.DateTimeField(blank=True, null=True)),
                ("erased_at", models.DateTimeField(blank=True, null=True)),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="registrations",
                        to="judging.benchmark",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="registrations",
                        to="leaderboard.team",
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.AddField(
            model_name="entry",
            name="registration",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                to="leaderboard.registration",
            ),
        ),
        migrations.CreateModel(
            name="LedgerLine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("time", models.DateTimeField()),
                ("kind", models.CharField(max_length=20)),
                ("mark", models.CharField(blank=True, max_length=64)),
                ("commitment", models.CharField(max_length=64)),
                ("previous", models.CharField(max_length=64)),
                ("opening", models.TextField()),
                ("entry_id", models.UUIDField(blank=True, db_index=True, null=True)),
                ("is_private", models.BooleanField(default=False)),
                (
                    "benchmark",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ledger_lines",
                        to="judging.benchmark",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("benchmark", "number"), name="unique_ledger_line"
                    )
                ],
            },
        ),
    ]
