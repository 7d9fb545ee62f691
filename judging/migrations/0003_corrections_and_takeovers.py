import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0002_spending_limits"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="FormerSlug",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(max_length=80, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="LabelImport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file_name", models.TextField()),
                ("from_repository", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RatingWithdrawal",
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
                            ("import", "Import"),
                            ("rater", "Rater"),
                            ("sample", "Sample"),
                            ("rating", "Rating"),
                        ],
                        max_length=10,
                    ),
                ),
                ("rater", models.CharField(blank=True, max_length=100)),
                ("reason", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AlterModelOptions(
            name="benchmark",
            options={"ordering": ["is_archived", "is_demo", "name", "slug"]},
        ),
        migrations.RemoveConstraint(
            model_name="claim",
            name="unique_claim",
        ),
        migrations.AddField(
            model_name="attempt",
            name="input_tokens",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="attempt",
            name="on_flex",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="output_tokens",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="attempt",
            name="sent_bytes",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="is_archived",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="strata_descriptions",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="claim",
            name="variant",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="claimset",
            name="source_digest",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="job",
            name="continues",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="judging.judge",
            ),
        ),
        migrations.AddField(
            model_name="judge",
            name="stop_after_agreeing",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="listedclaim",
            name="source",
            field=models.TextField(blank=True),
        ),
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
        migrations.AddField(
            model_name="trial",
            name="is_required",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="verdict",
            name="is_carried",
            field=models.BooleanField(default=False),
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
        migrations.AlterField(
            model_name="judge",
            name="kind",
            field=models.CharField(
                choices=[
                    ("offline", "Offline"),
                    ("llm", "Llm"),
                    ("imported", "Imported"),
                    ("failed", "Failed"),
                    ("removed", "Removed"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="monthlyspend",
            name="benchmark",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="judging.benchmark",
            ),
        ),
        migrations.AddConstraint(
            model_name="claim",
            constraint=models.UniqueConstraint(
                fields=("benchmark", "code", "digest", "variant"), name="unique_claim"
            ),
        ),
        migrations.AddField(
            model_name="answeringmodel",
            name="benchmark",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="judging.benchmark",
            ),
        ),
        migrations.AddField(
            model_name="answeringmodel",
            name="judge",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="answering_models",
                to="judging.judge",
            ),
        ),
        migrations.AddField(
            model_name="formerslug",
            name="benchmark",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="judging.benchmark",
            ),
        ),
        migrations.AddField(
            model_name="labelimport",
            name="benchmark",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="label_imports",
                to="judging.benchmark",
            ),
        ),
        migrations.AddField(
            model_name="labelimport",
            name="labels",
            field=models.ManyToManyField(related_name="imports", to="judging.label"),
        ),
        migrations.AddField(
            model_name="ratingwithdrawal",
            name="benchmark",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rating_withdrawals",
                to="judging.benchmark",
            ),
        ),
        migrations.AddField(
            model_name="ratingwithdrawal",
            name="label_import",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="withdrawal",
                to="judging.labelimport",
            ),
        ),
        migrations.AddField(
            model_name="ratingwithdrawal",
            name="labels",
            field=models.ManyToManyField(related_name="withdrawals", to="judging.label"),
        ),
        migrations.AddField(
            model_name="ratingwithdrawal",
            name="sample",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="withdrawal",
                to="judging.sample",
            ),
        ),
        migrations.AddField(
            model_name="ratingwithdrawal",
            name="user",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="answeringmodel",
            constraint=models.UniqueConstraint(
                fields=("judge", "benchmark", "name"), name="unique_answering"
            ),
        ),
        migrations.AddConstraint(
            model_name="answeringmodel",
            constraint=models.UniqueConstraint(
                condition=models.Q(("benchmark", None)), fields=("judge",), name="one_first_model"
            ),
        ),
    ]
