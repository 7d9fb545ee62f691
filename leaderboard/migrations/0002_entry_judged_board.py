from typing import Any

from django.db import migrations, models


def from_audit_log(apps: Any, editor: Any) -> None:
    """Release 1.0.0 kept this only as `entry.judged` events."""
    events = apps.get_model("judging", "AuditEvent").objects.filter(action="entry.judged")
    scores = apps.get_model("leaderboard", "Score").objects.order_by("board__claim_set__version")
    entries = apps.get_model("leaderboard", "Entry").objects
    for entry_id, detail in events.order_by("pk").values_list("subject_id", "detail"):
        own = scores.filter(entry=entry_id, board__claim_set__released_at__isnull=False)
        if score := own.filter(board__judge__name=detail["judge"]).last():
            entries.filter(pk=entry_id).update(judged_board=score.board_id)
    # PostgreSQL cannot create an index while a check of a foreign key is still deferred.
    editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0001_initial")]

    operations = [
        migrations.AddField(
            "entry",
            "judged_board",
            models.ForeignKey(
                "leaderboard.board", models.SET_NULL, null=True, blank=True, related_name="+"
            ),
        ),
        migrations.RunPython(from_audit_log, migrations.RunPython.noop),
    ]
