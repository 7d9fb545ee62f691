"""What picking the judge with the highest kappa is worth on claims that played no part in it."""

import random
from dataclasses import dataclass
from statistics import fmean, median_high

import numpy as np

from judging.core.agreement import kappas
from leaderboard.core.judge_study.grid import Flags, Grid, two_by_two

FOLDS, SHUFFLES = 10, 20
# A judge with far fewer cells than is usual would leave too few that every judge has.
_LEAST_COVERAGE = 0.9


@dataclass(frozen=True)
class BestChoice:
    """Every figure is on the `shared` cells, which all of the `candidates` have judged."""

    judge: int
    kappa: float
    cross_validated: float
    # In what share of the folds the other claims chose this same judge.
    chosen_share: float
    candidates: int
    shared: Flags
    folds: int

    @property
    def cells(self) -> int:
        return int(self.shared.sum())


def best_choice(grid: Grid) -> BestChoice | None:
    """Each fold of claims is scored by the judge that is best on the other folds.

    The folds' cells are pooled into one kappa, which is averaged over the shuffles. A claim's
    cells stay together, because a judge tends to make the same mistake in every book.
    """
    coverage = grid.judged.sum(axis=1)
    usual = median_high([int(cells) for cells in coverage if cells] or [1])
    candidates = np.flatnonzero(coverage >= _LEAST_COVERAGE * usual)
    shared = np.asarray(grid.judged[candidates].all(axis=0))
    codes, claim_of = np.unique(np.array(grid.claims)[shared], return_inverse=True)
    if len(candidates) < 2 or len(codes) < 2 or len(set(grid.rated[shared])) < 2:
        return None
    cells = two_by_two(grid.rated[shared], grid.credited[candidates][:, shared])
    by_claim = np.stack([cells[..., claim_of == at].sum(axis=-1) for at in range(len(codes))], -1)
    whole = by_claim.sum(axis=-1)
    best = int(kappas(whole).argmax())

    folds, order, shuffler = min(FOLDS, len(codes)), list(range(len(codes))), random.Random(0)
    pooled, picks = [], []
    for _ in range(SHUFFLES):
        order.sort(key=lambda _: shuffler.random())
        table = np.zeros(4)
        for fold in range(folds):
            held_out = by_claim[..., order[fold::folds]].sum(axis=-1)
            # Undefined means that a judge matched ratings which were all of one kind.
            picks.append(int(np.nan_to_num(kappas(whole - held_out), nan=1).argmax()))
            table += held_out[:, picks[-1]]
        pooled.append(float(kappas(table)))
    return BestChoice(
        judge=int(candidates[best]),
        kappa=float(kappas(whole)[best]),
        cross_validated=fmean(pooled),
        chosen_share=picks.count(best) / len(picks),
        candidates=len(candidates),
        shared=shared,
        folds=folds,
    )
