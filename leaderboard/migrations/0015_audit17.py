from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0014_experiments"),
    ]

    operations = [
        migrations.AddField(
            model_name="recallround",
            name="first_credits",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
