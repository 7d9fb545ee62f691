"""The claim-by-run matrix, and a page for each claim."""

from collections import defaultdict
from dataclasses import dataclass
from uuid import UUID

import numpy as np
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse

from judging.core.redacting import redacted
from judging.models import Claim, ListedClaim, Vote
from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.names import named, readable_fields
from leaderboard.display.responses import page_of
from leaderboard.display.shortening import MOST_NAMED
from leaderboard.models import Board, Score
from leaderboard.views.choosing import choose, offer

_CLAIMS_A_PAGE = 100
_ENTRIES_A_PAGE = 100


@dataclass(frozen=True)
class Difficulty:
    claim: Claim
    position: int
    solved: int
    runs: int
    scale: int = 1  # `solved` counts this for each run that earned the full score

    @property
    def share(self) -> float | None:
        return self.solved / (self.runs * self.scale) if self.runs else None


def _solved(scores: QuerySet[Score], claims: int) -> tuple[list[int], int]:
    """The sum of these scores' counts on each claim, and how many runs there are."""
    solved, runs = np.zeros(claims, dtype=np.int64), 0
    for counts, recalls in scores.order_by().values_list("counts", "run_recalls").iterator(100):
        solved += counts
        runs += len(recalls)
    return solved.tolist(), runs


@board_page
def claims(request: HttpRequest, scene: Scene) -> HttpResponse:
    if not scene.sees_claims:
        raise Http404
    index = scene.claim_index
    offered = offer(scene, request.GET, request.GET.getlist("entry"))
    choice = choose(offered.scores, request.GET)
    shown = scene.scores.filter(pk__in=[score.pk for score in choice.scores])
    solved, runs = _solved(shown if choice.is_explicit else scene.scores, len(index))
    page = page_of(request, sorted(range(len(index)), key=solved.__getitem__), _CLAIMS_A_PAGE)
    columns = [(score.entry.slug, score) for score in shown]
    scale = choice.scores[0].scale if choice.scores else 1

    def row(claim: Claim, at: int) -> tuple[Difficulty, list[tuple[str, object]]]:
        cells: list[tuple[str, object]] = [
            (scene.url("cells", slug, claim.code), score.results_on(at)) for slug, score in columns
        ]
        return Difficulty(claim, at, solved[at], runs, scale), cells

    def solved_by(count: int) -> list[str]:
        return [code for code, found in zip(index.codes, solved, strict=True) if found == count]

    return scene.render(
        request,
        "claims",
        "claims",
        choice=choice,
        offer=offered,
        page=page,
        rows=list(map(row, index.at(page), page)),
        counted=len(choice.scores) if choice.is_explicit else scene.board.entry_count,
        counted_runs=runs,
        extremes=[
            (title, codes[:MOST_NAMED], len(codes), end)
            for title, codes, end in (
                ("none", solved_by(0), "start"),
                ("all", solved_by(runs * scale), "end"),
            )
        ],
    )


@board_page
def claim(request: HttpRequest, scene: Scene, code: str) -> HttpResponse:
    position = scene.claim_position_or_404(code)
    claim_set = scene.board.claim_set
    listed = claim_set.listed_claims.select_related("claim").get(
        claim=scene.claim_index.ids[position]
    )
    found = scene.scores.values_list("pk", f"counts__{position}", "run_recalls")
    results = [(pk, solved, len(recalls)) for pk, solved, recalls in found]
    described = scene.benchmark.strata_descriptions
    results.sort(key=lambda result: -result[1] / result[2])
    page = page_of(request, [pk for pk, _, _ in results], _ENTRIES_A_PAGE)
    solved, runs = (sum(result[column] for result in results) for column in (1, 2))
    scores = scene.scores_of(list(page))
    reasons = _failure_reasons(scene, listed.claim, scores)
    return scene.render(
        request,
        "claim",
        "claims",
        claim=listed.claim,
        tags=[
            (key.replace("_", " "), group, described.get(key, {}).get("groups", {}).get(group))
            for key in dict.fromkeys([*claim_set.strata, scene.benchmark.cluster_by])
            if (group := listed.tags.get(key))
        ],
        evidence=[_evidence(item) for item in listed.claim.evidence],
        difficulty=Difficulty(
            listed.claim, position, solved, runs, scores[0].scale if scores else 1
        ),
        reasons=reasons,
        page=page,
        rows=[
            (score, name, score.results_on(position), reasons.get(score.entry_id))
            for score, name in named(scores)
        ],
        on_boards=boards_with_claim(scene, scene.boards, code),
    )


def _failure_reasons(scene: Scene, claim: Claim, scores: list[Score]) -> dict[UUID, list[str]]:
    """By entry, the different reasons that the harness gave for its runs."""
    if scene.has_books:
        return {}
    votes = Vote.objects.filter(
        verdict__claim=claim,
        verdict__judge=scene.board.judge_id,
        verdict__book__run__entry__in=[score.entry_id for score in scores],
    )
    found: dict[UUID, list[str]] = defaultdict(list)
    given = votes.exclude(failure_reason="")
    for entry_id, reason in given.values_list("verdict__book__run__entry", "failure_reason"):
        found[entry_id].append(redacted(reason, scene.benchmark.canary))
    return {entry_id: sorted(set(reasons)) for entry_id, reasons in found.items()}


def boards_with_claim(scene: Scene, boards: list[Board], code: str) -> list[Board]:
    """Those whose version has a claim with this id, as the scene's own version has."""
    others = {board.claim_set_id for board in boards} - {scene.board.claim_set_id}
    listed = ListedClaim.objects.filter(claim_set__in=others, claim__code=code)
    lacking = others - set(listed.values_list("claim_set", flat=True))
    return [board for board in boards if board.claim_set_id not in lacking]


def _evidence(item: dict[str, object]) -> list[tuple[str, str]]:
    excerpt_first = sorted(item, key=lambda key: (key != "excerpt", key))
    return readable_fields((key, item[key]) for key in excerpt_first if item[key] != [])
