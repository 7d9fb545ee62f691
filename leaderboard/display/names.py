"""What pages call things: entries, and the claims or tasks that they are scored on."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from judging.models import Benchmark
from leaderboard.models import Entry


@dataclass(frozen=True)
class Words:
    claim: str
    recall: str
    correct: str


def words_for(benchmark: Benchmark) -> Words:
    if benchmark.kind == Benchmark.Kind.TASKS:
        return Words(claim="task", recall="pass rate", correct="passed")
    return Words(claim="claim", recall="recall", correct="correct")


def readable_fields(fields: Iterable[tuple[str, object]]) -> list[tuple[str, str]]:
    """Keys and values from JSON as text for a page, without the blank ones."""
    return [
        (key.replace("_", " "), ", ".join(map(str, v)) if isinstance(v, list) else str(v))
        for key, v in fields
        if v not in (None, "")
    ]


def full_name(entry: Entry) -> str:
    system = f"{entry.system_name} {entry.version}".strip()
    return f"{system} · {entry.model}" if entry.model else system


def distinct_names(entries: list[Entry]) -> list[str]:
    """Short names. If two are the same, add the version; if still the same, use the slug."""
    short = [" · ".join(filter(None, (entry.system_name, entry.model))) for entry in entries]
    full = [full_name(entry) for entry in entries]
    uses = Counter(short), Counter(full)
    return [
        brief if uses[0][brief] == 1 else long if uses[1][long] == 1 else entry.slug
        for entry, brief, long in zip(entries, short, full, strict=True)
    ]
