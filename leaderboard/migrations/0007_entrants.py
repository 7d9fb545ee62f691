from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0006_corrections_and_takeovers"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="is_self_reported",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="attachment",
            name="kind",
            field=models.CharField(
                choices=[
                    ("prompt", "Prompt"),
                    ("trajectory", "Trajectory"),
                    ("results", "Results"),
                ],
                max_length=10,
            ),
        ),
    ]
