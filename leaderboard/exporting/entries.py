"""One published entry, read from the database and the file store for an export."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Max

from judging import storage
from judging.core.digests import digest_bytes
from judging.core.errors import Conflict
from judging.core.redacting import redacted
from judging.core.replies import Reply
from judging.core.verdicts import Outcome
from judging.models import Ruling, StoredFile, Verdict, Vote
from leaderboard.core.export_format.additions import (
    Provenance,
    RecordedCorrection,
    RecordedRuling,
    RunProof,
    WithheldFile,
    book_name,
)
from leaderboard.core.export_format.records import JudgeRecord, RecordedPass
from leaderboard.core.export_format.results import Results
from leaderboard.core.export_format.writer import Contents, ExportedEntry, prompt_paths
from leaderboard.core.stats.predictions import Check
from leaderboard.core.uploads.metadata import RUN_FIELDS, Metadata
from leaderboard.display import answering_models
from leaderboard.display.corrections import public_corrections
from leaderboard.display.registrations import shown_registration
from leaderboard.entries import TEXT_FIELDS
from leaderboard.exporting import origins
from leaderboard.exporting.canonical import canonical
from leaderboard.importing.records import describe_judge
from leaderboard.models import Attachment, Board, Entry

# This does not mention the canary: a team must not learn that its file contains it.
_WITHHELD = "Withheld by the maintainers."


class _Cell(NamedTuple):
    book: str
    code: str
    is_answered: bool
    is_ruled: bool
    is_carried: bool


class EntryExport:
    def __init__(
        self, entry: Entry, board: Board, canary: str, checks: Sequence[Check] = ()
    ) -> None:
        self.entry, self.board, self.canary, self.checks = entry, board, canary, list(checks)
        self.runs = list(entry.runs.select_related("book").defer("book__text"))
        self.books = {book_name(run.number): run.book for run in self.runs}
        self.codes = {claim.pk: claim.code for claim in board.claim_set.claims}
        self._verdicts = Verdict.objects.filter(book__in=self.books.values(), judge=board.judge_id)

    def figures_only(self, row: dict[str, Any]) -> ExportedEntry:
        return self._exported(row, withheld={}, contents=None)

    def in_full(self, row: dict[str, Any], last_ruling: int) -> ExportedEntry:
        """Include only the rulings up to `last_ruling`, because `row` was computed from them."""
        attached = list(self.entry.attachments.filter(kind=Attachment.Kind.PROMPT))
        paths = prompt_paths([redacted(prompt.name, self.canary) for prompt in attached])
        prompts = dict(zip(paths, attached, strict=True))
        books = {f"{name}.md": book for name, book in self.books.items()}
        named: dict[str, StoredFile] = {**books, **prompts}
        served = {name: self._read(file, name) for name, file in named.items() if file.is_servable}
        withheld = {
            name: WithheldFile(
                sha256=file.sha256, reason=redacted(file.takedown_reason, self.canary) or _WITHHELD
            )
            for name, file in named.items()
            if file.sha256 and name not in served
        }
        last_decided = self._verdicts.aggregate(last=Max("decided_at"))["last"]
        contents = Contents(
            books=[served.get(name) for name in books],
            prompts={path: served[path] for path in prompts if path in served},
            results=self._results(last_ruling),
            judged_on=last_decided.date() if last_decided else None,
        )
        return self._exported(row, withheld, contents)

    def _exported(
        self, row: dict[str, Any], withheld: dict[str, WithheldFile], contents: Contents | None
    ) -> ExportedEntry:
        entry = self.entry
        provenance = Provenance(
            entry_id=str(entry.id),
            nonce=entry.nonce,
            runs=[RunProof(label=book.label, sha256=book.sha256) for book in self.books.values()],
            published_at=entry.published_at,
            imported=entry.is_imported,
            by_maintainers=entry.by_maintainers,
            self_reported=entry.is_self_reported,
            withheld=withheld,
            corrections=[RecordedCorrection(**each) for each in public_corrections(entry)],
            registration=shown_registration(entry, self.checks, self.canary),
            other_registrations=entry.other_registrations,
            **origins.for_provenance(entry, self.board, self.canary),
        )
        return ExportedEntry(entry.slug, self._metadata(), entry.date, provenance, row, contents)

    def _metadata(self) -> Metadata:
        public = {field: getattr(self.entry, field) for field in TEXT_FIELDS if field != "contact"}
        for field in RUN_FIELDS:
            reported = tuple(getattr(run, field) for run in self.runs)
            public[field] = reported if any(each is not None for each in reported) else ()
        metadata = Metadata(**canonical(public), trajectories_included=self.entry.has_trajectories)
        return redacted(metadata, self.canary)

    def _read(self, file: StoredFile, name: str) -> bytes:
        try:
            data = storage.read(file)
        except FileNotFoundError:
            data = b""
        if digest_bytes(data) != file.sha256:
            raise Conflict(
                f"The stored file {name} of {self.entry.slug} is missing or has been altered. "
                "Restore it from a backup, or take it down, and export again."
            )
        return data

    @cached_property
    def _cells(self) -> dict[int, _Cell]:
        """By verdict id. Other versions' claims are left out."""
        names = {book.pk: name for name, book in self.books.items()}
        rows = self._verdicts.values_list(
            "pk", "book", "claim", "value", "ruled_value", "is_carried"
        )
        return {
            pk: _Cell(names[book_id], self.codes[claim_id], bool(value), bool(ruled), carried)
            for pk, book_id, claim_id, value, ruled, carried in rows
            if claim_id in self.codes
        }

    def _results(self, last_ruling: int) -> Results:
        cells = self._cells
        unanswered = frozenset((c.book, c.code) for c in cells.values() if not c.is_answered)
        judge = describe_judge(self.board.judge)
        models = answering_models.for_export(self.board.judge, self.board.claim_set.benchmark)
        continued = origins.for_judge(self.board, self._verdicts, self.canary)
        details = judge.details | redacted(models, self.canary) | continued
        judge = replace(judge, details=canonical(details))
        carried = frozenset((c.book, c.code) for c in cells.values() if c.is_carried)
        record = JudgeRecord(judge, self._passes(), unanswered, carried)
        ruled_on = [pk for pk, cell in cells.items() if cell.is_ruled]
        made = Ruling.objects.filter(verdict__in=ruled_on, pk__lte=last_ruling).order_by("pk")
        rulings = [self._ruling(ruling, cells[ruling.verdict_id]) for ruling in made]
        return Results(record, list(self.codes.values()), rulings)

    def _passes(self) -> dict[str, dict[int, RecordedPass]]:
        by_book: dict[str, dict[int, RecordedPass]] = {
            name: defaultdict(lambda: RecordedPass({})) for name in self.books
        }
        withheld = {name for name, b in self.books.items() if b.sha256 and not b.is_servable}
        cells = self._cells
        cast = Vote.objects.filter(verdict__in=cells).order_by()
        rows = cast.values_list(
            "verdict", "pass_number", "value", "reply", "model", "score", "failure_reason"
        )
        in_order = sorted(rows, key=lambda row: (row[1], cells[row[0]]))
        for verdict_id, number, value, reply, model, score, reason in in_order:
            book, code, *_ = cells[verdict_id]
            recorded = by_book[book][number]
            recorded.votes[code] = Outcome(value)
            if model:
                recorded.models[code] = model
            if score is not None:
                recorded.scores[code] = score
            if reason:
                recorded.reasons[code] = redacted(reason, self.canary)
            if reply:
                shown = Reply.model_validate(redacted(reply, self.canary))
                recorded.replies[code] = shown.without_words() if book in withheld else shown
        return {name: dict(passes) for name, passes in by_book.items()}

    def _ruling(self, ruling: Ruling, cell: _Cell) -> RecordedRuling:
        return RecordedRuling(
            book=cell.book,
            claim=cell.code,
            verdict=Outcome(ruling.value),
            reason=redacted(ruling.reason, self.canary),
            at=ruling.created_at,
            after_unsealing=ruling.after_unsealing,
            on_own_books=ruling.on_own_books,
        )
