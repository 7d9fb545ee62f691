import uuid
from decimal import Decimal

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Benchmark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=80, unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("books", "Books"), ("tasks", "Tasks")],
                        default="books",
                        max_length=10,
                    ),
                ),
                (
                    "visibility",
                    models.CharField(
                        choices=[
                            ("public", "Public"),
                            ("sealed", "Sealed"),
                            ("private", "Private"),
                        ],
                        default="public",
                        max_length=10,
                    ),
                ),
                ("is_demo", models.BooleanField(default=False)),
                ("description", models.TextField(blank=True)),
                ("brief", models.TextField(blank=True)),
                ("links", models.JSONField(blank=True, default=list)),
                ("licence", models.CharField(blank=True, max_length=200)),
                ("citation", models.TextField(blank=True)),
                ("run_count", models.PositiveSmallIntegerField(default=3)),
                ("opens_at", models.DateTimeField(blank=True, null=True)),
                ("closes_at", models.DateTimeField(blank=True, null=True)),
                ("quota_submissions", models.PositiveIntegerField(default=5)),
                ("quota_days", models.PositiveIntegerField(default=7)),
                ("appeal_limit", models.PositiveIntegerField(default=5)),
                ("auto_publish", models.BooleanField(default=False)),
                ("canary", models.CharField(blank=True, max_length=200)),
                ("needs_approval", models.BooleanField(default=True)),
                (
                    "job_cap_usd",
                    models.DecimalField(decimal_places=2, default=Decimal("50"), max_digits=10),
                ),
                (
                    "month_cap_usd",
                    models.DecimalField(decimal_places=2, default=Decimal("500"), max_digits=10),
                ),
                ("job_cap_tokens", models.PositiveBigIntegerField(default=50000000)),
                ("month_cap_tokens", models.PositiveBigIntegerField(default=500000000)),
                ("revision", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["is_demo", "name", "slug"],
            },
        ),
        migrations.CreateModel(
            name="Judge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("offline", "Offline"), ("llm", "Llm"), ("imported", "Imported")],
                        max_length=10,
                    ),
                ),
                ("model", models.CharField(blank=True, max_length=300)),
                ("base_url", models.CharField(blank=True, max_length=500)),
                ("settings", models.JSONField(blank=True, default=dict)),
                ("passes", models.PositiveSmallIntegerField(default=5)),
                ("stop_when_decided", models.BooleanField(default=False)),
                ("prompt", models.TextField(blank=True)),
                ("prompt_digest", models.CharField(blank=True, max_length=64)),
                ("concurrency", models.PositiveSmallIntegerField(default=16)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("action", models.CharField(max_length=60)),
                ("subject_type", models.CharField(max_length=40)),
                ("subject_id", models.CharField(db_index=True, max_length=64)),
                ("reason", models.TextField(blank=True)),
                ("detail", models.JSONField(blank=True, default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "actor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "benchmark",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="judging.benchmark",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Book",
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
                ("label", models.CharField(max_length=64, unique=True)),
                ("text", models.TextField(blank=True)),
                ("text_sha256", models.CharField(blank=True, max_length=64)),
                ("words", models.PositiveIntegerField(default=0)),
                ("is_scratch", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="books",
                        to="judging.benchmark",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=200)),
                ("digest", models.CharField(max_length=64)),
                ("text", models.TextField(blank=True)),
                ("points", models.JSONField(default=list)),
                ("forbidden", models.JSONField(default=list)),
                ("traps", models.JSONField(default=list)),
                ("rubric", models.TextField(blank=True)),
                ("evidence", models.JSONField(default=list)),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="claims",
                        to="judging.benchmark",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ClaimSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("digest", models.CharField(max_length=64)),
                ("erratum", models.TextField(blank=True)),
                ("strata", models.JSONField(default=list)),
                ("estate", models.JSONField(blank=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("released_at", models.DateTimeField(blank=True, null=True)),
                ("discarded_at", models.DateTimeField(blank=True, null=True)),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="claim_sets",
                        to="judging.benchmark",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("done", "Done"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        max_length=10,
                    ),
                ),
                (
                    "priority",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Submission"), (1, "Background")], default=0
                    ),
                ),
                ("turn", models.PositiveSmallIntegerField(default=0)),
                ("served", models.PositiveIntegerField(default=0)),
                (
                    "pause_kind",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("job", "Job"),
                            ("month_cap", "Month Cap"),
                            ("provider", "Provider"),
                        ],
                        max_length=10,
                    ),
                ),
                ("pause_reason", models.TextField(blank=True)),
                ("pause_detail", models.TextField(blank=True)),
                ("spent_usd", models.DecimalField(decimal_places=8, default=0, max_digits=14)),
                ("spent_tokens", models.PositiveBigIntegerField(default=0)),
                ("is_local", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("approved_at", models.DateTimeField(blank=True, null=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("books", models.ManyToManyField(related_name="jobs", to="judging.book")),
                (
                    "claim_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="judging.claimset",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="jobs",
                        to="judging.judge",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="benchmark",
            name="first_judge",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="judging.judge",
            ),
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("claim_code", models.CharField(blank=True, max_length=200)),
                ("outcome", models.CharField(blank=True, max_length=20)),
                ("detail", models.TextField(blank=True)),
                ("tokens", models.PositiveIntegerField()),
                ("cost_usd", models.DecimalField(decimal_places=8, max_digits=14, null=True)),
                ("cached_tokens", models.PositiveIntegerField(default=0)),
                ("latency_ms", models.PositiveIntegerField(null=True)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "benchmark",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="judging.benchmark",
                    ),
                ),
                (
                    "book",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="judging.book",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="attempts",
                        to="judging.job",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="judging.judge",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rater", models.CharField(blank=True, max_length=100)),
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
                ("note", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "book",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="judging.book",
                    ),
                ),
                (
                    "claim",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="judging.claim",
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
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ListedClaim",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tags", models.JSONField(default=dict)),
                ("extras", models.JSONField(default=dict)),
                (
                    "claim",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="listings",
                        to="judging.claim",
                    ),
                ),
                (
                    "claim_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="listed_claims",
                        to="judging.claimset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MonthlySpend",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("month", models.DateField()),
                ("spent_usd", models.DecimalField(decimal_places=8, default=0, max_digits=16)),
                ("spent_tokens", models.PositiveBigIntegerField(default=0)),
                (
                    "benchmark",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.benchmark",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ProviderHealth",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_local", models.BooleanField()),
                ("failures", models.PositiveIntegerField(default=0)),
                ("failing_since", models.DateTimeField(blank=True, null=True)),
                ("paused_at", models.DateTimeField(blank=True, null=True)),
                ("quiet_until", models.DateTimeField(blank=True, null=True)),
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
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seed", models.PositiveIntegerField()),
                ("drawn_from", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "claim_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="judging.claimset",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SampledCell",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                (
                    "book",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.book",
                    ),
                ),
                (
                    "claim",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.claim",
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cells",
                        to="judging.sample",
                    ),
                ),
            ],
            options={
                "ordering": ["sample_id", "position"],
            },
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("report", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "attempt",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.attempt",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="judging.judge",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "value",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("correct", "correct"),
                            ("partial", "partial"),
                            ("missing", "missing"),
                            ("contradicted", "contradicted"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "ruled_value",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("correct", "correct"),
                            ("partial", "partial"),
                            ("missing", "missing"),
                            ("contradicted", "contradicted"),
                        ],
                        max_length=12,
                    ),
                ),
                ("decided_at", models.DateTimeField(blank=True, null=True)),
                ("is_split", models.BooleanField(default=False)),
                ("lacks_quote", models.BooleanField(default=False)),
                ("is_at_odds", models.BooleanField(default=False)),
                ("is_unanswered", models.BooleanField(default=False)),
                ("lease_token", models.UUIDField(blank=True, null=True)),
                ("leased_until", models.DateTimeField(blank=True, null=True)),
                ("retry_at", models.DateTimeField(blank=True, null=True)),
                ("failures", models.PositiveSmallIntegerField(default=0)),
                ("last_error", models.TextField(blank=True)),
                (
                    "book",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="judging.book",
                    ),
                ),
                (
                    "claim",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="judging.claim",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="verdicts",
                        to="judging.job",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="verdicts",
                        to="judging.judge",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sequence", models.PositiveIntegerField()),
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
                ("reason", models.TextField()),
                ("after_unsealing", models.BooleanField(default=False)),
                ("on_own_books", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "reviewer",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "verdict",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rulings",
                        to="judging.verdict",
                    ),
                ),
            ],
            options={
                "ordering": ["verdict_id", "sequence"],
            },
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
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
                ("reply", models.JSONField(blank=True, null=True)),
                ("passages", models.JSONField(blank=True, null=True)),
                ("raw_text", models.TextField(blank=True)),
                ("model", models.CharField(blank=True, max_length=300)),
                ("input_tokens", models.PositiveIntegerField(blank=True, null=True)),
                ("output_tokens", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "cost_usd",
                    models.DecimalField(blank=True, decimal_places=8, max_digits=14, null=True),
                ),
                ("latency_ms", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "verdict",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="votes",
                        to="judging.verdict",
                    ),
                ),
            ],
            options={
                "ordering": ["verdict_id", "pass_number"],
            },
        ),
        migrations.AddConstraint(
            model_name="claim",
            constraint=models.UniqueConstraint(
                fields=("benchmark", "code", "digest"), name="unique_claim"
            ),
        ),
        migrations.AddConstraint(
            model_name="claimset",
            constraint=models.UniqueConstraint(
                condition=models.Q(("discarded_at", None)),
                fields=("benchmark", "version"),
                name="unique_claim_set",
            ),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["judge", "id"], name="attempts_by_judge"),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["book", "finished_at"], name="attempts_by_book"),
        ),
        migrations.AddConstraint(
            model_name="listedclaim",
            constraint=models.UniqueConstraint(
                fields=("claim_set", "claim"), name="unique_listed_claim"
            ),
        ),
        migrations.AddConstraint(
            model_name="monthlyspend",
            constraint=models.UniqueConstraint(fields=("benchmark", "month"), name="unique_month"),
        ),
        migrations.AddConstraint(
            model_name="providerhealth",
            constraint=models.UniqueConstraint(fields=("judge", "is_local"), name="unique_health"),
        ),
        migrations.AddConstraint(
            model_name="sampledcell",
            constraint=models.UniqueConstraint(
                fields=("sample", "position"), name="unique_sampled_cell"
            ),
        ),
        migrations.AddIndex(
            model_name="verdict",
            index=models.Index(
                condition=models.Q(("is_unanswered", False), ("value", "")),
                fields=["job", "id"],
                name="pending_verdicts",
            ),
        ),
        migrations.AddIndex(
            model_name="verdict",
            index=models.Index(
                condition=models.Q(("leased_until__isnull", False)),
                fields=["leased_until"],
                name="leased_verdicts",
            ),
        ),
        migrations.AddConstraint(
            model_name="verdict",
            constraint=models.UniqueConstraint(
                fields=("book", "claim", "judge"), name="unique_verdict"
            ),
        ),
        migrations.AddConstraint(
            model_name="ruling",
            constraint=models.UniqueConstraint(
                fields=("verdict", "sequence"), name="unique_ruling"
            ),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.UniqueConstraint(
                fields=("verdict", "pass_number"), name="unique_vote"
            ),
        ),
    ]
