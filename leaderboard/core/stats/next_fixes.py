"""What to fix next: the claims and strata where a system can gain the most."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from judging.core.humanize import counted
from judging.core.verdicts import Outcome
from leaderboard.core.stats.scoring import Stratum, percent

SHOWN = 3  # of each kind, so that the advice fits on one screen


@dataclass(frozen=True)
class Result:
    """How the runs did on one claim."""

    code: str
    text: str
    outcomes: Sequence[str]
    share: float  # its mean value over the runs, from 0 to 1
    # The required points that partial runs lack, once for each such run.
    lacking: Sequence[str] = ()


@dataclass(frozen=True)
class Rivals:
    """How many other entries there are, and how many solve each claim in most of their runs."""

    entries: int
    solving: Mapping[str, int]


@dataclass(frozen=True)
class Fix:
    name: str  # a claim's id, or a stratum's group
    finding: str
    text: str
    stake: float  # what the mean would gain if every run solved it, from 0 to 1


@dataclass(frozen=True)
class Advice:
    """One kind of fix. A claim can be of several kinds, so their stakes do not add up."""

    kind: str
    title: str
    fixes: list[Fix]  # the most promising first

    @property
    def stake(self) -> float | None:
        """Groups of different strata share claims, so they have no total."""
        return None if self.kind == "strata" else sum(fix.stake for fix in self.fixes)

    @property
    def shown(self) -> list[Fix]:
        return self.fixes[:SHOWN]

    @property
    def rest(self) -> list[Fix]:
        return self.fixes[SHOWN:]


def next_fixes(
    results: Sequence[Result],
    rivals: Rivals,
    strata: Mapping[str, Mapping[str, Stratum]],
    whole: Stratum,
    noun: str = "claim",
) -> list[Advice]:
    """Pass only what the reader may see. `whole` is the figure over all claims."""

    def runs(result: Result, outcome: Outcome) -> str:
        count, total = result.outcomes.count(outcome), len(result.outcomes)
        return f"{count} of {total} runs" if total > 1 else ""

    def fixes(
        weight: Callable[[Result], float], describe: Callable[[Result], tuple[str, str]]
    ) -> list[Fix]:
        found = [result for result in results if result.share < 1 and weight(result) > 0]
        found.sort(key=lambda result: (result.share, -weight(result)))
        return [Fix(r.code, *describe(r), (1 - r.share) / whole.claims) for r in found]

    def solving(result: Result) -> int:
        count = rivals.solving.get(result.code, 0)
        return count if 2 * count > rivals.entries and result.share <= 0.5 else 0

    unsteady = fixes(
        lambda r: r.outcomes.count(Outcome.CORRECT) if len(set(r.outcomes)) > 1 else 0,
        lambda r: (runs(r, Outcome.CORRECT), r.text),
    )
    near = fixes(
        lambda r: r.outcomes.count(Outcome.PARTIAL),
        lambda r: (runs(r, Outcome.PARTIAL), _missing_point(r) or r.text),
    )
    wrong = fixes(
        lambda r: r.outcomes.count(Outcome.CONTRADICTED),
        lambda r: (runs(r, Outcome.CONTRADICTED), r.text),
    )
    of_rivals = counted(rivals.entries, "rival")
    common = fixes(solving, lambda r: (f"{solving(r)} of {of_rivals}", r.text))
    advice = [
        Advice("some_runs", "Solved in some runs, not all", unsteady),
        Advice("near_misses", "Near misses", near),
        Advice("contradictions", "Contradicted", wrong),
        Advice("rivals", "Solved by most rivals", common),
        Advice("strata", "Weakest strata", _weakest(strata, whole, noun)),
    ]
    return [each for each in advice if each.fixes]


def _missing_point(result: Result) -> str:
    """A claim that is its own point has no part to name."""
    lacking = Counter(point for point in result.lacking if point != result.text)
    return "".join(f"Missing: {point}" for point, _ in lacking.most_common(1))


def _weakest(strata: Mapping[str, Mapping[str, Stratum]], whole: Stratum, noun: str) -> list[Fix]:
    """Groups under the overall mean, by how far they pull it down, so no tiny group leads."""
    groups = [
        (f"{dimension.replace('_', ' ')}: {name}", group)
        for dimension, found in strata.items()
        for name, group in found.items()
        if percent(group.mean_recall) < percent(whole.mean_recall)
    ]
    groups.sort(key=lambda each: each[1].claims * (each[1].mean_recall - whole.mean_recall))
    return [
        Fix(
            name,
            "",
            f"{percent(group.mean_recall)}% on {counted(group.claims, noun)}",
            group.claims * (1 - group.mean_recall) / whole.claims,
        )
        for name, group in groups
    ]


def published(advice: Iterable[Advice]) -> list[dict[str, Any]]:
    """The advice as JSON reports show it, in points."""
    return [
        {
            "kind": each.kind,
            "title": each.title,
            "count": len(each.fixes),
            "points": None if each.stake is None else percent(each.stake),
            "first": [
                {"name": f.name, "finding": f.finding, "text": f.text, "points": percent(f.stake)}
                for f in each.shown
            ],
        }
        for each in advice
    ]


def in_words(
    advice: Iterable[Mapping[str, Any]], noun: str = "claim"
) -> Iterator[tuple[str, list[str]]]:
    """A heading and its lines for each kind of `published` advice."""
    for each in advice:
        total = f": {counted(each['count'], noun)}, {each['points']} points"
        heading = each["title"] + ("" if each["points"] is None else total)
        yield heading, [_line(**fix) for fix in each["first"]]


def _line(name: str, finding: str, text: str, points: float) -> str:
    return f"{name} (+{points}{finding and ', '}{finding}) {text}".rstrip()
