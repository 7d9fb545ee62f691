"""The shapes of the API's routes for experiments."""

from typing import Any

from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, DictField, IntegerField, ListField

from leaderboard.api.shapes import ComparisonSerializer
from leaderboard.display.rows import interval_field
from portal.submissions.api.serializers import CorrectingSerializer, UploadSerializer

_VOTES = "The output of `claimboard score --json` for exactly these books."


class ExperimentUploadSerializer(UploadSerializer):
    """Any other field, such as git_commit, is kept as private metadata."""

    votes = serializers.FileField(required=False, help_text=_VOTES)

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        others = ("keep_private", "registration", "entry", "entry_by", "missing_as_fail")
        return {name: field for name, field in super().get_fields().items() if name not in others}


class VotesSerializer(serializers.Serializer[Any]):
    votes = serializers.FileField(help_text=_VOTES)


class ExperimentChangeSerializer(CorrectingSerializer):
    """Send only the keys to change."""

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        others = ("keep_private", "reason")
        return {name: field for name, field in super().get_fields().items() if name not in others}


class OwnScoreSerializer(serializers.Serializer[Any]):
    judge = CharField()
    version = IntegerField(help_text="Of the claims.")
    self_reported = BooleanField()
    mean_recall = serializers.FloatField()
    ci95 = interval_field()


class WorkSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    kind = CharField(help_text="experiment or submission.")
    url = CharField(help_text="The URL of its page.")
    team = CharField()
    system_name = CharField()
    version = CharField(allow_blank=True)
    created_at = serializers.DateTimeField()
    tags = ListField(child=CharField())
    private_metadata = DictField()
    is_baseline = BooleanField()
    scores = OwnScoreSerializer(many=True, help_text="The best judge first.")


class ExperimentBookSerializer(serializers.Serializer[Any]):
    run = IntegerField(source="number")
    file = CharField(source="file_name")
    sha256 = CharField(help_text="Of its text in UTF-8.")


class ExperimentSerializer(WorkSerializer):
    benchmark = CharField()
    status = CharField(help_text="judging until it has its preview, then judged, or failed.")
    metadata = DictField()
    warnings = ListField(child=CharField())
    books = ExperimentBookSerializer(many=True)


class UsageSerializer(serializers.Serializer[Any]):
    team = CharField()
    experiments = IntegerField()
    most_experiments = IntegerField()
    bytes = IntegerField()
    most_bytes = IntegerField()


class HistorySerializer(serializers.Serializer[Any]):
    closed = CharField(allow_blank=True, help_text="Why it takes no experiments; blank if it does.")
    limits = UsageSerializer(many=True)
    count = IntegerField()
    next = CharField(allow_null=True, help_text="The URL of the next page.")
    previous = CharField(allow_null=True)
    results = WorkSerializer(many=True, help_text="Newest first.")


class OwnComparisonSerializer(ComparisonSerializer):
    gained = ListField(child=CharField(), help_text="Claims that a solves in more of its runs.")
    lost = ListField(child=CharField())
    advice = CharField(allow_blank=True, help_text="If unresolved, what gap could be resolved.")
