"""What has changed on the site since an entry was written to a checkout."""

from collections.abc import Callable, Iterator

from judging.core.digests import digest_bytes
from judging.core.humanize import listed
from judging.core.redacting import redacted
from judging.models import Ruling
from leaderboard import boards
from leaderboard.core.export_format.entries import EntryFolder
from leaderboard.core.export_format.records import name_claims
from leaderboard.core.export_format.results import Results
from leaderboard.core.uploads.metadata import RUN_FIELDS, fit_to_runs
from leaderboard.entries import TEXT_FIELDS, metadata_of
from leaderboard.models import Board, Entry

_RENEW = "To get the site's, delete the folder and export again."


def changes_since(
    entry: Entry, folder: EntryFolder, board_of: Callable[[str], Board | None]
) -> Iterator[str]:
    """A message for each change. `board_of` finds the board of a record's judge."""
    if not entry.is_published:
        yield f"On the site this entry is {entry.state}, not published. You can delete it here."
        return
    if keys := _corrected_keys(entry, folder):
        yield f"Its metadata differs from the site's in {listed(keys)}. {_RENEW}"
    if names := _taken_down(entry, folder):
        yield f"Taken down on the site, but still here: {listed(names)}. {_RENEW}"
    for judging in folder.judgings:
        if board := board_of(judging.results.record.judge.name):
            for change in _changed_results(entry, board, judging.results):
                yield f"Under {board.judge.name}, {change}. {_RENEW}"


def _corrected_keys(entry: Entry, folder: EntryFolder) -> list[str]:
    given = fit_to_runs(folder.metadata, len(folder.books))[0]
    ours, theirs = (redacted(each, entry.benchmark.canary) for each in (metadata_of(entry), given))
    public = (key for key in (*TEXT_FIELDS, *RUN_FIELDS) if key != "contact")
    return [key for key in public if getattr(ours, key) != getattr(theirs, key)]


def _taken_down(entry: Entry, folder: EntryFolder) -> list[str]:
    books = zip(entry.books, folder.books, strict=True)
    erased = {file.sha256 for file in entry.attachments.exclude(taken_down_at=None)}
    return [
        *(file.name for book, file in books if file and book.taken_down_at),
        *(name for name, data in folder.prompts.items() if digest_bytes(data) in erased),
    ]


def _changed_results(entry: Entry, board: Board, results: Results) -> Iterator[str]:
    score = boards.score_of(entry, board)
    if score is None:
        yield "the site has no score for it"
        return
    cells = zip(sorted(results.reviewed.items()), zip(*score.outcomes, strict=True), strict=True)
    if codes := [code for (code, theirs), ours in cells if theirs != list(ours)]:
        yield f"the site has other verdicts or later rulings on {name_claims(codes)}"
    if results.rulings:
        made = Ruling.objects.filter(verdict__book__run__entry=entry, verdict__judge=board.judge)
        rows = made.values_list("verdict__claim__code", "created_at", "reason")
        reasons = {(code, at): reason for code, at, reason in rows}
        for ruling in results.rulings:
            reason = reasons.get((ruling.claim, ruling.at), ruling.reason)
            if redacted(reason, entry.benchmark.canary) != ruling.reason:
                yield "it has a ruling's reason that the site has since redacted"
                return
