"""The API for a maintainer's own harness: fetch a submission's books, and attach a record."""

import io
from typing import Any
from uuid import UUID

from django.http import HttpResponse, QueryDict
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from judging.core.errors import InputError, Problem
from leaderboard.access import Viewer
from leaderboard.boards import score_of
from leaderboard.display.responses import saved_as
from leaderboard.display.rows import RowSerializer, row
from leaderboard.models import Entry
from portal.hosting.boards import harness
from portal.hosting.claim_uploads import read_within_limit
from portal.submissions.api.serializers import ReasonSerializer, RefusalSerializer

_REFUSALS = dict.fromkeys((400, 401, 403, 404, 409, 415, 503), RefusalSerializer)
_REASON = OpenApiParameter("reason", str, description="A published entry needs one. It is public.")


class AttachSerializer(ReasonSerializer):
    replace = serializers.BooleanField(default=False)


class DetachSerializer(ReasonSerializer):
    judge = serializers.CharField()


class RecordFileSerializer(AttachSerializer):
    record = serializers.FileField()


class AttachedSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    judge = serializers.CharField()
    score = RowSerializer(allow_null=True)


class AnyAccept(DefaultContentNegotiation):
    """A client may ask for a zip. A refusal is JSON all the same."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class BooksView(APIView):
    content_negotiation_class = AnyAccept

    @extend_schema(
        operation_id="get_books",
        responses={(200, "application/zip"): OpenApiTypes.BINARY} | _REFUSALS,
        tags=["harness"],
    )
    def get(self, request: Request, entry_id: UUID) -> HttpResponse:
        """A zip of LABEL.md files, for a maintainer. Names are masked while review is blind."""
        viewer, entry = _find(request, entry_id)
        headers = saved_as(f"books-{entry.reference}.zip") | {"Cache-Control": "no-store"}
        return HttpResponse(harness.pack_books(entry, viewer), "application/zip", headers=headers)


@extend_schema(
    operation_id="attach_record",
    methods=["POST"],
    description="A maintainer attaches a judge record that names each book by its label.",
    request={"application/json": OpenApiTypes.OBJECT, "multipart/form-data": RecordFileSerializer},
    parameters=[OpenApiParameter("replace", bool, description="Replace an earlier one."), _REASON],
    responses={201: AttachedSerializer} | _REFUSALS,
    tags=["harness"],
)
@extend_schema(
    operation_id="detach_record",
    methods=["DELETE"],
    description="A maintainer detaches the record from one judge.",
    parameters=[OpenApiParameter("judge", str, required=True), _REASON],
    responses={204: None} | _REFUSALS,
    tags=["harness"],
)
@api_view(["POST", "DELETE"])
def records(request: Request, entry_id: UUID) -> Response:
    viewer, entry = _find(request, entry_id)
    if request.method == "DELETE":
        given = _options(DetachSerializer, request, request.data)
        harness.detach(entry, given["judge"], viewer, given["reason"])
        return Response(status=204)
    data, name, fields = _sent_record(request)
    board = harness.attach(entry, data, name, viewer, **_options(AttachSerializer, request, fields))
    score = score_of(entry, board)
    shown = row(score, identity=viewer.sight(entry).identity) if score else None
    attached = {"id": entry.pk, "judge": board.judge.name, "score": shown}
    return Response(AttachedSerializer(attached).data, status=201)


def _find(request: Request, entry_id: UUID) -> tuple[Viewer, Entry]:
    viewer = Viewer(request.user)
    entry = viewer.submission_or_404(entry_id)
    viewer.require_maintainer(entry.benchmark)
    return viewer, entry


def _sent_record(request: Request) -> tuple[bytes, str, Any]:
    """The record is the body, or a form's only file. Also gives its name and the form's fields."""
    if not request.content_type.startswith("multipart/"):
        return read_within_limit(request.stream or io.BytesIO(), "record"), "record", {}
    files = [file for _, sent in request.FILES.lists() for file in sent]
    if len(files) != 1:
        raise InputError("Send one judge record, as a file or as the JSON body.", place="record")
    return read_within_limit(files[0], files[0].name), files[0].name, request.POST


def _options(shape: type[ReasonSerializer], request: Request, body: Any) -> dict[str, Any]:
    """From the query or the body."""
    fields = body.dict() if isinstance(body, QueryDict) else body if isinstance(body, dict) else {}
    given = shape(data=request.query_params.dict() | fields)
    if not given.is_valid():
        raise InputError(Problem(str(errors[0]), place=key) for key, errors in given.errors.items())
    return dict(given.validated_data)
