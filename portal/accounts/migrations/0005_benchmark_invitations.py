import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_unsent_mail"),
        ("judging", "0004_scores_studies_and_experiments"),
        ("leaderboard", "0007_scores_studies_and_experiments"),
    ]

    operations = [
        migrations.AddField(
            model_name="invitation",
            name="benchmark",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="invitations",
                to="judging.benchmark",
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="level",
            field=models.PositiveSmallIntegerField(
                blank=True, choices=[(1, "Member"), (2, "Reviewer"), (3, "Maintainer")], null=True
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="made_by_role",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="invitations",
                to="leaderboard.role",
            ),
        ),
        migrations.AlterField(
            model_name="invitation",
            name="team",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="invitations",
                to="leaderboard.team",
            ),
        ),
    ]
