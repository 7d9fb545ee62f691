"""A published entry and its cells."""

import shlex
from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse

from judging.core.redacting import redacted
from judging.core.verdicts import Outcome
from judging.models import Ruling, Verdict
from leaderboard.core.uploads.metadata import RUN_FIELDS
from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.cells import Reader
from leaderboard.display.entry_badges import judged_submissions, marks_of
from leaderboard.display.responses import page_of
from leaderboard.display.rows import contradictions
from leaderboard.display.shortening import MOST_NAMED
from leaderboard.models import Attachment, Score
from leaderboard.views.claims import boards_with_claim
from leaderboard.views.texts import book, prompt  # noqa: F401 (they were here in 1.0.0)

_CLAIMS_A_PAGE = 100


@board_page
def entry(request: HttpRequest, scene: Scene, entry_slug: str) -> HttpResponse:
    scene = scene.following(entry_slug, request.GET)
    score = scene.score_or_404(entry_slug)
    entry = score.entry
    placed = entry.scores.filter(basis=scene.basis, is_listed=True).select_related("board")
    on_board = {other.board_id: other for other in placed}
    boards = [board for board in scene.boards if board.pk in on_board]
    runs = list(entry.runs.select_related("book").defer("book__text"))
    rulings = Ruling.objects.filter(
        verdict__book__in=[run.book_id for run in runs],
        verdict__judge=scene.board.judge_id,
        verdict__claim__listings__claim_set=scene.board.claim_set,
    )
    return scene.render(
        request,
        "entry",
        "board",
        entry=entry,
        score=score,
        notes=redacted(entry.notes, scene.benchmark.canary),
        runs=len(runs),
        books=list(zip(runs, score.run_recalls, strict=True)),
        reported={name for run in runs for name in RUN_FIELDS if getattr(run, name) is not None},
        stores_books=any(run.book.sha256 for run in runs),
        contradictions=contradictions(score),
        on_boards=boards,
        level=scene.board.entry_count - 1 - score.better - score.worse,
        marks=marks_of(entry, scene.board.judge, score.continued),
        judged_submissions=judged_submissions(entry),
        rulings=rulings.aggregate(
            all=Count("pk"),
            after_unsealing=Count("pk", filter=Q(after_unsealing=True)),
            on_own_books=Count("pk", filter=Q(on_own_books=True)),
        ),
        placings=[(scene.on(b), on_board[b.pk]) for b in boards if not scene.is_aside(b)],
        prompts=entry.attachments.filter(kind=Attachment.Kind.PROMPT),
        # An imported nonce is text from a file, and readers paste this into a shell.
        label_recipe=shlex.quote(f"{entry.nonce}:{entry.id}:1"),
        entry_url=request.build_absolute_uri(scene.url("entry", entry.slug)),
        badge_url=scene.url("badge", entry.slug),
        **_by_claim(request, scene, score, set(rulings.values_list("verdict__claim", flat=True))),
    )


def _by_claim(request: HttpRequest, scene: Scene, score: Score, ruled: set[int]) -> dict[str, Any]:
    """One page of the entry's claims: all, or those that `?cells=` asks for."""
    if not scene.sees_claims:
        return {}
    index, outcomes = scene.claim_index, list(zip(*score.outcomes, strict=True))
    contradicted = [at for at, runs in enumerate(outcomes) if Outcome.CONTRADICTED in runs]
    is_narrowed = bool(contradicted) and request.GET.get("cells") == "contradicted"
    page = page_of(request, contradicted if is_narrowed else range(len(index)), _CLAIMS_A_PAGE)
    return {
        "page": page,
        "claims": [
            {"claim": claim, "outcomes": score.results_on(at), "is_ruled": claim.pk in ruled}
            for at, claim in zip(page, index.at(page), strict=True)
        ],
        "contradicted": [index.codes[at] for at in contradicted[:MOST_NAMED]],
        "contradicted_count": len(contradicted),
        "is_narrowed": is_narrowed,
    }


@board_page
def cells(request: HttpRequest, scene: Scene, entry_slug: str, code: str) -> HttpResponse:
    """One claim in each of an entry's books."""
    scene = scene.following(entry_slug, request.GET)
    position = scene.claim_position_or_404(code)
    entry = scene.score_or_404(entry_slug).entry
    codes, [claim] = scene.claim_index.codes, scene.claim_index.at([position])
    page = {"page": 1 + position // _CLAIMS_A_PAGE} if position >= _CLAIMS_A_PAGE else {}
    verdicts = Verdict.objects.filter(judge=scene.board.judge_id, claim=claim)
    boards = boards_with_claim(scene, scene.boards_of(entry), code)
    return scene.render(
        request,
        "cells",
        "board",
        entry=entry,
        entry_url=scene.url("entry", entry.slug, **page),
        claim=claim,
        cells=Reader(scene.viewer, entry).cells_among(verdicts),
        on_boards=boards,
        elsewhere=[
            scene.on(board)
            for board in boards
            if board != scene.board
            and board.claim_set_id == scene.board.claim_set_id
            and not scene.is_aside(board)
        ],
        previous=codes[position - 1] if position else None,
        next=codes[position + 1] if position + 1 < len(codes) else None,
        reviews=scene.has_books and scene.viewer.reviews(scene.benchmark),
    )
