from decimal import Decimal
from typing import Any

from django.db import migrations, models


def keep_present_arrangements(apps: Any, editor: Any) -> None:
    """Each benchmark keeps its caps, and may go on using the paid judges that it has used."""
    paid = apps.get_model("judging", "Judge").objects.filter(kind="llm")
    for benchmark in apps.get_model("judging", "Benchmark").objects.all():
        benchmark.ceiling_usd = max(benchmark.ceiling_usd, benchmark.month_cap_usd)
        benchmark.ceiling_tokens = max(benchmark.ceiling_tokens, benchmark.month_cap_tokens)
        benchmark.team_cap_usd = min(max(benchmark.team_cap_usd, 2 * benchmark.job_cap_usd), 10**7)
        benchmark.team_cap_tokens = max(benchmark.team_cap_tokens, 2 * benchmark.job_cap_tokens)
        benchmark.save()
        used = models.Q(boards__claim_set__benchmark=benchmark) | models.Q(
            pk=benchmark.first_judge_id
        )
        benchmark.allowed_judges.set(paid.filter(used).distinct())
    # PostgreSQL cannot create an index while a check of a foreign key is still deferred.
    editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("judging", "0001_initial"),
        ("leaderboard", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="SiteCeiling",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "usd",
                    models.DecimalField(blank=True, decimal_places=2, max_digits=10, null=True),
                ),
                ("tokens", models.PositiveBigIntegerField(blank=True, null=True)),
            ],
        ),
        migrations.AddField(
            model_name="benchmark",
            name="allowed_judges",
            field=models.ManyToManyField(
                blank=True, related_name="allowed_for", to="judging.judge"
            ),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="ceiling_tokens",
            field=models.PositiveBigIntegerField(default=500000000),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="ceiling_usd",
            field=models.DecimalField(decimal_places=2, default=Decimal("500"), max_digits=10),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="team_cap_tokens",
            field=models.PositiveBigIntegerField(default=100000000),
        ),
        migrations.AddField(
            model_name="benchmark",
            name="team_cap_usd",
            field=models.DecimalField(decimal_places=2, default=Decimal("100"), max_digits=10),
        ),
        migrations.RunPython(keep_present_arrangements, migrations.RunPython.noop),
    ]
