"""What pages call things: entries, and the claims or tasks that they are scored on."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from judging.models import Benchmark
from leaderboard.core.graded_tasks.values import is_number
from leaderboard.models import Entry, Score

# With different numbers of runs, each entry has its own k.
PASS_K = "passᵏ"
SELF_REPORTED_END = " · self-reported"
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# What can tell apart entries with one system and model, the most useful first.
_DETAILS: tuple[Callable[[Entry], str], ...] = (
    lambda entry: entry.version,
    lambda entry: entry.effort and f"{entry.effort} effort",
    lambda entry: entry.environment_mode,
    lambda entry: entry.get_track_display(),
    lambda entry: entry.submitted_by,
    lambda entry: entry.date.isoformat(),
    lambda entry: entry.slug,
)


@dataclass(frozen=True)
class Words:
    claim: str
    recall: str
    correct: str
    by_score: bool = False
    has_passes: bool = True
    cluster: str = ""  # the tag whose groups are resampled whole
    pass_mark: str = ""

    @property
    def other_measure(self) -> str:
        """On a board that has both, the one that does not rank."""
        return "Pass rate" if self.by_score else "Mean score"

    @property
    def unit(self) -> str:
        return "cluster" if self.cluster else self.claim


def words_for(benchmark: Benchmark) -> Words:
    if benchmark.kind == Benchmark.Kind.TASKS:
        has_passes, cluster = benchmark.has_pass_mark, benchmark.cluster_by.replace("_", " ")
        by_score = not has_passes or benchmark.ranked_by == Benchmark.RankedBy.MEAN_SCORE
        recall = "score" if by_score else "pass rate"
        return Words("task", recall, "passed", by_score, has_passes, cluster, _mark(benchmark))
    return Words(claim="claim", recall="recall", correct="correct")


def _mark(benchmark: Benchmark) -> str:
    """With its scale, since pages show scores as percentages."""
    mark, maximum = benchmark.pass_mark, benchmark.max_score
    is_plain = mark and "%" not in mark and is_number(maximum)
    return f"{mark} out of {maximum}" if is_plain else mark


def readable_fields(fields: Iterable[tuple[str, object]]) -> list[tuple[str, str]]:
    """Keys and values from JSON as text for a page, without the blank ones."""
    return [
        (key.replace("_", " "), ", ".join(map(str, v)) if isinstance(v, list) else str(v))
        for key, v in fields
        if v not in (None, "")
    ]


def full_name(entry: Entry) -> str:
    system = f"{entry.system_name} {entry.version}".strip()
    return _marked(_joined(system, entry.model), entry)


def distinct_names(entries: list[Entry]) -> list[str]:
    """The system and the model, then whatever else tells these entries apart."""
    names = [_joined(entry.system_name, entry.model) for entry in entries]
    for detail in _DETAILS:
        alike = defaultdict(list)
        for at, name in enumerate(names):
            alike[" ".join(name.casefold().split())].append(at)
        for group in (group for group in alike.values() if len(group) > 1):
            details = {at: detail(entries[at]) for at in group}
            if len(set(details.values())) > 1:
                for at in group:
                    names[at] = _joined(names[at], details[at])
    return list(map(_marked, names, entries))


def named(scores: Iterable[Score]) -> list[tuple[Score, str]]:
    """Each score with a name that tells its entry from the others."""
    listed = list(scores)
    return list(zip(listed, distinct_names([score.entry for score in listed]), strict=True))


def pass_name(*run_counts: int) -> str:
    """What to call "correct in every run" for entries with these numbers of runs."""
    counts = set(run_counts)
    return f"pass{counts.pop()}".translate(_SUPERSCRIPTS) if len(counts) == 1 else PASS_K


def pass_heading(scores: Iterable[Score]) -> str:
    """`pass_name` for a column of these scores; "" if none has a second run and a pass rate."""
    counts = {len(score.run_recalls) for score in scores if score.has_pass_rate} - {1}
    return pass_name(*counts) if counts else ""


def _marked(name: str, entry: Entry) -> str:
    """The mark is part of the name, so that no table or plot shows the entry without it."""
    return name + SELF_REPORTED_END * entry.is_self_reported


def _joined(name: str, detail: str) -> str:
    return f"{name} · {detail}" if detail else name
