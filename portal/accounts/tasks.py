from celery import shared_task

from portal.accounts.mail import outbox


@shared_task
def sweep() -> None:
    """Try again to send the account emails that failed."""
    outbox.send_due()
