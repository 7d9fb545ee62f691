"""The claims as maintainers see them, and each way of changing them."""

import io
import zipfile
from collections.abc import Sequence

from django.contrib import messages
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from judging import claimsets
from judging.core.citations.estate import KINDS, merged_estate, read_estate
from judging.core.claim_diff import changes
from judging.core.errors import InputError, Problem, collecting, summarised
from judging.core.formats.claimfiles import write_claims
from judging.core.formats.claimsheets.writing import write_workbook
from judging.core.formats.jsonfile import dump_json
from judging.core.humanize import counted
from judging.models import Benchmark
from leaderboard.access import SMALLEST_SEALED_STRATUM, Viewer
from leaderboard.core.export_format.definition import ESTATE
from leaderboard.display.responses import saved_as
from portal.decorators import for_maintainers
from portal.forms import bind, showing_refusals
from portal.hosting import claim_edits, strata
from portal.hosting.claim_sheets import SheetPreview, posted_sheet
from portal.hosting.claim_uploads import read_claim_upload, read_within_limit
from portal.hosting.forms.claims import ClaimForm, EstateForm, StrataForm, UploadForm

_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@for_maintainers
def claims(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    form = bind(UploadForm, request)
    try:
        if form.is_bound and (sheet := posted_sheet(request, claim_edits.known_claims(benchmark))):
            if not sheet.is_accepted:
                return _preview(request, benchmark, sheet)
            upload, retire_others = sheet.upload, sheet.retire_others
        elif form.is_valid():
            files = form.cleaned_data["claim_files"]
            upload = read_claim_upload([(file.name, file) for file in files])
            retire_others = form.cleaned_data["retire_others"]
        else:
            return _page(request, benchmark, upload_form=form)
        notes = claim_edits.take_upload(benchmark, viewer, upload, retire_others=retire_others)
    except InputError as error:
        form = UploadForm(initial=request.POST.dict())
        return _page(request, benchmark, error.problems, upload_form=form)
    read = f"Read {counted(len(upload.found.claims), 'claim')}."
    return _done(request, benchmark, " ".join([read, *notes]))


@for_maintainers
def claim(
    request: HttpRequest, viewer: Viewer, benchmark: Benchmark, code: str = ""
) -> HttpResponse:
    """Fix the claim `code`, or add one."""
    shown = claim_edits.claims_of(claim_edits.working_set(benchmark)).get(code)
    if code and shown is None and "text" not in request.POST:
        raise Http404("There is no such claim. It may have been retired.")
    form = bind(ClaimForm, request, claim=shown)
    if code and shown is None:
        form.offer_as_new(code)
    if form.is_valid():
        with showing_refusals(form):
            typed = form.claim()
            claim_edits.save_claim(benchmark, viewer, typed, seen=form.cleaned_data["seen"])
            return _done(request, benchmark, f"Saved {typed.spec.code}.")
    context = {
        "benchmark": benchmark,
        "tab": "manage_claims",
        "form": form,
        "code": code,
        "released": claimsets.current(benchmark),
    }
    return render(request, "hosting/claim.html", context, status=400 if form.errors else 200)


@for_maintainers
@require_POST
def retire(request: HttpRequest, viewer: Viewer, benchmark: Benchmark, code: str) -> HttpResponse:
    claim_edits.retire_claim(benchmark, viewer, code)
    return _done(request, benchmark, f"Removed {code} from the draft.")


@for_maintainers
@require_POST
def restore(request: HttpRequest, viewer: Viewer, benchmark: Benchmark, code: str) -> HttpResponse:
    claim_edits.restore_claim(benchmark, viewer, code)
    return _done(request, benchmark, f"Undid the change to {code}.")


@for_maintainers
@require_POST
def choose_strata(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    form = bind(StrataForm, request, claim_set=claim_edits.working_set(benchmark))
    if form.is_valid():
        with showing_refusals(form):
            claim_edits.choose_strata(benchmark, viewer, form.cleaned_data["strata"])
            messages.success(request, "Saved the strata.")
            return redirect("manage_claims", benchmark.slug)
    return _page(request, benchmark, strata_form=form)


@for_maintainers
@require_POST
def estate(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    if "remove" in request.POST:
        claim_edits.set_estate(benchmark, viewer, None)
        return _done(request, benchmark, "Removed the estate index.")
    form = bind(EstateForm, request)
    problems: list[Problem] = []
    parts = []
    for file in form.cleaned_data["index"] if form.is_valid() else []:
        with collecting(problems):
            parts.append(read_estate(read_within_limit(file, file.name), file.name))
    if problems or form.errors:
        return _page(request, benchmark, problems, estate_form=form)
    claim_edits.set_estate(benchmark, viewer, merged_estate(*parts))
    return _done(request, benchmark, "Read the estate index.")


@for_maintainers
@require_POST
def discard(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    claim_edits.discard(benchmark, viewer)
    messages.success(request, "Discarded the draft.")
    return redirect("manage_claims", benchmark.slug)


@for_maintainers
@require_safe
def download(request: HttpRequest, viewer: Viewer, benchmark: Benchmark) -> HttpResponse:
    """The claims as files or as a spreadsheet, to edit and upload again."""
    claim_set = claim_edits.working_set(benchmark)
    if claim_set is None:
        raise Http404("There are no claims yet.")
    name = f"{benchmark.slug}-claims-v{claim_set.version}"
    if request.GET.get("format") == "xlsx":
        workbook = write_workbook(claim_set.tagged)
        return HttpResponse(workbook, _WORKBOOK, headers=saved_as(f"{name}.xlsx"))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in write_claims(claim_set.tagged).items():
            archive.writestr(f"claims/{name}", data)
        if claim_set.estate:
            archive.writestr(ESTATE, dump_json(claim_set.estate))
    return HttpResponse(packed.getvalue(), "application/zip", headers=saved_as(f"{name}.zip"))


def _done(request: HttpRequest, benchmark: Benchmark, message: str) -> HttpResponse:
    latest = claimsets.current(benchmark)
    if latest and not claimsets.open_draft(benchmark):
        message += f" The claims are the same as in version {latest.version}, so there is no draft."
    messages.success(request, message)
    return redirect("manage_claims", benchmark.slug)


def _preview(request: HttpRequest, benchmark: Benchmark, sheet: SheetPreview) -> HttpResponse:
    _require_claims(benchmark)
    context = {"benchmark": benchmark, "tab": "manage_claims", "sheet": sheet}
    status = 400 if sheet.problems else 200
    return render(request, "hosting/claim_preview.html", context, status=status)


def _require_claims(benchmark: Benchmark) -> None:
    if benchmark.kind != Benchmark.Kind.BOOKS:
        raise Http404("This benchmark's tasks come from its imported results.")


def _page(
    request: HttpRequest, benchmark: Benchmark, problems: Sequence[Problem] = (), **forms: Form
) -> HttpResponse:
    _require_claims(benchmark)
    released, draft = claimsets.current(benchmark), claimsets.open_draft(benchmark)
    shown = draft or released
    index = shown.estate if shown else None
    context = {
        "benchmark": benchmark,
        "tab": "manage_claims",
        "released": released,
        "draft": draft,
        "shown": shown,
        "changes": changes(released.tagged, draft.tagged) if released and draft else [],
        "tags": strata.preview(shown) if shown else [],
        "smallest": SMALLEST_SEALED_STRATUM,
        "estate": {kind: len(index.get(kind, [])) for kind in KINDS} if index else {},
        "problems": summarised(problems),
        "problem_count": len(problems),
        "upload_form": UploadForm(),
        "estate_form": EstateForm(),
        "strata_form": StrataForm(claim_set=shown),
    }
    status = 400 if problems or any(form.errors for form in forms.values()) else 200
    return render(request, "hosting/claims.html", context | forms, status=status)
