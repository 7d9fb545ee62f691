"""The files that an export adds to NovaMart's layout: rulings, provenance, board and manifest."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from judging.core.errors import InputError
from judging.core.formats.jsonfile import load_json
from judging.core.verdicts import Outcome
from leaderboard.core.export_format.registrations import OtherRegistrations, RecordedRegistration
from leaderboard.core.export_format.shapes import Moment as Moment
from leaderboard.core.export_format.shapes import parse_shape
from leaderboard.core.stats.small_samples import Method
from leaderboard.core.uploads.corrections import CORRECTABLE

# Release 1.0.0 wrote 1. It must refuse later exports, whose intervals it would call wrong.
FORMAT = 2
MANIFEST = "manifest.json"
BOARD = "board.json"
PROTOCOL = "protocol.yaml"
PROVENANCE = "provenance.json"


def book_name(run: int) -> str:
    return f"book_r{run}"


class RecordedRuling(BaseModel):
    book: str
    claim: str
    verdict: Outcome
    reason: str
    at: Moment
    after_unsealing: bool = False
    on_own_books: bool = False


class Rulings(BaseModel):
    """Oldest first. The last ruling on a cell is the one that counts."""

    rulings: list[RecordedRuling]


class RunProof(BaseModel):
    label: str
    sha256: str = ""  # empty for a book whose text the portal never had


class WithheldFile(BaseModel):
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    reason: str


class RecordedChange(BaseModel):
    key: Annotated[str, Field(pattern=f"^({'|'.join(CORRECTABLE)})$")]
    before: str | list[int | float | None] | None
    after: str | list[int | float | None] | None


class RecordedCorrection(BaseModel):
    """A maintainer's change of the metadata after publication."""

    at: Moment
    reason: str
    changes: list[RecordedChange]


class ChangedRecord(BaseModel):
    at: Moment
    reason: str


class Provenance(BaseModel):
    """Where an entry came from. Each label is `mint_label(nonce, entry_id, run)`."""

    entry_id: str
    nonce: str
    runs: list[RunProof]
    published_at: Moment | None = None
    imported: bool = False
    by_maintainers: bool = False
    self_reported: bool = Field(default=False, exclude_if=lambda is_set: not is_set)
    # "here" is on the site that made the export. The others are "elsewhere" and "both".
    judged_where: str = ""
    # When the maintainers replaced or detached this judge's record after publication.
    record_changes: list[ChangedRecord] = Field(default=[], exclude_if=lambda made: not made)
    # Files left out of the export, by the name they would have had.
    withheld: dict[str, WithheldFile] = {}
    corrections: list[RecordedCorrection] = Field(default=[], exclude_if=lambda made: not made)
    registration: RecordedRegistration | None = Field(default=None, exclude_if=lambda x: not x)
    other_registrations: OtherRegistrations | None = Field(default=None, exclude_if=lambda x: not x)


class BoardRows(BaseModel):
    """The figures that the portal showed, by entry."""

    rows: dict[str, dict[str, Any]]


class ClaimSetNote(BaseModel):
    version: Annotated[int, Field(ge=1, le=1_000_000)]
    digest: str
    source_digest: str = ""  # empty if the version lacks its claims' sources
    erratum: str = ""


class Manifest(BaseModel):
    format: int = FORMAT
    judge: str
    claim_set: ClaimSetNote
    method: Method = Method.BOOTSTRAP  # release 1.0.0 named none
    # The public export of a sealed benchmark has no claims, books or votes.
    figures_only: bool = False
    # It has no records either, so this gives what they would say about the judge's voting.
    voting: dict[str, Any] = Field(default={}, exclude_if=lambda given: not given)
    # The judge's number in the ledger. None if the export has no ledger.
    ledger_judge: int | None = Field(default=None, exclude_if=lambda given: given is None)
    files: dict[str, str] = {}  # the SHA-256 of every other file, by path


def read_manifest(data: bytes) -> Manifest:
    document = load_json(data, MANIFEST)
    if isinstance(document, dict) and document.get("format", FORMAT) not in (1, FORMAT):
        cause = (
            f"This export has format {str(document['format'])[:20]}, and this version of "
            f"Claimboard reads formats up to {FORMAT}. Upgrade Claimboard."
        )
        raise InputError(cause, file=MANIFEST)
    if isinstance(document, dict) and document.get("method", Method.BOOTSTRAP) not in list(Method):
        cause = (
            f"This export's intervals use the method {str(document['method'])[:40]!r}, which this "
            "version of Claimboard does not know. Upgrade Claimboard."
        )
        raise InputError(cause, file=MANIFEST)
    return parse_shape(Manifest, document, MANIFEST)
