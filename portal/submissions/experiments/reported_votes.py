"""The JSON of a team's own `claimboard score` run, checked against an experiment's books."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, Field

from judging.core.errors import InputError, Problem, summarised
from judging.core.formats.jsonfile import load_json
from judging.core.humanize import listed
from judging.core.replies import Reply, answers_each_point
from judging.core.verdicts import Outcome, majority
from judging.judges import MOST_PASSES
from judging.models import Benchmark, Claim, ClaimSet
from leaderboard.core.export_format.shapes import parse_shape
from leaderboard.models.experiments import ExperimentBook, ExperimentResult
from portal.submissions.experiments.results import result_of, votes_on
from portal.submissions.upload.unpack import NamedFile

# Each quote is looked up in its book while the request waits, so long books allow fewer.
MOST_QUOTES = 100_000
_MOST_CHARACTERS_SEARCHED = 5_000_000_000
_HOW = "Attach the whole output of `claimboard score --json`, from a release after 1.0.0."


class _Vote(BaseModel):
    verdict: Outcome
    reply: Reply | None = None


class _Book(BaseModel):
    file: str
    sha256: str
    verdicts: dict[str, Outcome]
    votes: dict[str, list[_Vote]]


class _Report(BaseModel):
    claims: dict[str, str]
    judge: str = Field(pattern=r"^[^\x00-\x1f]{1,200}$")
    judge_settings: dict[str, Any] = Field(max_length=30)
    is_preview: bool
    books: list[_Book]


def read_votes(
    sent: NamedFile, benchmark: Benchmark, books: Sequence[ExperimentBook]
) -> ExperimentResult:
    """Not yet saved. The file's own figures are ignored, and computed again from its votes."""
    name, stream = sent
    stream.seek(0)
    try:
        report = parse_shape(_Report, load_json(stream.read(), name), name)
    except InputError as error:
        raise InputError(f"{error.problems[0]} {_HOW}") from None
    claim_set = _version_scored(report, benchmark, name)
    scored = _in_run_order(report, books, name)
    claims = claim_set.claims
    if problems := [
        Problem(cause, name, f"{book.file[:200]}, {code[:200]}")
        for book in scored
        for code, cause in _faults(book, claims)
    ]:
        raise InputError(summarised(problems))
    most = min(MOST_QUOTES, _MOST_CHARACTERS_SEARCHED // max(1, *(len(b.text) for b in books)))
    if sum(map(_quote_count, scored)) > most:
        cause = f"With these books, the votes can have {most:,} quotes."
        raise InputError(f"{cause} Use fewer books in one experiment.", file=name)
    votes = []
    for book, own in zip(books, scored, strict=True):
        vote = votes_on(book.text)
        votes.append([[vote(v.verdict, v.reply) for v in own.votes[c.code]] for c in claims])
    settings = {key[:60]: str(value)[:300] for key, value in report.judge_settings.items() if value}
    if "temperature" in report.judge_settings:  # 0 is not the same as the provider's default
        settings["temperature"] = str(report.judge_settings["temperature"])[:300]
    judge = {"name": report.judge, "settings": settings, "is_preview": report.is_preview}
    return result_of(claim_set, votes, reported_judge=judge)


def _quote_count(book: _Book) -> int:
    replies = (vote.reply for cast in book.votes.values() for vote in cast if vote.reply)
    return sum(len(each.quotes) for reply in replies for each in (*reply.points, *reply.forbidden))


def _version_scored(report: _Report, benchmark: Benchmark, name: str) -> ClaimSet:
    """By each claim's digest, since a team's own copy may have another name and version number."""
    differing: list[str] = []
    for claim_set in benchmark.claim_sets.exclude(released_at=None).order_by("-version"):
        digests = {claim.code: claim.digest for claim in claim_set.claims}
        if digests == report.claims:
            return claim_set
        differing = differing or sorted(
            {c[:60] for c, _ in digests.items() ^ report.claims.items()}
        )
    raise InputError(
        f"These votes are on other claims than those of {benchmark.name}; see {listed(differing)}. "
        "Import the current claims, and score the books again.",
        file=name,
    )


def _in_run_order(report: _Report, books: Sequence[ExperimentBook], name: str) -> list[_Book]:
    by_hash, own = {book.sha256: book for book in report.books}, {book.sha256 for book in books}
    causes = []
    if unscored := [book.file_name for book in books if book.sha256 not in by_hash]:
        causes.append(f"It has no book with the same hash as {listed(unscored)}.")
    if others := [book.file[:200] for book in report.books if book.sha256 not in own]:
        causes.append(f"It has books that are not in this experiment: {listed(others)}.")
    if len(by_hash) < len(report.books):
        causes.append("It has the same book twice.")
    if causes:
        how = "Score exactly this experiment's books. After the upload, its page has their files."
        raise InputError(" ".join([*causes, how]), file=name)
    return [by_hash[book.sha256] for book in books]


def _faults(book: _Book, claims: list[Claim]) -> Iterator[tuple[str, str]]:
    for claim in claims:
        cast = book.votes.get(claim.code)
        if not cast:
            yield claim.code, "This claim has no votes."
        elif len(cast) > MOST_PASSES:
            yield claim.code, f"A claim can have {MOST_PASSES} votes, and this has {len(cast):,}."
        elif book.verdicts.get(claim.code) != majority(vote.verdict for vote in cast):
            yield claim.code, "The verdict is not the majority of the votes."
        elif not all(answers_each_point(v.reply, claim.spec) for v in cast if v.reply):
            yield claim.code, "A reply does not have one finding for each of the claim's points."
