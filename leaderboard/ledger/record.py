"""What each action calls, in its own transaction, to append its lines.

Each appends only lines of its own sort. So a row that was altered in the database stays different
from the ledger, and `check_data` reports it.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from judging import benchmarks
from judging.models import Benchmark, Book, ClaimSet, Judge
from leaderboard.core.ledger import kinds
from leaderboard.core.ledger.lines import NO_LINE, Line
from leaderboard.ledger import facts
from leaderboard.ledger.facts import EntryFacts, Fact
from leaderboard.ledger.recorder import Recorder
from leaderboard.models import Attachment, Board, Entry, LedgerLine, Registration

_is_paused = ContextVar("is_paused", default=False)


@contextmanager
def paused() -> Iterator[None]:
    """For an import, whose rows may not stay. It calls `imported` in its last transaction."""
    token = _is_paused.set(True)
    try:
        yield
    finally:
        _is_paused.reset(token)


@contextmanager
def _recording(benchmark: Benchmark, *, is_new: bool = False) -> Iterator[Recorder]:
    with transaction.atomic(savepoint=False):
        benchmarks.lock(benchmark)
        ledger = Recorder(benchmark)
        # Only a restore writes a line before the start.
        is_unsure = ledger.last is None or ledger.last.kind == kinds.Restored.kind
        if is_unsure and not ledger.last_of(None, kinds.Started):
            ledger.start(from_present_state=not is_new)
        yield ledger
        ledger.save()


@contextmanager
def _about(entry: Entry) -> Iterator[Recorder]:
    with _recording(entry.benchmark) as ledger:
        ledger.introduce(entry)
        yield ledger


def released_benchmarks() -> QuerySet[Benchmark]:
    """A ledger starts with the first release. One with a loose end is being imported or deleted."""
    released = ClaimSet.objects.filter(benchmark=OuterRef("pk"), released_at__isnull=False)
    return Benchmark.objects.filter(Exists(released), loose_ends=None).order_by("pk")


def start_line(benchmark: Benchmark) -> Line | None:
    row = benchmark.ledger_lines.filter(kind=kinds.Started.kind).first()
    return row.as_line(is_open=True) if row else None


def start(benchmark: Benchmark) -> None:
    """Start the ledger of a benchmark from an earlier release. Safe to repeat."""
    if not start_line(benchmark):
        with _recording(benchmark):
            pass


def start_missing() -> None:
    for benchmark in released_benchmarks():
        start(benchmark)


@transaction.atomic
def restored() -> None:
    """Call once a backup is restored and migrated, before anything else is written."""
    # Also one that has no release yet: its first release may be among what was lost.
    for benchmark in Benchmark.objects.filter(loose_ends=None).order_by("pk"):
        ledger = Recorder(benchmark)
        count, head = (ledger.last.number, ledger.last.hash) if ledger.last else (0, NO_LINE)
        ledger.add(Fact(kinds.Restored(count=count, head=head)))
        ledger.save()
    start_missing()


def highest_judge_number() -> int:
    """Of all that a ledger names. That judge may have been removed since."""
    rows = LedgerLine.objects.filter(entry_id=None, kind=kinds.JudgeNamed.kind)
    said = (row.as_line(is_open=True).content for row in rows)
    return max((each.judge for each in said if isinstance(each, kinds.JudgeNamed)), default=0)


def on_claims_released(*, claim_set: ClaimSet, **_: Any) -> None:
    benchmark = claim_set.benchmark
    is_first = benchmark.claim_sets.exclude(released_at=None).count() == 1
    with _recording(benchmark, is_new=is_first) as ledger:
        ledger.release(claim_set)
        ledger.judges()
        # A first version has scores only in an import, which has read them already.
        for board in () if is_first else claim_set.boards.order_by("pk"):
            scored = benchmark.entries.filter(pk__in=board.scores.values("entry"))
            ledger.load(scored.values_list("pk", flat=True))
            for entry in scored.order_by("created_at", "slug"):
                ledger.score(entry, board)


def judges(benchmark: Benchmark) -> None:
    """A judge got a board, took one over, or was renamed."""
    if not _is_paused.get():
        with _recording(benchmark) as ledger:
            ledger.judges()


def official(board: Board) -> None:
    with _recording(board.claim_set.benchmark) as ledger:
        ledger.add(Fact(kinds.MadeOfficial(version=board.claim_set.version, judge=board.judge_id)))


def registration(made: Registration) -> None:
    """It was made, or abandoned."""
    with _recording(made.benchmark) as ledger:
        ledger.registration(made)


def registration_redacted(entry: Entry) -> None:
    """It opens with the entry, since it is the reason why the public gets no text."""
    with _about(entry) as ledger:
        ledger.add(Fact(kinds.TakenDown(entry=str(entry.pk))))


def upload(entry: Entry) -> None:
    with _recording(entry.benchmark) as ledger:
        ledger.introduce(entry)


def score(entry: Entry, board: Board) -> None:
    """The entry got its score on the board, or a ruling there."""
    if board.claim_set.released_at and not _is_paused.get():
        with _about(entry) as ledger:
            ledger.score(entry, board)


def changed_votes(entry: Entry, judge: Judge) -> None:
    """Imported votes or runs were replaced, or the entry left this judge's boards."""
    with _about(entry) as ledger:
        boards = facts.scored_boards(entry, judge=judge)
        ledger.entry(facts.of_entry(entry, boards))
        ledger.detach_all_but(entry, boards, judge.pk)


def imported(benchmark: Benchmark, entries: list[EntryFacts], corrected: Container[UUID]) -> None:
    with _recording(benchmark) as ledger:
        ledger.judges()
        # A maintainer may have corrected a name since the facts were read.
        stored = benchmark.entries.in_bulk([each.entry.pk for each in entries])
        ledger.load(stored)
        for each in entries:
            entry = stored[each.entry.pk]
            if entry.pk in corrected:
                ledger.correction(entry)
            ledger.entry(replace(each, entry=entry))


def state(entry: Entry) -> None:
    with _about(entry) as ledger:
        ledger.state(entry)


def correction(entry: Entry, *, is_public: bool = True) -> None:
    with _about(entry) as ledger:
        ledger.correction(entry, is_public=is_public)


def takedown(entry: Entry, file: Book | Attachment) -> None:
    """Call before the file is marked. The reasons for rulings on a book may quote it."""
    fact = facts.takedown(entry, file)
    with _about(entry) as ledger:
        ledger.add(fact)
    if run := getattr(fact.content, "run", None):
        erase_texts(
            [entry.pk], lambda x: isinstance(x.content, kinds.Ruled) and x.content.run == run
        )


def redaction(entry: Entry, text: str, *, is_shown: bool) -> None:
    """`is_shown` is whether the team could read the text."""
    was_ruling = erase_texts(
        [entry.pk], lambda x: bool(x.opening and x.opening.has_text("reason", text))
    )
    if was_ruling or is_shown:
        with _about(entry) as ledger:
            said = kinds.TakenDown(entry=str(entry.pk))
            ledger.add(Fact(said, is_private=entry.published_at is None))


def erase_texts(entry_ids: Iterable[UUID], where: Callable[[Line], bool] = bool) -> int:
    """Delete the salt of these lines' texts, so that nobody can test a guess. The chain stays."""
    erased = []
    for row in LedgerLine.objects.filter(entry_id__in=entry_ids).order_by():
        line = row.as_line(is_open=True)
        if line.opening and line.opening.text_salt and where(line):
            row.opening = line.opening.without_texts().model_dump_json()
            erased.append(row)
    return LedgerLine.objects.bulk_update(erased, ["opening"], batch_size=100)
