"""A ledger's head, and its Ed25519 signature."""

import re

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import BaseModel

from judging.core.digests import digest_bytes
from judging.core.errors import InputError
from leaderboard.core.ledger.kinds import Time, stamp
from leaderboard.core.ledger.lines import FORMAT, Line, digest


class Head(BaseModel):
    """Where a ledger ended. A site without a key leaves the last two fields empty."""

    format: int = FORMAT
    benchmark: str
    count: int
    hash: str
    time: Time  # of the last line, so that one revision always gives the same export
    covers: str = ""  # the digest of the export or receipt that it came with
    public_key: str = ""
    signature: str = ""

    @property
    def message(self) -> bytes:
        signed = (self.benchmark, self.count, self.hash, stamp(self.time), self.covers)
        return digest("head", *signed).encode()

    @property
    def fingerprint(self) -> str:
        """Of the key that signed it. Empty if it has no valid signature."""
        try:
            key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(self.public_key))
            key.verify(bytes.fromhex(self.signature), self.message)
        except (InvalidSignature, ValueError):
            return ""
        return fingerprint_of(self.public_key)


def sign_head(benchmark: str, last: Line, key: Ed25519PrivateKey | None, covers: str = "") -> Head:
    head = Head(
        benchmark=benchmark, count=last.number, hash=last.hash, time=last.time, covers=covers
    )
    if key:
        head.public_key, head.signature = public_key_of(key), key.sign(head.message).hex()
    return head


def public_key_of(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def fingerprint_of(public_key: str) -> str:
    return digest_bytes(bytes.fromhex(public_key))


def read_fingerprint(pasted: str) -> str:
    """In either case, with or without a label, quotes, and spaces or colons between digits."""
    unlabelled = re.sub(r"^\W*((key|fingerprint|sha-?256|ed25519)\W*)*", "", pasted.lower())
    digits = re.sub(r"\W", "", unlabelled)
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise InputError(
            f"{pasted[:100]!r} is not a key's fingerprint, which has 64 of the characters 0-9 and "
            "a-f. Copy all of it from the benchmark's ledger page."
        )
    return digits
