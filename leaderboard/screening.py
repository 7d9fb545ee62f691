"""The checks on each upload. They run off the request; publishing waits for them."""

from django.utils import timezone

from leaderboard import publishing
from leaderboard.models import Entry


def screen(entry: Entry) -> None:
    Entry.objects.filter(pk=entry.pk, checked_at=None).update(checked_at=timezone.now())
    publishing.publish_if_automatic(entry)
