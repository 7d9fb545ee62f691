"""Storing a judge record's votes and rulings on an entry's books."""

from collections import defaultdict
from datetime import UTC, datetime, time

from django.db.models import Exists, F
from django.utils import timezone

from judging import leases
from judging.core.errors import InputError
from judging.core.quotes import QuoteFinder
from judging.core.replies import is_at_odds, lacks_quote, locate_quotes
from judging.models import PENDING, Book, Claim, ClaimSet, Judge, Ruling, Verdict, Vote
from leaderboard.core.export_format.additions import RecordedRuling
from leaderboard.core.export_format.entries import Judging
from leaderboard.core.export_format.records import name_claims
from leaderboard.importing.inserting import insert_rows
from leaderboard.models import Board, Entry, Score

_ABOUT_VOTE = ("model", "score", "failure_reason")


class VotesDiffer(InputError):
    """A record's votes are not those that are stored already."""


def store_results(entry: Entry, board: Board, judging: Judging) -> bool:
    """Store what is new in a record, and return whether anything was. The caller rescores.

    Votes and rulings that are already here must be the same.
    """
    added = False
    for run, book in enumerate(entry.books):
        cells = _BookCells(board, book, judging, run)
        added |= cells.store_votes()
        added |= cells.store_rulings()
    return added


def were_cast_here(entry: Entry, claim_set: ClaimSet, judging: Judging) -> bool:
    """Whether a judge that runs here cast just these votes, as after `export_board --into`."""
    record = judging.results.record
    judge = Judge.objects.filter(name=record.judge.name).exclude(kind=Judge.Kind.IMPORTED).first()
    if judge is None or not entry.scores.filter(board__judge=judge).exists():
        return False
    board = Board(claim_set=claim_set, judge=judge)
    books = (_BookCells(board, book, judging, run) for run, book in enumerate(entry.books))
    return all(cells.are_all_stored() and not cells.changed_votes() for cells in books)


class _BookCells:
    def __init__(self, board: Board, book: Book, judging: Judging, run: int) -> None:
        self.board, self.book, self.judging, self.run = board, book, judging, run
        self.results = judging.results
        self.name, self.passes = list(self.results.record.books.items())[run]
        self.claims = board.claim_set.claims
        self.verdicts = Verdict.objects.filter(book=book, judge=board.judge)

    def votes(self, claim: Claim) -> dict[int, str]:
        code = claim.code
        return {n: each.votes[code].value for n, each in self.passes.items() if code in each.votes}

    def about_vote(self, number: int, code: str) -> tuple[str, float | None, str]:
        each = self.passes[number]
        return each.models.get(code, ""), each.scores.get(code), each.reasons.get(code, "")

    def refusal(
        self, cause: str, codes: list[str], kind: type[InputError] = InputError
    ) -> InputError:
        return kind(cause, file=self.judging.path, place=f"{self.name}, {name_claims(codes)}")

    def store_votes(self) -> bool:
        present = set(self.verdicts.values_list("claim_id", flat=True))
        # A record fills the empty cells that were queued for a judge that took over.
        empty = self.verdicts.filter(PENDING, votes=None)
        queued = set(empty.values_list("claim_id", flat=True)) if present else set()
        has_new_grades = False
        if present:
            self.require_same_votes()
            self.take_over_unscored()
            has_new_grades = self.fill_grades()
        new = {c: self.votes(c) for c in self.claims if c.pk in queued or c.pk not in present}
        if not new:
            return has_new_grades
        self.store_verdicts(new, queued)
        ids = dict(self.verdicts.values_list("claim_id", "pk"))
        bare = (
            (ids[claim.pk], number, value, *self.about_vote(number, claim.code))
            for claim, votes in new.items()
            for number, value in votes.items()
            if claim.code not in self.passes[number].replies
        )
        insert_rows(Vote, ("verdict_id", "pass_number", "value", *_ABOUT_VOTE), bare)
        self.store_replies({claim.code: ids[claim.pk] for claim in new})
        return True

    def fill_grades(self) -> bool:
        """Votes that were stored without their scores or reasons, as by 1.0.0, get them now."""
        if not any(each.scores or each.reasons for each in self.passes.values()):
            return False
        cast = Vote.objects.filter(verdict__in=self.verdicts.filter(claim__in=self.claims))
        filled = []
        for vote in cast.filter(score=None).annotate(code=F("verdict__claim__code")):
            if vote.pass_number in self.passes:
                _, score, reason = self.about_vote(vote.pass_number, vote.code)
                if score is not None or (reason and not vote.failure_reason):
                    vote.score, vote.failure_reason = score, vote.failure_reason or reason
                    filled.append(vote)
        return Vote.objects.bulk_update(filled, ["score", "failure_reason"], batch_size=200) > 0

    def take_over_unscored(self) -> None:
        """Cells of judging that stopped half way become the record's, which has the same votes."""
        judged = self.verdicts.filter(claim__in=self.claims, job__continues__isnull=False)
        scores = Score.objects.filter(entry__runs__book=self.book, board__judge=self.board.judge)
        judged.exclude(value="").filter(~Exists(scores.exclude(continued=""))).update(job=None)

    def store_verdicts(self, new: dict[Claim, dict[int, str]], queued: set[int]) -> None:
        names, rows = ("claim_id", "value", "is_unanswered", "is_split", "is_carried"), []
        for claim, votes in new.items():
            value = self.results.judged[claim.code][self.run]
            is_split = len(set(votes.values())) > 1
            is_carried = (self.name, claim.code) in self.results.record.carried_over
            rows.append((claim.pk, value.value if value else "", not value, is_split, is_carried))
        day = self.judging.judged_on
        decided_at = datetime.combine(day, time(), UTC) if day else timezone.now()
        alike = defaultdict(list)
        for row in rows:
            if row[0] in queued:
                alike[row[1:]].append(row[0])
        for values, claim_ids in alike.items():
            fields = dict(zip(names[1:], values, strict=True)) | leases.RELEASED
            cells = self.verdicts.filter(claim__in=claim_ids)
            cells.update(job=None, decided_at=decided_at, **fields)
        insert_rows(
            Verdict,
            names,
            (row for row in rows if row[0] not in queued),
            book_id=self.book.pk,
            judge_id=self.board.judge_id,
            decided_at=decided_at,
        )

    def store_replies(self, verdict_ids: dict[str, int]) -> None:
        """Store the votes that have replies, and mark them for review like votes cast here."""
        replies = [
            (verdict_ids[code], number, recorded.votes[code], reply, self.about_vote(number, code))
            for number, recorded in self.passes.items()
            for code, reply in recorded.replies.items()
            if code in verdict_ids
        ]
        if not replies:
            return
        finder = QuoteFinder(self.book.text)
        votes, unquoted, at_odds = [], set(), set()
        for verdict_id, number, value, reply, about in replies:
            vote = Vote(verdict_id=verdict_id, pass_number=number, value=value)
            vote.model, vote.score, vote.failure_reason = about
            vote.reply, vote.passages = reply.model_dump(mode="json"), locate_quotes(reply, finder)
            votes.append(vote)
            if self.book.is_stored and lacks_quote(reply, vote.passages):
                unquoted.add(verdict_id)
            if is_at_odds(reply):
                at_odds.add(verdict_id)
        Vote.objects.bulk_create(votes)
        Verdict.objects.filter(pk__in=unquoted).update(lacks_quote=True)
        Verdict.objects.filter(pk__in=at_odds).update(is_at_odds=True)

    def are_all_stored(self) -> bool:
        return self.verdicts.filter(claim__in=self.claims).count() == len(self.claims)

    def changed_votes(self) -> list[str]:
        stored: dict[int, dict[int, str]] = defaultdict(dict)
        scores: dict[int, float] = {}
        cast = Vote.objects.filter(verdict__in=self.verdicts.filter(is_unanswered=False))
        rows = cast.values_list("verdict__claim", "pass_number", "value", "score")
        for claim_id, number, value, score in rows:
            stored[claim_id][number] = value
            if score is not None:
                scores.setdefault(claim_id, score)

        def differs(claim: Claim) -> bool:
            score = self.results.record.score(self.name, claim.code)
            is_rescored = score is not None and scores.get(claim.pk, score) != score
            return is_rescored or stored[claim.pk] != self.votes(claim)

        return [claim.code for claim in self.claims if claim.pk in stored and differs(claim)]

    def require_same_votes(self) -> None:
        changed = self.changed_votes()
        if not changed:
            return
        remedy = "If it was judged again, give the record a judge.name of its own."
        if self.board.claim_set.benchmark.kind == "tasks":
            remedy = "To add a run, give the earlier runs as well, in the same order."
        cause = f"Different results from {self.board.judge} are already stored and cannot change."
        raise self.refusal(f"{cause} {remedy}", changed, VotesDiffer)

    def store_rulings(self) -> bool:
        by_claim: dict[str, list[RecordedRuling]] = defaultdict(list)
        for ruling in self.results.rulings:
            if ruling.book == self.name:
                by_claim[ruling.claim].append(ruling)
        added = sum(self.rule(c, by_claim[c.code]) for c in self.claims if c.code in by_claim)
        return added > 0

    def rule(self, claim: Claim, rulings: list[RecordedRuling]) -> int:
        """Add the rulings that the cell does not have yet, and return how many."""
        verdict = self.verdicts.get(claim=claim)
        stored = list(verdict.rulings.values_list("value", "created_at"))
        if any(ours != (new.verdict, new.at) for ours, new in zip(stored, rulings, strict=False)):
            cause = "This site has a different ruling on this cell. Decide it in the review pages."
            raise self.refusal(cause, [claim.code])
        new = rulings[len(stored) :]
        for sequence, ruling in enumerate(new, len(stored) + 1):
            Ruling.objects.create(
                verdict=verdict,
                sequence=sequence,
                value=ruling.verdict,
                reason=ruling.reason,
                after_unsealing=ruling.after_unsealing,
                on_own_books=ruling.on_own_books,
                created_at=ruling.at,
            )
            verdict.ruled_value = ruling.verdict
        verdict.save(update_fields=["ruled_value"])
        return len(new)
