"""Importing the passages and reasoning behind imported votes."""

from collections.abc import Iterable

from judging import audit, benchmarks
from judging.core.errors import InputError
from judging.core.humanize import counted, listed
from judging.models import ClaimSet
from judging.models.study import ImportedReply
from leaderboard.access import Viewer
from leaderboard.core.judge_study.replies_file import read_replies
from leaderboard.labelling import Placer


def import_replies(claim_set: ClaimSet, by: Viewer, files: Iterable[tuple[bytes, str]]) -> str:
    """Call in a transaction. A reply is kept only if it gave the vote that was imported."""
    benchmark = claim_set.benchmark
    benchmarks.lock(benchmark)
    placer, codes = Placer(claim_set, by), dict(benchmark.claims.values_list("pk", "code"))
    # A reply quotes its book, so it must not bring back one that was taken down.
    books = set(benchmark.books.stored().values_list("pk", flat=True))
    stored = {each.name.lower(): each for each in benchmark.configurations.all()}
    votes = {name: each.votes_by_cell for name, each in stored.items()}
    kept, left_out = 0, []
    for data, name in files:
        found = {}
        for call in read_replies(data, name):
            key = " ".join(call.configuration.lower().split())
            try:
                book, claim = placer.cell(*call.cell)
                fits = book in books and votes[key][book, claim][call.number - 1] == call.verdict
            except LookupError:
                fits = False
            if not fits:
                left_out.append(f"{name} line {call.line}")
                continue
            found[key, book, claim, call.number] = ImportedReply(
                configuration=stored[key],
                book_id=book,
                claim_code=codes[claim],
                pass_number=call.number,
                value=call.verdict,
                quotes=call.quotes,
                reasoning=call.reasoning,
            )
        ImportedReply.objects.bulk_create(
            found.values(),
            update_conflicts=True,
            unique_fields=["book", "claim_code", "configuration", "pass_number"],
            update_fields=["value", "quotes", "reasoning"],
        )
        kept += len(found)
    if not kept:
        raise InputError(
            "No reply matches an imported vote on a book that is stored here. Import the votes "
            "first, and check each line's configuration, cell, pass and verdict."
        )
    audit.record("study.replies_imported", benchmark, benchmark=benchmark, actor=by.user, rows=kept)
    said = f"Read {counted(kept, 'reply', 'replies')}."
    if left_out:
        said += (
            " These match no imported vote on a stored book, so they were left out: "
            f"{listed(left_out, most=3)}."
        )
    return said
