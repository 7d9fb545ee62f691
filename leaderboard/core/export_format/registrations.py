"""What a team registered before an upload, as provenance.json has it."""

from collections.abc import Iterator, Sequence
from datetime import UTC
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from judging.core.digests import digest_bytes, digest_json
from leaderboard.core.export_format.shapes import Moment
from leaderboard.core.stats.measures import Tallies
from leaderboard.core.stats.predictions import Check, check_above, check_better
from leaderboard.core.uploads.metadata import MAX_NAME_LENGTH

MAX_STATEMENT_LENGTH = 2_000
TEXTS = ("system_name", "expectation", "falsifier")
# The salt goes with the texts. Without it, nobody can test a guess against their digest.
ERASED = dict.fromkeys((*TEXTS, "salt"), "")

_Statement = Annotated[str, Field(max_length=MAX_STATEMENT_LENGTH, pattern=r"^[^\x00]*$")]
_Hex = Annotated[str, Field(pattern="^[0-9a-f]{0,64}$")]
_Count = Annotated[int, Field(ge=0)]


def digest_of_texts(salt: str, system_name: str, expectation: str, falsifier: str) -> str:
    return digest_json(["claimboard registration 1", salt, system_name, expectation, falsifier])


class OtherRegistrations(BaseModel):
    """A team's registrations with no published entry, when one of its entries was published."""

    abandoned: _Count  # or past their deadline
    # One number for open, in review, private, withdrawn, rejected and deleted. Separate numbers
    # would tell reviewers more about whose blind submissions they have.
    unpublished: _Count


class RecordedRegistration(BaseModel):
    at: Moment
    deadline: Moment
    labels: list[_Hex]
    # The texts and the salt are blank if they were redacted or are withheld.
    system_name: Annotated[_Statement, Field(max_length=MAX_NAME_LENGTH)]
    expectation: _Statement
    falsifier: _Statement
    salt: _Hex
    digest: _Hex
    redacted: bool = False
    measure: Literal["mean_recall", "mean_score"] = "mean_recall"
    above: Annotated[float, Field(ge=0, lt=100)] | None = None
    better_than: Annotated[_Statement, Field(max_length=200)] | None = None  # an entry's slug
    checks: list[Check] = []  # on the export's board

    def committed(self) -> dict[str, Any]:
        """What the ledger records. It has no names, and a redaction does not change it."""
        return {
            "at": self.at.astimezone(UTC).isoformat(),
            "deadline": self.deadline.astimezone(UTC).isoformat(),
            "labels": self.labels,
            "words": self.digest,
            "measure": self.measure,
            "above": None if self.above is None else repr(float(self.above)),
            "better_than": self.better_than and digest_bytes(self.better_than.encode()),
        }

    def checked(self, own: Tallies, rival: Tallies | None) -> list[Check]:
        """`rival` is of the entry `better_than`; None if that is not on the same board."""
        ours, checks = own.get(self.measure), []
        if self.above is not None:
            checks.append(check_above(ours, self.above))
        if self.better_than:
            checks.append(check_better(ours, (rival or {}).get(self.measure)))
        return checks

    def faults(self, labels: Sequence[str]) -> Iterator[str]:
        """`labels` are those of the books. The number of runs may have changed in between."""
        texts = self.system_name, self.expectation, self.falsifier
        if any(texts) and digest_of_texts(self.salt, *texts) != self.digest:
            yield "This is not the text that was registered: its digest differs."
        if any(given != used for given, used in zip(self.labels, labels, strict=False)):
            yield "The books do not have the labels that the registration was given."
