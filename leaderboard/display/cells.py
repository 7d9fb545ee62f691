"""Cells and books as one viewer may read them. Names are masked while a submission is blind."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from judging.core.errors import NotAllowed
from judging.core.masking.mask import MaskedText
from judging.core.quotes import QuoteFinder
from judging.core.redacting import redacted
from judging.models import FINAL_VALUE, Book, Claim, Judge, Ruling, StoredFile, Verdict, Vote
from judging.models.study import ImportedReply
from leaderboard.access import Viewer
from leaderboard.core.markdown.highlighting import Span, anchor, merged
from leaderboard.display.name_mask import mask_seen_by
from leaderboard.models import Board, Entry
from leaderboard.quota_use import readable_by

_LONGEST_QUOTE = 700
_OfVerdict = TypeVar("_OfVerdict", Vote, Ruling)


@dataclass(frozen=True)
class Quote:
    text: str
    # Its position in `Reader.text(book)`; None if the quote is not in the book.
    span: Span | None

    @property
    def anchor(self) -> str:
        return anchor(self.span) if self.span else ""


@dataclass(frozen=True)
class Point:
    """A rubric point: how many votes answered it, and how many found it in the book."""

    kind: str  # required, forbidden or trap
    text: str
    found: int
    answers: int
    quotes: list[Quote]

    @property
    def is_found(self) -> bool:
        return 2 * self.found > self.answers


@dataclass(frozen=True)
class Pass:
    number: int
    value: str
    justification: str
    evidence: str  # specific, weak or none; "" where the record does not say
    has_reply: bool = False


@dataclass(frozen=True)
class ShownRuling:
    value: str
    reason: str
    created_at: datetime
    after_unsealing: bool
    on_own_books: bool


@dataclass(frozen=True)
class Cell:
    id: int  # the verdict's
    claim: Claim
    judge: Judge
    label: str
    run: int
    value: str  # after rulings; "" while undecided
    judged_value: str
    is_unanswered: bool
    # Why the book's text is not shown; "" if it is shown.
    absence: str
    passes: list[Pass]
    points: list[Point]
    rulings: list[ShownRuling]
    is_carried: bool = False
    # Of a graded task, as the harness gave them.
    score: float | None = None
    failure_reason: str = ""

    @property
    def has_replies(self) -> bool:
        return any(each.has_reply for each in self.passes)

    @property
    def has_points(self) -> bool:
        return any(point.answers for point in self.points)

    @property
    def spans(self) -> list[Span]:
        return sorted({q.span for point in self.points for q in point.quotes if q.span})


class Reader:
    """One viewer reading one entry. Raises NotAllowed if they may not see its contents."""

    def __init__(self, viewer: Viewer, entry: Entry) -> None:
        sight = viewer.sight(entry)
        if not sight.contents:
            raise NotAllowed("You may not read this entry's books or verdicts.")
        self.mask = mask_seen_by(viewer, entry)
        self._viewer, self._entry = viewer, entry
        self._canary = entry.benchmark.canary
        self._is_blind = not sight.identity
        runs = entry.runs.select_related("book").defer("book__text")
        self._runs = {run.book_id: run for run in runs}
        self._texts: dict[int, MaskedText] = {}
        self._finders: dict[int, QuoteFinder] = {}

    def text(self, book: Book) -> str:
        """The text that a cell's `spans` refer to; "" for a book that may not be served."""
        return self._masked(book.pk).text

    def passage(self, book: Book, start: int, end: int) -> Quote:
        """A part of the book, given by its place in the text before masking."""
        span = self._masked(book.pk).span(start, end)
        return Quote(_shortened(self.text(book)[slice(*span)]), span)

    def absence(self, file: StoredFile) -> str:
        """Why a book or prompt cannot be read, or "". The message never mentions the canary."""
        if file.taken_down_at:
            return f"A maintainer took this file down: {self._screened(file.takedown_reason)}"
        if not file.is_stored:
            return "This file is not stored on this site."
        return "" if file.is_servable else "This file is withheld."

    def cells(self, board: Board) -> list[Cell]:
        """The entry's cells on a board, by claim and then by run."""
        verdicts = Verdict.objects.filter(judge=board.judge_id, claim__in=board.claim_set.claims)
        if self._entry.benchmark.has_books:
            return self.cells_among(verdicts)
        return sorted(self._trials(verdicts, board), key=_place)

    def _trials(self, verdicts: QuerySet[Verdict], board: Board) -> Iterator[Cell]:
        """Only results, scores and reasons, from one query: an entry may have 100,000 trials."""
        claims, screened = {c.pk: c for c in board.claim_set.claims}, cache(self._screened)
        found = self._readable(verdicts).values_list(
            "pk", "book", "claim", FINAL_VALUE, "value", "votes__score", "votes__failure_reason"
        )
        first_votes = {row[0]: row for row in found.order_by("-votes__pass_number")}
        for pk, book_id, claim_id, value, judged, score, reason in first_votes.values():
            run = self._runs[book_id]
            yield Cell(
                id=pk,
                claim=claims[claim_id],
                judge=board.judge,
                label=run.book.label,
                run=run.number,
                value=value,
                judged_value=judged,
                is_unanswered=not judged,
                absence="",
                passes=[],
                points=[],
                rulings=[],
                score=score,
                failure_reason=screened(reason or ""),
            )

    def _readable(self, verdicts: QuerySet[Verdict]) -> QuerySet[Verdict]:
        return readable_by(self._viewer, self._entry, verdicts.filter(book_id__in=self._runs))

    def cell(self, verdict: Verdict) -> Cell:
        if cells := self.cells_among(Verdict.objects.filter(pk=verdict.pk)):
            return cells[0]
        raise Http404("This cell has no verdict that you can read.")

    def cells_among(self, verdicts: QuerySet[Verdict]) -> list[Cell]:
        readable = self._readable(verdicts)
        own = list(readable)
        # Not `prefetch_related`, which is slow here and fails on SQLite from 1,000 claims on.
        claims = Claim.objects.in_bulk({verdict.claim_id for verdict in own})
        judges = Judge.objects.in_bulk({verdict.judge_id for verdict in own})
        votes = _by_verdict(Vote.objects.filter(verdict__in=readable).defer("raw_text"))
        rulings = _by_verdict(Ruling.objects.filter(verdict__in=readable))
        cells = []
        for verdict in own:
            verdict.claim, verdict.judge = claims[verdict.claim_id], judges[verdict.judge_id]
            cells.append(self._describe(verdict, votes[verdict.pk], rulings[verdict.pk]))
        return sorted(cells, key=_place)

    def imported(self, replies: list[ImportedReply], book: Book) -> tuple[list[Pass], list[Quote]]:
        """The reasoning and passages of one imported configuration on one cell."""
        if not (replies and book.is_servable):
            return [], []
        finder = self._finders.setdefault(book.pk, QuoteFinder(book.text))
        passages = []
        for quote in {quote: None for each in replies for quote in each.quotes}:
            start, end = finder.locate(quote) or (None, None)
            passages.append({"quote": quote, "start": start, "end": end})
        passes = [Pass(r.pass_number, r.value, self._screened(r.reasoning), "") for r in replies]
        return passes, self._quotes(passages, book)

    def _screened(self, words: str) -> str:
        """What a judge or a person wrote, without the canary and with names masked if blind."""
        return self.mask.apply(redacted(words, self._canary))

    def _masked(self, book_id: int) -> MaskedText:
        if book_id not in self._texts:
            book = self._runs[book_id].book
            self._texts[book_id] = self.mask.masked(book.text if book.is_servable else "")
        return self._texts[book_id]

    def _describe(self, verdict: Verdict, votes: list[Vote], rulings: list[Ruling]) -> Cell:
        run = self._runs[verdict.book_id]
        return Cell(
            id=verdict.pk,
            claim=verdict.claim,
            judge=verdict.judge,
            label=run.book.label,
            run=run.number,
            value=verdict.final_value,
            judged_value=verdict.value,
            is_unanswered=verdict.is_unanswered,
            is_carried=verdict.is_carried,
            score=votes[0].score if votes else None,
            failure_reason=self._screened(votes[0].failure_reason) if votes else "",
            absence=self.absence(run.book),
            passes=[self._pass(vote, run.book) for vote in votes],
            points=self._points(verdict.claim, [vote for vote in votes if vote.reply], run.book),
            rulings=[self._ruling(ruling) for ruling in rulings],
        )

    def _ruling(self, ruling: Ruling) -> ShownRuling:
        return ShownRuling(
            ruling.value,
            self._screened(ruling.reason),
            ruling.created_at,
            ruling.after_unsealing,
            # The audit log names the reviewer, so this mark would reveal the submitting team.
            on_own_books=ruling.on_own_books and not self._is_blind,
        )

    def _pass(self, vote: Vote, book: Book) -> Pass:
        reply = vote.reply or {}
        justification = reply.get("justification", "") if book.is_servable else ""
        evidence = reply.get("book_evidence") or ""
        reasoning = self._screened(justification)
        return Pass(vote.pass_number, vote.value, reasoning, evidence, has_reply=bool(reply))

    def _points(self, claim: Claim, votes: list[Vote], book: Book) -> list[Point]:
        rubric = [("required", "points", index, text) for index, text in enumerate(claim.points)]
        rubric += [
            ("forbidden" if index < len(claim.forbidden) else "trap", "forbidden", index, text)
            for index, text in enumerate(claim.spec.must_not_say)
        ]
        passages = [p for vote in votes for p in vote.passages or []] if book.is_servable else []
        replies = [vote.reply for vote in votes if vote.reply]
        points = []
        for kind, part, index, text in rubric:
            answers = [r[part][index]["found"] for r in replies if index < len(r[part])]
            own = (p for p in passages if (p["part"], p["index"]) == (part, index))
            points.append(Point(kind, text, sum(answers), len(answers), self._quotes(own, book)))
        return points

    def _quotes(self, passages: Iterable[dict[str, Any]], book: Book) -> list[Quote]:
        """Votes often quote the same lines, so overlapping quotes are merged."""
        spans, unfound = [], []
        for passage in passages:
            if passage["start"] is None:
                unfound.append(self._screened(passage["quote"]))
            else:
                spans.append(self._masked(book.pk).span(passage["start"], passage["end"]))
        found = [Quote(_shortened(self.text(book)[slice(*span)]), span) for span in merged(spans)]
        return found + [Quote(_shortened(text), None) for text in dict.fromkeys(unfound)]


def verdict_or_404(verdicts: QuerySet[Verdict], cell: str, *, drafts: bool = False) -> Verdict:
    """The verdict that `?cell=` names. Only staff may see `drafts`, the unreleased claims."""
    if not (cell.isascii() and cell.isdigit() and len(cell) < 19):
        raise Http404("`cell` must be the number of a cell.")
    if not drafts:
        verdicts = verdicts.filter(claim__listings__claim_set__released_at__isnull=False)
    return get_object_or_404(verdicts.distinct(), pk=cell)


def _place(cell: Cell) -> tuple[str, int]:
    return cell.claim.code, cell.run


def _by_verdict(rows: Iterable[_OfVerdict]) -> dict[int, list[_OfVerdict]]:
    found: dict[int, list[_OfVerdict]] = defaultdict(list)
    for row in rows:
        found[row.verdict_id].append(row)
    return found


def _shortened(text: str) -> str:
    half = _LONGEST_QUOTE // 2
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:half]} […] {text[-half:]}"
