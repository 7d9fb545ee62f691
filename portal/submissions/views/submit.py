"""The submit page: choose files, correct how they were read, then submit."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import IO, Any

from django.contrib.auth.views import redirect_to_login
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from judging.core.errors import Problem, Refusal
from judging.core.formats.text import MAX_BOOK_BYTES
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.core.uploads.metadata import FROZEN_BRIEF
from leaderboard.core.uploads.pages import PAGES
from leaderboard.display.responses import saved_as
from leaderboard.models import Registration
from portal.accounts.models import signed_in
from portal.accounts.teams import teams_of
from portal.submissions import create, quotas, results
from portal.submissions.forms import ResultsForm, SubmitForm, values_from
from portal.submissions.models import Draft
from portal.submissions.registrations.forms import NONE, choice_field
from portal.submissions.upload import book_page, pending
from portal.submissions.upload.file_list import FileList
from portal.submissions.upload.form_overrides import amend, summary
from portal.submissions.upload.multipart import Received, read_if_small
from portal.submissions.upload.parse import Reading, survey
from portal.submissions.upload.parse_results import Choices
from portal.submissions.upload.rows import role_choices, rows_of
from portal.submissions.upload.unpack import NamedFile
from portal.submissions.views.upload_page import TakesResults, UploadPage


@csrf_exempt
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def submit(request: HttpRequest, slug: str) -> HttpResponse:
    if not request.user.is_authenticated:
        read_if_small(request)  # so that what was typed comes back after signing in
        return redirect_to_login(request.get_full_path())
    benchmark = Viewer(request.user).benchmark_or_404(slug)
    if not benchmark.has_teams:
        return redirect("documents", benchmark.slug)
    return (_BooksPage if benchmark.has_books else _ResultsPage).respond(request, benchmark)


class _SubmitPage(UploadPage):
    route = "submit"
    template = "submissions/submit.html"

    def __init__(self, request: HttpRequest, benchmark: Benchmark, draft_id: str) -> None:
        self.teams = list(teams_of(signed_in(request)))
        own = Registration.objects.filter(benchmark=benchmark, team__in=self.teams)
        self.registrations = {str(each.pk): each for each in own.open().select_related("team")}
        super().__init__(request, benchmark, draft_id)
        # Even one that is no longer open, or an old link would silently submit without it.
        linked = own.with_id(request.GET.get("registration", ""))
        if linked and linked.team and not self.values:
            self.values = {"registration": str(linked.pk), "team": linked.team.name}

    def form(self, *data: dict[str, str], **options: Any) -> SubmitForm:
        return SubmitForm(*data, run_count=self.benchmark.run_count, **self.own(), **options)

    def own(self) -> dict[str, Any]:
        """What the form needs to know of the person's teams."""
        chosen = self.values.get("registration", "")
        field = choice_field(self.benchmark, list(self.registrations.values()), chosen)
        return {"own_teams": self.teams, "registration": field}

    def choices(self) -> Choices:
        return Choices()

    def take(self, files: FileList, reading: Reading, **more: Any) -> list[Problem]:
        """The files fill in the form, except where something was typed."""
        if reading.metadata:
            typed = {k: v for k, v in self.values.items() if v != self.filled_in.get(k, "")}
            self.filled_in = values_from(reading.metadata)
            self.values = self.filled_in | typed
        is_typed = self.values.get("system_name", "") not in ("", self.filled_in.get("system_name"))
        name = book_page.suggested_name(reading)
        registration = self.registrations.get(self.values.get("registration", ""))
        if registration and not (reading.metadata and reading.metadata.system_name):
            name = registration.system_name
        if name and not is_typed:
            self.values["system_name"] = self.filled_in["system_name"] = name
        self.understood = {"rows": rows_of(files, reading.roles, reading.problems, reading.words)}
        self.understood |= more
        if reading.upload:
            team = self.teams[0].name if len(self.teams) == 1 else self.values.get("team", "")
            metadata = self.form(self.values).typed_metadata()
            self.understood |= summary(amend(reading.upload, metadata, self.benchmark, team))
        return reading.problems

    def confirm(self, draft: Draft, files: FileList, form: SubmitForm) -> HttpResponse:
        team, keep_private = form.cleaned_data["team"], form.cleaned_data["keep_private"]
        chosen = form.cleaned_data["registration"]
        order = create.Order(files, form.typed_metadata(), team, keep_private, self.choices())
        order = replace(order, registration="" if chosen == NONE else chosen)
        entry = create.submit(self.benchmark, self.user, order, entry_id=draft.pk)
        return redirect("submission", entry.pk)

    def after_confirming(self) -> HttpResponse | None:
        own = self.benchmark.entries.filter(uploader=self.user)
        # A submission has the id of its pending upload, or of the registration that it filled.
        filled = None if self.draft else pending.parse_id(self.values.get("registration", ""))
        entry = own.filter(pk__in=[self.draft_id, filled]).first() if self.draft_id else None
        return redirect("submission", entry.pk) if entry else None

    def context(self) -> dict[str, Any]:
        return super().context() | {
            "closed": quotas.why_closed(self.benchmark),
            "quotas": [quotas.quota_of(team, self.benchmark) for team in self.teams],
            "shows_details": bool(self.draft or self.values),
            "has_open_registration": bool(self.registrations),
            "book_limit": MAX_BOOK_BYTES,
        }


class _BooksPage(_SubmitPage):
    wanted = "books"

    def role_choices(self) -> dict[str, str]:
        are_pages = self.understood.get("read_as") == PAGES
        return role_choices(self.benchmark.run_count, are_pages=are_pages)

    def choices(self) -> Choices:
        return Choices(files_are=self.values.get("files_are", ""))

    def show(self, refusal: Refusal | None = None, form: Form | None = None) -> HttpResponse:
        if self.request.method != "POST" and (run := self.request.GET.get("markdown")):
            books = {str(b["run"]): b.get("markdown") for b in self.understood.get("books", [])}
            if not books.get(run):
                raise Http404("This pending upload has no converted book for that run.")
            kind, headers = "text/markdown; charset=utf-8", saved_as(f"book_r{run}.md")
            return HttpResponse(books[run], content_type=kind, headers=headers)
        return super().show(refusal, form)

    def act(self, action: str, received: Received) -> HttpResponse:
        if received.files and self.values.get("files_are") != PAGES:
            self.values.pop("files_are", None)  # the answer was about other files
        if action == "sample" and self.benchmark.is_demo:
            self.values.setdefault("track", FROZEN_BRIEF)
            return self.change_files(Received(self.request.POST, pending.sample_files()))
        return super().act(action, received)

    def add(self, files: FileList, sent: Sequence[NamedFile], spool: IO[bytes]) -> list[Problem]:
        problems = files.add(sent, spool, self.benchmark.run_count)
        files.check_limits()
        return problems

    def read(self, files: FileList) -> list[Problem]:
        chosen = self.choices().files_are
        reading = survey(files, self.benchmark.run_count, files_are=chosen, can_ask=True)
        question = book_page.runs_or_pages(reading, chosen)
        return self.take(files, book_page.for_the_page(reading), **question)


class _ResultsPage(TakesResults, _SubmitPage):
    def form(self, *data: dict[str, str], **options: Any) -> ResultsForm:
        runs, entries = self.understood.get("runs", 0), self.understood.get("entries", [])
        return ResultsForm(*data, run_count=runs, entries=entries, **self.own(), **options)

    def choices(self) -> Choices:
        entry, entry_by = self.values.get("entry", ""), self.values.get("entry_by", "").strip()
        return Choices(entry, entry_by, missing_as_fail=bool(self.values.get("missing_as_fail")))

    def has_new_choices(self) -> bool:
        return super().has_new_choices() or asdict(self.choices()) != self.understood.get("choices")

    def act(self, action: str, received: Received) -> HttpResponse:
        quotas.require_uploads(self.benchmark)
        if received.files:  # the entry that was chosen may not be among the new ones
            self.values.pop("entry", None)
        return super().act(action, received)

    def read(self, files: FileList) -> list[Problem]:
        choices = self.choices()
        reading = results.survey(self.benchmark, files, choices)
        return self.take(
            files,
            reading,
            choices=asdict(choices),
            runs=reading.upload.run_count if reading.upload else self.understood.get("runs", 0),
            entries=reading.entries or self.understood.get("entries", []) * bool(choices.entry),
            has_gaps=reading.has_gaps or choices.missing_as_fail,
        )
