from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0003_corrections_and_takeovers"),
    ]

    operations = [
        migrations.AddField(
            model_name="benchmark",
            name="accepts_results",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="cluster_by",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="has_pass_mark",
            field=models.BooleanField(default=True),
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
    ]
