from datetime import timedelta

from django.utils import timezone

from judging import tasks
from judging.models import Verdict
from tests.support.factories import make_entry


def test_the_sweeper_shortens_waits_that_a_clock_set_back_has_made_long(benchmark, settings):
    make_entry(benchmark)
    now = timezone.now()
    lease = timedelta(seconds=settings.CLAIMBOARD_LEASE_SECONDS)
    Verdict.objects.update(leased_until=now + timedelta(hours=5), retry_at=now + timedelta(hours=5))
    Verdict.objects.filter(claim__code="K-1").update(leased_until=now + lease, retry_at=None)
    tasks.sweep()
    waits = set(Verdict.objects.values_list("leased_until", "retry_at"))
    assert (now + lease, None) in waits
    [corrected] = waits - {(now + lease, None)}
    assert all(now + lease <= moment <= timezone.now() + lease for moment in corrected)
