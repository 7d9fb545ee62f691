"""A team's signed receipt, in the API and as a download."""

from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from pydantic.json_schema import SkipJsonSchema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.access import Viewer
from leaderboard.core.ledger.lines import Line, Opening
from leaderboard.core.ledger.receipts import Receipt
from leaderboard.display.responses import saved_as
from leaderboard.ledger import opening
from portal.submissions.api.views import schema


class ReceiptLine(Line):
    """A line that the team may not read has no `opening`."""

    opening: Opening | SkipJsonSchema[None] = None  # OpenAPI 3.0 has no type for null


class SignedReceipt(Receipt):
    """One submission's lines of the ledger, and its signed head. Give it to `verify --receipt`."""

    lines: list[ReceiptLine]  # type: ignore[assignment]


def _receipt(viewer: Viewer, entry_id: UUID) -> dict[str, Any]:
    """Staff get none: it opens lines that are private to the team, or would unblind a review."""
    if registration := viewer.registrations().filter(pk=entry_id).first():
        return opening.receipt(registration.benchmark, entry_id)
    entry = viewer.submission_or_404(entry_id)
    viewer.require_owner(entry)
    return opening.receipt(entry.benchmark, entry_id)


@never_cache
@schema("get_receipt", SignedReceipt)
@api_view(["GET"])
def api_receipt(request: Request, entry_id: UUID) -> Response:
    """A fresh signed receipt, for the team only, in any state. A registration's id works too."""
    return Response(_receipt(Viewer(request.user), entry_id))


@login_required
@require_safe
@never_cache
def download(request: HttpRequest, entry_id: UUID) -> JsonResponse:
    receipt = _receipt(Viewer(request.user), entry_id)
    headers = saved_as(f"receipt-{entry_id.hex[:8]}-line-{receipt['head']['count']}.json")
    return JsonResponse(receipt, json_dumps_params={"indent": 2}, headers=headers)
