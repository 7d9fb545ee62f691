from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0016_inbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="recordchange",
            name="earlier_by_score",
            field=models.BooleanField(default=False),
        ),
    ]
