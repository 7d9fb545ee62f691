"""One judge's results for one entry, and the figures that its verified files publish."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from judging.core.claims import ClaimSpec
from judging.core.errors import InputError
from judging.core.replies import answers_each_point, rates_evidence
from judging.core.verdicts import Outcome
from leaderboard.core.export_format.additions import RecordedRuling
from leaderboard.core.export_format.definition import Definition
from leaderboard.core.export_format.records import JudgeRecord, name_claims
from leaderboard.core.stats.measures import (
    Measures,
    Rules,
    cell_share,
    clusters_by,
    published_groups,
)
from leaderboard.core.stats.reply_figures import evidence_coverage, trap_rate
from leaderboard.core.stats.scoring import Solved, percent

Verdicts = dict[str, list[Outcome | None]]


@dataclass(frozen=True)
class Results:
    """The record's books are in run order. A cell with no vote needs a ruling."""

    record: JudgeRecord
    codes: Sequence[str]
    rulings: Sequence[RecordedRuling] = ()

    @cached_property
    def judged(self) -> Verdicts:
        """Each claim's majority in each run."""
        return {
            code: [self.record.verdict(book, code) for book in self.record.books]
            for code in self.codes
        }

    @cached_property
    def reviewed(self) -> Verdicts:
        verdicts = {code: list(runs) for code, runs in self.judged.items()}
        books = list(self.record.books)
        for ruling in self.rulings:
            verdicts[ruling.claim][books.index(ruling.book)] = ruling.verdict
        return verdicts

    @cached_property
    def solved(self) -> Solved:
        return _solved(self.reviewed)

    @cached_property
    def _unruled(self) -> Verdicts:
        """The verdicts without rulings, except in cells where the judge gave no answer."""
        return {
            code: [judged or ruled for judged, ruled in zip(runs, self.reviewed[code], strict=True)]
            for code, runs in self.judged.items()
        }

    def with_book_names(self, names: Sequence[str]) -> "Results":
        new = dict(zip(self.record.books, names, strict=True))
        record = replace(
            self.record,
            books={new[book]: passes for book, passes in self.record.books.items()},
            unanswered=frozenset((new[book], code) for book, code in self.record.unanswered),
            carried_over=frozenset((new[book], code) for book, code in self.record.carried_over),
        )
        rulings = [each.model_copy(update={"book": new[each.book]}) for each in self.rulings]
        return replace(self, record=record, rulings=rulings)

    def row_counts(self) -> dict[str, int]:
        """Count the cells that are contradicted, and those that a ruling raised or lowered."""
        cells = [
            pair
            for code, runs in self._unruled.items()
            for pair in zip(runs, self.reviewed[code], strict=True)
        ]
        return {
            "contradictions": sum(ruled is Outcome.CONTRADICTED for _, ruled in cells),
            "raised": sum(ruled == Outcome.CORRECT != judged for judged, ruled in cells),
            "lowered": sum(judged == Outcome.CORRECT != ruled for judged, ruled in cells),
        }

    @property
    def carried(self) -> dict[str, int]:
        """The number of cells that were not judged again, as a key to add if there are any."""
        return {"carried_over": len(self.record.carried_over)} if self.record.carried_over else {}

    def reply_figures(self, definition: Definition) -> dict[str, float | None]:
        cells = [
            (claim.spec, self.record.replies(book, claim.spec.code))
            for book in self.record.books
            for claim in definition.claims
        ]
        rated = cells if rates_evidence(self.record.judge.name) else []
        shares = {"evidence_coverage": evidence_coverage(rated), "trap_rate": trap_rate(rated)}
        return {name: None if share is None else percent(share) for name, share in shares.items()}

    def require_whole(self, specs: Iterable[ClaimSpec], file: str) -> None:
        """Every cell needs a verdict, and every reply an answer for each rubric point."""
        if undecided := [code for code, runs in self.reviewed.items() if None in runs]:
            cause = "At least one book has neither a verdict nor a ruling here."
            raise InputError(cause, file=file, place=name_claims(undecided))
        by_code = {spec.code: spec for spec in specs}
        if uneven := {
            code
            for passes in self.record.books.values()
            for recorded in passes.values()
            for code, reply in recorded.replies.items()
            if not answers_each_point(reply, by_code[code])
        }:
            cause = "A reply does not have one answer for each point and each forbidden point."
            raise InputError(cause, file=file, place=name_claims(uneven))

    def verified_verdicts(self) -> dict[str, dict[str, bool]]:
        return {
            code: dict(zip(self.record.books, self.solved[code], strict=True))
            for code in sorted(self.codes)
        }

    def measures(self, definition: Definition, *, rulings: bool = True) -> Measures:
        verdicts, codes = self.reviewed if rulings else self._unruled, sorted(self.codes)
        runs = list(enumerate(self.record.books))
        passed = [[verdicts[code][run] is Outcome.CORRECT for code in codes] for run, _ in runs]
        if not definition.is_tasks:
            return Measures(passed, None, Rules(method=definition.method))
        shares = [
            [
                cell_share(
                    self.record.score(book, code),
                    passed=passed[run][at],
                    is_overruled=verdicts[code][run] != self._unruled[code][run],
                )
                for at, code in enumerate(codes)
            ]
            for run, book in runs
        ]
        has_scores = any(each.scores for by in self.record.books.values() for each in by.values())
        settings = definition.settings
        rules = Rules(
            has_pass_mark=settings.has_pass_mark is not False,
            prefers_score=settings.ranked_by == "mean_score",
            clusters=clusters_by(settings.cluster_by, definition.tags),
            method=definition.method,
        )
        return Measures(passed, shares if has_scores else None, rules)

    def verified_entry(self, definition: Definition) -> dict[str, Any]:
        measures = self.measures(definition)
        by_tag = published_groups(measures.tallies, definition.tags, definition.strata)
        counts = Counter(verdict for runs in self.reviewed.values() for verdict in runs)
        headline = unruled = _headline(measures)
        if self.rulings:
            unruled = _headline(self.measures(definition, rulings=False))
        return {
            **headline,
            "judge": self.record.judge.name,
            **self.carried,
            "verdict_counts": {outcome.value: counts[outcome] for outcome in Outcome},
            "without_rulings": unruled,
            "strata": {dimension: groups for dimension, groups in by_tag.items() if groups},
        }


def _solved(verdicts: Verdicts) -> Solved:
    return {code: [each is Outcome.CORRECT for each in runs] for code, runs in verdicts.items()}


def _headline(measures: Measures) -> dict[str, Any]:
    passes, runs = measures.pass_figures, measures.ranked_figures.run_recalls
    of_passes = {
        "mean_recall": percent(passes.mean_recall),
        "ci95": [percent(bound) for bound in passes.ci95],
        f"pass{len(runs)}": percent(passes.pass_all),
        "any_run": percent(passes.pass_any),
    }
    headline: dict[str, Any] = {"runs_sorted": sorted(map(percent, runs), reverse=True)}
    headline |= of_passes if measures.rules.has_pass_mark else dict.fromkeys(of_passes)
    if measures.is_graded:
        headline["mean_score"] = percent(measures.score_figures.mean_recall)
        headline["mean_score_ci95"] = [percent(bound) for bound in measures.score_figures.ci95]
    return headline
