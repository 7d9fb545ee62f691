"""The claim-by-run matrix, and a page for each claim."""

from dataclasses import dataclass

from django.http import Http404, HttpRequest, HttpResponse

from judging.models import Claim
from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.names import readable_fields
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


def _difficulty(claim: Claim, position: int, scores: list[Score]) -> Difficulty:
    solved = sum(score.counts[position] for score in scores)
    return Difficulty(claim, position, solved, sum(len(score.run_recalls) for score in scores))


@board_page
def claims(request: HttpRequest, scene: Scene) -> HttpResponse:
    if not scene.sees_claims:
        raise Http404
    scores = list(scene.scores)
    choice = choose(scores, request.GET)
    counted = choice.scores if choice.is_explicit else scores
    found = [_difficulty(c, at, counted) for at, c in enumerate(scene.board.claim_set.claims)]
    found.sort(key=lambda each: each.solved)
    page = page_of(request, found, _CLAIMS_A_PAGE)
    columns = [(s.entry.slug, list(zip(*s.outcomes, strict=True))) for s in choice.scores]

    def cells_of(row: Difficulty) -> list[tuple[str, object]]:
        code, at = row.claim.code, row.position
        return [(scene.url("cells", slug, code), outcomes[at]) for slug, outcomes in columns]

    return scene.render(
        request,
        "claims",
        "claims",
        choice=choice,
        page=page,
        rows=[(row, cells_of(row)) for row in page],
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
        difficulty=_difficulty(listed.claim, position, scores),
        page=page,
        rows=[(score, [run[position] for run in score.outcomes]) for score in page],
    )


def _evidence(item: dict[str, object]) -> list[tuple[str, str]]:
    excerpt_first = sorted(item, key=lambda key: (key != "excerpt", key))
    return readable_fields((key, item[key]) for key in excerpt_first if item[key] != [])
