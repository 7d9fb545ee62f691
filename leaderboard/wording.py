"""What pages call things: a benchmark of tasks has no claims and no recall."""

from dataclasses import dataclass

from judging.models import Benchmark


@dataclass(frozen=True)
class Words:
    claim: str
    recall: str
    correct: str


def words_for(benchmark: Benchmark) -> Words:
    if benchmark.kind == Benchmark.Kind.TASKS:
        return Words(claim="task", recall="pass rate", correct="passed")
    return Words(claim="claim", recall="recall", correct="correct")
