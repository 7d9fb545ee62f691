"""Notices on the site, which are also sent by email if email is configured."""

import logging
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.utils import timezone

from judging.enqueue import wake
from portal.accounts.mail import retries
from portal.accounts.models import User
from portal.submissions.models import Notice

logger = logging.getLogger(__name__)

MAIL_ATTEMPTS = retries.MAIL_ATTEMPTS
# An unread notice is not repeated within this time.
_QUIET = timedelta(hours=1)


def notify(users: Iterable[User], title: str, body: str, path: str) -> None:
    """Call in the event's transaction, so that both are saved or neither is."""
    now = timezone.now()
    title = " ".join(title.split())
    alike = Notice.objects.filter(title=title, body=body, path=path, read_at=None)
    due = now if settings.CLAIMBOARD_SENDS_MAIL else None
    made = Notice.objects.bulk_create(
        Notice(user=user, title=title, body=body, path=path, mail_due_at=due)
        for user in users
        if not alike.filter(user=user, created_at__gt=now - _QUIET).exists()
    )
    if made and due:
        wake("portal.submissions.tasks.send_mail")


def unread(user: User) -> QuerySet[Notice]:
    return user.notices.filter(read_at=None)


def mark_read(user: User, **which: object) -> None:
    # On SQLite even an update of no rows waits for the write lock.
    if (found := unread(user).filter(**which)).exists():
        found.update(read_at=timezone.now())


def send_due_mail() -> None:
    retries.send_due(Notice.objects.select_related("user"), _mail)


def _mail(notice: Notice) -> None:
    subject = settings.ACCOUNT_EMAIL_SUBJECT_PREFIX + notice.title
    parts = [f"{notice.title}.", notice.body, settings.CLAIMBOARD_URL + notice.path]
    send_mail(subject, "\n\n".join(filter(None, parts)) + "\n", None, [notice.user.email])
