"""A ledger's head, and its Ed25519 signature."""

import re
from collections.abc import Iterable

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import BaseModel

from judging.core.digests import digest_bytes
from judging.core.errors import InputError
from leaderboard.core.ledger.kinds import Time, stamp
from leaderboard.core.ledger.lines import FORMAT, Line, digest


class Signature(BaseModel):
    public_key: str
    signature: str

    def is_valid_for(self, message: bytes) -> bool:
        try:
            key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(self.public_key))
            key.verify(bytes.fromhex(self.signature), message)
        except (InvalidSignature, ValueError):
            return False
        return True


class Head(BaseModel):
    """Where a ledger ended. Each of the site's keys signs it, so that a key can be changed."""

    format: int = FORMAT
    benchmark: str
    count: int
    hash: str
    time: Time  # of the last line, so that one revision always gives the same export
    covers: str = ""  # the digest of the export or receipt that it came with
    signatures: list[Signature] = []

    @property
    def message(self) -> bytes:
        signed = (self.benchmark, self.count, self.hash, stamp(self.time), self.covers)
        return digest("head", *signed).encode()

    @property
    def fingerprints(self) -> list[str]:
        """Of the keys whose signatures are valid."""
        valid = (each for each in self.signatures if each.is_valid_for(self.message))
        return [fingerprint_of(each.public_key) for each in valid]


def sign_head(
    benchmark: str, last: Line, keys: Iterable[Ed25519PrivateKey], covers: str = ""
) -> Head:
    head = Head(
        benchmark=benchmark, count=last.number, hash=last.hash, time=last.time, covers=covers
    )
    head.signatures = [
        Signature(public_key=public_key_of(key), signature=key.sign(head.message).hex())
        for key in keys
    ]
    return head


def public_key_of(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


def fingerprint_of(public_key: str) -> str:
    return digest_bytes(bytes.fromhex(public_key))


def read_fingerprint(pasted: str) -> str:
    """In either case, with or without a label, quotes, and spaces or colons between digits."""
    label = r"^\W*((signed by the|public_?|key(\Ws)?|fingerprint|sha-?256|ed25519|0x)\W*)*"
    unlabelled = re.sub(label, "", pasted.lower())
    digits = re.sub(r"\W", "", unlabelled)
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise InputError(
            f"{pasted[:100]!r} is not a key's fingerprint, which has 64 of the characters 0-9 and "
            "a-f. Copy all of it from the benchmark's ledger page."
        )
    return digits
