"""One published entry, read from the database and the file store for an export."""

from collections import defaultdict
from datetime import date
from typing import Any

from django.db.models import Max

from judging import files
from judging.core.digests import digest_bytes
from judging.core.errors import Conflict
from judging.core.redacting import redacted
from judging.core.replies import Reply
from judging.core.verdicts import Outcome
from judging.models import Book, Ruling, StoredFile, Verdict, Vote
from leaderboard.core.layout.additions import (
    Provenance,
    RecordedRuling,
    RunProof,
    WithheldFile,
    book_name,
)
from leaderboard.core.layout.records import JudgeRecord, RecordedPass
from leaderboard.core.layout.results import Results
from leaderboard.core.layout.writer import Contents, ExportedEntry, prompt_paths
from leaderboard.core.metadata import RUN_FIELDS, Metadata
from leaderboard.entries import TEXT_FIELDS
from leaderboard.importing.records import describe_judge
from leaderboard.models import Attachment, Board, Entry

# This says nothing of a canary: a team must not learn that it tripped one.
_WITHHELD = "Withheld by the maintainers."


class EntryExport:
    def __init__(self, entry: Entry, board: Board, canary: str) -> None:
        self.entry, self.board, self.canary = entry, board, canary
        self.runs = list(entry.runs.select_related("book").defer("book__text"))
        self.books = {book_name(run.number): run.book for run in self.runs}
        self.codes = {claim.pk: claim.code for claim in board.claim_set.claims}

    def figures_only(self, row: dict[str, Any]) -> ExportedEntry:
        return self._exported(row, withheld={}, contents=None)

    def in_full(self, row: dict[str, Any], last_ruling: int) -> ExportedEntry:
        """With the rulings up to `last_ruling`, which are those that `row` reflects."""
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
        contents = Contents(
            books=[served.get(name) for name in books],
            prompts={path: served[path] for path in prompts if path in served},
            results=self._results(last_ruling),
            judged_on=self._judged_on(),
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
            withheld=withheld,
        )
        return ExportedEntry(entry.slug, self._metadata(), entry.date, provenance, row, contents)

    def _metadata(self) -> Metadata:
        public = {field: getattr(self.entry, field) for field in TEXT_FIELDS if field != "contact"}
        for field in RUN_FIELDS:
            reported = tuple(getattr(run, field) for run in self.runs)
            public[field] = reported if any(each is not None for each in reported) else ()
        metadata = Metadata(**public, trajectories_included=self.entry.has_trajectories)
        return redacted(metadata, self.canary)

    def _read(self, file: StoredFile, name: str) -> bytes:
        try:
            data = files.read(file)
        except FileNotFoundError:
            data = b""
        if digest_bytes(data) != file.sha256:
            raise Conflict(
                f"The stored file {name} of {self.entry.slug} is missing or has been altered. "
                "Restore it from a backup, or take it down, and export again."
            )
        return data

    def _results(self, last_ruling: int) -> Results:
        passes, unanswered, rulings = {}, set(), []
        for name, book in self.books.items():
            cells = Verdict.objects.filter(book=book, judge=self.board.judge_id)
            found = [
                (pk, self.codes[claim_id], value, ruled)
                for pk, claim_id, value, ruled in cells.values_list(
                    "pk", "claim_id", "value", "ruled_value"
                )
                if claim_id in self.codes
            ]
            passes[name] = self._passes(book, {pk: code for pk, code, _, _ in found})
            unanswered |= {(name, code) for _, code, value, _ in found if not value}
            ruled_on = {pk: code for pk, code, _, ruled in found if ruled}
            made = Ruling.objects.filter(verdict_id__in=ruled_on, pk__lte=last_ruling)
            rulings += [(r.pk, self._ruling(r, name, ruled_on[r.verdict_id])) for r in made]
        record = JudgeRecord(describe_judge(self.board.judge), passes, frozenset(unanswered))
        return Results(record, list(self.codes.values()), [each for _, each in sorted(rulings)])

    def _passes(self, book: Book, codes: dict[int, str]) -> dict[int, RecordedPass]:
        passes: dict[int, RecordedPass] = defaultdict(lambda: RecordedPass({}))
        is_withheld = bool(book.sha256) and not book.is_servable
        cast = Vote.objects.filter(verdict_id__in=codes)
        rows = cast.values_list("verdict_id", "pass_number", "value", "reply")
        for verdict_id, number, value, reply in sorted(rows, key=lambda r: (r[1], codes[r[0]])):
            code = codes[verdict_id]
            passes[number].votes[code] = Outcome(value)
            if reply:
                shown = Reply.model_validate(redacted(reply, self.canary))
                passes[number].replies[code] = shown.without_words() if is_withheld else shown
        return dict(passes)

    def _ruling(self, ruling: Ruling, book: str, code: str) -> RecordedRuling:
        return RecordedRuling(
            book=book,
            claim=code,
            verdict=Outcome(ruling.value),
            reason=redacted(ruling.reason, self.canary),
            at=ruling.created_at,
            after_unsealing=ruling.after_unsealing,
            on_own_books=ruling.on_own_books,
        )

    def _judged_on(self) -> date | None:
        cells = Verdict.objects.filter(book__in=self.books.values(), judge=self.board.judge_id)
        moment = cells.aggregate(last=Max("decided_at"))["last"]
        return moment.date() if moment else None
