import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0004_scores_studies_and_experiments"),
        ("leaderboard", "0006_corrections_and_takeovers"),
    ]

    operations = [
        migrations.AddField(
            model_name="attachment",
            name="book",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="originals",
                to="judging.book",
            ),
        ),
        migrations.AddField(
            model_name="board",
            name="is_only_second_opinion",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="board",
            name="second_opinion",
            field=models.CharField(
                blank=True,
                choices=[("once", "Once"), ("standing", "Standing")],
                default="",
                max_length=8,
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="edited_extras",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="entry",
            name="is_self_reported",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="entry",
            name="understood",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="recordchange",
            name="earlier_by_score",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="score",
            name="clusters",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="mean_score",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="mean_score_ci95",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="pass_rate",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="pass_rate_ci95",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="run_solved",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="score",
            name="scale",
            field=models.PositiveIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="score",
            name="shares",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="attachment",
            name="kind",
            field=models.CharField(
                choices=[
                    ("prompt", "Prompt"),
                    ("trajectory", "Trajectory"),
                    ("results", "Results"),
                    ("original", "Original"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="flag",
            name="kind",
            field=models.CharField(
                choices=[
                    ("duplicate", "Duplicate"),
                    ("gold_wording", "Gold Wording"),
                    ("canary", "Canary"),
                    ("addresses_judge", "Addresses Judge"),
                    ("names_itself", "Names Itself"),
                    ("reasoning", "Reasoning"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="Experiment",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("metadata", models.JSONField()),
                ("extras", models.JSONField(default=dict)),
                ("warnings", models.JSONField(default=list)),
                ("request_digest", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("preview_failed", models.BooleanField(default=False)),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.benchmark",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="leaderboard.team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExperimentBook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("file_name", models.TextField()),
                ("text", models.TextField()),
                ("sha256", models.CharField(max_length=64)),
                ("size", models.PositiveIntegerField()),
                (
                    "experiment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="books",
                        to="leaderboard.experiment",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="RecallRound",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("design", models.JSONField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("finished", "Finished"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        max_length=10,
                    ),
                ),
                ("ratings", models.JSONField(blank=True, default=list)),
                ("first_credits", models.JSONField(blank=True, default=list)),
                ("from_export", models.BooleanField(default=False)),
                (
                    "claim_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recall_rounds",
                        to="judging.claimset",
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recall_rounds",
                        to="leaderboard.entry",
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recall_rounds",
                        to="judging.sample",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Baseline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.benchmark",
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="leaderboard.entry",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="leaderboard.team",
                    ),
                ),
                (
                    "experiment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="leaderboard.experiment",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("team", "benchmark"), name="one_baseline")
                ],
            },
        ),
        migrations.CreateModel(
            name="ExperimentResult",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reported_judge", models.JSONField(blank=True, null=True)),
                ("votes", models.JSONField()),
                ("figures", models.JSONField()),
                ("size", models.PositiveIntegerField()),
                (
                    "claim_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.claimset",
                    ),
                ),
                (
                    "experiment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="leaderboard.experiment",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.judge",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("experiment", "claim_set", "judge"),
                        name="unique_experiment_preview",
                    ),
                    models.UniqueConstraint(
                        condition=models.Q(("judge", None)),
                        fields=("experiment",),
                        name="one_reported_result",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="HumanRecall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("totals", models.JSONField(blank=True, null=True)),
                ("groups", models.JSONField()),
                ("rounds", models.JSONField()),
                (
                    "claim_set",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="human_recalls",
                        to="judging.claimset",
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="human_recalls",
                        to="leaderboard.entry",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("claim_set", "entry"), name="unique_human_recall"
                    )
                ],
            },
        ),
    ]
