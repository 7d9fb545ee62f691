"""An entry's registration, for a reader who may know who submitted it."""

from typing import Any

from rest_framework import serializers

from judging.core.redacting import holds_canary
from leaderboard.core.export_format.registrations import ERASED, TEXTS, RecordedRegistration
from leaderboard.core.stats.predictions import Check
from leaderboard.display.rows import interval_field
from leaderboard.models import Entry, Score
from leaderboard.scores.predictions import checks_of


class CheckSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text="above or better_than.")
    held = serializers.BooleanField(
        allow_null=True, help_text="Null if this board lacks the measure or the other entry."
    )
    resolved = serializers.BooleanField(help_text="False if the result is within the noise.")
    value = serializers.FloatField(allow_null=True, help_text="The mean, or the gap in points.")
    ci95 = interval_field(allow_null=True)


class EntryRegistrationSerializer(serializers.Serializer[Any]):
    """It proves that the statement came before the upload, not that it came before the runs."""

    at = serializers.DateTimeField()
    deadline = serializers.DateTimeField()
    labels = serializers.ListField(child=serializers.CharField())
    system_name = serializers.CharField(allow_blank=True, help_text="As it was registered.")
    expectation = serializers.CharField(allow_blank=True, help_text="Blank if it is withheld.")
    falsifier = serializers.CharField(allow_blank=True)
    salt = serializers.CharField(allow_blank=True)
    digest = serializers.CharField(help_text="Of the salt and the texts, as in the ledger.")
    redacted = serializers.BooleanField()
    measure = serializers.CharField(help_text="mean_recall or mean_score.")
    above = serializers.FloatField(allow_null=True)
    better_than = serializers.CharField(allow_null=True, help_text="An entry's slug.")
    checks = CheckSerializer(many=True)


class OtherRegistrationsSerializer(serializers.Serializer[Any]):
    """The team's registrations with no published entry, when this entry was published."""

    abandoned = serializers.IntegerField(help_text="Or past their deadline.")
    unpublished = serializers.IntegerField(
        help_text="Kept private, withdrawn, rejected, deleted, in review or still open."
    )


def shown_registration(
    entry: Entry, checks: list[Check], canary: str
) -> RecordedRegistration | None:
    """Texts with the canary are withheld whole, since a changed text would fail its digest."""
    if entry.registration is None:
        return None
    is_withheld = holds_canary([getattr(entry.registration, key) for key in TEXTS], canary)
    changes = {"checks": checks, **(ERASED if is_withheld else {})}
    return entry.registration.recorded().model_copy(update=changes)


def for_api(score: Score, canary: str) -> dict[str, Any]:
    shown = shown_registration(score.entry, checks_of(score), canary)
    return {
        "registration": shown.model_dump(mode="json") if shown else None,
        "other_registrations": score.entry.other_registrations,
    }
