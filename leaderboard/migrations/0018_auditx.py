from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0017_boards"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="experiment",
            name="preview_started_at",
        ),
        migrations.AddField(
            model_name="experiment",
            name="preview_failed",
            field=models.BooleanField(default=False),
        ),
    ]
