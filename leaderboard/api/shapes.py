"""The responses of the board routes, for the OpenAPI schema."""

from typing import Any

from rest_framework import serializers

from leaderboard.display.corrections import CorrectionSerializer
from leaderboard.display.registrations import (
    EntryRegistrationSerializer,
    OtherRegistrationsSerializer,
)
from leaderboard.display.rows import RowSerializer, interval_field


class _BoardFacts(serializers.Serializer[Any]):
    benchmark = serializers.CharField()
    judge = serializers.CharField()
    claim_set_version = serializers.IntegerField()
    claim_set_digest = serializers.CharField()
    scores = serializers.CharField(help_text="`reviewed`, or `judge` if rulings are left out.")
    stop_after_agreeing = serializers.IntegerField(
        required=False, help_text="Only if the judge ends a cell when this many first votes agree."
    )
    ranked_by = serializers.CharField(required=False, help_text="Only if `mean_score` ranks.")
    cluster_by = serializers.CharField(
        required=False,
        help_text="Only if tasks with the same value of this tag are drawn together.",
    )


class LeaderboardSerializer(_BoardFacts):
    count = serializers.IntegerField()
    next = serializers.CharField(allow_null=True, help_text="The URL of the next page.")
    previous = serializers.CharField(allow_null=True)
    results = RowSerializer(many=True)


class StratumSerializer(serializers.Serializer[Any]):
    claims = serializers.IntegerField()
    mean_recall = serializers.FloatField(allow_null=True)
    mean_score = serializers.FloatField(required=False, help_text="Only of tasks with scores.")


class EntrySerializer(_BoardFacts, RowSerializer):
    """An entry's row on the board, with more details."""

    strata = serializers.DictField(
        child=serializers.DictField(child=StratumSerializer()),
        help_text="By dimension, then by group. A sealed benchmark omits groups under five claims, "
        "and one more if their score would follow by subtraction.",
    )
    marks = serializers.ListField(child=serializers.CharField(), help_text="Its tags on the board.")
    corrections = CorrectionSerializer(many=True, help_text="Of its metadata, since publication.")
    judged_submissions = serializers.IntegerField(
        allow_null=True,
        help_text="The team's judged submissions, published or not.",
    )
    registration = EntryRegistrationSerializer(allow_null=True)
    other_registrations = OtherRegistrationsSerializer(allow_null=True)


class DifferenceSerializer(serializers.Serializer[Any]):
    delta = serializers.FloatField(help_text="a minus b, in percentage points.")
    ci95 = interval_field()
    resolved = serializers.BooleanField(
        help_text="Whether the interval excludes zero, and at least six claims or clusters differ."
    )


class ComparisonSerializer(_BoardFacts):
    a = serializers.CharField()
    b = serializers.CharField()
    mean_recall = DifferenceSerializer(allow_null=True)
    pass_all = DifferenceSerializer(allow_null=True)
    pass_any = DifferenceSerializer(allow_null=True)
    mean_score = DifferenceSerializer(allow_null=True)
    pass_comparable = serializers.BooleanField(
        help_text="False if a and b have different numbers of runs. Then ignore pass_all and "
        "pass_any, because their differences mean nothing."
    )


class BoardRefusalSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField(help_text="Why the request failed.")
