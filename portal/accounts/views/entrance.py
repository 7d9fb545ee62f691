"""The set-up link, and password reset on a site that may send no mail."""

from allauth.account.views import password_reset as reset_by_mail
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from judging.models import Benchmark
from portal.accounts.forms import SetupForm
from portal.accounts.setup import open_links, set_up
from portal.forms import bind, showing_refusals


@never_cache
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    if not open_links(secret).exists():
        raise Http404("This set-up link was used, or replaced when the server last started.")
    form = bind(SetupForm, request)
    if form.is_valid():
        with showing_refusals(form):
            login(request, set_up(secret, **form.cleaned_data))
            messages.success(request, "You now maintain this site.")
            demo = Benchmark.objects.filter(is_demo=True).first()
            return redirect("submit", demo.slug) if demo else redirect("home")
    return render(request, "accounts/setup.html", {"form": form})


def password_reset(request: HttpRequest) -> HttpResponse:
    if not settings.CLAIMBOARD_SENDS_MAIL:
        return render(request, "accounts/no_mail.html")
    response: HttpResponse = reset_by_mail(request)
    return response
