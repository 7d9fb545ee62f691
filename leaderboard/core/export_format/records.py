"""Judge records: every vote of one judge on a few books, as `books.<book>.<pass>.verdicts`."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import BaseModel, Field

from judging.core.early_stop import StopRule
from judging.core.errors import InputError, Problem, collecting
from judging.core.formats.jsonfile import dump_json, load_json
from judging.core.humanize import listed
from judging.core.replies import Reply
from judging.core.verdicts import Outcome, majority
from leaderboard.core.export_format.shapes import parse_shape
from leaderboard.core.export_format.voting import Voting, why_broken

MAX_JUDGE_NAME = 100
CONTINUED_BY = "continued_by"
# The keys of a record's `judge` that describe one judging run, not the judge.
OCCASIONAL = ("verified_at", "note", CONTINUED_BY)
_PROTOCOL = "A verdict is the most frequent vote; a tie goes to the later of " + ", ".join(Outcome)
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}
_PASS = re.compile(r"(?:pass[ _-]?)?(\d{1,2})", re.IGNORECASE)
_PINNED = ("prompt_sha256", "protocol_sha256", "effort")


@dataclass(frozen=True)
class RecordedJudge:
    name: str
    model: str = ""
    # The rest of the record's `judge` object, such as `prompt_sha256` and `effort`.
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def stop_rule(self) -> StopRule | None:
        return Voting.model_validate(self.details).rule

    def could_be(self, other: "RecordedJudge") -> bool:
        """Whether the two judges agree on every setting that both records give."""
        if self.stop_rule != other.stop_rule:
            return False
        pairs = [(self.details.get(key), other.details.get(key)) for key in _PINNED]
        if self.model != self.name and other.model != other.name:
            pairs.append((self.model, other.model))
        return all(ours == theirs for ours, theirs in pairs if ours and theirs)


@dataclass(frozen=True)
class RecordedPass:
    """One vote for each claim of one book, by claim id. Only exports have `replies`."""

    votes: dict[str, Outcome]
    replies: dict[str, Reply] = field(default_factory=dict)
    claim_recall: float | None = None
    # The model that cast each vote, where it is known.
    models: dict[str, str] = field(default_factory=dict)
    # Of graded tasks: each score as a share of its maximum, and the harness's reason for a failure.
    # A task without a score counts as 1 if its vote is `correct`, and otherwise as 0.
    scores: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class JudgeRecord:
    judge: RecordedJudge
    # By the book's name or label, then by vote number, from 1.
    books: dict[str, dict[int, RecordedPass]]
    # Cells, as (book, claim id), where the judge gave up: they have no verdict.
    unanswered: frozenset[tuple[str, str]] = frozenset()
    # Cells whose votes were cast before the claim's evidence changed: not judged again.
    carried_over: frozenset[tuple[str, str]] = frozenset()

    def votes(self, book: str, code: str) -> list[Outcome]:
        return [each.votes[code] for each in self.books[book].values() if code in each.votes]

    def replies(self, book: str, code: str) -> list[dict[str, Any]]:
        passes = self.books[book].values()
        return [each.replies[code].model_dump() for each in passes if code in each.replies]

    def score(self, book: str, code: str) -> float | None:
        passes = self.books[book].values()
        return next((each.scores[code] for each in passes if code in each.scores), None)

    def verdict(self, book: str, code: str) -> Outcome | None:
        votes = self.votes(book, code)
        if not votes or (book, code) in self.unanswered:
            return None
        return votes[0] if votes.count(votes[0]) * 2 > len(votes) else majority(votes)


class _MarkedCells(BaseModel):
    unanswered: list[tuple[str, str]] = []
    carried_over: list[tuple[str, str]] = []


class _AboutVotes(BaseModel):
    models: dict[str, Annotated[str, Field(max_length=300)]] = {}
    task_scores: dict[str, Annotated[float, Field(ge=0, le=1, strict=True)]] = {}
    failure_reasons: dict[str, str] = {}


def read_record(data: bytes, name: str, codes: Collection[str]) -> JudgeRecord:
    """Read a record of votes on the claims with these ids. An InputError lists all its errors.

    Every cell needs the same number of votes, unless the record has `"uneven_passes": true`, as
    when a judge stopped each cell once it was decided. A cell may then have no vote at all.
    """
    document = load_json(data, name)
    books = document.get("books") if isinstance(document, dict) else None
    if not isinstance(books, dict) or not books:
        cause = "A judge record needs a 'books' object: books.<book>.<pass>.verdicts.<claim id>."
        raise InputError(cause, file=name)
    reader = _RecordReader(name, set(codes), even=document.get("uneven_passes") is not True)
    marked = parse_shape(_MarkedCells, document, name)
    record = JudgeRecord(
        reader.judge(document),
        {book: reader.book(book, passes) for book, passes in books.items()},
        frozenset(marked.unanswered),
        frozenset(marked.carried_over),
    )
    for book, code in sorted(record.carried_over):
        if book not in record.books or code not in reader.codes:
            reader.note("The record has no such cell.", f"carried_over, {book}, claim {code}")
    counts = {book: len(passes) for book, passes in record.books.items()}
    if reader.even and not reader.problems and len(set(counts.values())) > 1:
        listed = ", ".join(f"{book} has {count}" for book, count in counts.items())
        reader.note(f"Every book needs the same number of votes for each claim, but {listed}.")
    if not reader.problems and (rule := record.judge.stop_rule):
        reader.check_stops(record, rule)
    if reader.problems:
        raise InputError(reader.problems)
    return record


def write_record(record: JudgeRecord, claims: int) -> bytes:
    passes = [each for book in record.books.values() for each in book.values()]
    counts = {len(book) for book in record.books.values()}
    even = len(counts) == 1 and passes and all(len(each.votes) == claims for each in passes)
    return dump_json(
        {
            "protocol": _PROTOCOL,
            "judge_model": record.judge.model or record.judge.name,
            "judge": {**record.judge.details, "name": record.judge.name},
            **({} if even else {"uneven_passes": True}),
            **({"unanswered": sorted(record.unanswered)} if record.unanswered else {}),
            **({"carried_over": sorted(record.carried_over)} if record.carried_over else {}),
            "books": {
                book: {f"pass{n}": _pass_document(each, claims) for n, each in sorted(by.items())}
                for book, by in record.books.items()
            },
        }
    )


def pass_recall(recorded: RecordedPass, claims: int) -> float:
    """The recall by one vote alone, rounded to four decimals like a record's `claim_recall`."""
    return round(list(recorded.votes.values()).count(Outcome.CORRECT) / claims, 4)


def name_claims(codes: Iterable[str]) -> str:
    """A place in a file, such as "claims A-1, A-2 and 40 more"."""
    ordered = sorted(codes)
    return f"claim{'s' * (len(ordered) > 1)} {listed(ordered)}"


def _pass_document(recorded: RecordedPass, claims: int) -> dict[str, object]:
    document: dict[str, object] = {}
    if len(recorded.votes) == claims:
        document["claim_recall"] = pass_recall(recorded, claims)
    document["verdicts"] = recorded.votes
    if recorded.models:
        document["models"] = recorded.models
    if recorded.scores:
        document["task_scores"] = recorded.scores
    if recorded.reasons:
        document["failure_reasons"] = recorded.reasons
    if recorded.replies:
        document["replies"] = {
            code: reply.model_dump(mode="json") for code, reply in recorded.replies.items()
        }
    return document


class _RecordReader:
    def __init__(self, name: str, codes: set[str], *, even: bool) -> None:
        self.name = name
        self.codes = codes
        self.even = even
        self.problems: list[Problem] = []

    def note(self, cause: str, place: str = "") -> None:
        self.problems.append(Problem(cause, self.name, place))

    def judge(self, document: dict[str, Any]) -> RecordedJudge:
        given = document.get("judge") or {}
        details = dict(given) if isinstance(given, dict) else {"name": given}
        model = document.get("judge_model") or ""
        name = details.pop("name", None) or model
        if not (isinstance(name, str) and isinstance(model, str) and name.strip()):
            self.note(
                "This record does not name its judge. Give judge.name or judge_model as text."
            )
            return RecordedJudge("")
        if len(name) > MAX_JUDGE_NAME or not name.isprintable():
            self.note(f"A judge's name must be one line of at most {MAX_JUDGE_NAME} characters.")
        with collecting(self.problems):
            parse_shape(Voting, details, self.name, "judge")
        return RecordedJudge(name.strip(), model, details)

    def check_stops(self, record: JudgeRecord, rule: StopRule) -> None:
        for book, passes in record.books.items():
            for code in sorted(self.codes):
                votes = {n: each.votes[code] for n, each in passes.items() if code in each.votes}
                if record.verdict(book, code) and (cause := why_broken(rule, votes)):
                    self.note(cause, f"{book}, claim {code}")

    def book(self, book: str, passes: object) -> dict[int, RecordedPass]:
        if not isinstance(passes, dict) or (self.even and not passes):
            self.note("Put this book's votes under the keys pass1, pass2 and so on.", book)
            return {}
        found: dict[int, RecordedPass] = {}
        for key, content in passes.items():
            match = _PASS.fullmatch(key)
            if not match or int(match[1]) in found:
                self.note("Use the keys pass1, pass2 and so on, once each.", f"{book}, {key}")
            else:
                found[int(match[1])] = self.one_pass(content, f"{book}, {key}")
        shift = int(0 in found)
        return {number + shift: found[number] for number in sorted(found)}

    def one_pass(self, content: Any, place: str) -> RecordedPass:
        given = content.get("verdicts") if isinstance(content, dict) else None
        if not isinstance(given, dict):
            self.note("This key needs a 'verdicts' object that maps claim ids to votes.", place)
            return RecordedPass({})
        if unknown := given.keys() - self.codes:
            cause = "The claim files have no such claim. Was this judged against other claims?"
            self.note(cause, f"{place}, {name_claims(unknown)}")
        if self.even and (absent := self.codes - given.keys()):
            cause = "The vote is missing. Each 'verdicts' object must list every claim."
            self.note(cause, f"{place}, {name_claims(absent)}")
        votes = {}
        for code, vote in given.items():
            if outcome := isinstance(vote, str) and _OUTCOMES.get(vote.strip().lower()):
                votes[code] = outcome
            else:
                cause = f"{str(vote)[:40]!r} is not a vote. Use one of {', '.join(Outcome)}."
                self.note(cause, f"{place}, claim {code}")
        recall = content.get("claim_recall")
        if not isinstance(recall, int | float | None):
            self.note("claim_recall must be a number.", place)
        replies = self.replies(content.get("replies") or {}, votes, place)
        about = parse_shape(_AboutVotes, content, self.name, place)
        scores, reasons = about.task_scores, about.failure_reasons
        if stray := (scores.keys() | reasons.keys()) - given.keys():
            cause = "There is a score or a failure reason here, but no vote. Add it to 'verdicts'."
            self.note(cause, f"{place}, {name_claims(stray)}")
        return RecordedPass(votes, replies, recall, about.models, scores, reasons)

    def replies(self, given: object, votes: dict[str, Outcome], place: str) -> dict[str, Reply]:
        if not isinstance(given, dict):
            self.note("replies must map claim ids to the judge's replies.", place)
            return {}
        replies = {}
        for code in given.keys() & votes.keys():
            with collecting(self.problems):
                replies[code] = parse_shape(Reply, given[code], self.name, f"{place}, claim {code}")
        return replies
