"""An entry's corrections, as one reader may see them."""

from typing import Any

from rest_framework import serializers

from judging.core.redacting import redacted
from leaderboard.core.uploads.corrections import Change
from leaderboard.models import Correction, Entry


class ChangedValueSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    before = serializers.JSONField(
        allow_null=True, help_text="Text, or one figure for each run. Null for public notes."
    )
    after = serializers.JSONField(allow_null=True)


class CorrectionSerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    reason = serializers.CharField(allow_blank=True)
    changes = ChangedValueSerializer(many=True)


def public_corrections(entry: Entry) -> list[dict[str, Any]]:
    """Those made after publication, oldest first, as `CorrectionSerializer` describes them."""
    shown = [
        _described(correction, changes)
        for correction in entry.corrections.all()
        if correction.after_publication and (changes := _public(correction.changes))
    ]
    return redacted(shown, entry.benchmark.canary) if shown else []


def private_corrections(entry: Entry) -> list[dict[str, Any]]:
    """All of them, for a reader who has `Sight.private`."""
    return [_described(correction, correction.changes) for correction in entry.corrections.all()]


def _described(correction: Correction, changes: list[Change]) -> dict[str, Any]:
    return {"at": correction.created_at, "reason": correction.reason, "changes": changes}


def _public(changes: list[Change]) -> list[Change]:
    """Earlier notes are not shown, since they may be corrected to remove something private."""
    return [
        Change(key="notes", before=None, after=None) if change["key"] == "notes" else change
        for change in changes
        if change["key"] != "contact"
    ]
