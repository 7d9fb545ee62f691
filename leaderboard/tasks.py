import time
from functools import cache

from celery import shared_task
from django.conf import settings

from judging.models.statements import PrecisionSetup
from leaderboard.checks import run as checks
from leaderboard.ledger import record
from leaderboard.precision import checking
from leaderboard.workflow.switch_judge import replace_old_offline_judge


@cache
def _after_upgrade() -> None:
    """An upgrade restarts the workers, so once in each process is enough."""
    record.start_missing()
    replace_old_offline_judge()


@shared_task
def screen(entry_id: str) -> None:
    for entry in checks.unchecked().filter(pk=entry_id):
        checks.screen(entry)


@shared_task
def sweep() -> None:
    """Run the checks whose message was lost, then those that an import or change requires.

    Then draw the statements of the entries that have none yet.
    """
    _after_upgrade()
    for entry in checks.unchecked():
        checks.screen(entry)
    # Leave the rest to the next sweep. Overlapping sweeps would use up the judging threads.
    deadline = time.monotonic() + settings.CLAIMBOARD_SWEEP_SECONDS
    for entry in checks.out_of_date():
        checks.screen(entry)
        if time.monotonic() > deadline:
            break
    for setup in PrecisionSetup.objects.filter(is_current=True).select_related("benchmark"):
        while checking.keep_up(setup.benchmark) and time.monotonic() < deadline:
            pass
