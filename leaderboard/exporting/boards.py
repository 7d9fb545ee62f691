"""Exporting a board as it was at one moment, even if it changes during the download."""

import uuid
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from django.db.models import Max

from judging import claimsets
from judging.core.claims import TaggedClaim
from judging.core.errors import Conflict
from judging.core.redacting import redacted
from judging.models import Benchmark, Ruling
from leaderboard import canary
from leaderboard.access import Viewer
from leaderboard.boards import listed_scores
from leaderboard.core.export_format.additions import ClaimSetNote, Manifest
from leaderboard.core.export_format.definition import Definition
from leaderboard.core.export_format.ledger_files import PROMPT
from leaderboard.core.export_format.packing import File
from leaderboard.core.export_format.settings import Settings
from leaderboard.core.export_format.voting import describe_rule
from leaderboard.core.export_format.writer import ExportedEntry, write_layout
from leaderboard.core.stats.measures import clusters_by
from leaderboard.display import answering_models
from leaderboard.display.protocols import shown_protocol
from leaderboard.display.rows import row as api_row
from leaderboard.exporting.canonical import canonical
from leaderboard.exporting.entries import EntryExport
from leaderboard.exporting.ledger import LedgerSnapshot
from leaderboard.exporting.origins import protocol_judge
from leaderboard.human_recall.exports import export_rounds
from leaderboard.models import Board, Entry, Score
from leaderboard.precision.exports import export_precision
from leaderboard.scores import measuring, strata
from leaderboard.scores.predictions import checks_of

_PUBLIC_SETTINGS = (
    *("name", "kind", "description", "brief", "links", "licence", "citation", "visibility"),
    *("opens_at", "closes_at", "quota_submissions", "quota_days", "appeal_limit"),
    "strata_descriptions",
)
_SETTINGS_OF_TASKS = (*measuring.SETTINGS, "pass_mark", "max_score", "scorer")
_SETTINGS_OF_REGISTERING = ("registration", "registration_days")
_CHECKABLE_FIGURES = (
    *("rank", "rank_range", "runs_sorted", "mean_recall", "ci95", "pass_all", "pass_any"),
    *("contradictions", "raised", "lowered", "evidence_coverage", "trap_rate"),
)
_TRIES = 20


def _place(score: Score) -> tuple[Any, ...]:
    """`RANK_ORDER`, applied here because databases sort text differently."""
    entry = score.entry
    return score.ahead, entry.date, entry.published_at or entry.created_at, entry.slug


class Export:
    """A board's export for one viewer. It has only figures if they may not see the claims."""

    def __init__(self, board: Board, viewer: Viewer) -> None:
        self.board, self.viewer = board, viewer
        self.benchmark = board.claim_set.benchmark
        self.figures_only = not viewer.sees_claims(self.benchmark)
        self._canary = canary.current(self.benchmark)
        self.rows, self._last_ruling, self._ledger = self._snapshot()

    def files(self) -> Iterator[File]:
        """Paths and contents, one entry in memory at a time. The manifest comes last."""
        judge = protocol_judge(self.board)
        shown = shown_protocol(judge, self.benchmark, self.viewer)
        protocol = shown.text if shown else ""
        prompt = "" if self.figures_only else redacted(judge.prompt, self._canary)
        checked = chain(
            [(PROMPT, prompt.encode())] if prompt else [],
            export_rounds(self.board.claim_set, self.rows, figures_only=self.figures_only),
            export_precision(self.benchmark, self.rows, figures_only=self.figures_only),
        )
        ledger = self._ledger.exported(self.board, sees_claims=not self.figures_only)
        return write_layout(
            self._definition(), self._manifest(), self._entries(), protocol, checked, ledger
        )

    def _entries(self) -> Iterator[ExportedEntry]:
        yield from map(self.entry, self.rows)
        self._ledger.require_unchanged(self.rows)

    def _snapshot(self) -> tuple[dict[uuid.UUID, dict[str, Any]], int, LedgerSnapshot]:
        """The rows, the id of the last ruling in them, and the ledger. Votes need no copy."""
        revisions = Benchmark.objects.values_list("revision", flat=True)
        rulings = Ruling.objects.filter(verdict__claim__benchmark=self.benchmark)
        for _ in range(_TRIES):
            revision = revisions.get(pk=self.benchmark.pk)
            self.board.refresh_from_db(fields=["entry_count"])
            if not self.benchmark.has_books:
                self.benchmark.refresh_from_db(fields=_SETTINGS_OF_TASKS)
            scores = listed_scores(self.board).select_related("entry").defer("letters")
            placed = sorted((_place(s), s.entry_id, self._row(s)) for s in scores.iterator(100))
            rows = {entry_id: row for _, entry_id, row in placed}
            registered = scores.exclude(entry__registration=None)
            self._checks = {score.entry_id: checks_of(score) for score in registered}
            last_ruling = rulings.aggregate(last=Max("pk"))["last"] or 0
            ledger = LedgerSnapshot(self.benchmark)
            if revisions.get(pk=self.benchmark.pk) == revision:
                return rows, last_ruling, ledger
        raise Conflict("The board is changing too quickly to export. Try again in a moment.")

    def _row(self, score: Score) -> dict[str, Any]:
        shown = api_row(score, identity=False)
        row = {key: shown[key] for key in _CHECKABLE_FIGURES}
        if score.mean_score is not None:
            row |= {key: shown[key] for key in ("mean_score", "mean_score_ci95")}
        if score.carried_cells:
            row["carried_over"] = score.carried_cells
        if not self.figures_only:
            return row
        return row | {"strata": strata.published(self.board.claim_set, score, self.viewer)}

    def _definition(self) -> Definition:
        claim_set = self.board.claim_set
        given = {key: getattr(self.benchmark, key) for key in _PUBLIC_SETTINGS}
        if not self.benchmark.has_books:
            own = {key: getattr(self.benchmark, key) for key in _SETTINGS_OF_TASKS}
            given |= {key: value for key, value in own.items() if value != ""}
            if clusters_by(self.benchmark.cluster_by, claim_set.tags) is None:
                given.pop("cluster_by", None)
        if self.benchmark.registration != Benchmark.Registering.OFF:
            given |= {key: getattr(self.benchmark, key) for key in _SETTINGS_OF_REGISTERING}
        settings = Settings(**given, runs=self.benchmark.run_count)
        if self.figures_only:
            return Definition(settings, [], [])
        if not claimsets.is_intact(claim_set):
            raise Conflict(f"The claims of {claim_set} no longer match their digest.")
        claims = [
            TaggedClaim(
                replace(claim.spec, evidence=canonical(claim.spec.evidence)),
                canonical(claim.tags),
                canonical(claim.extras),
                claim.source,
            )
            for claim in claim_set.tagged
        ]
        return Definition(settings, claims, claim_set.strata, canonical(claim_set.estate))

    def _manifest(self) -> Manifest:
        claim_set = self.board.claim_set
        erratum = "" if self.figures_only else redacted(claim_set.erratum, self._canary)
        note = ClaimSetNote(version=claim_set.version, digest=claim_set.digest, erratum=erratum)
        note.source_digest = claim_set.source_digest
        judge = self.board.judge
        manifest = Manifest(judge=judge.name, claim_set=note, figures_only=self.figures_only)
        if self.figures_only:
            models = redacted(answering_models.for_export(judge, self.benchmark), self._canary)
            manifest.voting = describe_rule(judge.stop_rule) | models
        return manifest

    def entry(self, entry_id: uuid.UUID) -> ExportedEntry:
        entry, checks = Entry.objects.get(pk=entry_id), self._checks.get(entry_id, [])
        export = EntryExport(entry, self.board, self._canary, checks)
        if self.figures_only:
            return export.figures_only(self.rows[entry_id])
        return export.in_full(self.rows[entry_id], self._last_ruling)
