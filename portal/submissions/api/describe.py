"""A submission as the API shows it to one viewer."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from django.urls import reverse

from judging.models import FINAL_VALUE, Verdict
from leaderboard.access import Sight, Viewer
from leaderboard.core.uploads.corrections import CORRECTABLE
from leaderboard.display.corrections import private_corrections, public_corrections
from leaderboard.entries import metadata_of
from leaderboard.models import Board, Entry
from leaderboard.quota_use import readable_by
from portal.submissions.experiments import private_metadata
from portal.submissions.progress import track
from portal.submissions.scorecard import submission_row
from portal.submissions.upload.choice_names import as_fields


def describe(viewer: Viewer, entry: Entry) -> dict[str, Any]:
    """The data for `SubmissionSerializer`."""
    sight = viewer.sight(entry)
    tracking = track(viewer, entry)
    board, score = tracking.status.board, tracking.status.score
    verdicts = _verdicts(viewer, entry, board) if board and sight.contents else {}
    described = {
        "id": entry.pk,
        "benchmark": entry.benchmark.slug,
        "url": reverse("submission", args=[entry.pk]),
        "status": tracking.status.name,
        "reason": tracking.reason,
        "created_at": entry.created_at,
        "keep_private": entry.keep_private,
        "registration": entry.registration_id if sight.identity else None,
        "metadata": _metadata(entry, sight),
        "corrections": (private_corrections if sight.private else public_corrections)(entry),
        "withdrawn_by": str(entry.withdrawn_by) if entry.withdrawn_by and sight.private else None,
        "deleted_at": entry.deleted_at,
        "judge": board.judge.name if board else None,
        "progress": asdict(tracking.progress) if tracking.progress else None,
        "warnings": list(map(as_fields, entry.warnings)) if sight.private else [],
        "understood": entry.understood if sight.private else [],
        "score": submission_row(score, identity=sight.identity) if score and sight.scores else None,
        "books": [
            {"run": run, "label": b.label, "sha256": b.sha256, "verdicts": verdicts.get(b.pk, {})}
            for run, b in enumerate(entry.books, 1)
        ],
    }
    if viewer.owns(entry):
        described |= private_metadata.described(entry)
    if viewer.maintains(entry.benchmark):
        described["flags"] = [
            {"kind": flag.kind, "detail": flag.detail, "is_open": flag.cleared_at is None}
            for flag in entry.flags.all()
        ]
    return described


def _metadata(entry: Entry, sight: Sight) -> dict[str, Any] | None:
    if not sight.identity:
        return None
    metadata = metadata_of(entry)
    return {key: getattr(metadata, key) for key in CORRECTABLE if sight.private or key != "contact"}


def _verdicts(viewer: Viewer, entry: Entry, board: Board) -> dict[int, dict[str, str]]:
    cells = Verdict.objects.filter(
        book__run__entry=entry, judge=board.judge_id, claim__in=board.claim_set.claims
    )
    cells = readable_by(viewer, entry, cells)
    by_book: dict[int, dict[str, str]] = defaultdict(dict)
    for code, book_id, value in sorted(cells.values_list("claim__code", "book_id", FINAL_VALUE)):
        if value:
            by_book[book_id][code] = value
    return by_book
