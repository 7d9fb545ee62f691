from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0009_takeover"),
    ]

    operations = [
        migrations.AddField(
            model_name="score",
            name="carried_cells",
            field=models.PositiveIntegerField(default=0),
        ),
    ]
