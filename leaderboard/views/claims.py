"""The claim-by-run matrix, and a page for each claim."""

from dataclasses import dataclass

from django.http import Http404, HttpRequest, HttpResponse

from judging.models import Claim
from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.responses import page_of
from leaderboard.models import Score
from leaderboard.views.choosing import choose

_CLAIMS_A_PAGE = 100
_ENTRIES_A_PAGE = 100


@dataclass(frozen=True)
class Difficulty:
    claim: Claim
    position: int
    solved: int
    runs: int

    @property
    def share(self) -> float | None:
        return self.solved / self.runs if self.runs else None


def _difficulties(claims: list[Claim], scores: list[Score]) -> list[Difficulty]:
    runs = sum(len(score.run_recalls) for score in scores)
    return [
        Difficulty(claim, position, sum(score.counts[position] for score in scores), runs)
        for position, claim in enumerate(claims)
    ]


@board_page
def claims(request: HttpRequest, scene: Scene) -> HttpResponse:
    if not scene.sees_claims:
        raise Http404
    scores = list(scene.scores)
    choice = choose(scores, request.GET)
    counted = choice.scores if choice.is_explicit else scores
    found = _difficulties(scene.board.claim_set.claims, counted)
    found.sort(key=lambda each: each.solved)
    page = page_of(request, found, _CLAIMS_A_PAGE)
    columns = [(s.entry.slug, list(zip(*s.outcomes, strict=True))) for s in choice.scores]
    rows = [
        (
            each,
            [
                (scene.url("cells", slug, each.claim.code), outcomes[each.position])
                for slug, outcomes in columns
            ],
        )
        for each in page
    ]
    return scene.render(
        request,
        "claims",
        "claims",
        choice=choice,
        page=page,
        rows=rows,
        counted=len(counted),
        counted_runs=found[0].runs,
        by_all=[each.claim for each in found if each.share == 1],
        by_none=[each.claim for each in found if each.share == 0],
    )


@board_page
def claim(request: HttpRequest, scene: Scene, code: str) -> HttpResponse:
    position = scene.claim_position_or_404(code)
    claim_set = scene.board.claim_set
    listed = claim_set.listing[position]
    scores = sorted(scene.scores, key=lambda s: -s.counts[position] / len(s.run_recalls))
    page = page_of(request, scores, _ENTRIES_A_PAGE)
    return scene.render(
        request,
        "claim",
        "claims",
        claim=listed.claim,
        tags=[(key, listed.tags[key]) for key in claim_set.strata if key in listed.tags],
        evidence=[_evidence(item) for item in listed.claim.evidence],
        solved=sum(score.counts[position] for score in scores),
        counted_runs=sum(len(score.run_recalls) for score in scores),
        page=page,
        rows=[(score, [run[position] for run in score.outcomes]) for score in page],
    )


def _evidence(item: dict[str, object]) -> list[tuple[str, str]]:
    return [
        (
            key.replace("_", " "),
            ", ".join(map(str, value)) if isinstance(value, list) else str(value),
        )
        for key, value in sorted(item.items(), key=lambda pair: (pair[0] != "excerpt", pair[0]))
        if value not in (None, "", [])
    ]
