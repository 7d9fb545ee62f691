"""What every page with a pending upload does: take files, show how they were read, and confirm."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from tempfile import SpooledTemporaryFile
from typing import IO, Any, ClassVar

from django.contrib import messages
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_protect

from judging.core.digests import digest_json
from judging.core.errors import InputError, Problem, Refusal, summarised
from judging.core.formats.text import MEGABYTE, storable
from judging.models import Benchmark
from leaderboard.core.graded_tasks.files import READABLE
from portal.accounts.models import signed_in
from portal.error_responses import status_for
from portal.submissions import quotas
from portal.submissions.models import Draft
from portal.submissions.upload import pending, result_files
from portal.submissions.upload.file_list import FileList
from portal.submissions.upload.multipart import Received, receive
from portal.submissions.upload.parse import UPLOAD_LIMITS
from portal.submissions.upload.rows import Row
from portal.submissions.upload.unpack import NamedFile


class UploadPage(ABC):
    """Its view must be `csrf_exempt`: the usual check would read the body without our limits."""

    route: ClassVar[str]
    template: ClassVar[str]
    wanted: ClassVar[str]  # what messages call the files
    is_import: ClassVar[bool] = False

    def __init__(self, request: HttpRequest, benchmark: Benchmark, draft_id: str) -> None:
        self.request = request
        self.benchmark = benchmark
        self.user = signed_in(request)
        self.draft_id = pending.parse_id(draft_id)
        self.drafts = self.user.drafts.filter(benchmark=benchmark, is_import=self.is_import)
        self.draft = self.drafts.filter(pk=self.draft_id).first() if self.draft_id else None
        self.values: dict[str, str] = self.draft.values if self.draft else {}
        self.filled_in: dict[str, str] = self.draft.filled_in if self.draft else {}
        self.understood: dict[str, Any] = self.draft.understood if self.draft else {}
        if request.POST:
            self.values = {
                name: storable(request.POST[name]).replace("\r\n", "\n")
                for name in self.form().fields
                if name in request.POST
            }

    @abstractmethod
    def form(self, *data: dict[str, str], **options: Any) -> Form: ...

    @abstractmethod
    def role_choices(self) -> dict[str, str]: ...

    @abstractmethod
    def add(self, files: FileList, sent: Sequence[NamedFile], spool: IO[bytes]) -> list[Problem]:
        """Add to the list, and return the problems of the files that could not be added."""

    @abstractmethod
    def read(self, files: FileList) -> list[Problem]:
        """Set `understood`, with its `rows`. Return what keeps the files from being confirmed."""

    @abstractmethod
    def confirm(self, draft: Draft, files: FileList, form: Any) -> HttpResponse: ...

    def context(self) -> dict[str, Any]:
        return {}

    def has_new_choices(self) -> bool:
        """Whether the form asks for the files to be read in another way than the page showed."""
        return bool(self.changed_roles())

    def after_confirming(self) -> HttpResponse | None:
        """Where to go if the pending upload has been confirmed already."""
        return None

    @classmethod
    def respond(cls, request: HttpRequest, benchmark: Benchmark) -> HttpResponse:
        if request.method != "POST":
            page = cls(request, benchmark, request.GET.get("draft", ""))
            if page.draft and page.draft.roles is None:  # from before files were listed
                return page.change_files(Received(request.POST, []))
            return page.after_confirming() or page.show()
        with receive(request) as received:
            if received.refusal and not received.fields:
                return cls(request, benchmark, request.GET.get("draft", "")).show(received.refusal)
            request.POST = received.fields  # type: ignore[assignment]
            page = cls(request, benchmark, request.POST.get("draft", ""))
            return csrf_protect(lambda _: page.post(received))(request)

    def post(self, received: Received) -> HttpResponse:
        action = self.request.POST.get("action", "")
        if action == "discard":
            pending.discard([self.draft] if self.draft else [])
            return redirect(self.route, self.benchmark.slug)
        try:
            quotas.count_attempt(self.request)
            if received.refusal:
                raise received.refusal
            return self.act(action, received)
        except Refusal as refusal:
            # After a double click, the first request has already confirmed the pending upload.
            return (None if received.files else self.after_confirming()) or self.show(refusal)

    def act(self, action: str, received: Received) -> HttpResponse:
        if not received.files:
            draft = self.require_draft_as_shown()
            if action == "submit" and not self.has_new_choices():
                return self._confirm(draft)
        if action == "submit":
            button = "Confirm" if self.is_import else "Submit"
            changed = "files" if received.files or self.changed_roles() else "choices"
            again = f"The {changed} have changed. Check them, and press {button} again."
            messages.info(self.request, again)
        return self.change_files(received)

    @property
    def rows(self) -> list[Row]:
        rows: list[Row] = self.understood.get("rows", [])
        return rows

    @property
    def listed(self) -> str:
        """A digest of the list, which shows when a page is older than its pending upload."""
        shown = [self.rows, *filter(None, [self.understood.get("choices")])]
        return digest_json([self.draft.sha256, *shown])[:12] if self.draft else ""

    @property
    def is_as_shown(self) -> bool:
        return self.request.POST.get("listed", self.listed) == self.listed

    def require_draft_as_shown(self) -> Draft:
        if self.draft_id is None:
            choose = f"Choose your {self.wanted}, their folder or an archive."
            raise InputError(f"No files were sent. {choose}")
        if self.draft is None:
            raise pending.gone()
        if not self.is_as_shown:
            raise pending.changed_elsewhere()
        return self.draft

    def changed_roles(self) -> dict[str, str]:
        choices = self.role_choices()
        return {
            path: role
            for number, row in enumerate(self.rows if self.is_as_shown else [])
            if (role := self.request.POST.get(f"role_{number}", "")) in choices
            and role != row["role"]
            for path in row["paths"]
        }

    def change_files(self, received: Received) -> HttpResponse:
        """Apply the form to the list, and keep the result even if it cannot be confirmed yet."""
        with pending.opened(self.draft) as files, SpooledTemporaryFile(8 * MEGABYTE) as spool:
            refused = self._edit(files, received, spool)
            if not (files.parts or self.draft):
                raise InputError(refused or f"No files were found. Choose your {self.wanted}.")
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
        return self.add(files, added, spool)

    def _read_and_keep(self, files: FileList) -> None:
        draft = self.draft or Draft(user=self.user, benchmark=self.benchmark)
        try:
            problems = summarised(self.read(files))
            self.understood["problems"] = [asdict(problem) for problem in problems]
            form = {"filled_in": self.filled_in, "values": self.values}
            pending.save(draft, files, understood=self.understood, is_import=self.is_import, **form)
        finally:
            self.understood = draft.understood
        self.draft, self.draft_id = draft, draft.pk

    def _confirm(self, draft: Draft) -> HttpResponse:
        # Keep what was typed, since a refusal may send the person to another page.
        self.drafts.filter(pk=draft.pk).update(values=self.values)
        form = self.form(self.values)
        if not form.is_valid():
            return self.show(form=form)
        with pending.opened(draft) as files:
            response = self.confirm(draft, files, form)
        pending.discard([draft])
        return response

    @property
    def url(self) -> str:
        query = f"?draft={self.draft.pk}" if self.draft else ""
        return reverse(self.route, args=[self.benchmark.slug]) + query

    @property
    def problems(self) -> list[Problem]:
        return [Problem(**problem) for problem in self.understood.get("problems", [])]

    def show(self, refusal: Refusal | None = None, form: Form | None = None) -> HttpResponse:
        problems = self.problems
        status = 400 if form and form.errors else 200
        if refusal:
            error = refusal if isinstance(refusal, InputError) else InputError(str(refusal))
            problems, status = summarised(error.problems), status_for(refusal)
        context = {
            "benchmark": self.benchmark,
            "tab": self.route,
            "url": self.url,
            "is_import": self.is_import,
            "draft": self.draft,
            "draft_id": self.draft_id,
            "unfinished": None if self.draft else self.drafts.order_by("-created_at").first(),
            "listed": self.listed,
            "role_choices": self.role_choices().items(),
            "form": form or self.form(initial=self.values),
            "problems": problems,
            "limits": UPLOAD_LIMITS,
        }
        return render(self.request, self.template, context | self.context(), status=status)


class TakesResults(UploadPage):
    """A page whose files are a harness's results."""

    wanted = "result files"

    def role_choices(self) -> dict[str, str]:
        return result_files.ROLES

    def add(self, files: FileList, sent: Sequence[NamedFile], spool: IO[bytes]) -> list[Problem]:
        return result_files.add(files, sent, spool)

    def context(self) -> dict[str, Any]:
        return super().context() | {"wanted_pattern": result_files.WANTED, "readable": READABLE}
