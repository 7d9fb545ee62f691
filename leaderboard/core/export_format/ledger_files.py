"""The ledger in an export: its lines, and a head whose signature covers every other file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from judging.core.formats.jsonfile import dump_json
from leaderboard.core.ledger.chain import LINES as LINES
from leaderboard.core.ledger.lines import Line, digest
from leaderboard.core.ledger.signing import sign_head

HEAD = "ledger_head.json"
PROMPT = "judge_prompt.txt"


@dataclass(frozen=True)
class ExportedLedger:
    benchmark: str  # its slug
    judge: int  # the number that the lines give to the board's judge
    lines: Sequence[Line]  # all of them, closed unless they are public
    keys: Sequence[Ed25519PrivateKey]

    def write_lines(self) -> bytes:
        return "".join(f"{line.model_dump_json()}\n" for line in self.lines).encode()

    def write_head(self, manifest: dict[str, Any]) -> bytes:
        head = sign_head(self.benchmark, self.lines[-1], self.keys, export_digest(manifest))
        return dump_json(head.model_dump(mode="json"))


def export_digest(manifest: dict[str, Any]) -> str:
    """The manifest lists the head's own file too, which a signature cannot cover."""
    files = {path: sha256 for path, sha256 in manifest.get("files", {}).items() if path != HEAD}
    return digest("export", manifest | {"files": files})
