from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from leaderboard.display.responses import page_of
from portal.accounts.models import signed_in
from portal.submissions.notices.delivery import mark_read


@login_required
@require_safe
def notices(request: HttpRequest) -> HttpResponse:
    page = page_of(request, signed_in(request).notices.all())
    return render(request, "submissions/notices.html", {"page": page})


@login_required
@require_POST
def mark_all_read(request: HttpRequest) -> HttpResponse:
    mark_read(signed_in(request))
    return redirect("notices")
