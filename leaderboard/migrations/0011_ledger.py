import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0007_checker"),
        ("leaderboard", "0010_report"),
    ]

    operations = [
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
