from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0009_human"),
    ]

    operations = [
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
    ]
