"""Fit the offline judge's weights on a NovaMart checkout, and measure the judge as shipped.

    python -m scripts.fit_offline_judge PATH_TO_NOVAMART [--unrelated FILE...]

The weights come from a logistic fit to NovaMart's human ratings. The threshold is set so that a
book gets about as many correct cells as in the Gemini record. Both are refitted inside each fold.
"""

import argparse
import json
import textwrap
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from judging.core.agreement import cohens_kappa
from judging.core.claims import ClaimSpec
from judging.core.formats.claimfiles import read_claims
from judging.core.formats.labelfiles import read_labels
from judging.core.offline import VERSION, OfflineJudge
from judging.core.offline.evidence import Features, gather
from judging.core.offline.index import BookIndex
from judging.core.verdicts import Outcome, majority

RECORD = "judge_record_gemini-3-flash-preview.json"
LABELS = "scoring/judges/validation/labels/labels.csv"
SHUFFLES, FOLDS = 20, 10
RIDGE = 3.0
# That record gives more credit than people do, so aim this many claims per book below it.
UNDERSHOOT = 1.0

REWRAPS: dict[str, Callable[[str], str]] = {
    "joined into one line": lambda text: " ".join(text.split()),
    "wrapped at 80 columns": lambda text: textwrap.fill(text, 80),
    "wrapped at 40 columns": lambda text: textwrap.fill(text, 40),
    "one word a line": lambda text: "\n".join(text.split()),
}

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Study:
    """Every array has a row for each book and a column for each claim."""

    claims: list[ClaimSpec]
    books: list[str]
    entries: NDArray[np.str_]  # the entry of each book
    features: Floats
    too_thin: Flags
    verbatim: Flags
    labelled: Flags
    human_correct: Flags
    record_correct: Flags
    record_missing: Flags

    def kappa(self, correct: Flags) -> float:
        pairs = zip(correct[self.labelled], self.human_correct[self.labelled], strict=True)
        return cohens_kappa(pairs) or 0.0

    def error(self, correct: Flags) -> float:
        return float(np.abs(correct.sum(axis=1) - self.record_correct.sum(axis=1)).mean())

    def strengths(self, weights: Floats) -> Floats:
        bounded = np.where(self.too_thin, -np.inf, self.features @ weights)
        return np.where(self.verbatim, np.inf, bounded)


def load(root: Path) -> Study:
    files = {path.name: path.read_bytes() for path in (root / "claims").iterdir() if path.is_file()}
    claims = [claim.spec for claim in read_claims(files).claims]
    labels = {
        (label.entry, f"book_r{label.run}", label.claim): label.outcome
        for label in read_labels((root / LABELS).read_bytes(), LABELS).labels
    }
    entries = sorted({entry for entry, _, _ in labels})
    paths = [p for e in entries for p in sorted((root / "submissions" / e).glob("book_r*.md"))]
    books = [path.read_text(encoding="utf-8") for path in paths]
    human = np.array(
        [[labels.get((p.parent.name, p.stem, claim.code), "") for claim in claims] for p in paths]
    )
    record = np.array([recorded_verdicts(path, claims) for path in paths])
    evidence = [[gather(index, claim) for claim in claims] for index in map(BookIndex, books)]
    return Study(
        claims,
        books,
        entries=np.array([path.parent.name for path in paths]),
        features=np.array([[cell.features for cell in row] for row in evidence]),
        too_thin=np.array([[cell.too_thin for cell in row] for row in evidence]),
        verbatim=np.array([[cell.verbatim for cell in row] for row in evidence]),
        labelled=human != "",
        human_correct=human == "correct",
        record_correct=record == "correct",
        record_missing=record == "missing",
    )


def recorded_verdicts(book: Path, claims: list[ClaimSpec]) -> list[str]:
    passes = json.loads(book.with_name(RECORD).read_bytes())["books"][book.stem].values()
    return [majority(one["verdicts"][claim.code] for one in passes).value for claim in claims]


def logistic_weights(features: Floats, correct: Flags) -> Floats:
    """Ridge logistic regression by Newton's method, scaled so that the weights sum to one."""
    spread = features.std(axis=0)
    design = np.column_stack([(features - features.mean(axis=0)) / spread, np.ones(len(features))])
    penalty = np.diag([RIDGE] * len(spread) + [0.0])
    beta = np.zeros(len(penalty))
    for _ in range(10):
        chance = 1 / (1 + np.exp(-design @ beta))
        curvature = (design.T * chance * (1 - chance)) @ design + penalty
        beta += np.linalg.solve(curvature, design.T @ (correct - chance) - penalty @ beta)
    weights: Floats = beta[:-1] / spread / np.abs(beta[:-1] / spread).sum()
    return weights


def fit(study: Study, training: Flags) -> tuple[Floats, float]:
    """Weights and the threshold for `correct`, from the `training` claims or cells alone."""
    training = np.broadcast_to(training, study.labelled.shape)
    cells = study.labelled & training
    weights = logistic_weights(study.features[cells], study.human_correct[cells]).round(3)
    rate = study.record_correct[training].mean() - UNDERSHOOT / len(study.claims)
    strengths = study.strengths(weights)[training]
    return weights, round(float(np.quantile(strengths, 1 - rate, method="nearest")), 3)


def held_out(study: Study, seed: int) -> Flags:
    """Each cell's verdict under a fit that never saw its claim."""
    folds = np.random.RandomState(seed).permutation(len(study.claims)) % FOLDS
    correct = np.zeros_like(study.labelled)
    for fold in range(FOLDS):
        weights, threshold = fit(study, folds != fold)
        correct[:, folds == fold] = study.strengths(weights)[:, folds == fold] >= threshold
    return correct


def held_out_entries(study: Study) -> Flags:
    """Each cell's verdict under a fit that never saw a book of its entry."""
    correct = np.zeros_like(study.labelled)
    for entry in set(study.entries):
        own = study.entries == entry
        weights, threshold = fit(study, ~own[:, np.newaxis])
        correct[own] = study.strengths(weights)[own] >= threshold
    return correct


def judged(book: str, claims: list[ClaimSpec]) -> list[bool]:
    judge = OfflineJudge(book)
    return [judge.judge(claim).verdict is Outcome.CORRECT for claim in claims]


def report_fit(study: Study) -> None:
    weights, threshold = fit(study, np.ones(len(study.claims), dtype=bool))
    partial = np.quantile(study.features @ weights, study.record_missing.mean())
    print("For judging/core/offline/weights.py:")
    print(f"  WEIGHTS = {Features(*weights.tolist())}")
    print(f"  CORRECT_FROM = {threshold}\n  PARTIAL_FROM = {partial:.3f}")
    shuffles = [held_out(study, seed) for seed in range(SHUFFLES)]
    kappas = [study.kappa(correct) for correct in shuffles]
    print(f"Held out, {SHUFFLES} shuffles of {FOLDS} folds by claim:")
    print(f"  kappa {np.mean(kappas):.3f} (from {min(kappas):.3f} to {max(kappas):.3f})")
    print(f"  mean error {np.mean([study.error(c) for c in shuffles]):.2f} claims a book")
    unseen = held_out_entries(study)
    print("Held out, one entry's books at a time:")
    print(f"  kappa {study.kappa(unseen):.3f}, mean error {study.error(unseen):.2f} claims a book")


def report_shipped(study: Study, unrelated: list[Path]) -> None:
    rows, seconds = [], []
    for book in study.books:
        started = time.process_time()
        rows.append(judged(book, study.claims))
        seconds.append(time.process_time() - started)
    correct = np.array(rows)
    scores = correct.sum(axis=1)
    print(f"As shipped ({VERSION}), on the cells it was fitted to:")
    print(f"  kappa {study.kappa(correct):.3f} over {study.labelled.sum()} ratings")
    print(f"  mean error {study.error(correct):.2f} claims a book")
    print(f"  scores {scores.tolist()}, recorded {study.record_correct.sum(axis=1).tolist()}")
    print(f"  CPU seconds a book: mean {np.mean(seconds):.2f}, slowest {max(seconds):.2f}")
    for name, rewrap in REWRAPS.items():
        moved = np.array([sum(judged(rewrap(book), study.claims)) for book in study.books]) - scores
        print(f"  {name}: a score moves by at most {np.abs(moved).max()}")
    for entry in sorted(set(study.entries)):
        own = study.entries == entry
        joined = "\n\n".join(compress(study.books, own))
        print(
            f"  {entry}, its runs as one book of {len(joined) / 1000:.0f} KB: scores "
            f"{sum(judged(joined, study.claims))}, "
            f"recorded in any run {study.record_correct[own].any(axis=0).sum()}"
        )
    together = "\n\n".join(study.books)
    for copies in (1, 2, 4):
        started = time.process_time()
        judged(together * copies, study.claims)
        print(f"  {len(together) * copies / 1e6:.2f} MB: {time.process_time() - started:.2f} s")
    print(f"  an empty book scores {sum(judged('', study.claims))}")
    for path in unrelated:
        score = sum(judged(path.read_text(encoding="utf-8"), study.claims))
        print(f"  {path.name} ({path.stat().st_size / 1000:.0f} KB) scores {score}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit and measure the offline judge.")
    parser.add_argument("novamart", type=Path, help="a checkout of the benchmark")
    parser.add_argument("--unrelated", type=Path, nargs="*", default=[], help="should score 0")
    arguments = parser.parse_args()
    study = load(arguments.novamart)
    report_fit(study)
    report_shipped(study, arguments.unrelated)


if __name__ == "__main__":
    main()
