from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0010_inbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="team_emails",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
