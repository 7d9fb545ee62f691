from typing import Any

from django.db import migrations, models


def keep_counts(apps: Any, editor: Any) -> None:
    """Published entries keep the count that they show, and ended submissions the quota they used."""
    entries = apps.get_model("leaderboard", "Entry").objects
    for entry in entries.filter(team__isnull=False, published_at__isnull=False):
        own = entries.filter(benchmark=entry.benchmark_id, team=entry.team_id)
        count = own.filter(scores__isnull=False).distinct().count()
        entries.filter(pk=entry.pk).update(judged_submissions=count)
    jobs = apps.get_model("judging", "Job").objects.filter(is_local=False)
    paused = jobs.filter(books__run__entry=models.OuterRef("pk")).exclude(pause_reason="")
    ended = entries.filter(~models.Exists(paused), state__in=["withdrawn", "rejected"])
    ended.update(charged_at=models.F("created_at"))
    # PostgreSQL cannot create an index while a check of a foreign key is still deferred.
    editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0003_team_founder"),
    ]

    operations = [
        migrations.AddField(
            model_name="entry",
            name="charged_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="entry",
            name="judged_submissions",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
        migrations.RunPython(keep_counts, migrations.RunPython.noop),
    ]
