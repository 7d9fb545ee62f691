"""Email through a real SMTP server on loopback."""

import re
from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from portal.accounts import tasks, tokens
from portal.accounts.mail.retries import MAIL_ATTEMPTS
from portal.accounts.models import UnsentMail, User
from portal.submissions.models import Notice
from portal.submissions.notices import delivery
from tests.support.accounts import (
    choose_password,
    create_user,
    is_signed_in,
    link_in,
    sign_in,
    sign_up,
)
from tests.support.factories import make_user
from tests.support.servers import free_port

pytestmark = pytest.mark.django_db
ADA = "ada@example.org"


class Mailbox:
    def __init__(self, settings):
        self.settings, self.port, self.received = settings, free_port(), []
        self.set_fault(None)

    def set_fault(self, fault):
        self.fault = fault
        self.settings.EMAIL_PORT = free_port() if fault == "down" else self.port
        self.settings.EMAIL_USE_TLS = fault == "no TLS"

    async def handle_DATA(self, server, session, envelope):
        if self.fault:
            return self.fault
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def last_link(self):
        return link_in(self.received[-1].get_content())


@pytest.fixture
def smtp(settings):
    settings.CLAIMBOARD_SENDS_MAIL = True
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST = "127.0.0.1"
    mailbox = Mailbox(settings)
    server = Controller(mailbox, "127.0.0.1", mailbox.port, server_hostname="localhost")
    server.start()
    yield mailbox
    server.stop()


def sweep_later():
    UnsentMail.objects.exclude(mail_due_at=None).update(mail_due_at=timezone.now())
    tasks.sweep()


def ask_for_reset(client, email=ADA):
    return client.post(reverse("account_reset_password"), {"email": email}, follow=True)


def resend(client):
    return client.post(reverse("resend_confirmation"), follow=True)


@pytest.mark.parametrize("fault", ["down", "no TLS", "451 Try later", "554 Refused"])
def test_a_sign_up_outlasts_a_failing_mail_server(client, smtp, fault):
    smtp.set_fault(fault)
    page = sign_up(client, ADA).url
    said = client.get(page).text
    assert f"The email to {ADA} is not sent yet" in said and "sent to" not in said
    smtp.set_fault(None)
    sweep_later()
    sweep_later()
    assert f"An email was sent to {ADA}" in client.get(page).text
    assert [mail["To"] for mail in smtp.received] == [ADA] and not UnsentMail.objects.exists()
    client.post(smtp.last_link())
    assert is_signed_in(client)


def test_a_reset_is_queued_once_sent_again_and_revokes_tokens(client, smtp):
    token = tokens.issue_token(make_user(ADA), "old")
    smtp.set_fault("down")
    ask_for_reset(client)
    said = ask_for_reset(client).text
    assert "is not sent yet" in said and "Send it again" in said and "/reset/key/" not in said
    assert (UnsentMail.objects.count(), Notice.objects.count()) == (1, 0)
    smtp.set_fault(None)
    assert "An email was sent" in ask_for_reset(client).text
    assert not UnsentMail.objects.exists()
    choose_password(client, smtp.last_link(), "another-long-phrase")
    assert tokens.user_for_token(token) is None


def test_after_the_last_attempt_the_link_is_erased_and_the_page_says_so(client, smtp):
    smtp.set_fault("554 Refused")
    page = sign_up(client, ADA).url
    for _ in range(MAIL_ATTEMPTS):
        sweep_later()
    assert UnsentMail.objects.values_list("body", "mail_attempts").get() == ("", MAIL_ATTEMPTS)
    assert "could not be sent" in client.get(page).text
    UnsentMail.objects.update(created_at=timezone.now() - timedelta(days=4))
    sweep_later()
    assert not UnsentMail.objects.exists()


def test_a_confirmation_can_be_sent_again_a_few_times(client, smtp):
    smtp.set_fault("down")
    sign_up(client, ADA)
    smtp.set_fault(None)
    pages = [resend(client).text for _ in range(4)]
    assert "An email was sent" in pages[0] and "Too many emails" in pages[3]
    assert len(smtp.received) == 3
    client.post(smtp.last_link())
    sign_in(client, ADA)
    assert is_signed_in(client)


@pytest.mark.parametrize("fault", [None, "down"])
def test_no_page_tells_whether_an_address_has_an_account(smtp, fault):
    create_user(ADA)
    smtp.set_fault(fault)

    def pages(email):
        client = Client()
        seen = [
            ask_for_reset(client, email),
            client.get(sign_up(client, email).url),
            resend(client),
        ]
        return [re.sub(rf"{email}|\w{{64}}", "", page.text) for page in seen]

    assert pages(ADA) == pages("nobody@example.org")


def test_changing_the_address_says_the_truth(client, smtp):
    client.force_login(make_user())
    smtp.set_fault("down")
    page = client.post(reverse("account_email"), {"email": ADA, "action_add": ""}, follow=True)
    assert f"The email to {ADA} is not sent yet" in page.text


def test_a_notice_arrives_whole_even_if_the_clock_was_set_back(smtp):
    delivery.notify([make_user(ADA)], "Zoë’s entry\nBcc: x@example.org", "Judged.", "/notices/")
    Notice.objects.update(mail_due_at=timezone.now() + timedelta(hours=1))
    delivery.send_due_mail()
    delivery.send_due_mail()
    [mail] = smtp.received
    # A long header is folded, which can leave a space before it.
    assert mail["Subject"].lstrip() == "[Claimboard] Zoë’s entry Bcc: x@example.org"
    assert mail["Bcc"] is None


def test_a_new_email_takes_effect_only_once_it_is_confirmed(client, smtp):
    sign_up(client, ADA)
    client.post(smtp.last_link())
    client.post(reverse("account_email"), {"email": "lovelace@example.org", "action_add": ""})
    assert User.objects.get().email == ADA
    client.post(smtp.last_link())
    assert User.objects.get().email == "lovelace@example.org"
