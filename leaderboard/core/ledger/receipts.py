"""A team's receipt: its own lines, signed together with the ledger's head."""

from collections.abc import Iterable
from datetime import datetime

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pydantic import BaseModel

from leaderboard.core.ledger.kinds import Time, stamp
from leaderboard.core.ledger.lines import Line, digest
from leaderboard.core.ledger.signing import Head, sign_head


class Receipt(BaseModel):
    """Hand it out as `model_dump(mode="json")`. A line that the team may not read is closed."""

    head: Head
    issued_at: Time
    lines: list[Line]


def receipt_digest(lines: Iterable[Line], issued_at: datetime) -> str:
    return digest("receipt", stamp(issued_at), [line.hash for line in lines])


def sign_receipt(
    benchmark: str, last: Line, lines: list[Line], keys: Iterable[Ed25519PrivateKey], now: datetime
) -> Receipt:
    """`last` is the last line of the whole ledger."""
    head = sign_head(benchmark, last, keys, receipt_digest(lines, now))
    return Receipt(head=head, issued_at=now, lines=lines)
