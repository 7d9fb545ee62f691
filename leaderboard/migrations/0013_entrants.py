from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0012_small_samples"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="understood",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
