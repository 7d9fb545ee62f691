"""What the loopback provider's model says: the cell it was asked about, and ways to vote on it."""

import json
import os
import re
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from judging.core.verdicts import majority


@dataclass(frozen=True)
class Cell:
    """A request as the model understands it. `answered` counts its earlier good replies."""

    book: str
    code: str
    points: tuple[str, ...]
    forbidden: tuple[str, ...]
    answered: int = 0
    # The protocol that the request seems to follow: "built-in", "novamart" or "other".
    protocol: str = "built-in"


@dataclass(frozen=True)
class Checked:
    """A request about a statement. `passages` has each source's text, best first."""

    statement: str
    passages: tuple[str, ...]
    answered: int = 0
    protocol: str = "statement"
    book = ""

    @property
    def code(self):
        return self.statement


_STATEMENT = re.compile(
    r"<(sources-\w+)>\n(.*)\n</\1>\n\n<book-\w+>\n.*?^Statement: ([^\n]*)", re.DOTALL | re.MULTILINE
)
_BUILT_IN = re.compile(r"<(book-\w+)>\n(.*)\n</\1>\n\n(Claim .*)", re.DOTALL)


@cache
def _novamart_protocol():
    """Its user message as a pattern, and the keys of its reply; None without the checkout."""
    path = Path(os.environ.get("NOVAMART_DIR", ""), "judge-v2.yaml")
    if not path.is_file():
        return None, None
    protocol = yaml.safe_load(path.read_bytes())
    pattern = re.escape(protocol["user"]).replace(r"\{claim\}", "(.*?)")
    return re.compile(pattern.replace(r"\{book\}", "(.*)"), re.DOTALL), protocol["reply"]


def read_cell(blocks):
    """For a request of another form, `book` is all that follows the system prompt."""
    text = "".join(block.text for block in blocks[1:] or blocks)
    if found := _STATEMENT.match(text):
        passages = re.split(r"^Source: .*\n", found[2], flags=re.MULTILINE)[1:]
        return Checked(found[3], tuple(passage.strip() for passage in passages))
    if found := _BUILT_IN.match(text):
        _, book, claim = found.groups()
        code = claim.removeprefix("Claim ").partition(": ")[0]
        points, forbidden = (
            _listed(claim, "Required points"),
            _listed(claim, "Forbidden statements"),
        )
        return Cell(book, code, points, forbidden)
    pattern, _ = _novamart_protocol()
    if pattern and (found := pattern.match(text)):
        claim = json.loads(found[1])
        match = claim.get("match") or {}
        points, forbidden = (
            tuple(match.get(k) or ()) for k in ("must_include", "must_not_include")
        )
        return Cell(found[2], claim["claim_id"], points, forbidden, protocol="novamart")
    return Cell(text, "", (), (), protocol="other")


def _listed(claim, title):
    heading = re.search(rf"^{title} \((\d+)\):$", claim, re.MULTILINE)
    items = re.findall(r"^\d+\. (.*)", claim[heading.end() :], re.MULTILINE)
    return tuple(items[: int(heading[1])])


def reply_for(cell, verdict):
    """A reply whose points agree with the verdict and whose quotes are in the book."""
    lines = [line for line in cell.book.splitlines() if re.search(r"\w", line)] or [""]

    def finding(statement, found):
        line = lines[zlib.crc32(statement.encode()) % len(lines)]
        quote = statement if statement in cell.book else " ".join(line.split()[:30])
        return {"quotes": [quote] if found else [], "found": found}

    stated = {"correct": len(cell.points), "partial": min(1, len(cell.points) - 1)}.get(verdict, 0)
    reply = {
        "points": [finding(point, n < stated) for n, point in enumerate(cell.points)],
        "forbidden": [
            finding(statement, verdict == "contradicted" and (statement in cell.book or n == 0))
            for n, statement in enumerate(cell.forbidden)
        ],
        "justification": f"The passages make this {verdict}.",
        "book_evidence": "specific" if verdict == "correct" else "none",
        "verdict": verdict,
    }
    if cell.protocol == "novamart":
        _, keys = _novamart_protocol()
        words = {meaning: word for word, meaning in keys["verdict"]["map"].items()}
        reply[keys["forbidden"]] = reply.pop("forbidden")
        reply[keys["verdict"]["from"]] = words.get(verdict, words["missing"])
    return reply


def statement_reply(asked, verdict):
    """It quotes the line of the best passage that shares most words with the statement."""
    words = set(asked.statement.lower().split())
    lines = asked.passages[0].splitlines() if asked.passages else []
    best = max(lines, key=lambda line: len(words & set(line.lower().split())), default=None)
    return {
        "quotes": [best] if best and verdict in ("supported", "false") else [],
        "justification": f"The sources make this {verdict}.",
        "verdict": verdict,
    }


def knowing(planted, otherwise="supported"):
    """A statement is false if it contains one of the `planted` texts. Claims are `literal`."""

    def vote(asked):
        if not isinstance(asked, Checked):
            return literal(asked)
        return "false" if any(text in asked.statement for text in planted) else otherwise

    return vote


def literal(cell):
    """Votes by which of the rubric's sentences stand in the book word for word."""
    if isinstance(cell, Checked):
        is_there = any(cell.statement in passage for passage in cell.passages)
        return "supported" if is_there else "unknown"
    if any(statement in cell.book for statement in cell.forbidden):
        return "contradicted"
    found = [point in cell.book for point in cell.points]
    return "correct" if all(found) else "partial" if any(found) else "missing"


def replay(novamart, judge="gemini-3-flash-preview", *, steady=False):
    """Votes as `judge` did in NovaMart's records, pass after pass; `literal` for other books.

    A reply that a dying worker loses shifts the passes. With `steady`, every pass is the cell's
    majority, so that a disturbed run can be compared with an undisturbed one.
    """
    recorded = {}
    for path in Path(novamart).glob("submissions/*/judge_record*.json"):
        record = json.loads(path.read_text())
        if (record.get("judge", {}).get("name") or record["judge_model"]) != judge:
            continue
        for name, passes in record["books"].items():
            book = path.with_name(f"{name}.md")
            if book.exists():
                votes = [
                    passes[key]["verdicts"] for key in sorted(passes) if key.startswith("pass")
                ]
                recorded[book.read_text().strip()] = votes
    assert recorded, f"{novamart} has no books judged by {judge}"

    def vote(cell):
        passes = recorded.get(cell.book.strip(), [])
        votes = [verdicts[cell.code] for verdicts in passes if cell.code in verdicts]
        if not votes:
            return literal(cell)
        return majority(votes).value if steady else votes[cell.answered % len(votes)]

    return vote
