"""Who gets a notice for each logged event, and what the notice says.

A notice never contains a score, a claim or a flag's detail, and a notice to staff never names a
team. It links to a page, and the page decides what its reader may see.
"""

from typing import Any

from judging.models import AuditEvent
from portal.submissions.notices import of_benchmarks, of_entries, of_people, of_review


def on_event(*, event: AuditEvent, subject: Any, **_: Any) -> None:
    """An action's first word says what `subject` is: an entry, a job, an appeal and so on."""
    for notices in (of_entries, of_review, of_benchmarks, of_people):
        notices.announce(event, subject)
