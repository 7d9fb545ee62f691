"""Two entries under one judge, and two judges over the same entries."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from django.http import HttpRequest, HttpResponse

from judging.core.agreement import cohens_kappa
from judging.core.verdicts import Outcome
from judging.models import Claim
from leaderboard.boards import board_or_404, by_precedence
from leaderboard.core.stats import scoring
from leaderboard.core.stats.concordance import concordance
from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.names import distinct_names
from leaderboard.display.responses import page_of
from leaderboard.models import Entry, Score
from leaderboard.plots import scatters

_CELLS_A_PAGE = 100


@board_page
def compare(request: HttpRequest, scene: Scene) -> HttpResponse:
    """`?a=` and `?b=` default to the top entry and to the entry ranked next to `a`."""
    scores = list(scene.scores.defer("letters", "counts"))
    if len(scores) < 2:
        return scene.render(request, "compare", "compare")
    slugs = [score.entry.slug for score in scores]
    names = dict(zip(slugs, distinct_names([score.entry for score in scores]), strict=True))
    a = scene.score_or_404(request.GET.get("a") or slugs[0])
    neighbour = slugs[abs(slugs.index(a.entry.slug) - 1)]
    b = scene.score_or_404(request.GET.get("b") or neighbour)
    gaps = scoring.comparison(a.tally, b.tally)
    return scene.render(
        request,
        "compare",
        "compare",
        options=[(s.entry.slug, s.standing.rank, names[s.entry.slug]) for s in scores],
        a=a,
        b=b,
        a_name=names[a.entry.slug],
        b_name=names[b.entry.slug],
        gaps=gaps,
        # The drawing runs from this far below zero to this far above, in steps of ten points.
        reach=(int(10 * max(abs(end) for gap in gaps.values() for end in gap.ci95)) + 1) / 10,
        pair=[a.entry.slug, b.entry.slug],
        # pass^k and any-run can be compared only if both have the same number of runs.
        runs=a.tally.runs if a.tally.runs == b.tally.runs else 1,
        **_separating(scene, a, b),
    )


def _separating(scene: Scene, a: Score, b: Score) -> dict[str, Any]:
    """The claims on which each entry does better, the widest gap first."""
    if not scene.sees_claims:
        return {}
    first, second = (zip(*score.outcomes, strict=True) for score in (a, b))
    gaps = scoring.claim_gaps(a.tally, b.tally)
    rows = list(zip(gaps, scene.board.claim_set.claims, first, second, strict=True))
    rows.sort(key=lambda row: -abs(row[0]))
    return {
        "favour_a": [row[1:] for row in rows if row[0] > 0],
        "favour_b": [row[1:] for row in rows if row[0] < 0],
        "level": gaps.count(0),
    }


@dataclass(frozen=True, slots=True)
class _JudgedTwice:
    entry: Entry
    claim: Claim
    run: int
    first: Outcome
    second: Outcome

    @property
    def credits(self) -> tuple[bool, bool]:
        return self.first == Outcome.CORRECT, self.second == Outcome.CORRECT


@board_page
def compare_judges(request: HttpRequest, scene: Scene) -> HttpResponse:
    """`?a=` and `?b=` name judges. Their own verdicts are compared, so rulings are left out."""
    boards = by_precedence(scene.boards)
    if len(boards) < 2:
        return scene.render(request, "compare_judges", "compare")
    a = board_or_404(boards, request.GET.get("a") or scene.board.judge.name)
    other = next(board for board in boards if board != a)
    b = board_or_404(boards, request.GET.get("b") or other.judge.name)
    first, second = (replace(scene, board=board, basis=Score.Basis.JUDGE) for board in (a, b))
    theirs = {score.entry_id: score for score in second.scores}
    pairs = [(score, theirs[score.entry_id]) for score in first.scores if score.entry_id in theirs]
    means = [[pair[side].mean_recall for pair in pairs] for side in (0, 1)]
    ranks = [[1 + sum(other > mean for other in side) for mean in side] for side in means]
    return scene.render(
        request,
        "compare_judges",
        "compare",
        judges=[board.judge for board in boards],
        first=scene.on(a),
        second=scene.on(b),
        rows=[
            (one, two, two.mean_recall - one.mean_recall, rank_one, rank_two)
            for (one, two), rank_one, rank_two in zip(pairs, *ranks, strict=True)
        ],
        order=concordance(*means),
        figure=scatters.judge_against_judge(pairs, a.judge.name, b.judge.name),
        **_cell_agreement(request, scene, list(_judged_twice(first, second, pairs))),
    )


def _judged_twice(
    first: Scene, second: Scene, pairs: list[tuple[Score, Score]]
) -> Iterator[_JudgedTwice]:
    """The cells that both judged. Across versions, only unchanged claims are the same claim."""
    places = {claim.pk: index for index, claim in enumerate(second.board.claim_set.claims)}
    shared = [(at, c) for at, c in enumerate(first.board.claim_set.claims) if c.pk in places]
    for one, two in pairs:
        runs = list(enumerate(zip(one.outcomes, two.outcomes, strict=True), 1))
        for here, claim in shared:
            for run, (ours, theirs) in runs:
                yield _JudgedTwice(one.entry, claim, run, ours[here], theirs[places[claim.pk]])


def _cell_agreement(
    request: HttpRequest, scene: Scene, cells: list[_JudgedTwice]
) -> dict[str, Any]:
    counts = Counter((cell.first, cell.second) for cell in cells)
    differing = [cell for cell in cells if cell.first != cell.second]
    costly = [cell for cell in differing if any(cell.credits)]
    shows_all = request.GET.get("cells") == "all"
    listed = (differing if shows_all else costly) if scene.sees_claims else []
    return {
        "cell_count": len(cells),
        "agreement": 1 - len(costly) / len(cells) if cells else None,
        "kappa": cohens_kappa(cell.credits for cell in cells) if cells else None,
        "outcomes": list(Outcome),
        "confusion": [(row, [counts[row, column] for column in Outcome]) for row in Outcome],
        "differing": len(differing),
        "costly": len(costly),
        "shows_all": shows_all,
        "page": page_of(request, listed, _CELLS_A_PAGE),
    }
