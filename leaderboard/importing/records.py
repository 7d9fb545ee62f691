"""Which judge a record belongs to, and attaching one to an entry that is already here."""

from dataclasses import replace
from datetime import date

from django.db import transaction
from django.utils import timezone

from judging import benchmarks, claimsets, jobs
from judging.core.early_stop import StopRule
from judging.core.errors import InputError
from judging.core.replies import rates_evidence
from judging.judges import OFFLINE, offline_judge
from judging.models import Book, Judge
from leaderboard.boards import ensure_board
from leaderboard.core.export_format.entries import Judging
from leaderboard.core.export_format.records import (
    OCCASIONAL,
    JudgeRecord,
    RecordedJudge,
    read_record,
)
from leaderboard.core.export_format.results import Results
from leaderboard.core.export_format.voting import ANSWERING_MODELS, describe_rule
from leaderboard.entries import job_on
from leaderboard.importing.votes import store_results
from leaderboard.ledger.record import changed_votes
from leaderboard.models import Board, Entry
from leaderboard.workflow.after_verdicts import update_scores


@transaction.atomic
def attach_record(entry: Entry, data: bytes, name: str) -> Board:
    """Put an entry on an imported judge's board, from a record keyed by its books' labels.

    Safe to repeat. The caller decides who may do this, and logs it.
    """
    benchmarks.lock(entry.benchmark)
    board, judging = read_for(entry, data, name)
    store_record(entry, board, judging)
    return board


def read_for(entry: Entry, data: bytes, name: str) -> tuple[Board, Judging]:
    """Check a record against the entry's books and the current claims, and find its board."""
    claim_set = claimsets.require_current(entry.benchmark)
    codes = [claim.code for claim in claim_set.claims]
    record = _in_run_order(read_record(data, name, codes), entry.books, name)
    results = Results(record, codes)
    results.require_whole((claim.spec for claim in claim_set.claims), name)
    judging = Judging(name, results)
    return ensure_board(claim_set, judge_for(judging)), judging


def store_record(entry: Entry, board: Board, judging: Judging) -> None:
    # After a takeover, the record makes the entry's job unnecessary.
    if job := job_on(entry, board):
        jobs.cancel(job)
    if store_results(entry, board, judging):
        note_judged_on(board, timezone.localdate())
        changed_votes(entry, board.judge)
    update_scores(entry, board.judge)


def _in_run_order(record: JudgeRecord, books: list[Book], file: str) -> JudgeRecord:
    """Only a label shows whose book was judged, so `book_r1` and the like are refused."""
    labels = [book.label for book in books]
    named = {name.strip().lower().removesuffix(".md"): name for name in record.books}
    if len(record.books) != len(labels) or named.keys() != set(labels):
        cause = (
            f"This record is for {', '.join(list(record.books)[:10])[:300]}, but this entry's "
            f"books are {', '.join(labels)}. Name each book in the record by its label."
        )
        raise InputError(cause, file=file)
    return replace(record, books={named[label]: record.books[named[label]] for label in labels})


def describe_judge(judge: Judge) -> RecordedJudge:
    """A judge as records describe it. Its URL and key variable are private and left out."""
    pinned = {
        "prompt_sha256": judge.prompt_digest,
        "protocol_sha256": judge.settings.get("protocol_digest"),
        "effort": judge.settings.get("effort") or judge.settings.get("thinking"),
    }
    details = judge.settings if judge.is_imported else {}
    stated = {key: value for key, value in pinned.items() if value}
    return RecordedJudge(judge.name, judge.model, details | stated | describe_rule(judge.stop_rule))


def judge_for(judging: Judging, *, from_export: bool = False) -> Judge:
    """The judge that cast a record's votes, added if it is new here.

    Votes from a file join a judge that runs here only if they are an export of that same judge.
    """
    record = judging.results.record
    recorded, name = record.judge, record.judge.name
    found = offline_judge() if name == OFFLINE else Judge.objects.filter(name=name).first()
    # The names of the offline judge's other versions are reserved for this site's own.
    is_reserved = not rates_evidence(name) and not name.endswith("-imported")
    if is_reserved or (found and not found.is_imported):
        fixed = {key: value for key, value in recorded.details.items() if key != ANSWERING_MODELS}
        if from_export and found and describe_judge(found) == replace(recorded, details=fixed):
            return found
        name = f"{name}-imported"
    digest = str(recorded.details.get("prompt_sha256") or "")
    most = max((max(by, default=1) for by in record.books.values()), default=1)
    rule = recorded.stop_rule or StopRule(most)
    judge, is_new = Judge.objects.get_or_create(
        name=name,
        defaults={
            "kind": Judge.Kind.IMPORTED,
            "model": recorded.model[:300],
            "settings": {k: v for k, v in recorded.details.items() if k not in OCCASIONAL},
            "passes": rule.passes,
            "stop_when_decided": rule.when_decided,
            "stop_after_agreeing": rule.after_agreeing,
            "prompt_digest": digest if len(digest) <= 64 else "",
        },
    )
    known = replace(describe_judge(judge), name=recorded.name)
    if not (is_new or (judge.is_imported and recorded.could_be(known))):
        cause = (
            f"A judge named {name} already exists, with another model, prompt, effort or "
            "rule for stopping. "
            "A board has only one judge, so give this record a different judge.name."
        )
        raise InputError(cause, file=judging.path)
    return judge


def note_judged_on(board: Board, day: date | None) -> None:
    if day and not board.judge.is_offline and (board.judged_on or date.min) < day:
        board.judged_on = day
        board.save(update_fields=["judged_on"])
