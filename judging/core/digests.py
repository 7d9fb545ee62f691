"""SHA-256 digests. They are stored and published, so never change how they are computed."""

import hashlib
import json


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_json(value: object) -> str:
    return digest_bytes(json.dumps(value, sort_keys=True, separators=(",", ":")).encode())


def mint_label(nonce: str, entry_id: str, run: int) -> str:
    """A book's label, which anyone can check once the nonce is published."""
    return digest_bytes(f"{nonce}:{entry_id}:{run}".encode())[:12]
