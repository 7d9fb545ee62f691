"""Backing off from a failing provider, pausing if it keeps failing, and resuming afterwards.

Times given as plain numbers are multiples of CLAIMBOARD_BACKOFF_SECONDS.
"""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from judging import jobs
from judging.llm.results import Cause, Failure, Remedy
from judging.models import Attempt, Job, ProviderHealth
from judging.worker import rate_limits
from judging.worker.rate_limits import backoff as backoff

# After this many failures in a row, requests go one at a time.
_UNWELL_AFTER = 5
_OUTAGE_AFTER = 15
_LONGEST_WAIT = 30
# A person must fix a bad key, quota or model, so these are retried less often.
_WAIT_FOR_A_PERSON = 60
_LONGEST_SILENT_WAIT = timedelta(minutes=2)
_LONGEST_RETRY_AFTER = timedelta(hours=1)


def _rows(job: Job) -> QuerySet[ProviderHealth]:
    return ProviderHealth.objects.filter(judge=job.judge_id, is_local=job.is_local)


def of(job: Job) -> ProviderHealth:
    return next(iter(_rows(job)), None) or ProviderHealth()


def is_unwell(health: ProviderHealth) -> bool:
    return health.failures >= _UNWELL_AFTER or health.paused_at is not None


def is_quiet(health: ProviderHealth) -> bool:
    """Whether all requests must wait for now."""
    return health.quiet_until is not None and health.quiet_until > timezone.now()


def note_reply(job: Job, sent_at: datetime) -> None:
    """The model answered, even if the reply was unusable. Call with the judge locked."""
    health = of(job)
    # A request sent before the pause does not show that the problem is fixed.
    if health.paused_at is not None and sent_at < health.paused_at:
        return
    if is_quiet(health) or rate_limits.is_slowed(health):
        # The provider's Retry-After and its rate limit still hold.
        if health.failures or health.paused_at:
            _rows(job).update(failures=0, failing_since=None, paused_at=None)
    elif health.pk:
        health.delete()
    if job.resumes_by_itself or health.paused_at is not None:
        jobs.resume_all(_sharing_provider(job).filter(pause_kind=Job.Pause.PROVIDER))


def note_failure(job: Job, failure: Failure, attempt: Attempt) -> ProviderHealth:
    """Record a failure of the provider, not of one cell. Call with the judge locked."""
    now = timezone.now()
    health = _rows(job).first() or ProviderHealth(judge_id=job.judge_id, is_local=job.is_local)
    if failure.is_throttling:
        must_pause = rate_limits.note_refusal(health, failure, attempt)
    else:
        must_pause = _back_off(health, failure)
    asked = timedelta(seconds=min(failure.retry_after or 0, _LONGEST_RETRY_AFTER.total_seconds()))
    health.quiet_until = max(now + asked, health.quiet_until or now)
    if must_pause or asked > _LONGEST_SILENT_WAIT:
        health.paused_at = health.paused_at or now
        # A server error may quote the request, and other benchmarks' maintainers can read this.
        detail = "" if failure.cause is Cause.SERVER_ERROR else failure.detail
        jobs.pause_all(_sharing_provider(job), Job.Pause.PROVIDER, failure.summary, detail)
    health.save()
    return health


def _back_off(health: ProviderHealth, failure: Failure) -> bool:
    """Count the failure and set the wait. Returns whether the judge's jobs must pause."""
    now = timezone.now()
    health.failures += 1
    health.failing_since = health.failing_since or now
    failing_for = now - health.failing_since
    needs_a_person = failure.remedy is Remedy.PAUSE
    wait = timedelta()
    if needs_a_person:
        wait = backoff(_WAIT_FOR_A_PERSON)
    elif is_unwell(health):
        wait = max(backoff(1), min(failing_for / 2, backoff(_LONGEST_WAIT)))
    health.quiet_until = max(now + wait, health.quiet_until or now)
    return needs_a_person or (is_unwell(health) and failing_for >= backoff(_OUTAGE_AFTER))


def _sharing_provider(job: Job) -> QuerySet[Job]:
    if job.is_local:
        return Job.objects.filter(pk=job.pk)
    return Job.objects.filter(judge=job.judge_id, is_local=False)
