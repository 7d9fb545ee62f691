"""What the loopback provider's model says: the cell it was asked about, and ways to vote on it."""

import json
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from judging.core.verdicts import majority


@dataclass(frozen=True)
class Cell:
    """A request as the model understands it. `answered` counts its earlier good replies."""

    book: str
    code: str
    points: tuple[str, ...]
    forbidden: tuple[str, ...]
    answered: int = 0


def read_cell(blocks):
    book = next(block.text for block in blocks if block.text.startswith("<book-"))
    claim = next(block.text for block in blocks if block.text.startswith("Claim "))
    return Cell(
        book=book.partition("\n")[2].rpartition("\n</book-")[0],
        code=claim.removeprefix("Claim ").partition(": ")[0],
        points=_listed(claim, "Required points"),
        forbidden=_listed(claim, "Forbidden statements"),
    )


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
    return {
        "points": [finding(point, n < stated) for n, point in enumerate(cell.points)],
        "forbidden": [
            finding(statement, verdict == "contradicted" and (statement in cell.book or n == 0))
            for n, statement in enumerate(cell.forbidden)
        ],
        "justification": f"The passages make this {verdict}.",
        "book_evidence": "specific" if verdict == "correct" else "none",
        "verdict": verdict,
    }


def literal(cell):
    """Votes by which of the rubric's sentences stand in the book word for word."""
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
