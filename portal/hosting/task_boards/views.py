"""A task board's Results page, where a maintainer adds or replaces results."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from judging import claimsets
from judging.core.errors import Problem, collecting
from judging.core.humanize import listed
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.core.graded_tasks.results import GradedTasks
from leaderboard.importing.results import import_graded, options_for, plan_import
from portal.decorators import for_maintainers
from portal.hosting.task_boards.forms import ImportForm
from portal.submissions.models import Draft
from portal.submissions.upload import result_files
from portal.submissions.upload.file_list import FileList
from portal.submissions.upload.rows import rows_of
from portal.submissions.views.upload_page import TakesResults


@csrf_exempt
@for_maintainers
@require_http_methods(["GET", "HEAD", "POST"])
def results(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    if benchmark.has_books:
        return redirect("manage_claims", benchmark.slug)
    return _ImportPage.respond(request, benchmark)


class _ImportPage(TakesResults):
    route = "manage_results"
    template = "hosting/task_boards/results.html"
    is_import = True

    @property
    def is_new(self) -> bool:
        return claimsets.current(self.benchmark) is None

    def form(self, *data: dict[str, str], **options: Any) -> ImportForm:
        return ImportForm(*data, is_new=self.is_new, **options)

    def choices(self) -> dict[str, str]:
        return {name: value for name, value in self.values.items() if value and name != "reason"}

    def has_new_choices(self) -> bool:
        return super().has_new_choices() or self.choices() != self.understood.get("choices")

    def _tasks(self, files: FileList) -> GradedTasks:
        options = self.form(self.values).options()
        if not self.is_new:
            options = options_for(self.benchmark, options, may_change="replace" in self.choices())
        return result_files.read(files, options)

    def read(self, files: FileList) -> list[Problem]:
        problems: list[Problem] = []
        found: dict[str, Any] = {}
        with collecting(problems):
            tasks = self._tasks(files)
            found = {"results": {"summary": list(tasks.summary)}, "warnings": list(tasks.warnings)}
            plan = plan_import(tasks, self.benchmark.slug, replace="replace" in self.choices())
            found["warnings"] += plan.matches.warnings
            if unused := [part.path for part in result_files.with_role(files, "metadata")]:
                found["warnings"].append(
                    f"Metadata files are not read here: {listed(unused)}. You can correct an "
                    "entry's metadata from its page afterwards."
                )
            if replaced := plan.replaced:
                found["warnings"].append(f"This replaces the results of {listed(replaced)}.")
        rows = rows_of(files, result_files.roles_of(files), problems, {})
        self.understood = found | {"rows": rows, "choices": self.choices()}
        return problems

    def confirm(self, draft: Draft, files: FileList, form: ImportForm) -> HttpResponse:
        report = import_graded(
            self._tasks(files),
            self.benchmark.slug,
            replace=form.cleaned_data.get("replace", False),
            reason=form.cleaned_data.get("reason", ""),
            actor=self.user,
        )
        counts = f"{report.added} added, {report.updated} updated, {report.unchanged} unchanged"
        messages.success(self.request, f"Entries: {counts}.")
        for warning in report.warnings:
            if warning not in self.understood.get("warnings", []):
                messages.warning(self.request, warning)
        return redirect("board", self.benchmark.slug)

    def context(self) -> dict[str, Any]:
        return super().context() | {"is_new": self.is_new}
