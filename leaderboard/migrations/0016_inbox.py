import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0011_audit17"),
        ("leaderboard", "0015_audit17"),
    ]

    operations = [
        migrations.AddField(
            model_name="attachment",
            name="book",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="originals",
                to="judging.book",
            ),
        ),
        migrations.AlterField(
            model_name="attachment",
            name="kind",
            field=models.CharField(
                choices=[
                    ("prompt", "Prompt"),
                    ("trajectory", "Trajectory"),
                    ("results", "Results"),
                    ("original", "Original"),
                ],
                max_length=10,
            ),
        ),
    ]
