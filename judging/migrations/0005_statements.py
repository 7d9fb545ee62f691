import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0004_scores_studies_and_experiments"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="is_for_statement",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="registration",
            field=models.CharField(
                choices=[("off", "Off"), ("offered", "Offered"), ("required", "Required")],
                default="off",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="registration_days",
            field=models.PositiveIntegerField(default=14),
        ),
        migrations.AlterField(
            model_name="job",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (0, "Submission"),
                    (1, "Background"),
                    (2, "Second Opinion"),
                    (3, "Statements"),
                ],
                default=0,
            ),
        ),
        migrations.CreateModel(
            name="SourcePack",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("storage_name", models.CharField(blank=True, max_length=200)),
                ("sha256", models.CharField(blank=True, max_length=64)),
                ("size", models.PositiveIntegerField(default=0)),
                ("holds_canary", models.BooleanField(default=False, null=True)),
                ("taken_down_at", models.DateTimeField(blank=True, null=True)),
                ("takedown_reason", models.TextField(blank=True)),
                ("name", models.TextField(blank=True)),
                ("digest", models.CharField(max_length=64)),
                ("file_count", models.PositiveIntegerField(default=0)),
                ("text_bytes", models.PositiveBigIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="source_packs",
                        to="judging.benchmark",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PrecisionSetup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("per_book", models.PositiveSmallIntegerField()),
                ("method", models.CharField(max_length=20)),
                ("prompt_version", models.CharField(blank=True, max_length=20)),
                ("prompt_digest", models.CharField(blank=True, max_length=64)),
                ("sources_are_public", models.BooleanField(default=False)),
                ("is_current", models.BooleanField(default=True)),
                ("is_scratch", models.BooleanField(default=False)),
                ("approved_at", models.DateTimeField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="precision_setups",
                        to="judging.benchmark",
                    ),
                ),
                (
                    "claim_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="precision_setups",
                        to="judging.claimset",
                    ),
                ),
                (
                    "drawn_books",
                    models.ManyToManyField(blank=True, related_name="+", to="judging.book"),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="precision_setups",
                        to="judging.judge",
                    ),
                ),
                (
                    "pack",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="setups",
                        to="judging.sourcepack",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Statement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_unanswered", models.BooleanField(default=False)),
                ("lease_token", models.UUIDField(blank=True, null=True)),
                ("leased_until", models.DateTimeField(blank=True, null=True)),
                ("retry_at", models.DateTimeField(blank=True, null=True)),
                ("failures", models.PositiveSmallIntegerField(default=0)),
                ("last_error", models.TextField(blank=True)),
                ("position", models.PositiveSmallIntegerField()),
                ("drawn_from", models.PositiveIntegerField()),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("text", models.TextField(blank=True)),
                ("heading", models.TextField(blank=True)),
                ("before", models.TextField(blank=True)),
                ("after", models.TextField(blank=True)),
                (
                    "value",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("supported", "Supported"),
                            ("false", "False"),
                            ("unknown", "Unknown"),
                            ("not_a_statement", "Not a statement"),
                        ],
                        max_length=16,
                    ),
                ),
                ("quotes", models.JSONField(blank=True, default=list)),
                ("justification", models.TextField(blank=True)),
                ("lacks_quote", models.BooleanField(default=False)),
                ("model", models.CharField(blank=True, max_length=300)),
                ("decided_at", models.DateTimeField(blank=True, null=True)),
                (
                    "ruled_value",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("supported", "Supported"),
                            ("false", "False"),
                            ("unknown", "Unknown"),
                            ("not_a_statement", "Not a statement"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "labelled_value",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("supported", "Supported"),
                            ("false", "False"),
                            ("unknown", "Unknown"),
                            ("not_a_statement", "Not a statement"),
                        ],
                        max_length=16,
                    ),
                ),
                ("is_model_labelled", models.BooleanField(default=False)),
                (
                    "book",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="statements",
                        to="judging.book",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="statements",
                        to="judging.job",
                    ),
                ),
                (
                    "setup",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="statements",
                        to="judging.precisionsetup",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StatementLabel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_ruling", models.BooleanField(default=False)),
                ("rater", models.CharField(blank=True, max_length=200)),
                ("is_model_labelled", models.BooleanField(default=False)),
                (
                    "value",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("supported", "Supported"),
                            ("false", "False"),
                            ("unknown", "Unknown"),
                            ("not_a_statement", "Not a statement"),
                        ],
                        max_length=16,
                    ),
                ),
                ("quotes", models.JSONField(blank=True, default=list)),
                ("reason", models.TextField(blank=True)),
                ("after_unsealing", models.BooleanField(default=False)),
                ("on_own_books", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "statement",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="judging.statement",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddConstraint(
            model_name="precisionsetup",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_current", True)),
                fields=("benchmark",),
                name="one_current_setup",
            ),
        ),
        migrations.AddIndex(
            model_name="statement",
            index=models.Index(
                condition=models.Q(("is_unanswered", False), ("value", "")),
                fields=["job", "id"],
                name="pending_statements",
            ),
        ),
        migrations.AddIndex(
            model_name="statement",
            index=models.Index(
                condition=models.Q(("leased_until__isnull", False)),
                fields=["leased_until"],
                name="leased_statements",
            ),
        ),
        migrations.AddConstraint(
            model_name="statement",
            constraint=models.UniqueConstraint(
                fields=("setup", "book", "position"), name="unique_statement"
            ),
        ),
    ]
