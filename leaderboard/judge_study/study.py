"""A study's figures. The page and the command both show these."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from judging.calibration import Cell, agreed_ratings, raters_of
from judging.core.agreement import Agreement, measure_agreement
from judging.core.errors import InputError
from judging.core.humanize import listed
from judging.models import Claim, ClaimSet
from leaderboard.boards import first_board
from leaderboard.core.judge_study import figures, mistakes
from leaderboard.core.judge_study.best_choice import BestChoice, best_choice
from leaderboard.core.judge_study.grid import Flags, Grid, Votes, verdict_of
from leaderboard.judge_study.contenders import Contender, contenders, ratings_on
from leaderboard.models import Run


@dataclass(frozen=True)
class RatedCell:
    position: int  # in the grid
    run: Run
    claim: Claim
    rating: str
    # How many judges have a verdict, and how many of those differ from the rating.
    judges: int
    wrong: int

    @property
    def ids(self) -> Cell:
        return self.run.book_id, self.claim.pk


@dataclass(frozen=True)
class Row:
    name: str
    is_imported: bool
    # The ratings are first. None until the judge has a verdict on a rated cell.
    agreement: Agreement | None
    is_baseline: bool
    difference: figures.Difference | None
    usd_an_entry: float | None
    by_passes: list[float | None]

    @property
    def kappa(self) -> float | None:
        return self.agreement.kappa if self.agreement else None


class Study:
    """The judges in `names`, or all of them, on every rated cell of these claims."""

    def __init__(self, claim_set: ClaimSet, names: Collection[str] = ()) -> None:
        self.claim_set, self.benchmark = claim_set, claim_set.benchmark
        labels = ratings_on(claim_set).defer("note")
        self.raters = raters_of(labels)
        self._ratings = agreed_ratings(self.raters)
        self._claims = {claim.pk: claim for claim in claim_set.claims}
        runs = Run.objects.filter(book__in=labels.values("book")).select_related("entry", "book")
        self._runs = {run.book_id: run for run in runs.defer("book__text")}
        self.contenders = contenders(self.benchmark, labels)
        self._cells = self._in_order()
        if names:
            self.contenders = [self.contenders[at] for at in sorted(set(map(self.find, names)))]
        self.votes: list[list[Votes]] = [
            [each.votes.get(cell, ()) for cell in self._cells] for each in self.contenders
        ]
        codes = [self._claims[claim].code for _, claim in self._cells]
        self.grid = Grid.of(codes, [self._ratings[cell] for cell in self._cells], self.votes)

    def _in_order(self) -> list[Cell]:
        """Resamples draw cells by position, so published intervals need the file's order."""
        ids = {cell: name for each in self.contenders for cell, name in each.cell_ids.items()}

        def place(cell: Cell) -> tuple[str, str, int, str]:
            run = self._runs[cell[0]]
            return ids.get(cell, ""), run.entry.slug, run.number, self._claims[cell[1]].code

        return sorted(self._ratings, key=place)

    def find(self, name: str) -> int:
        names = [each.name for each in self.contenders]
        if name not in names:
            known = listed(names, most=50) or "none yet"
            raise InputError(f"The study has no judge named {name[:200]!r}. Its judges: {known}.")
        return names.index(name)

    def usual_baseline(self) -> str:
        """The judge of the board that is shown first, if it is in the study."""
        board = first_board(self.benchmark)
        return next((c.name for c in self.contenders if board and c.judge == board.judge), "")

    def rows(self, baseline: str) -> list[Row]:
        """The highest kappa first."""
        differences = figures.differences(self.grid, self.find(baseline)) if baseline else {}
        rows = [
            self._row(contender, self.votes[at], contender.name == baseline, differences.get(at))
            for at, contender in enumerate(self.contenders)
        ]
        return sorted(rows, key=lambda row: (row.kappa is None, -(row.kappa or 0)))

    def _row(
        self,
        contender: Contender,
        votes: list[Votes],
        is_baseline: bool,
        difference: figures.Difference | None,
    ) -> Row:
        cast = {cell: own for cell, own in zip(self._cells, votes, strict=True) if own}
        pairs = [(self._ratings[cell], verdict_of(own)) for cell, own in cast.items()]
        cost = None
        if cast and contender.usd_a_vote is not None:
            cost = contender.usd_a_vote * fmean(map(len, cast.values())) * self.cells_an_entry
        return Row(
            contender.name,
            is_imported=contender.judge is None,
            agreement=measure_agreement(pairs) if pairs else None,
            is_baseline=is_baseline,
            difference=difference,
            usd_an_entry=cost,
            by_passes=figures.kappa_by_passes(self.grid, votes),
        )

    @property
    def cells_an_entry(self) -> int:
        return len(self._claims) * self.benchmark.run_count

    @cached_property
    def cells(self) -> list[RatedCell]:
        judges, wrong = self.grid.judged.sum(axis=0), self.grid.wrong.sum(axis=0)
        return [
            RatedCell(
                at,
                self._runs[book],
                self._claims[claim],
                self._ratings[book, claim],
                int(judges[at]),
                int(wrong[at]),
            )
            for at, (book, claim) in enumerate(self._cells)
        ]

    def cells_where(self, flags: Flags) -> list[RatedCell]:
        """By claim, then by the book's random label, which says nothing about a blind entry."""
        found = (cell for cell in self.cells if flags[cell.position])
        return sorted(found, key=lambda cell: (cell.claim.code, cell.run.book.label))

    @cached_property
    def disputed(self) -> list[RatedCell]:
        return self.cells_where(mistakes.disputed(self.grid))

    @cached_property
    def wrong_claims(self) -> list[mistakes.ClaimMistakes]:
        return mistakes.by_claim(self.grid)

    @cached_property
    def best(self) -> BestChoice | None:
        return best_choice(self.grid)

    @property
    def best_name(self) -> str:
        return self.contenders[self.best.judge].name if self.best else ""
