"""What the database says now, as the contents of ledger lines."""

from dataclasses import dataclass
from typing import Any

from judging.core.verdicts import Outcome
from judging.models import Benchmark, Book, Judge, Ruling, Verdict, Vote
from leaderboard.core.ledger import kinds
from leaderboard.models import Attachment, Board, Entry, Registration, Score


@dataclass(frozen=True)
class Fact:
    content: kinds.Content
    texts: dict[str, str] | None = None
    is_private: bool = False


def judges(benchmark: Benchmark) -> list[kinds.JudgeNamed]:
    """Those of its released boards, and those that took over from one."""
    boards = Board.objects.filter(claim_set__benchmark=benchmark)
    own = Judge.objects.filter(pk__in=boards.exclude(claim_set__released_at=None).values("judge"))
    takeovers = benchmark.takeovers.accepted().select_related("judge").order_by("pk")
    return [
        *(_judge(judge, None) for judge in own.defer("prompt").order_by("pk")),
        *(_judge(each.judge, each.imported_id) for each in takeovers),
    ]


def _judge(judge: Judge, continues: int | None) -> kinds.JudgeNamed:
    recorded = judge.settings if judge.is_imported else {}
    protocol = judge.settings.get("protocol_digest") or recorded.get("protocol_sha256")
    return kinds.JudgeNamed(
        judge=judge.pk,
        name=judge.name,
        model=judge.model,
        is_imported=judge.is_imported,
        prompt_sha256=judge.prompt_digest or str(recorded.get("prompt_sha256") or ""),
        protocol_sha256=str(protocol or ""),
        continues=continues,
    )


def of_registration(registration: Registration) -> list[Fact]:
    entry = str(registration.pk)
    facts = [Fact(kinds.Registered(entry=entry, **registration.recorded().committed()))]
    if registration.abandoned_at:
        facts.append(Fact(kinds.Abandoned(entry=entry), is_private=True))
    return facts


def upload(entry: Entry) -> kinds.Uploaded:
    books = list(entry.runs.values_list("book__label", "book__sha256"))
    return kinds.Uploaded(
        entry=str(entry.pk),
        labels=[label for label, _ in books],
        books=[sha256 for _, sha256 in books],
        is_imported=entry.is_imported,
        is_self_reported=entry.is_self_reported,
    )


def names(entry: Entry) -> dict[str, str]:
    return {} if entry.deleted_at else {key: getattr(entry, key) for key in (*kinds.NAMES, "slug")}


def publication(entry: Entry) -> Fact:
    said = kinds.Published(
        entry=str(entry.pk),
        nonce=entry.nonce,
        is_registered=entry.registration_id is not None,
        other_registrations=entry.other_registrations,
    )
    return Fact(said, names(entry))


def state(entry: Entry) -> Fact:
    """The line that puts an entry in its present state, after it has been in another."""
    if entry.is_published:
        return publication(entry)
    said: kinds.Content = kinds.Reinstated(entry=str(entry.pk))
    if entry.state == Entry.State.REJECTED:
        said = kinds.Rejected(entry=str(entry.pk))
    elif entry.state == Entry.State.WITHDRAWN:
        said = kinds.Withdrawn(entry=str(entry.pk), by="team" if entry.team_id else "maintainers")
    return Fact(said, is_private=entry.published_at is None)


def takedown(entry: Entry, file: Book | Attachment) -> Fact:
    if isinstance(file, Book):
        return Fact(kinds.TakenDown(entry=str(entry.pk), run=file.run.number))
    is_private = file.kind != Attachment.Kind.PROMPT
    return Fact(kinds.TakenDown(entry=str(entry.pk)), is_private=is_private)


def takedowns(entry: Entry) -> list[Fact]:
    books = Book.objects.filter(run__entry=entry, taken_down_at__isnull=False).order_by("pk")
    attachments = entry.attachments.exclude(taken_down_at=None)
    files: list[Book | Attachment] = [*books, *attachments]
    found = [takedown(entry, file) for file in files]
    if entry.registration and entry.registration.erased_at:
        found.append(Fact(kinds.TakenDown(entry=str(entry.pk))))
    return found


def scored_boards(entry: Entry, **filters: Any) -> list[Board]:
    """Of released versions only: a draft is secret, and may be discarded."""
    scores = entry.scores.filter(basis=Score.Basis.REVIEWED)
    boards = Board.objects.filter(pk__in=scores.values("board"), **filters)
    released = boards.exclude(claim_set__released_at=None).select_related("claim_set")
    return list(released.defer("claim_set__estate").order_by("pk"))


class Cells:
    """One entry's cells on one board."""

    def __init__(self, entry: Entry, board: Board) -> None:
        self.entry, self._is_deleted = str(entry.pk), entry.deleted_at is not None
        self.version, self.judge = board.claim_set.version, board.judge_id
        runs = dict(entry.runs.values_list("book", "number"))
        codes = dict(board.claim_set.listed_claims.values_list("claim", "claim__code"))
        # Filtering by book alone keeps the query on its index.
        rows = Verdict.objects.filter(book__in=runs).values_list(
            "pk", "judge", "book", "claim", "value", "ruled_value"
        )
        self._places: dict[int, tuple[int, str]] = {}
        self._unanswered, self._ruled = [], []
        for pk, judge, book, claim, value, ruled in rows:
            if judge == self.judge and claim in codes:
                self._places[pk] = runs[book], codes[claim]
                if not value:
                    self._unanswered.append(self._places[pk])
                if ruled:
                    self._ruled.append(pk)

    def judged(self) -> kinds.Judged:
        cast = Vote.objects.filter(verdict__in=self._places).order_by()
        rows = cast.values_list("verdict", "pass_number", "value", "score")
        votes = ((*self._places[pk], number, value, score) for pk, number, value, score in rows)
        return kinds.Judged.of(self.entry, self.version, self.judge, votes, self._unanswered)

    def rulings(self) -> list[Fact]:
        return [
            Fact(
                kinds.Ruled(
                    entry=self.entry,
                    version=self.version,
                    judge=self.judge,
                    run=self._places[ruling.verdict_id][0],
                    claim=self._places[ruling.verdict_id][1],
                    verdict=Outcome(ruling.value),
                    at=ruling.created_at,
                    after_unsealing=ruling.after_unsealing,
                    on_own_books=ruling.on_own_books,
                ),
                None if self._is_deleted else {"reason": ruling.reason},
            )
            for ruling in Ruling.objects.filter(verdict__in=self._ruled).order_by("pk")
        ]


@dataclass(frozen=True)
class Results:
    judged: kinds.Judged
    rulings: list[Fact]


def results(entry: Entry, board: Board) -> Results:
    cells = Cells(entry, board)
    return Results(cells.judged(), cells.rulings())


@dataclass(frozen=True)
class EntryFacts:
    """Read ahead, since an import must hold the lock only briefly to append them."""

    entry: Entry
    registration: list[Fact]
    upload: kinds.Uploaded
    results: list[Results]
    takedowns: list[Fact]


def of_entry(entry: Entry, boards: list[Board]) -> EntryFacts:
    registered = of_registration(entry.registration) if entry.registration else []
    on_boards = [results(entry, board) for board in boards]
    return EntryFacts(entry, registered, upload(entry), on_boards, takedowns(entry))
