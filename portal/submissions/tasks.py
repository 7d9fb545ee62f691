from celery import shared_task

from portal.submissions.delete import finish_deletions
from portal.submissions.notices import delivery
from portal.submissions.upload import pending


@shared_task
def send_mail() -> None:
    delivery.send_due_mail()


@shared_task
def sweep() -> None:
    """Send emails that failed or whose task was lost, and delete files that are due to go."""
    delivery.send_due_mail()
    pending.discard(pending.expired())
    finish_deletions()
