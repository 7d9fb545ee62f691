from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0007_lead"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="claim",
            name="unique_claim",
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
            model_name="listedclaim",
            name="source",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="trial",
            name="is_required",
            field=models.BooleanField(default=False),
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
        migrations.AddConstraint(
            model_name="claim",
            constraint=models.UniqueConstraint(
                fields=("benchmark", "code", "digest", "variant"), name="unique_claim"
            ),
        ),
    ]
