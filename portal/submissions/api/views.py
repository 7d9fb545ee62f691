"""The submission routes of the API."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any, TypeVar
from uuid import UUID

from django.db import transaction
from django.http import HttpResponse, QueryDict
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from judging.core.errors import InputError
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.core.uploads.metadata import RUN_FIELDS
from leaderboard.models import Entry
from leaderboard.workflow import publish as publishing
from leaderboard.workflow.records_due import list_for_harness
from portal.accounts.models import signed_in
from portal.accounts.teams import teams_of
from portal.submissions import quotas, scorecard_files, undo
from portal.submissions.api import serializers
from portal.submissions.api.describe import describe
from portal.submissions.api.serializers import ReasonSerializer, SubmissionSerializer
from portal.submissions.correct import correct
from portal.submissions.create import Order, read, registration_and_team, stored_size, submit
from portal.submissions.delete import delete
from portal.submissions.experiments import private_metadata
from portal.submissions.progress import MAX_REASON
from portal.submissions.registrations import filling
from portal.submissions.upload.choice_names import as_fields
from portal.submissions.upload.form_overrides import amend, require_system_name, summary
from portal.submissions.upload.multipart import receive
from portal.submissions.upload.parse_results import Choices

View = TypeVar("View", bound=Callable[..., Any])

_UPLOAD = {"multipart/form-data": serializers.UploadSerializer}
_JUDGE = OpenApiParameter("judge", str, description="By default the official judge, else offline.")
_LACKING = OpenApiParameter("judge", str, description="List what lacks a record from this judge.")
_LISTS = "Your teams' submissions and quotas."
_SUBMITS = "Make a submission. Repeating the request within an hour returns the same submission."
_GETS = "One submission, for its team and the benchmark's staff."
_CORRECTS = "Correct the metadata: the team before publication, and a maintainer afterwards."
_DELETES = "The team deletes the files of a withdrawn or rejected submission that was never public."
_CORRECTION = {"application/json": serializers.CorrectingSerializer}
_REFUSALS = (400, 401, 403, 404, 409, 415, 429, 503)
_YES, _NO = ("true", "1", "yes", "on"), ("", "false", "0", "no", "off")


def schema(
    name: str, answer: Any = SubmissionSerializer, *, status: Any = 200, **options: Any
) -> Callable[[View], View]:
    options.setdefault("request", None)
    responses = {status: answer} | dict.fromkeys(_REFUSALS, serializers.RefusalSerializer)
    return extend_schema(operation_id=name, responses=responses, tags=["submissions"], **options)


@schema(
    "list_submissions",
    serializers.OwnSubmissionsSerializer,
    methods=["GET"],
    description=_LISTS,
    parameters=[_LACKING],
)
@schema("submit", status=201, methods=["POST"], request=_UPLOAD, description=_SUBMITS)
@api_view(["GET", "POST"])
def submissions(request: Request, slug: str) -> Response:
    user = signed_in(request)
    benchmark = Viewer(user).benchmark_or_404(slug)
    if request.method == "POST":
        with _order_from(request, benchmark) as order:
            entry = submit(benchmark, user, order)
        # A new viewer, because the upload may have created the user's team.
        response = _answer(request, Viewer(user), entry, status=201)
        response["Location"] = reverse("api_submission", args=[entry.pk])
        return response
    teams = teams_of(user)
    own: dict[str, object] = {
        "kind": benchmark.kind,
        "closed": quotas.why_closed(benchmark),
        "quotas": [quotas.quota_of(team, benchmark) for team in teams],
        "submissions": benchmark.entries.filter(team__in=teams, deleted_at=None)
        .select_related("team")
        .order_by("-created_at"),
    }
    if Viewer(user).maintains(benchmark):
        judge = request.query_params.get("judge", "")
        own["awaiting_record"] = list_for_harness(benchmark, judge)
    return Response(serializers.OwnSubmissionsSerializer(own).data)


@schema("check_upload", serializers.UnderstoodSerializer, request=_UPLOAD)
@api_view(["POST"])
def check(request: Request, slug: str) -> Response:
    """Show how an upload would be read. Nothing is stored, queued or counted."""
    user = signed_in(request)
    benchmark = Viewer(user).benchmark_or_404(slug)
    with _order_from(request, benchmark) as order, read(benchmark, order) as sent:
        registration, team = registration_and_team(benchmark, user, order)
        upload = amend(sent, order.typed, benchmark, team.name, registration)
    require_system_name(upload)
    filling.require_fillable(benchmark, team, registration)
    warnings = filling.warnings(benchmark, team, registration, upload.metadata.system_name)
    if team.pk:
        quotas.require_storage(team, stored_size(upload))
    understood = summary(upload) | {
        "team": team.name,
        "warnings": list(map(as_fields, upload.warnings + warnings)),
        "metadata": {key: value for key, value in asdict(upload.metadata).items() if value},
        "obstacle": quotas.why_closed(benchmark)
        or (quotas.quota_of(team, benchmark).obstacle if team.pk else ""),
    }
    return Response(serializers.UnderstoodSerializer(understood).data)


@contextmanager
def _order_from(request: Request, benchmark: Benchmark) -> Iterator[Order]:
    with receive(request._request) as received:
        quotas.count_attempt(request)
        if received.refusal:
            raise received.refusal
        typed = given_fields(received.fields)
        team_name = str(typed.pop("team", ""))
        registration = filling.pop_id(benchmark, typed)
        keep_private, choices = _pop_flag(typed, "keep_private"), Choices()
        if benchmark.has_books:
            choices = Choices(files_are=str(typed.pop("files_are", "")).strip().lower())
        else:
            entry, entry_by = (str(typed.pop(key, "")).strip() for key in ("entry", "entry_by"))
            choices = Choices(entry, entry_by, _pop_flag(typed, "missing_as_fail"))
        try:
            yield Order(received.files, typed, team_name, keep_private, choices, registration)
        except InputError as error:
            raise InputError(
                replace(each, cause=as_fields(each.cause), place=as_fields(each.place))
                for each in error.problems
            ) from None


def _pop_flag(typed: dict[str, object], key: str) -> bool:
    word = str(typed.pop(key, "")).strip().lower()
    if word not in (*_YES, *_NO):
        raise InputError("Write true or false.", place=key)
    return word in _YES


def given_fields(fields: QueryDict) -> dict[str, object]:
    """The fields that are not blank; for a blank field, the metadata file's value is kept."""
    return {
        name: values if name in RUN_FIELDS else values[-1]
        for name, values in fields.lists()
        if any(value.strip() for value in values)
    }


def _find(request: Request, entry_id: UUID) -> tuple[Viewer, Entry]:
    viewer = Viewer(request.user)
    return viewer, viewer.submission_or_404(entry_id)


def _answer(request: Request, viewer: Viewer, entry: Entry, status: int = 200) -> Response:
    described = describe(viewer, entry)
    described["url"] = request.build_absolute_uri(described["url"])
    return Response(SubmissionSerializer(described).data, status=status)


def _reason(request: Request) -> str:
    given = ReasonSerializer(data=request.data)
    if not given.is_valid():
        raise InputError(f"Send text of at most {MAX_REASON:,} characters.", place="reason")
    return str(given.validated_data["reason"])


@schema("get_submission", methods=["GET"], description=_GETS)
@schema("correct", methods=["PATCH"], request=_CORRECTION, description=_CORRECTS)
@schema("delete_submission", None, status=204, methods=["DELETE"], description=_DELETES)
@api_view(["GET", "PATCH", "DELETE"])
def submission(request: Request, entry_id: UUID) -> Response:
    viewer, entry = _find(request, entry_id)
    if request.method == "DELETE":
        delete(entry, viewer)
        return Response(status=204)
    if request.method == "PATCH":
        _patch(request, viewer, entry)
    return _answer(request, viewer, entry)


@transaction.atomic
def _patch(request: Request, viewer: Viewer, entry: Entry) -> None:
    if not isinstance(request.data, dict) or isinstance(request.data, QueryDict):
        raise InputError("Send a JSON object with the keys to change, as application/json.")
    typed = {key: value for key, value in request.data.items() if key != "reason"}
    if not typed:
        raise InputError("Send at least one key to change, such as system_name.")
    if private := {key: typed.pop(key) for key in private_metadata.KEYS if key in typed}:
        viewer.require_owner(entry)
        private_metadata.change(entry, private)
    is_private = typed.pop("keep_private", None)
    if "keep_private" in request.data and not isinstance(is_private, bool):
        raise InputError("Write true or false.", place="keep_private")
    # First, so that automatic publication waits for the checks of the new metadata.
    if typed:
        correct(entry, viewer, typed, _reason(request))
    if is_private is not None:
        viewer.require_owner(entry)
        if is_private != entry.keep_private:
            (publishing.keep_private if is_private else publishing.request_publication)(
                entry, viewer
            )


@schema("get_scorecard", serializers.ScorecardSerializer, parameters=[_JUDGE])
@api_view(["GET"])
def scorecard(request: Request, entry_id: UUID) -> Response:
    """The team's private scorecard."""
    judge = request.query_params.get("judge", "")
    card = scorecard_files.require_scorecard(*_find(request, entry_id), judge)
    return Response(scorecard_files.as_json(card))


@schema(
    "get_scorecard_markdown", OpenApiTypes.STR, status=(200, "text/markdown"), parameters=[_JUDGE]
)
@api_view(["GET"])
def scorecard_markdown(request: Request, entry_id: UUID) -> HttpResponse:
    """The team's private scorecard, as Markdown."""
    judge = request.query_params.get("judge", "")
    card = scorecard_files.require_scorecard(*_find(request, entry_id), judge)
    return scorecard_files.markdown_response(card)


@schema("approve")
@api_view(["POST"])
def approve(request: Request, entry_id: UUID) -> Response:
    """A maintainer approves the paid judging of a submission."""
    viewer, entry = _find(request, entry_id)
    publishing.approve(entry, viewer)
    return _answer(request, viewer, entry)


@schema("publish")
@api_view(["POST"])
def publish(request: Request, entry_id: UUID) -> Response:
    """A maintainer publishes a submission. This closes its review and reveals the submitter."""
    viewer, entry = _find(request, entry_id)
    publishing.publish(entry, viewer)
    return _answer(request, viewer, entry)


@schema("reject", request=ReasonSerializer)
@api_view(["POST"])
def reject(request: Request, entry_id: UUID) -> Response:
    """A maintainer rejects a submission. The team is told the reason."""
    viewer, entry = _find(request, entry_id)
    publishing.reject(entry, viewer, _reason(request))
    return _answer(request, viewer, entry)


@schema("withdraw", request=ReasonSerializer)
@api_view(["POST"])
def withdraw(request: Request, entry_id: UUID) -> Response:
    """The team withdraws a submission, and its judging stops. A published one needs an owner."""
    viewer, entry = _find(request, entry_id)
    publishing.withdraw(entry, viewer, _reason(request))
    return _answer(request, viewer, entry)


@schema("reinstate", request=ReasonSerializer)
@api_view(["POST"])
def reinstate(request: Request, entry_id: UUID) -> Response:
    """A maintainer undoes a rejection or a withdrawal, or the team undoes its own withdrawal."""
    viewer, entry = _find(request, entry_id)
    undo.reinstate(entry, viewer, _reason(request))
    return _answer(request, viewer, entry)


@schema("request_publication")
@api_view(["POST"])
def request_publication(request: Request, entry_id: UUID) -> Response:
    """The team turns off "keep private", so that the submission can be published."""
    viewer, entry = _find(request, entry_id)
    publishing.request_publication(entry, viewer)
    return _answer(request, viewer, entry)
