from celery import shared_task

from leaderboard import screening
from leaderboard.models import Entry


@shared_task
def screen(entry_id: str) -> None:
    for entry in Entry.objects.filter(pk=entry_id, checked_at=None):
        screening.screen(entry)


@shared_task
def sweep() -> None:
    """Run the checks whose message was lost."""
    for entry in Entry.objects.filter(checked_at=None, state__in=Entry.LIVE):
        screening.screen(entry)
