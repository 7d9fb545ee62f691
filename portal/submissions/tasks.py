from celery import shared_task

from portal.submissions.delete import finish_deletions
from portal.submissions.experiments.previews import make_due_previews
from portal.submissions.notices import delivery
from portal.submissions.upload import pending


@shared_task
def send_mail() -> None:
    delivery.send_due_mail()


@shared_task
def preview_experiments() -> None:
    make_due_previews()


@shared_task
def sweep() -> None:
    """Send emails and make previews whose task was lost, and delete files that are due to go."""
    delivery.send_due_mail()
    pending.discard(pending.expired())
    finish_deletions()
    make_due_previews()
