import uuid

import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("judging", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Board",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_official", models.BooleanField(default=False)),
                ("is_successor", models.BooleanField(default=False)),
                ("is_chosen", models.BooleanField(default=False)),
                ("judged_on", models.DateField(blank=True, null=True)),
                ("entry_count", models.PositiveIntegerField(default=0)),
                (
                    "claim_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="boards",
                        to="judging.claimset",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="boards",
                        to="judging.judge",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BookCitations",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("gold", models.PositiveIntegerField()),
                ("gold_cited", models.PositiveIntegerField()),
                ("cited", models.PositiveIntegerField()),
                ("existing", models.PositiveIntegerField()),
                ("unknown", models.JSONField(default=list)),
                (
                    "book",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="citations",
                        to="judging.book",
                    ),
                ),
                (
                    "claim_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.claimset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("slug", models.CharField(max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("received", "Received"),
                            ("published", "Published"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="received",
                        max_length=10,
                    ),
                ),
                ("state_reason", models.TextField(blank=True)),
                ("nonce", models.CharField(max_length=64)),
                ("is_imported", models.BooleanField(default=False)),
                ("by_maintainers", models.BooleanField(default=False)),
                ("keep_private", models.BooleanField(default=False)),
                ("system_name", models.CharField(max_length=200)),
                ("version", models.CharField(blank=True, max_length=200)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("effort", models.CharField(blank=True, max_length=200)),
                ("environment_mode", models.CharField(blank=True, max_length=200)),
                (
                    "track",
                    models.CharField(
                        blank=True,
                        choices=[("frozen-brief", "released brief"), ("custom", "custom prompt")],
                        max_length=20,
                    ),
                ),
                ("submitted_by", models.CharField(blank=True, max_length=200)),
                ("contact", models.TextField(blank=True)),
                ("notes", models.TextField(blank=True)),
                ("extras", models.JSONField(blank=True, default=dict)),
                ("has_prompt", models.BooleanField(default=False)),
                ("has_trajectories", models.BooleanField(default=False)),
                ("total_cost", models.FloatField(blank=True, null=True)),
                ("warnings", models.JSONField(blank=True, default=list)),
                ("date", models.DateField(default=django.utils.timezone.localdate)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("checked_at", models.DateTimeField(blank=True, null=True)),
                ("review_closed_at", models.DateTimeField(blank=True, null=True)),
                ("unsealed_at", models.DateTimeField(blank=True, null=True)),
                ("published_at", models.DateTimeField(blank=True, null=True)),
                (
                    "benchmark",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="judging.benchmark",
                    ),
                ),
                (
                    "uploader",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "entries",
            },
        ),
        migrations.CreateModel(
            name="Attachment",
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
                (
                    "kind",
                    models.CharField(
                        choices=[("prompt", "Prompt"), ("trajectory", "Trajectory")], max_length=10
                    ),
                ),
                ("name", models.TextField()),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attachments",
                        to="leaderboard.entry",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Fingerprint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.BigIntegerField(db_index=True)),
                (
                    "book",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fingerprints",
                        to="judging.book",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("duplicate", "Duplicate"),
                            ("gold_wording", "Gold Wording"),
                            ("canary", "Canary"),
                            ("addresses_judge", "Addresses Judge"),
                            ("names_itself", "Names Itself"),
                        ],
                        max_length=20,
                    ),
                ),
                ("key", models.CharField(blank=True, max_length=200)),
                ("detail", models.TextField()),
                ("passages", models.JSONField(blank=True, default=list)),
                ("cleared_at", models.DateTimeField(blank=True, null=True)),
                ("cleared_reason", models.TextField(blank=True)),
                (
                    "attachment",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="leaderboard.attachment",
                    ),
                ),
                (
                    "book",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="judging.book",
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="leaderboard.entry",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Role",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "level",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Member"), (2, "Reviewer"), (3, "Maintainer")]
                    ),
                ),
                (
                    "benchmark",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="roles",
                        to="judging.benchmark",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="roles",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("file_name", models.TextField(blank=True)),
                ("model_cost", models.FloatField(blank=True, null=True)),
                ("warehouse_cost", models.FloatField(blank=True, null=True)),
                ("tokens", models.PositiveBigIntegerField(blank=True, null=True)),
                ("seconds", models.FloatField(blank=True, null=True)),
                (
                    "book",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="run",
                        to="judging.book",
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="leaderboard.entry",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Score",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "basis",
                    models.CharField(
                        choices=[("reviewed", "Reviewed"), ("judge", "Judge")], max_length=10
                    ),
                ),
                ("mean_recall", models.FloatField()),
                ("ci_low", models.FloatField()),
                ("ci_high", models.FloatField()),
                ("pass_all", models.FloatField()),
                ("pass_any", models.FloatField()),
                ("run_recalls", models.JSONField()),
                ("counts", models.JSONField()),
                ("letters", models.JSONField()),
                ("contradictions", models.PositiveIntegerField()),
                ("split_cells", models.PositiveIntegerField()),
                ("raised", models.PositiveIntegerField()),
                ("lowered", models.PositiveIntegerField()),
                ("pass_recalls", models.JSONField(blank=True, null=True)),
                ("evidence_coverage", models.FloatField(blank=True, null=True)),
                ("trap_rate", models.FloatField(blank=True, null=True)),
                ("is_listed", models.BooleanField(default=False)),
                ("ahead", models.PositiveIntegerField(default=0)),
                ("better", models.PositiveIntegerField(default=0)),
                ("worse", models.PositiveIntegerField(default=0)),
                (
                    "board",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="leaderboard.board",
                    ),
                ),
                (
                    "entry",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="leaderboard.entry",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ScreeningLease",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("until", models.DateTimeField()),
                ("attempts", models.PositiveIntegerField(default=0)),
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="screening_lease",
                        to="leaderboard.entry",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Team",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["name"],
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("name"), name="unique_team_name"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_owner", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="leaderboard.team",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="entry",
            name="team",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="entries",
                to="leaderboard.team",
            ),
        ),
        migrations.AddConstraint(
            model_name="board",
            constraint=models.UniqueConstraint(fields=("claim_set", "judge"), name="unique_board"),
        ),
        migrations.AddConstraint(
            model_name="board",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_official", True)),
                fields=("claim_set",),
                name="one_is_official",
            ),
        ),
        migrations.AddConstraint(
            model_name="board",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_successor", True)),
                fields=("claim_set",),
                name="one_is_successor",
            ),
        ),
        migrations.AddConstraint(
            model_name="board",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_chosen", True)), fields=("claim_set",), name="one_is_chosen"
            ),
        ),
        migrations.AddConstraint(
            model_name="fingerprint",
            constraint=models.UniqueConstraint(fields=("book", "value"), name="unique_fingerprint"),
        ),
        migrations.AddConstraint(
            model_name="flag",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key", ""), _negated=True),
                fields=("entry", "kind", "key"),
                name="unique_flag",
            ),
        ),
        migrations.AddConstraint(
            model_name="role",
            constraint=models.UniqueConstraint(fields=("user", "benchmark"), name="unique_role"),
        ),
        migrations.AddConstraint(
            model_name="role",
            constraint=models.UniqueConstraint(
                condition=models.Q(("benchmark", None)), fields=("user",), name="unique_site_role"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("entry", "number"), name="unique_run"),
        ),
        migrations.AddIndex(
            model_name="score",
            index=models.Index(
                condition=models.Q(("is_listed", True)),
                fields=["board", "basis", "ahead"],
                name="listed_scores",
            ),
        ),
        migrations.AddConstraint(
            model_name="score",
            constraint=models.UniqueConstraint(
                fields=("board", "basis", "entry"), name="unique_score"
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("team", "user"), name="unique_membership"),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(fields=("benchmark", "slug"), name="unique_entry"),
        ),
    ]
