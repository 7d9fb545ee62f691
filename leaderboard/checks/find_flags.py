"""Running the checks on one entry's files. `checks.run` stores the findings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from judging import claimsets, storage
from judging.core.checks.addresses_judge import find_addresses
from judging.core.checks.canary import find_canary
from judging.core.checks.excerpts import Excerpt, excerpt
from judging.core.checks.gold_wording import GoldWording
from judging.core.checks.names_itself import find_own_names
from judging.core.checks.passages import Passage
from judging.core.checks.reasoning import find_reasoning
from judging.core.digests import digest_bytes
from judging.core.errors import InputError
from judging.core.humanize import counted, listed
from judging.core.masking.mask import Mask
from judging.core.redacting import holds_canary
from judging.models import Benchmark, Book
from leaderboard.core.uploads.unpacking import Unpacker
from leaderboard.display.name_mask import mask_for, mask_of_entries
from leaderboard.entries import TEXT_FIELDS, declared_names, earlier_values, titled_attachments
from leaderboard.models import Attachment, Entry, Flag

File = Book | Attachment
MOST_PASSAGES = 20


@dataclass
class Findings:
    flags: list[Flag] = field(default_factory=list)
    # Each file that was searched, and whether it must be withheld.
    searched: list[tuple[File, bool]] = field(default_factory=list)


@dataclass
class _Matches:
    """What one check found in one file."""

    notes: Counter[str] = field(default_factory=Counter)
    excerpts: list[Excerpt] = field(default_factory=list)


def gold_wording_of(benchmark: Benchmark) -> GoldWording:
    claim_set = claimsets.current(benchmark)
    specs = [claim.spec for claim in claim_set.claims] if claim_set else []
    return GoldWording(specs, given=given_to_teams(benchmark))


def given_to_teams(benchmark: Benchmark) -> str:
    return f"{benchmark.brief}\n{benchmark.description}"


def listed_notes(notes: Iterable[str]) -> str:
    return listed(sorted(notes), most=12)


class Inspection:
    """With `canary_only`, only search for the canary, and only in files not searched yet."""

    def __init__(self, entry: Entry, canary: str, *, canary_only: bool) -> None:
        self._entry, self._canary, self._canary_only = entry, canary, canary_only
        self._unpacker = Unpacker()
        self._found = Findings()

    def run(self) -> Findings:
        for book in self._entry.books:
            self._inspect(book, f"Book {book.label}")
        for title, attachment in titled_attachments(self._entry):
            self._inspect(attachment, title)
        self._inspect_metadata()
        return self._found

    @cached_property
    def _mask(self) -> Mask:
        return mask_for(self._entry)

    @cached_property
    def _gold(self) -> GoldWording:
        return gold_wording_of(self._entry.benchmark)

    def _inspect(self, file: File, title: str) -> None:
        if not file.is_stored or (self._canary_only and file.holds_canary is not None):
            return
        canary, gold = _Matches(), _Matches()
        unopened = False
        # Its book gets the other checks. A passage of it could show reviewers an author's name.
        is_original = isinstance(file, Attachment) and file.kind == Attachment.Kind.ORIGINAL
        try:
            for text in self._texts(file) if self._canary or not is_original else []:
                self._add(canary, text, find_canary(text, self._canary))
                if is_original:
                    canary.excerpts.clear()
                elif not self._canary_only:
                    self._add(gold, text, self._gold.matches(text))
        except InputError:  # its message may name the team's files
            unopened = bool(self._canary)
        self._found.searched.append((file, unopened or bool(canary.notes)))
        if canary.notes:
            self._flag(Flag.Kind.CANARY, file, f"{title} contains the canary.", canary)
        elif unopened:
            detail = f"{title} is withheld: it could not be unpacked and searched for the canary."
            self._flag(Flag.Kind.CANARY, file, detail, canary)
        if gold.notes and self._gold.are_several(gold.notes):
            codes = listed_notes(gold.notes)
            detail = f"{title} repeats the wording of {len(gold.notes)} claims: {codes}."
            self._flag(Flag.Kind.GOLD_WORDING, file, detail, gold)
        if isinstance(file, Book) and not self._canary_only:
            self._inspect_book(file, title)

    def _inspect_book(self, book: Book, title: str) -> None:
        addresses, names, reasoning = _Matches(), _Matches(), _Matches()
        self._add(reasoning, book.text, find_reasoning(book.text))
        self._add(addresses, book.text, find_addresses(book.text))
        self._add(names, book.text, find_own_names(book.text, mask_of_entries([self._entry])))
        if addresses.notes:
            detail = f"{title} has text aimed at the judge ({listed_notes(addresses.notes)})."
            self._flag(Flag.Kind.ADDRESSES_JUDGE, book, detail, addresses)
        if count := names.notes.total():
            detail = f"{title} contains a declared name {counted(count, 'time')}."
            self._flag(Flag.Kind.NAMES_ITSELF, book, detail, names)
        if count := reasoning.notes.total():
            blocks = counted(count, "block")
            detail = f"{title} has {blocks} of a model's reasoning. Guesses there can earn credit."
            self._flag(Flag.Kind.REASONING, book, detail, reasoning)

    def _inspect_metadata(self) -> None:
        """The notes and names will be published, so they must not contain the canary."""
        if not self._canary:
            return
        fields = [getattr(self._entry, name) for name in TEXT_FIELDS]
        # Removing the canary does not change the fact that the team has seen it.
        fields += earlier_values(self._entry, *TEXT_FIELDS)
        if registration := self._entry.registration:
            fields += [registration.expectation, registration.falsifier]
        if find_canary("\n".join([*fields, *declared_names(self._entry)]), self._canary):
            detail = "The metadata, registration or a file's name contains the canary, or once did."
            self._flag(Flag.Kind.CANARY, None, detail, _Matches())

    def _metadata_key(self) -> str:
        """A correction that adds the canary needs a new flag, even if one was cleared."""
        for correction in reversed(self._entry.corrections.all()):
            if holds_canary([change["after"] for change in correction.changes], self._canary):
                return f"correction {correction.pk}"
        return "metadata"

    def _texts(self, file: File) -> Iterable[str]:
        return [file.text] if isinstance(file, Book) else self._unpacker.texts(storage.read(file))

    def _add(self, matches: _Matches, text: str, passages: list[Passage]) -> None:
        matches.notes.update(passage.note for passage in passages)
        for passage in passages[: MOST_PASSAGES - len(matches.excerpts)]:
            matches.excerpts.append(excerpt(text, passage, self._mask, self._canary))

    def _flag(self, kind: Flag.Kind, file: File | None, detail: str, matches: _Matches) -> None:
        key = f"{file._meta.model_name} {file.pk}" if file else self._metadata_key()
        if kind == Flag.Kind.CANARY:  # a new canary needs a new flag, even if one was cleared
            key += f" {digest_bytes(self._canary.encode())[:16]}"
        self._found.flags.append(
            Flag(
                entry=self._entry,
                kind=kind,
                key=key,
                book=file if isinstance(file, Book) else None,
                attachment=file if isinstance(file, Attachment) else None,
                detail=detail,
                passages=matches.excerpts,
            )
        )
