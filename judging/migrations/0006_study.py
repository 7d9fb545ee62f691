import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0005_inbox"),
    ]

    operations = [
        migrations.CreateModel(
            name="ImportedConfiguration",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("file_name", models.TextField()),
                ("votes", models.JSONField()),
                ("usd_a_vote", models.FloatField(blank=True, null=True)),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="configurations",
                        to="judging.benchmark",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("benchmark", "name"), name="unique_configuration"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="StudiedJudge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_removed", models.BooleanField(default=False)),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="studied_judges",
                        to="judging.benchmark",
                    ),
                ),
                ("jobs", models.ManyToManyField(related_name="studies", to="judging.job")),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.judge",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("benchmark", "judge"), name="unique_studied_judge"
                    )
                ],
            },
        ),
    ]
