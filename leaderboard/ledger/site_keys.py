"""The keys with which this site signs its ledgers. They are never stored in the database."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings

from leaderboard.core.ledger.signing import fingerprint_of, public_key_of


def site_keys() -> list[Ed25519PrivateKey]:
    """The current key, then those that it replaces. Empty if the site is unsigned."""
    return [
        Ed25519PrivateKey.from_private_bytes(bytes.fromhex(key))
        for key in settings.CLAIMBOARD_SIGNING_KEYS
    ]


def site_fingerprints() -> list[str]:
    return [fingerprint_of(public_key_of(key)) for key in site_keys()]
