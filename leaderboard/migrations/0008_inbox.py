from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0007_entrants"),
    ]

    operations = [
        migrations.AddField(
            model_name="board",
            name="is_only_second_opinion",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="board",
            name="second_opinion",
            field=models.CharField(
                blank=True,
                choices=[("once", "Once"), ("standing", "Standing")],
                default="",
                max_length=8,
            ),
        ),
    ]
