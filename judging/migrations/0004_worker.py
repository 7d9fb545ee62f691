import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0003_options"),
    ]

    operations = [
        migrations.AddField(
            model_name="providerhealth",
            name="next_send_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="providerhealth",
            name="seconds_a_byte",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="providerhealth",
            name="slowed_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="job",
            name="pause_kind",
            field=models.CharField(
                blank=True,
                choices=[
                    ("job", "Job"),
                    ("month_cap", "Month Cap"),
                    ("provider", "Provider"),
                    ("new_model", "New Model"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="AnsweringModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300)),
                ("first_seen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("accepted_at", models.DateTimeField(blank=True, null=True)),
                ("note", models.TextField(blank=True)),
                (
                    "benchmark",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.benchmark",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answering_models",
                        to="judging.judge",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("judge", "benchmark", "name"), name="unique_answering"
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("benchmark", None)),
                        fields=("judge",),
                        name="one_first_model",
                    ),
                ],
            },
        ),
    ]
