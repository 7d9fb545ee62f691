"""The API's routes for experiments, the team's history, its baseline and its comparisons."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.http import HttpResponse, QueryDict
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from judging.core.errors import InputError, Problem
from leaderboard.access import Viewer
from leaderboard.api.views import PAGING, Pages
from leaderboard.core.stats.scoring import percent
from leaderboard.display.rows import board_facts, difference
from leaderboard.models import Entry, Score
from leaderboard.scores.comparing import gaps_between
from portal.accounts.models import signed_in
from portal.accounts.teams import teams_of
from portal.submissions import quotas, scorecard_files
from portal.submissions.api.serializers import ScorecardSerializer, UnderstoodSerializer
from portal.submissions.api.views import given_fields, schema
from portal.submissions.create import Order, choose_team
from portal.submissions.experiments import (
    actions,
    limits,
    own_work,
    pairs,
    previews,
    private_metadata,
    serializers,
)
from portal.submissions.experiments.history import FILTERS, History
from portal.submissions.experiments.serializers import ExperimentSerializer
from portal.submissions.scorecard import Scorecard, change_between
from portal.submissions.upload.form_overrides import summary
from portal.submissions.upload.multipart import receive
from portal.submissions.upload.unpack import NamedFile

_UPLOAD = {"multipart/form-data": serializers.ExperimentUploadSerializer}
_VOTES = {"multipart/form-data": serializers.VotesSerializer}
_CHANGE = {"application/json": serializers.ExperimentChangeSerializer}
_FILTERS = [OpenApiParameter(key, str) for key in FILTERS if key != "benchmark"] + PAGING
_JUDGE = OpenApiParameter("judge", str, description="By default the best one that has a score.")
_SIDE = "The id of your own experiment or submission, or the slug of a published entry."
_PAIR = [OpenApiParameter(key, required=True, description=_SIDE) for key in "ab"]


@contextmanager
def _received(request: Request) -> Iterator[tuple[Order, NamedFile | None]]:
    with receive(request._request) as received:
        quotas.count_attempt(request)
        if received.refusal:
            raise received.refusal
        typed, votes = given_fields(received.fields), received.by_field.get("votes")
        if "votes" in typed:
            raise InputError("Send the votes as a file.", place="votes")
        if "registration" in typed:
            cause = "An experiment is never published, so it cannot fill a registration."
            raise InputError(cause, place="registration")
        team = str(typed.pop("team", ""))
        typed.pop("keep_private", None)  # it always is
        yield Order([file for file in received.files if file is not votes], typed, team), votes


def _work(request: Request, entry: Entry, scores: list[Score], pinned: set[UUID]) -> dict[str, Any]:
    return {
        **{key: getattr(entry, key) for key in ("id", "kind", "team", "system_name", "version")},
        **private_metadata.described(entry),
        "url": request.build_absolute_uri(reverse(entry.kind, args=[entry.pk])),
        "created_at": entry.created_at,
        "is_baseline": entry.pk in pinned,
        "scores": [
            {
                "judge": score.board.judge.name,
                "version": score.board.claim_set.version,
                "self_reported": score.board.judge_id is None or entry.is_self_reported,
                "mean_recall": percent(score.mean_recall),
                "ci95": [percent(score.ci_low), percent(score.ci_high)],
            }
            for score in scores
        ],
    }


def _answer(request: Request, experiment_id: UUID, status: int = 200) -> Response:
    viewer = Viewer(request.user)
    found = viewer.experiment_or_404(experiment_id)
    progress = previews.status_of(found)
    scores = own_work.scores_of(viewer, [found.entry])[found.pk]
    described = _work(request, found.entry, scores, own_work.baseline_ids(viewer)) | {
        "benchmark": found.benchmark.slug,
        "status": progress,
        "metadata": found.metadata,
        "warnings": found.warnings + [previews.FAILED] * found.preview_failed,
        "books": found.books.defer("text"),
    }
    return Response(ExperimentSerializer(described).data, status=status)


@schema("list_own_work", serializers.HistorySerializer, methods=["GET"], parameters=_FILTERS)
@schema("add_experiment", ExperimentSerializer, status=201, methods=["POST"], request=_UPLOAD)
@api_view(["GET", "POST"])
def experiments(request: Request, slug: str) -> Response:
    """List your teams' experiments and submissions, or upload an experiment."""
    user = signed_in(request)
    viewer = Viewer(user)
    benchmark = viewer.benchmark_or_404(slug)
    if request.method == "POST":
        with _received(request) as (order, votes):
            made = actions.create(benchmark, user, order, votes)
        response = _answer(request, made.pk, status=201)
        response["Location"] = reverse("api_experiment", args=[made.pk])
        return response
    history, pages = History(viewer, request.query_params, benchmark), Pages()
    entries: Any = history.entries
    rows = [
        _work(request, entry, history.scores(entry.pk), history.baselines)
        for entry in pages.paginate_queryset(entries, request) or []
    ]
    listed = {
        "closed": limits.why_none(benchmark),
        "limits": [limits.usage_of(team, benchmark) for team in teams_of(user)],
        **pages.get_paginated_response(rows).data,
    }
    return Response(serializers.HistorySerializer(listed).data)


@schema("check_experiment", UnderstoodSerializer, request=_UPLOAD)
@api_view(["POST"])
def check(request: Request, slug: str) -> Response:
    """Show how an experiment would be read. Nothing is stored."""
    user = signed_in(request)
    benchmark = Viewer(user).benchmark_or_404(slug)
    with _received(request) as (order, votes):
        team, prepared = (
            choose_team(user, order.team_name),
            actions.prepare(benchmark, order, votes),
        )
    limits.usage_of(team, benchmark).require_room(experiments=1, size=prepared.size)
    metadata = {key: value for key, value in asdict(prepared.upload.metadata).items() if value}
    more = {"team": team.name, "metadata": metadata, "obstacle": ""}
    return Response(UnderstoodSerializer(summary(prepared.upload) | more).data)


@schema("get_experiment", ExperimentSerializer, methods=["GET"])
@schema("correct_experiment", ExperimentSerializer, methods=["PATCH"], request=_CHANGE)
@schema("delete_experiment", None, status=204, methods=["DELETE"])
@api_view(["GET", "PATCH", "DELETE"])
def experiment(request: Request, experiment_id: UUID) -> Response:
    """One experiment. Only its team can read, correct or delete it."""
    found = Viewer(request.user).experiment_or_404(experiment_id)
    if request.method == "DELETE":
        actions.delete(found)
        return Response(status=204)
    if request.method == "PATCH":
        if not isinstance(request.data, dict) or isinstance(request.data, QueryDict):
            raise InputError("Send a JSON object with the keys to change, as application/json.")
        actions.correct(found, request.data)
    return _answer(request, found.pk)


@schema("attach_votes", ExperimentSerializer, methods=["POST"], request=_VOTES)
@schema("remove_votes", ExperimentSerializer, methods=["DELETE"])
@api_view(["POST", "DELETE"])
def votes(request: Request, experiment_id: UUID) -> Response:
    """Attach, replace or remove the votes of your own `score` run."""
    found = Viewer(request.user).experiment_or_404(experiment_id)
    if request.method == "DELETE":
        actions.remove_votes(found)
    else:
        with _received(request) as (_, sent):
            actions.attach_votes(found, sent)
    return _answer(request, found.pk)


def _card(request: Request, experiment_id: UUID) -> Scorecard:
    viewer = Viewer(request.user)
    entry = viewer.experiment_or_404(experiment_id).entry
    return scorecard_files.require_scorecard(viewer, entry, request.query_params.get("judge", ""))


@schema("get_experiment_scorecard", ScorecardSerializer, parameters=[_JUDGE])
@api_view(["GET"])
def scorecard(request: Request, experiment_id: UUID) -> Response:
    """An experiment's scorecard, in the shape of a submission's."""
    return Response(scorecard_files.as_json(_card(request, experiment_id)))


@schema(
    "get_experiment_scorecard_markdown",
    OpenApiTypes.STR,
    status=(200, "text/markdown"),
    parameters=[_JUDGE],
)
@api_view(["GET"])
def scorecard_markdown(request: Request, experiment_id: UUID) -> HttpResponse:
    """An experiment's scorecard, as Markdown."""
    return scorecard_files.markdown_response(_card(request, experiment_id))


@schema("pin_baseline", None, status=204, methods=["POST"])
@schema("unpin_baseline", None, status=204, methods=["DELETE"])
@api_view(["POST", "DELETE"])
def baseline(request: Request, work_id: UUID) -> Response:
    """Pin or unpin an experiment or a submission as its team's baseline on its benchmark."""
    entry = own_work.own_or_404(Viewer(request.user), work_id)
    (own_work.pin if request.method == "POST" else own_work.unpin)(entry)
    return Response(status=204)


@schema(
    "compare_own",
    serializers.OwnComparisonSerializer,
    parameters=[*_PAIR, _JUDGE, OpenApiParameter("version", int)],
)
@api_view(["GET"])
def compare(request: Request, slug: str) -> Response:
    """The scores of a minus those of b. Either can be your own private work."""
    viewer = Viewer(request.user)
    benchmark = viewer.benchmark_or_404(slug)
    sides = {key: request.query_params.get(key, "") for key in "ab"}
    if missing := [key for key, given in sides.items() if not given]:
        raise InputError(Problem(f"This is missing. {_SIDE}", place=key) for key in missing)
    a, b = (pairs.find(viewer, benchmark, given) for given in sides.values())
    pair = pairs.pair_of(viewer, a, b, request.query_params)
    change = change_between(viewer, pair.a, pair.b)
    return Response(
        board_facts(pair.a.board, Score.Basis.REVIEWED)
        | sides
        | {name: gap and difference(gap) for name, gap in gaps_between(pair.a, pair.b).items()}
        | {"pass_comparable": len(pair.a.run_recalls) == len(pair.b.run_recalls)}
        | {"gained": change.gained, "lost": change.lost, "advice": change.advice}
    )
