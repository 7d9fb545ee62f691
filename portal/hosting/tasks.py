from celery import shared_task

from portal.hosting import selfcheck


@shared_task
def sweep() -> None:
    selfcheck.prepare_waiting()
