import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_initial"),
        ("leaderboard", "0003_team_founder"),
    ]

    operations = [
        migrations.AddField(
            model_name="invitation",
            name="made_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="invitations",
                to="leaderboard.membership",
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="origin",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="token",
            name="origin",
            field=models.CharField(blank=True, max_length=64),
        ),
    ]
