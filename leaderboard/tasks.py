import time

from celery import shared_task
from django.conf import settings

from leaderboard.checks import run as checks


@shared_task
def screen(entry_id: str) -> None:
    for entry in checks.unchecked().filter(pk=entry_id):
        checks.screen(entry)


@shared_task
def sweep() -> None:
    """Run the checks whose message was lost, then catch up on imports, versions and canaries."""
    for entry in checks.unchecked():
        checks.screen(entry)
    # The next sweep carries on. Were they to overlap, they would take the threads that judge.
    deadline = time.monotonic() + settings.CLAIMBOARD_SWEEP_SECONDS
    for entry in checks.out_of_date():
        checks.screen(entry)
        if time.monotonic() > deadline:
            break
