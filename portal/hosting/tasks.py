from celery import shared_task

from portal.hosting import selfcheck
from portal.hosting.in_house import auto_release


@shared_task
def sweep() -> None:
    selfcheck.prepare_waiting()
    auto_release.release_waiting()
