from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import migrations, models


def from_first_membership(apps: Any, editor: Any) -> None:
    """A founder's membership was made with the team. A later one belongs to someone who joined."""
    for team in apps.get_model("leaderboard", "Team").objects.all():
        made_with_it = team.memberships.filter(
            created_at__lt=team.created_at + timedelta(seconds=1)
        )
        if first := made_with_it.order_by("pk").first():
            team.founder_id = first.user_id
            team.save(update_fields=["founder"])
    # PostgreSQL cannot create an index while a check of a foreign key is still deferred.
    editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0002_entry_judged_board"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            "team",
            "founder",
            models.ForeignKey(
                settings.AUTH_USER_MODEL,
                models.SET_NULL,
                null=True,
                blank=True,
                related_name="founded_teams",
            ),
        ),
        migrations.RunPython(from_first_membership, migrations.RunPython.noop),
    ]
