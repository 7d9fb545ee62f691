from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0009_inbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="precision",
            field=models.JSONField(blank=True, null=True),
        ),
    ]
