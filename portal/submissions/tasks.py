from celery import shared_task

from portal.submissions import drafts, notices


@shared_task
def send_mail() -> None:
    notices.send_due_mail()


@shared_task
def sweep() -> None:
    """Send mail whose message was lost or that failed, and drop drafts that nobody submitted."""
    notices.send_due_mail()
    drafts.discard(drafts.expired())
