import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0010_inbox"),
    ]

    operations = [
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
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("book", "claim_code", "configuration", "pass_number"),
                        name="unique_imported_reply",
                    )
                ],
            },
        ),
    ]
