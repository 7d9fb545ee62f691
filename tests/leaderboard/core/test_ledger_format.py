"""The ledger's hashes, computed again from docs/ledger.md alone. They must never change."""

import hashlib
import json
from datetime import UTC, datetime, timedelta

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from leaderboard.core.ledger import kinds
from leaderboard.core.ledger.lines import next_line
from leaderboard.core.ledger.receipts import sign_receipt

NOW, STAMP = datetime(2027, 3, 31, 9, 0, 0, 654321, UTC), "2027-03-31T09:00:00Z"
KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))


def hashed(purpose, *values):
    text = json.dumps([f"claimboard-ledger-1/{purpose}", *values], sort_keys=True, separators=",:")
    return hashlib.sha256(text.encode()).hexdigest()


def test_a_receipt_can_be_checked_from_the_documented_format():
    first = next_line(None, NOW, kinds.Started(from_present_state=False))
    ruled = kinds.Ruled(
        entry="e", version=1, judge=2, run=3, claim="É-1", verdict="correct", at=NOW
    )
    late_clock = NOW - timedelta(minutes=1)
    last = next_line(first, late_clock, ruled, texts={"reason": " Déjà\r\n vu "}, nonce="n")
    receipt = sign_receipt("pottery", last, [first, last], [KEY], NOW)
    document = receipt.model_dump(mode="json")

    hashes = ["0" * 64]
    for line in document["lines"]:
        opening = line["opening"]
        committed = opening["salt"], opening["content"], opening.get("texts", {})
        assert (line["commitment"], line["previous"]) == (hashed("content", *committed), hashes[-1])
        public = line["number"], line["time"], line["kind"], line.get("mark", "")
        hashes.append(hashed("line", *public, line["commitment"], line["previous"]))
    assert (line["time"], opening["content"]["at"]) == (STAMP, STAMP)
    assert line["mark"] == hashed("mark", "n", "e", 1, 2)
    assert opening["texts"] == {"reason": hashed("text", opening["text_salt"], "reason", "Déjà vu")}

    covers = hashed("receipt", STAMP, hashes[1:])
    signed = KEY.sign(hashed("head", "pottery", 2, hashes[-1], STAMP, covers).encode())
    public_key = KEY.public_key().public_bytes_raw()
    assert document["head"]["signatures"] == [
        {"public_key": public_key.hex(), "signature": signed.hex()}
    ]
    assert receipt.head.fingerprints == [hashlib.sha256(public_key).hexdigest()]

    erased = last.opening.without_texts()
    assert erased.commitment == last.commitment and not erased.has_text("reason", "Déjà vu")
    assert "É-1" in last.words() and last.closed().words() == "A reviewer ruled on a cell."


def test_the_votes_digest_is_sorted_and_leaves_out_unanswered_cells():
    votes = [
        (2, "A", 1, "missing", None),
        (1, "B", 1, "partial", None),
        (1, "A", 1, "correct", 0.7),
    ]
    judged = kinds.Judged.of("e", 1, 2, votes, [(1, "B")])
    assert judged.votes == hashed("votes", [[1, "A", 1, "correct"], [2, "A", 1, "missing"]])
    assert judged.scores == hashed("scores", [[1, "A", 1, 700_000_000]])
