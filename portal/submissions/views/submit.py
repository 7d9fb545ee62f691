"""The submit page: choose files, correct how they were read, then submit."""

from dataclasses import asdict
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods

from judging.core.digests import digest_json
from judging.core.errors import InputError, Problem, Refusal, summarised
from judging.core.formats.text import MAX_BOOK_BYTES, MEGABYTE, storable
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
from portal.submissions.upload.file_list import FileList
from portal.submissions.upload.form_overrides import amend, summary
from portal.submissions.upload.multipart import Received, read_if_small, receive
from portal.submissions.upload.parse import UPLOAD_LIMITS, survey
from portal.submissions.upload.rows import Row, role_choices, rows_of


# The usual CSRF check would read the body first, without our limits; `_post` has the check.
@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def submit(request: HttpRequest, slug: str) -> HttpResponse:
    if not request.user.is_authenticated:
        read_if_small(request)  # so that what was typed comes back after signing in
        return redirect_to_login(request.get_full_path())
    benchmark = Viewer(request.user).benchmark_or_404(slug)
    if request.method != "POST":
        page = _Page(request, benchmark, request.GET.get("draft", ""))
        if page.draft and page.draft.roles is None:  # from before files were listed
            return page.change_files(Received(request.POST, []))
        return page.go_to_submission() or page.show()
    with receive(request) as received:
        if received.refusal and not received.fields:
            return _Page(request, benchmark, request.GET.get("draft", "")).show(received.refusal)
        request.POST = received.fields  # type: ignore[assignment]
        return _post(request, benchmark, received)


@csrf_protect
def _post(request: HttpRequest, benchmark: Benchmark, received: Received) -> HttpResponse:
    page = _Page(request, benchmark, request.POST.get("draft", ""))
    action = request.POST.get("action", "")
    if action == "discard":
        pending.discard([page.draft] if page.draft else [])
        return redirect("submit", benchmark.slug)
    try:
        quotas.count_attempt(request)
        if received.refusal:
            raise received.refusal
        if action == "sample" and benchmark.is_demo:
            page.values.setdefault("track", FROZEN_BRIEF)
            return page.change_files(Received(request.POST, pending.sample_files()))
        if not received.files:
            page.require_draft_as_shown()
            if action == "submit" and not page.changed_roles():
                return page.submit()
        if action == "submit":
            messages.info(request, "The files have changed. Check them, and press Submit again.")
        return page.change_files(received)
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
        self.drafts = self.user.drafts.filter(benchmark=benchmark)
        self.draft = self.drafts.filter(pk=self.draft_id).first() if self.draft_id else None
        self.values: dict[str, str] = self.draft.values if self.draft else {}
        if request.POST:
            self.values = {
                name: storable(request.POST[name]).replace("\r\n", "\n")
                for name in self.form().fields
                if name in request.POST
            }

    def form(self, *data: dict[str, str], **options: Any) -> SubmitForm:
        run_count = self.benchmark.run_count
        return SubmitForm(*data, run_count=run_count, own_teams=self.teams, **options)

    @property
    def rows(self) -> list[Row]:
        return self.draft.understood.get("rows", []) if self.draft else []

    @property
    def listed(self) -> str:
        """A digest of the list, which shows when a page is older than its pending upload."""
        return digest_json([self.draft.sha256, self.rows])[:12] if self.draft else ""

    @property
    def is_as_shown(self) -> bool:
        return self.request.POST.get("listed", self.listed) == self.listed

    def require_draft_as_shown(self) -> Draft:
        if self.draft_id is None:
            raise InputError("No files were sent. Choose your books, their folder or an archive.")
        if self.draft is None:
            raise pending.gone()
        if not self.is_as_shown:
            raise pending.changed_elsewhere()
        return self.draft

    def changed_roles(self) -> dict[str, str]:
        choices = role_choices(self.benchmark.run_count)
        return {
            path: role
            for number, row in enumerate(self.rows if self.is_as_shown else [])
            if (role := self.request.POST.get(f"role_{number}", "")) in choices
            and role != row["role"]
            for path in row["paths"]
        }

    def change_files(self, received: Received) -> HttpResponse:
        """Apply the form to the list, and keep the result even if it cannot be submitted yet."""
        with pending.opened(self.draft) as files, SpooledTemporaryFile(8 * MEGABYTE) as spool:
            refused = self._edit(files, received, spool)
            if not (files.parts or self.draft):
                raise InputError(refused or "No files were found. Choose your books.")
            files.check_limits()
            self._read_and_keep(files)
        for note in files.notes:
            messages.info(self.request, note)
        if refused or (received.files and self.problems):
            return self.show(InputError(refused + self.problems))
        return redirect(self.url)

    def _edit(self, files: FileList, received: Received, spool: IO[bytes]) -> list[Problem]:
        replacing = {k: file for k, file in received.by_field.items() if k.startswith("replace_")}
        action, roles = self.request.POST.get("action", ""), self.changed_roles()
        if replacing or roles or action.startswith("remove_"):
            self.require_draft_as_shown()
            # The other books keep the runs that the person saw.
            files.roles |= {
                row["paths"][0]: row["role"] for row in self.rows if row["role"].isdigit()
            }
            files.roles |= roles
        for number, row in enumerate(self.rows):
            path = row["paths"][0]
            if action == f"remove_{number}":
                files.remove(row["paths"])
            elif file := replacing.get(f"replace_{number}"):
                files.replace(path, file, roles.get(path, row["role"]))
        added = [file for file in received.files if file not in replacing.values()]
        return files.add(added, spool, self.benchmark.run_count)

    def _read_and_keep(self, files: FileList) -> None:
        """The metadata file fills in the form, except where something was typed."""
        reading = survey(files, self.benchmark.run_count)
        filled_in = self.draft.filled_in if self.draft else {}
        if reading.metadata:
            typed = {k: value for k, value in self.values.items() if value != filled_in.get(k, "")}
            filled_in = values_from(reading.metadata)
            self.values = filled_in | typed
        understood = {
            "rows": rows_of(files, reading),
            "problems": [asdict(problem) for problem in reading.problems],
        }
        if reading.upload:
            team = self.teams[0].name if len(self.teams) == 1 else self.values.get("team", "")
            metadata = self.form(self.values).typed_metadata()
            understood |= summary(amend(reading.upload, metadata, self.benchmark, team))
        draft = self.draft or Draft(user=self.user, benchmark=self.benchmark)
        pending.save(draft, files, filled_in=filled_in, values=self.values, understood=understood)
        self.draft, self.draft_id = draft, draft.pk

    def submit(self) -> HttpResponse:
        draft = self.require_draft_as_shown()
        # Keep what was typed, since a refusal may send the person to another page.
        self.drafts.filter(pk=draft.pk).update(values=self.values)
        form = self.form(self.values)
        if not form.is_valid():
            return self.show(form=form)
        with pending.opened(draft) as files:
            team, keep_private = form.cleaned_data["team"], form.cleaned_data["keep_private"]
            order = create.Order(files, form.typed_metadata(), team, keep_private)
            entry = create.submit(self.benchmark, self.user, order, entry_id=draft.pk)
        pending.discard([draft])
        return redirect("submission", entry.pk)

    def go_to_submission(self) -> HttpResponse | None:
        own = self.benchmark.entries.filter(uploader=self.user)
        if self.draft_id and own.filter(pk=self.draft_id).exists():
            return redirect("submission", self.draft_id)
        return None

    @property
    def url(self) -> str:
        query = f"?draft={self.draft.pk}" if self.draft else ""
        return reverse("submit", args=[self.benchmark.slug]) + query

    @property
    def problems(self) -> list[Problem]:
        stored = self.draft.understood.get("problems", []) if self.draft else []
        return [Problem(**problem) for problem in stored]

    def show(self, refusal: Refusal | None = None, form: SubmitForm | None = None) -> HttpResponse:
        problems = self.problems
        status = 400 if form and form.errors else 200
        if refusal:
            error = refusal if isinstance(refusal, InputError) else InputError(str(refusal))
            problems, status = error.problems, status_for(refusal)
        context = {
            "benchmark": self.benchmark,
            "tab": "submit",
            "closed": quotas.why_closed(self.benchmark),
            "quotas": [quotas.quota_of(team, self.benchmark) for team in self.teams],
            "url": self.url,
            "draft": self.draft,
            "draft_id": self.draft_id,
            "unfinished": None if self.draft else self.drafts.order_by("-created_at").first(),
            "listed": self.listed,
            "role_choices": role_choices(self.benchmark.run_count).items(),
            "form": form or self.form(initial=self.values),
            "shows_details": bool(self.draft or self.values),
            "problems": summarised(problems),
            "limits": UPLOAD_LIMITS,
            "book_limit": MAX_BOOK_BYTES,
        }
        return render(self.request, "submissions/submit.html", context, status=status)
