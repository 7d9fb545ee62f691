import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0008_inbox"),
        ("leaderboard", "0008_inbox"),
    ]

    operations = [
        migrations.AddField(
            model_name="score",
            name="continued",
            field=models.CharField(blank=True, default="", max_length=4),
        ),
        migrations.CreateModel(
            name="FirstBoard",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("judge_name", models.CharField(max_length=200)),
                ("version", models.PositiveIntegerField()),
                (
                    "benchmark",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="judging.benchmark",
                    ),
                ),
            ],
        ),
    ]
