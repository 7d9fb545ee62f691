"""Comparing facts with a benchmark's ledger, and making the lines that it lacks."""

from collections import Counter
from collections.abc import Iterable
from uuid import UUID

from django.utils import timezone

from judging.models import Benchmark, ClaimSet
from leaderboard.core.ledger import kinds
from leaderboard.core.ledger.lines import Line, mark_of, next_line
from leaderboard.ledger import facts
from leaderboard.ledger.facts import EntryFacts, Fact, Results
from leaderboard.models import Board, Entry, LedgerLine, Registration

_STATES = (kinds.Published, kinds.Rejected, kinds.Withdrawn, kinds.Reinstated)
_AT_ONCE = 500


class Recorder:
    """New lines stay in `new` until `save`, which needs the benchmark's lock."""

    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark, self.new = benchmark, list[LedgerLine]()
        row = benchmark.ledger_lines.last()
        self.last = row.as_line(is_open=False) if row else None
        self._known: dict[UUID | None, list[Line]] = {}

    def save(self) -> None:
        LedgerLine.objects.bulk_create(self.new, batch_size=_AT_ONCE)

    def add(self, fact: Fact, nonce: str = "") -> None:
        said = fact.content
        entry_id = UUID(said.entry) if isinstance(said, kinds.OfEntry) else None
        self.last = next_line(self.last, timezone.now(), said, texts=fact.texts, nonce=nonce)
        self.lines(entry_id).append(self.last)
        own = {"entry_id": entry_id, "is_private": fact.is_private}
        self.new.append(LedgerLine.of(self.last, benchmark=self.benchmark, **own))

    def lines(self, entry_id: UUID | None) -> list[Line]:
        """One entry's lines or, for None, those about the whole benchmark."""
        if entry_id not in self._known:
            self.load([entry_id])
        return self._known[entry_id]

    def load(self, entry_ids: Iterable[UUID | None]) -> None:
        """Read many entries' lines in a few queries."""
        wanted = [each for each in entry_ids if each not in self._known]
        self._known |= {each: [] for each in wanted}
        # Without the benchmark and an order, the database uses the index of entries.
        rows = LedgerLine.objects.order_by()
        found = list(rows.filter(benchmark=self.benchmark, entry_id=None)) if None in wanted else []
        for start in range(0, len(wanted), _AT_ONCE):
            found += rows.filter(entry_id__in=wanted[start : start + _AT_ONCE])
        for row in sorted(found, key=lambda row: row.number):
            if row.benchmark_id == self.benchmark.pk:
                self._known[row.entry_id].append(row.as_line(is_open=True))

    def last_of(self, entry_id: UUID | None, *of: type[kinds.Content]) -> Line | None:
        names = {kind.kind for kind in of}
        return next((line for line in reversed(self.lines(entry_id)) if line.kind in names), None)

    def start(self, *, from_present_state: bool) -> None:
        self.add(Fact(kinds.Started(from_present_state=from_present_state)))
        if from_present_state:
            self.present_state()

    def present_state(self) -> None:
        benchmark = self.benchmark
        for claim_set in benchmark.claim_sets.exclude(released_at=None).order_by("version"):
            self.release(claim_set)
        self.judges()
        for registration in benchmark.registrations.order_by("created_at"):
            self.registration(registration)
        for entry in benchmark.entries.order_by("created_at", "slug"):
            boards = facts.scored_boards(entry)
            self.entry(facts.of_entry(entry, boards))
            self.state(entry)
            self.names(entry)
            self.detach_all_but(entry, boards)

    def release(self, claim_set: ClaimSet) -> None:
        self._add_once(
            None, Fact(kinds.Released(version=claim_set.version, digest=claim_set.digest))
        )

    def judges(self) -> None:
        said = (line.content for line in self.lines(None))
        latest = {(j.judge, j.continues): j for j in said if isinstance(j, kinds.JudgeNamed)}
        for judge in dict.fromkeys(facts.judges(self.benchmark)):
            if latest.get((judge.judge, judge.continues)) != judge:
                self.add(Fact(judge))

    def registration(self, registration: Registration) -> None:
        for fact in facts.of_registration(registration):
            self._add_once(registration.pk, fact)

    def _add_once(self, entry_id: UUID | None, fact: Fact) -> None:
        if all(line.content != fact.content for line in self.lines(entry_id)):
            self.add(fact)

    def introduce(self, entry: Entry) -> None:
        """Record an entry that has no upload line yet. Any other is left as it is."""
        if not self.last_of(entry.pk, kinds.Uploaded):
            self.entry(facts.of_entry(entry, facts.scored_boards(entry)))

    def entry(self, now: EntryFacts) -> None:
        """All of a new entry. Of a known one, what an import can change."""
        entry = now.entry
        uploaded = self.last_of(entry.pk, kinds.Uploaded)
        for fact in now.registration:
            self._add_once(entry.pk, fact)
        if not uploaded or uploaded.content != now.upload:
            self.add(Fact(now.upload))
        for results in now.results:
            self.results(entry, results)
        if not uploaded:
            if entry.published_at:
                self.add(facts.publication(entry))
            self.state(entry)
        self._add_beyond(self.lines(entry.pk), now.takedowns)

    def state(self, entry: Entry) -> None:
        last, now = self.last_of(entry.pk, *_STATES), facts.state(entry)
        if now.content.kind != (last.kind if last else kinds.Reinstated.kind):
            self.add(now)

    def names(self, entry: Entry) -> None:
        named = [x for x in self.lines(entry.pk) if x.opening and "slug" in x.opening.texts]
        if named and not has_texts(named[-1], facts.names(entry)):
            self.correction(entry)

    def correction(self, entry: Entry, *, is_public: bool = True) -> None:
        said, is_public = (
            kinds.Corrected(entry=str(entry.pk)),
            is_public and bool(entry.published_at),
        )
        self.add(Fact(said, facts.names(entry) if is_public else None, is_private=not is_public))

    def counting(self, entry: Entry, version: int, judge: int) -> list[Line]:
        """The entry's lines on a board, since its votes were last removed from it."""
        mark, found = mark_of(entry.nonce, str(entry.pk), version, judge), list[Line]()
        for line in self.lines(entry.pk):
            if line.mark == mark:
                found = [] if line.kind == kinds.Detached.kind else [*found, line]
        return found

    def score(self, entry: Entry, board: Board) -> None:
        """Votes are read only once here, so a vote that is altered later never gets a line."""
        cells = facts.Cells(entry, board)
        if not (counting := self.counting(entry, cells.version, cells.judge)):
            self.add(Fact(cells.judged()), entry.nonce)
        self._add_beyond(counting, cells.rulings(), entry.nonce)

    def results(self, entry: Entry, now: Results) -> None:
        """Other votes than before replace those, after a line that says so."""
        version, judge = now.judged.version, now.judged.judge
        said = (line.content for line in reversed(self.counting(entry, version, judge)))
        before = next((each for each in said if isinstance(each, kinds.Judged)), None)
        if before != now.judged:
            if before and before != now.judged.model_copy(update={"scores": ""}):
                self._detach(entry, version, judge)
            self.add(Fact(now.judged), entry.nonce)
        self._add_beyond(self.counting(entry, version, judge), now.rulings, entry.nonce)

    def _add_beyond(self, lines: list[Line], found: list[Fact], nonce: str = "") -> None:
        """Compared by their count, so that an altered ruling does not pass as a new one."""
        recorded = Counter(_place(line.content) for line in (lines if found else ()))
        for fact in found:
            recorded[_place(fact.content)] -= 1
            if recorded[_place(fact.content)] < 0:
                self.add(fact, nonce)

    def detach_all_but(self, entry: Entry, boards: list[Board], judge: int | None = None) -> None:
        """The entry has left its other boards or, with `judge`, its other boards of that judge."""
        said = (line.content for line in self.lines(entry.pk))
        earlier = {(each.version, each.judge) for each in said if isinstance(each, kinds.Judged)}
        for place in sorted(earlier - {(b.claim_set.version, b.judge_id) for b in boards}):
            if judge in (None, place[1]) and self.counting(entry, *place):
                self._detach(entry, *place)

    def _detach(self, entry: Entry, version: int, judge: int) -> None:
        self.add(
            Fact(kinds.Detached(entry=str(entry.pk), version=version, judge=judge)), entry.nonce
        )


def _place(said: kinds.Content | None) -> tuple[object, ...]:
    """What a ruling or a takedown is about."""
    return type(said), getattr(said, "run", None), getattr(said, "claim", None)


def has_texts(line: Line, texts: dict[str, str]) -> bool:
    """Also true if its texts are erased, since they can no longer be compared."""
    opening = line.opening
    assert opening
    return not opening.text_salt or all(opening.has_text(*each) for each in texts.items())
