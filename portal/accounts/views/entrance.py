"""The set-up link, resending a confirmation, and password reset where there may be no mail."""

from allauth.account.adapter import get_adapter
from allauth.account.models import EmailAddress
from allauth.account.views import password_reset as reset_by_mail
from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from judging.models import Benchmark
from portal.accounts.forms import SetupForm
from portal.accounts.mail import outbox
from portal.accounts.models import UnsentMail
from portal.accounts.setup import open_links, set_up
from portal.forms import bind, showing_refusals

_WELCOME = (
    "You now maintain this site. Do you have a spreadsheet of facts? "
    '<a href="{}">Compare vendors’ documents</a>'
)


@never_cache
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    if not open_links(secret).exists():
        raise Http404("This set-up link was used, or replaced when the server last started.")
    form = bind(SetupForm, request)
    if form.is_valid():
        with showing_refusals(form):
            login(request, set_up(secret, **form.cleaned_data))
            messages.success(request, format_html(_WELCOME, reverse("new_in_house")))
            demo = Benchmark.objects.filter(is_demo=True).first()
            return redirect("submit", demo.slug) if demo else redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


def password_reset(request: HttpRequest) -> HttpResponse:
    if not settings.CLAIMBOARD_SENDS_MAIL:
        return render(request, "accounts/no_mail.html")
    response: HttpResponse = reset_by_mail(request)
    return response


@require_POST
def resend_confirmation(request: HttpRequest) -> HttpResponse:
    """The answer is the same whether or not the address already has an account."""
    mail = outbox.last_mail(request, UnsentMail.Purpose.CONFIRM)
    if mail is None:
        messages.info(request, "Sign in to get another confirmation email.")
        return redirect("home")
    address = mail["address"]
    if not ratelimit.consume(request, action="resend_confirmation", key=address):
        messages.warning(request, "Too many emails were asked for. Try again in five minutes.")
    elif own := EmailAddress.objects.filter(email=address, primary=True, verified=False).first():
        own.send_confirmation(request, signup=True)
    else:
        get_adapter().send_account_already_exists_mail(address)
    return redirect("account_email_verification_sent")
