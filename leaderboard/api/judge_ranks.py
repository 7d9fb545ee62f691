"""The route that gives each entry's score and rank under every judge."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api.views import BOARD_CHOICE, PAGING, REFUSALS, BoardView, Pages
from leaderboard.core.stats.scoring import percent
from leaderboard.display.judge_ranks import Column, JudgeRanks, board_of_each_judge


class RankingJudgeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    claim_set_version = serializers.IntegerField()
    official = serializers.BooleanField()
    second_opinion = serializers.BooleanField()
    entries = serializers.IntegerField(help_text="Its ranks are among this many entries.")
    shared_entries = serializers.IntegerField(help_text="Those that the first judge has too.")
    pairs = serializers.IntegerField(help_text="Of shared entries.")
    reversed_pairs = serializers.IntegerField(help_text="Those that the first judge reverses.")
    kendall_tau = serializers.FloatField(allow_null=True, help_text="Over the shared entries.")


class PlaceSerializer(serializers.Serializer[Any]):
    mean_recall = serializers.FloatField()
    rank = serializers.IntegerField()


class EntryPlacesSerializer(serializers.Serializer[Any]):
    slug = serializers.CharField()
    system_name = serializers.CharField()
    model = serializers.CharField()
    judges = serializers.DictField(
        child=PlaceSerializer(allow_null=True),
        help_text="By the judge's name. Null where that judge has not scored the entry.",
    )


class JudgeRanksSerializer(serializers.Serializer[Any]):
    benchmark = serializers.CharField()
    judges = RankingJudgeSerializer(many=True)
    count = serializers.IntegerField()
    next = serializers.CharField(allow_null=True, help_text="The URL of the next page.")
    previous = serializers.CharField(allow_null=True)
    results = EntryPlacesSerializer(many=True)


class JudgeRanksView(BoardView):
    @extend_schema(
        operation_id="judge_ranks",
        parameters=BOARD_CHOICE + PAGING,
        responses={200: JudgeRanksSerializer, **REFUSALS},
    )
    def get(self, request: Request, slug: str) -> Response:
        """Each entry's score and rank under every judge, without rulings. `judge` comes first."""
        scene, pages = self.scene(slug), Pages()
        ranks = JudgeRanks(scene.board, board_of_each_judge(scene))
        names = [column.board.judge.name for column in ranks.columns]
        entry_ids: Any = ranks.entry_ids  # a list can be paged like a queryset
        rows = [
            {
                "slug": entry.slug,
                "system_name": entry.system_name,
                "model": entry.model,
                "judges": {
                    name: at and {"mean_recall": percent(at.mean_recall), "rank": at.rank}
                    for name, at in zip(names, places, strict=True)
                },
            }
            for entry, places in ranks.rows(pages.paginate_queryset(entry_ids, request) or [])
        ]
        facts = {"benchmark": scene.benchmark.slug, "judges": list(map(_judge, ranks.columns))}
        return Response(facts | pages.get_paginated_response(rows).data)


def _judge(column: Column) -> dict[str, Any]:
    board, order = column.board, column.order
    return {
        "name": board.judge.name,
        "claim_set_version": board.claim_set.version,
        "official": board.is_official,
        "second_opinion": bool(board.second_opinion),
        "entries": column.entry_count,
        "shared_entries": column.shared,
        "pairs": order.pairs,
        "reversed_pairs": order.reversed,
        "kendall_tau": None if order.tau is None else round(order.tau, 3),
    }
