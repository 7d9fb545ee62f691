from celery import shared_task

from judging import jobs, leases, worker
from judging.models import Job
from judging.waking import wake


@shared_task
def work(job_id: int) -> None:
    worker.work(job_id)


@shared_task
def sweep() -> None:
    """Take up what a dead worker or a lost message left behind."""
    for job in Job.objects.filter(state=Job.State.RUNNING, is_local=False):
        if leases.available().filter(job=job).exists():
            wake("judging.tasks.work", job.pk)
        else:
            jobs.finish_if_done(job)
