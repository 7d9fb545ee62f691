"""The audit log: every action, with its actor, time and reason."""

from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import models

from judging.core.checks.canary import find_canary
from judging.core.errors import InputError
from judging.core.formats.text import storable
from judging.models import AuditEvent, Benchmark
from judging.signals import event_recorded

# None means the portal itself, or an operator's command.
Actor = AbstractBaseUser | None


def record(
    action: str,
    subject: models.Model,
    *,
    benchmark: Benchmark | None,
    actor: Actor = None,
    reason: str = "",
    **detail: Any,
) -> AuditEvent:
    """Log an action such as `entry.published`. Staff can read `detail`, so put no team in it."""
    event = AuditEvent.objects.create(
        benchmark=benchmark,
        actor_id=actor.pk if actor else None,
        action=action,
        subject_type=subject._meta.model_name or "",
        subject_id=str(subject.pk),
        reason=storable(reason),
        detail=detail,
    )
    event_recorded.send(AuditEvent, event=event, subject=subject)
    return event


def public_reason(typed: str, action: str, benchmark: Benchmark) -> str:
    """Check and clean a required reason, which teams and the public will see."""
    reason = storable(typed).strip()
    if not reason:
        raise InputError(f"{action} needs a reason.", place="reason")
    if find_canary(reason, benchmark.canary):
        raise InputError("Teams can read this reason. Remove the canary from it.", place="reason")
    return reason
