"""Storing a judge record's votes and rulings on an entry's books."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from judging import benchmarks, claimsets
from judging.core.errors import InputError
from judging.core.text import storable
from judging.judges import OFFLINE, offline_judge
from judging.models import Book, Claim, Judge, Ruling, Verdict, Vote
from leaderboard import rescoring
from leaderboard.boards import ensure_board
from leaderboard.core.layout.additions import RecordedRuling
from leaderboard.core.layout.records import JudgeRecord, RecordedJudge, name_claims, read_record
from leaderboard.core.layout.results import Results
from leaderboard.models import Board, Entry

# What a record says of one day's work, rather than of the judge.
_OCCASIONAL = ("verified_at", "note")


@transaction.atomic
def attach_record(entry: Entry, data: bytes, name: str) -> Board:
    """Put an entry on an imported judge's board, from a record keyed by its books' labels.

    Safe to repeat. The caller decides who may do this, and logs it.
    """
    benchmarks.lock(entry.benchmark)
    claim_set = claimsets.require_current(entry.benchmark)
    codes = [claim.code for claim in claim_set.claims]
    record = _in_run_order(read_record(data, name, codes), entry.books, name)
    results = Results(record, codes)
    results.require_verdicts(name)
    board = ensure_board(claim_set, judge_for(record, name))
    if store_results(entry, board, results, name):
        note_judged_on(board, timezone.localdate())
    rescoring.rescore(entry, board)
    return board


def _in_run_order(record: JudgeRecord, books: list[Book], file: str) -> JudgeRecord:
    """Only a label shows whose book was judged, so `book_r1` and the like are refused."""
    labels = [book.label for book in books]
    named = {name.strip().lower().removesuffix(".md"): name for name in record.books}
    if len(record.books) != len(labels) or named.keys() != set(labels):
        cause = (
            f"It judges {', '.join(list(record.books)[:10])[:300]}, but this entry's books are "
            f"{', '.join(labels)}. Name each book in the record by its label."
        )
        raise InputError(cause, file=file)
    return replace(record, books={named[label]: record.books[named[label]] for label in labels})


def describe_judge(judge: Judge) -> RecordedJudge:
    """A judge as its records name it. Its address and key variable are nobody else's business."""
    pinned = {
        "prompt_sha256": judge.prompt_digest,
        "effort": judge.settings.get("effort") or judge.settings.get("thinking"),
    }
    details = judge.settings if judge.is_imported else {}
    stated = {key: value for key, value in pinned.items() if value}
    return RecordedJudge(judge.name, judge.model, details | stated)


def judge_for(record: JudgeRecord, file: str, *, from_export: bool = False) -> Judge:
    """The judge that cast a record's votes, added if it is new here.

    Votes from a file join a judge that runs here only if that very judge exported them.
    """
    recorded = record.judge
    name = recorded.name
    found = offline_judge() if name == OFFLINE else Judge.objects.filter(name=name).first()
    if found and not found.is_imported:
        if from_export and describe_judge(found) == recorded:
            return found
        name = f"{name}-imported"
    digest = str(recorded.details.get("prompt_sha256") or "")
    judge, is_new = Judge.objects.get_or_create(
        name=name,
        defaults={
            "kind": Judge.Kind.IMPORTED,
            "model": recorded.model[:300],
            "settings": {k: v for k, v in recorded.details.items() if k not in _OCCASIONAL},
            "passes": max((max(by, default=1) for by in record.books.values()), default=1),
            "prompt_digest": digest if len(digest) <= 64 else "",
        },
    )
    known = replace(describe_judge(judge), name=recorded.name)
    if not (is_new or (judge.is_imported and recorded.could_be(known))):
        cause = (
            f"A judge named {name} is already here, with another model, prompt or effort. "
            "A board never mixes judges: give this record a judge.name of its own."
        )
        raise InputError(cause, file=file)
    return judge


def note_judged_on(board: Board, day: date | None) -> None:
    if day and board.judge.is_imported and (board.judged_on or date.min) < day:
        board.judged_on = day
        board.save(update_fields=["judged_on"])


def store_results(entry: Entry, board: Board, results: Results, file: str) -> bool:
    """Store what is new in `results`, and say whether anything was. The caller rescores.

    Votes and rulings that are already here must be the same.
    """
    books = dict(zip(results.record.books, entry.books, strict=True))
    added = False
    for run, (name, book) in enumerate(books.items()):
        cells = _BookCells(board, book, results, name, run, file)
        added |= cells.store_votes()
        added |= cells.store_rulings()
    return added


class _BookCells:
    def __init__(
        self, board: Board, book: Book, results: Results, name: str, run: int, file: str
    ) -> None:
        self.board, self.book, self.results = board, book, results
        self.name, self.run, self.file = name, run, file
        self.passes = results.record.books[name]
        self.claims = board.claim_set.claims
        self.verdicts = Verdict.objects.filter(book=book, judge=board.judge)

    def store_votes(self) -> bool:
        present = set(self.verdicts.values_list("claim_id", flat=True))
        if present:
            self.require_same_votes()
        new = [claim for claim in self.claims if claim.pk not in present]
        verdicts = Verdict.objects.bulk_create(map(self.verdict, new))
        Vote.objects.bulk_create(vote for verdict in verdicts for vote in self.votes(verdict))
        return bool(new)

    def verdict(self, claim: Claim) -> Verdict:
        value = self.results.judged[claim.code][self.run]
        return Verdict(
            book=self.book,
            claim=claim,
            judge=self.board.judge,
            value=value or "",
            decided_at=timezone.now() if value else None,
            is_unanswered=value is None,
            is_split=len(set(self.results.record.votes(self.name, claim.code))) > 1,
        )

    def votes(self, verdict: Verdict) -> Iterator[Vote]:
        code = verdict.claim.code
        for number, recorded in self.passes.items():
            if code in recorded.votes:
                yield Vote(verdict=verdict, pass_number=number, value=recorded.votes[code])

    def require_same_votes(self) -> None:
        stored: dict[int, dict[int, str]] = defaultdict(dict)
        cast = Vote.objects.filter(verdict__in=self.verdicts.filter(~Q(value="")))
        for claim_id, number, value in cast.values_list("verdict__claim", "pass_number", "value"):
            stored[claim_id][number] = value
        changed = [
            claim.code
            for claim in self.claims
            if claim.pk in stored
            and stored[claim.pk]
            != {n: p.votes[claim.code] for n, p in self.passes.items() if claim.code in p.votes}
        ]
        if changed:
            cause = (
                f"Other votes of {self.board.judge.name} are already stored, and votes never "
                "change. If this was judged again, give it a judge name of its own."
            )
            raise InputError(cause, file=self.file, place=f"{self.name}, {name_claims(changed)}")

    def store_rulings(self) -> bool:
        by_claim: dict[str, list[RecordedRuling]] = defaultdict(list)
        for ruling in self.results.rulings:
            if ruling.book == self.name:
                by_claim[ruling.claim].append(ruling)
        ruled = [claim for claim in self.claims if claim.code in by_claim]
        return any([self.rule(claim, by_claim[claim.code]) for claim in ruled])  # noqa: C419

    def rule(self, claim: Claim, rulings: list[RecordedRuling]) -> bool:
        verdict = self.verdicts.get(claim=claim)
        stored = list(verdict.rulings.all())
        if any(
            (ours.value, ours.created_at) != (theirs.verdict, theirs.at)
            for ours, theirs in zip(stored, rulings, strict=False)
        ):
            cause = "This cell already has other rulings here. Rule on it in the review pages."
            raise InputError(cause, file=self.file, place=f"{self.name}, claim {claim.code}")
        new = rulings[len(stored) :]
        for sequence, ruling in enumerate(new, len(stored) + 1):
            Ruling.objects.create(
                verdict=verdict,
                sequence=sequence,
                value=ruling.verdict,
                reason=storable(ruling.reason),
                after_unsealing=ruling.after_unsealing,
                on_own_books=ruling.on_own_books,
                created_at=ruling.at,
            )
            verdict.ruled_value = ruling.verdict
        verdict.save(update_fields=["ruled_value"])
        return bool(new)
