"""Emails that confirm an address or reset a password.

Each is tried at once, so that the next page can say what happened. Its link is stored only while
the mail server does not take it.
"""

from datetime import timedelta

from django.core.mail import EmailMessage, send_mail
from django.http import HttpRequest
from django.utils import timezone

from portal.accounts.mail import retries
from portal.accounts.models import UnsentMail

_SESSION_KEY = "last_mail"
# Longer than all the retries take.
_REMEMBER_FAILURES = timedelta(days=3)


def send(request: HttpRequest, message: EmailMessage, purpose: UnsentMail.Purpose) -> None:
    """This email replaces a waiting one with the same address and purpose."""
    which = {"address": message.to[0].lower(), "purpose": purpose.value}
    request.session[_SESSION_KEY] = which
    was_sent = retries.attempt(message.send, "an account link")
    UnsentMail.objects.filter(**which).delete()
    if not was_sent:
        UnsentMail.objects.create(
            **which,
            subject=str(message.subject),
            body=str(message.body),
            mail_attempts=1,
            mail_due_at=timezone.now() + retries.FIRST_RETRY,
        )


def last_mail(request: HttpRequest, purpose: str) -> dict[str, str] | None:
    """The address and state of the last email that this visitor asked for."""
    which = request.session.get(_SESSION_KEY)
    if not which or which["purpose"] != purpose:
        return None
    unsent = UnsentMail.objects.filter(**which).first()
    state = "sent" if unsent is None else "waiting" if unsent.mail_due_at else "failed"
    return {"address": which["address"], "state": state}


def send_due() -> None:
    retries.send_due(UnsentMail.objects.all(), _send_and_forget)
    # On SQLite even a change to no rows waits for the write lock.
    for given_up in UnsentMail.objects.filter(mail_due_at=None):
        row = UnsentMail.objects.filter(pk=given_up.pk)
        if given_up.created_at < timezone.now() - _REMEMBER_FAILURES:
            row.delete()
        elif given_up.body:
            row.update(body="")


def _send_and_forget(mail: UnsentMail) -> None:
    send_mail(mail.subject, mail.body, None, [mail.address])
    UnsentMail.objects.filter(pk=mail.pk).delete()
