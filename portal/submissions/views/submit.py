"""The submit page: choose files, see how they were read, then submit."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods

from judging.core.errors import InputError, Problem, Refusal
from judging.core.formats.text import MAX_BOOK_BYTES, storable
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.core.uploads.metadata import FROZEN_BRIEF
from portal.accounts.models import signed_in
from portal.accounts.teams import teams_of
from portal.error_responses import status_for
from portal.submissions import create, quotas
from portal.submissions.forms import SubmitForm, values_from
from portal.submissions.models import Draft
from portal.submissions.upload import pending
from portal.submissions.upload.form_overrides import amend, summary
from portal.submissions.upload.multipart import Received, receive
from portal.submissions.upload.parse import UPLOAD_LIMITS, Upload, read_upload
from portal.submissions.upload.unpack import NamedFile


# The usual CSRF check would read the body first, without our limits; `_post` has the check.
@csrf_exempt
@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def submit(request: HttpRequest, slug: str) -> HttpResponse:
    benchmark = Viewer(request.user).benchmark_or_404(slug)
    if request.method != "POST":
        page = _Page(request, benchmark, request.GET.get("draft", ""))
        return page.go_to_submission() or page.show()
    with receive(request) as received:
        if received.refusal and not received.fields:
            return _Page(request, benchmark, "").show(received.refusal)
        request.POST = received.fields  # type: ignore[assignment]
        return _post(request, benchmark, received)


@csrf_protect
def _post(request: HttpRequest, benchmark: Benchmark, received: Received) -> HttpResponse:
    page = _Page(request, benchmark, request.POST.get("draft", ""))
    action = request.POST.get("action")
    try:
        quotas.count_attempt(request)
        if received.refusal:
            raise received.refusal
        if action == "sample" and benchmark.is_demo:
            return page.take(pending.sample_files(), defaults={"track": FROZEN_BRIEF})
        if received.files or page.draft_id is None:
            return page.take(pending.with_additions(page.draft, received.files), defaults={})
        return page.submit() if action == "submit" else page.check_again()
    except Refusal as refusal:
        # After a double click, the first request has already submitted the pending upload.
        return (None if received.files else page.go_to_submission()) or page.show(refusal)


class _Page:
    def __init__(self, request: HttpRequest, benchmark: Benchmark, draft_id: str) -> None:
        self.request = request
        self.benchmark = benchmark
        self.user = signed_in(request)
        self.teams = list(teams_of(self.user))
        self.draft_id = pending.parse_id(draft_id)
        own = self.user.drafts.filter(benchmark=benchmark)
        self.draft = own.filter(pk=self.draft_id).first() if self.draft_id else None
        self.values: dict[str, str] = self.draft.values if self.draft else {}
        if request.method == "POST":
            self.values = {
                name: storable(request.POST[name]).replace("\r\n", "\n")
                for name in self.form().fields
                if name in request.POST
            }

    def form(self, *data: dict[str, str], **options: Any) -> SubmitForm:
        run_count = self.benchmark.run_count
        return SubmitForm(*data, run_count=run_count, own_teams=self.teams, **options)

    def take(self, files: Sequence[NamedFile], *, defaults: dict[str, str]) -> HttpResponse:
        """Read new files. Their metadata fills in the form, except where something was typed."""
        before = self.draft.filled_in if self.draft else {}
        typed = {
            name: value for name, value in self.values.items() if value != before.get(name, "")
        }
        with read_upload(files, self.benchmark.run_count) as sent:
            filled_in = values_from(sent.metadata) | defaults
            values = filled_in | typed
            understood = self._understand(sent, values)
        draft = pending.keep(
            self.user,
            self.benchmark,
            files,
            filled_in=filled_in,
            values=values,
            understood=understood,
        )
        pending.discard([self.draft] if self.draft else [])
        return self._go_to(draft)

    def check_again(self) -> HttpResponse:
        draft = self._require_draft()
        with read_upload(pending.files_of(draft), self.benchmark.run_count) as sent:
            understood = self._understand(sent, self.values)
        Draft.objects.filter(pk=draft.pk).update(values=self.values, understood=understood)
        return self._go_to(draft)

    def submit(self) -> HttpResponse:
        draft = self._require_draft()
        form = self.form(self.values)
        if not form.is_valid():
            return self.show(form=form)
        order = create.Order(
            pending.files_of(draft),
            form.typed_metadata(),
            form.cleaned_data["team"],
            form.cleaned_data["keep_private"],
        )
        entry = create.submit(self.benchmark, self.user, order, entry_id=draft.pk)
        pending.discard([draft])
        return redirect("submission", entry.pk)

    def go_to_submission(self) -> HttpResponse | None:
        own = self.benchmark.entries.filter(uploader=self.user)
        if self.draft_id and own.filter(pk=self.draft_id).exists():
            return redirect("submission", self.draft_id)
        return None

    def _require_draft(self) -> Draft:
        if self.draft is None:
            raise pending.gone()
        return self.draft

    def _understand(self, sent: Upload, values: dict[str, str]) -> dict[str, Any]:
        team_name = self.teams[0].name if len(self.teams) == 1 else values.get("team", "")
        typed = self.form(values).typed_metadata()
        return summary(amend(sent, typed, self.benchmark, team_name))

    def _go_to(self, draft: Draft) -> HttpResponse:
        return redirect(f"{reverse('submit', args=[self.benchmark.slug])}?draft={draft.pk}")

    def show(self, refusal: Refusal | None = None, form: SubmitForm | None = None) -> HttpResponse:
        problems: list[Problem] = []
        status = 400 if form and form.errors else 200
        if refusal:
            error = refusal if isinstance(refusal, InputError) else InputError(str(refusal))
            problems, status = error.problems, status_for(refusal)
        context = {
            "benchmark": self.benchmark,
            "tab": "submit",
            "closed": quotas.why_closed(self.benchmark),
            "quotas": [quotas.quota_of(team, self.benchmark) for team in self.teams],
            "draft": self.draft,
            "draft_id": self.draft_id,
            "form": form or self.form(initial=self.values),
            "shows_details": bool(self.draft or self.values),
            "problems": problems,
            "limits": UPLOAD_LIMITS,
            "book_limit": MAX_BOOK_BYTES,
        }
        return render(self.request, "submissions/submit.html", context, status=status)
