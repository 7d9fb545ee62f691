import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0003_corrections_and_takeovers"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="benchmark",
            name="accepts_results",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="auto_release",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="cluster_by",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="flags_hold",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="has_pass_mark",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="has_teams",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="max_score",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="pass_mark",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="ranked_by",
            field=models.CharField(
                choices=[("pass_rate", "Pass Rate"), ("mean_score", "Mean Score")],
                default="pass_rate",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="scorer",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="label",
            name="is_hand_picked",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sample",
            name="is_hand_picked",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sample",
            name="picked_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="vote",
            name="failure_reason",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(
            model_name="vote",
            name="score",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="job",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Submission"), (1, "Background"), (2, "Second Opinion")], default=0
            ),
        ),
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
        ),
        migrations.CreateModel(
            name="ImportedReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("claim_code", models.TextField()),
                ("pass_number", models.PositiveSmallIntegerField()),
                (
                    "value",
                    models.CharField(
                        choices=[
                            ("correct", "correct"),
                            ("partial", "partial"),
                            ("missing", "missing"),
                            ("contradicted", "contradicted"),
                        ],
                        max_length=12,
                    ),
                ),
                ("quotes", models.JSONField()),
                ("reasoning", models.TextField()),
                (
                    "book",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imported_replies",
                        to="judging.book",
                    ),
                ),
                (
                    "configuration",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="replies",
                        to="judging.importedconfiguration",
                    ),
                ),
            ],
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
        ),
        migrations.AddConstraint(
            model_name="importedconfiguration",
            constraint=models.UniqueConstraint(
                fields=("benchmark", "name"), name="unique_configuration"
            ),
        ),
        migrations.AddConstraint(
            model_name="importedreply",
            constraint=models.UniqueConstraint(
                fields=("book", "claim_code", "configuration", "pass_number"),
                name="unique_imported_reply",
            ),
        ),
        migrations.AddConstraint(
            model_name="studiedjudge",
            constraint=models.UniqueConstraint(
                fields=("benchmark", "judge"), name="unique_studied_judge"
            ),
        ),
    ]
