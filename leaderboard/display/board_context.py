"""The context of a public view: the viewer, the board, and whether rulings count."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse

from judging.core.errors import InputError
from judging.models import Benchmark
from leaderboard.access import Viewer
from leaderboard.boards import board_or_404, by_precedence, listed_scores, matching, released_boards
from leaderboard.display.caching import View, public_page
from leaderboard.display.claim_index import ClaimIndex
from leaderboard.display.costs import with_runs
from leaderboard.display.names import words_for
from leaderboard.display.parameters import kept_for, spell_out, with_query
from leaderboard.models import Board, Entry, Score
from leaderboard.models.boards import BULKY


@dataclass(frozen=True)
class Scene:
    viewer: Viewer
    benchmark: Benchmark
    boards: list[Board]  # every released one
    board: Board
    basis: Score.Basis
    # The page's query. Links keep its search, filters, order and chosen entries.
    choices: QueryDict = field(default_factory=QueryDict, compare=False)

    @classmethod
    def asked_for(cls, viewer: Viewer, benchmark: Benchmark, query: QueryDict) -> "Scene":
        """The scene that `?judge=`, `?version=` and `?scores=` name."""
        boards = released_boards(benchmark)
        if not boards:
            raise NoBoardYet("This benchmark has no board yet.")
        basis = query.get("scores") or Score.Basis.REVIEWED
        if basis not in Score.Basis.values:
            raise InputError("Use `reviewed`, or `judge` to leave rulings out.", place="scores")
        board = board_or_404(boards, query.get("judge", ""), query.get("version", ""))
        return cls(viewer, benchmark, boards, board, Score.Basis(basis), query)

    def on(self, board: Board) -> "Scene":
        return replace(self, board=board)

    @cached_property
    def query(self) -> dict[str, str]:
        """Names even the board shown first, so that a copied link always gives the same board."""
        # Graded tasks have one judge, whose name means nothing to a reader.
        query = {"judge": self.board.judge.name} if self.has_books else {}
        query["version"] = str(self.board.claim_set.version)
        return query | ({"scores": self.basis.value} if self.omits_rulings else {})

    @cached_property
    def suffix(self) -> str:
        return with_query("", self.query)

    def url(self, route: str, *arguments: str, **query: object) -> str:
        """Another page of this scene, with the reader's choices that apply to it."""
        path = reverse(route, args=[self.benchmark.slug, *arguments])
        kept = {k: v for k, v in kept_for(route, self.choices).items() if k not in self.query}
        return with_query(path, {**self.query, **kept, **query})

    @property
    def afresh(self) -> "Scene":
        """Without the reader's search, filters, order and chosen entries."""
        return replace(self, choices=QueryDict())

    @cached_property
    def main_board(self) -> Board:
        return by_precedence(self.boards)[0]

    def is_aside(self, board: Board) -> bool:
        """A preview is kept out of the way once a real judge has a board."""
        has_real = any(not other.judge.is_offline for other in self.boards)
        return board.judge.is_offline and has_real and board not in (self.board, self.main_board)

    @property
    def tab_paths(self) -> list[str]:
        """The tabs whose links keep this scene's judge, version and basis."""
        routes = ("board", "plots", "claims", "compare", "about")
        return [reverse(route, args=[self.benchmark.slug]) for route in routes]

    @property
    def by_judge(self) -> list["Scene"]:
        """A scene for each judge: this one for the current judge, else on its newest board."""
        return [
            self if board.judge_id == self.board.judge_id else self.on(board)
            for board in by_precedence(self.boards)
        ]

    @property
    def other_versions(self) -> list["Scene"]:
        same_judge = (board for board in self.boards if board.judge_id == self.board.judge_id)
        return [self.on(board) for board in same_judge if board != self.board]

    @property
    def latest_version(self) -> int:
        return self.boards[0].claim_set.version

    @property
    def omits_rulings(self) -> bool:
        return self.basis == Score.Basis.JUDGE

    @property
    def has_books(self) -> bool:
        return self.benchmark.kind == Benchmark.Kind.BOOKS

    @property
    def sees_claims(self) -> bool:
        return self.viewer.sees_claims(self.benchmark)

    @cached_property
    def published_count(self) -> int:
        return self.benchmark.entries.filter(state=Entry.State.PUBLISHED).count()

    @property
    def scores(self) -> QuerySet[Score]:
        return listed_scores(self.board, self.basis).select_related("entry")

    @property
    def rows(self) -> QuerySet[Score]:
        """`scores` for a table with a row for each entry."""
        return with_runs(self.scores.defer(*BULKY), self.benchmark)

    @cached_property
    def claim_index(self) -> ClaimIndex:
        return ClaimIndex(self.board.claim_set)

    def scores_of(self, ids: Sequence[int], *, light: bool = False) -> list[Score]:
        """The few scores that a page shows, in the order given. `light` ones lack their cells."""
        found = (self.scores.defer(*BULKY) if light else self.scores).in_bulk(ids)
        # An entry may have left the board since the ids were read.
        return [found[pk] for pk in ids if pk in found]

    def entry_or_404(self, slug: str) -> Entry:
        """Published entries only: a slug contains the system's name, so it would reveal others."""
        entry = self.benchmark.entries.filter(slug=slug, state=Entry.State.PUBLISHED).first()
        if entry is None:
            raise Http404(f"{self.benchmark.name} has no published entry of that name.")
        return entry

    def score_or_404(self, slug: str) -> Score:
        if score := self.scores.filter(entry__slug=slug).first():
            score.entry.benchmark = self.benchmark
            return score
        found = self.boards_of(self.entry_or_404(slug))
        elsewhere = ", ".join(f"{board.judge.name} ({board.claim_set})" for board in found)
        raise Http404(f"{slug} is not on the board of {self.board.judge}. It is on: {elsewhere}.")

    def claim_position_or_404(self, code: str) -> int:
        codes = self.claim_index.codes if self.sees_claims else []
        if code not in codes:
            raise Http404
        return codes.index(code)

    def boards_of(self, entry: Entry) -> list[Board]:
        scored = set(entry.scores.filter(is_listed=True).values_list("board_id", flat=True))
        return [board for board in self.boards if board.pk in scored]

    def following(self, slug: str, query: QueryDict) -> "Scene":
        """The scene of the first board that has this entry and matches the URL's query."""
        judge, version = query.get("judge", ""), query.get("version", "")
        found = matching(self.boards_of(self.entry_or_404(slug)), judge, version)
        return self if self.board in found or not found else self.on(by_precedence(found)[0])

    def render(self, request: HttpRequest, name: str, tab: str, **context: Any) -> HttpResponse:
        spell_out(request, self.query)
        shared = {
            "scene": self,
            "benchmark": self.benchmark,
            "board": self.board,
            "words": words_for(self.benchmark),
            "runs": self.benchmark.run_count,
            "tab": tab,
        }
        return render(request, f"leaderboard/{name}.html", shared | context)


class NoBoardYet(Http404):
    pass


def board_page(view: Callable[..., HttpResponse]) -> View:
    """Makes `view(request, scene, ...)` a public page under a benchmark's slug."""

    @wraps(view)
    def page(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponse:
        viewer = Viewer(request.user)
        benchmark = viewer.benchmark_or_404(slug)
        try:
            scene = Scene.asked_for(viewer, benchmark, request.GET)
        except NoBoardYet:
            if arguments:
                raise
            context = {"benchmark": benchmark, "maintains": viewer.maintains(benchmark)}
            return render(request, "leaderboard/no_board.html", context)
        return view(request, scene, **arguments)

    return public_page(page)
