"""`claimboard receipt`: fetch a fresh receipt for a submission or a registration."""

import argparse
import json
import re
from pathlib import Path

from pydantic import ValidationError

from leaderboard.core.ledger.receipts import Receipt
from portal.api_client import Exit, Stop, address, connect, request_json, say, show


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="claimboard receipt",
        description="Print a fresh receipt, for `claimboard verify --receipt`. "
        "The token and the exit codes are those of `claimboard submit`.",
    )
    add = parser.add_argument
    add("id", metavar="ID", type=_id_in, help="a submission's or registration's id, or its URL")
    add("--url", required=True, type=address, help="the portal's URL")
    add("--output", metavar="FILE", type=Path, help="save it as a new file")
    options = parser.parse_args(arguments)
    try:
        with connect(options.url) as portal:
            answer = request_json(portal, "GET", f"submissions/{options.id}/receipt/")
        summary, text = _summary(answer), json.dumps(answer, indent=2)
        if options.output:
            _save(text, options.output)
        else:
            show(text)
    except Stop as stop:
        say(str(stop))
        return stop.code
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    say(summary)
    return Exit.OK


def _id_in(typed: str) -> str:
    if found := re.search(r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", typed.lower()):
        return found.group()
    raise argparse.ArgumentTypeError("give the whole id, which is in the URL of its page")


def _summary(answer: object) -> str:
    try:
        head = Receipt.model_validate(answer).head
    except ValidationError:
        raise Stop(Exit.UNREACHABLE, "The portal's answer is not a receipt.") from None
    keys = " and ".join(head.fingerprints)
    signed = f"It is signed by the key {keys}." if keys else "It has no valid signature."
    return f"This receipt covers the ledger of {head.benchmark} up to line {head.count}. {signed}"


def _save(text: str, path: Path) -> None:
    """An earlier receipt may prove what a fresh one does not, so it is never overwritten."""
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text + "\n")
    except OSError as error:
        raise Stop(
            Exit.REFUSED, f"Cannot write {path}: {error.strerror}. Name a new file."
        ) from None
