"""What `score --baseline` adds to its report. Figures are percentages."""

from collections.abc import Mapping, Sequence
from typing import Any

from judging.core.humanize import counted
from leaderboard.core.stats import scoring
from leaderboard.core.stats.resolution import resolution
from leaderboard.display.rows import difference
from leaderboard.scores.local_report import solved_in

# For each run, its verdicts by claim id.
Verdicts = Sequence[Mapping[str, str]]


def compare(now: Verdicts, earlier: Verdicts) -> dict[str, Any]:
    solved = [solved_in(runs) for runs in (now, earlier)]
    codes = sorted(solved[0])
    ours, theirs = map(scoring.Tally.of, solved)
    gap = scoring.difference(ours, theirs)
    gaps = dict(zip(codes, scoring.claim_gaps(ours, theirs), strict=True))
    a, b = (list(zip(*(side[code] for code in codes), strict=True)) for side in solved)
    return {
        "difference": difference(gap),
        "baseline": {
            "mean_recall": scoring.percent(theirs.mean_recall),
            "runs": theirs.runs,
            "gained": [code for code in codes if gaps[code] > 0],
            "lost": [code for code in codes if gaps[code] < 0],
            "is_regression": gap.resolved and gap.delta < 0,
            "advice": "" if gap.resolved else resolution(gap, a, b).advice(),
        },
    }


def as_text(report: Mapping[str, Any]) -> str:
    gap, baseline = report["difference"], report["baseline"]
    low, high = gap["ci95"]
    finding = "a resolved loss" if baseline["is_regression"] else "a resolved gain"
    lines = [
        f"Baseline: {baseline['mean_recall']:.1f}% over {counted(baseline['runs'], 'book')}",
        f"Difference: {gap['delta']:+.1f} points (95% interval {low:+.1f} to {high:+.1f}), "
        f"{finding if gap['resolved'] else 'not resolved'}",
        f"Gained: {', '.join(baseline['gained']) or 'none'}",
        f"Lost: {', '.join(baseline['lost']) or 'none'}",
        baseline["advice"],
    ]
    return "\n".join(filter(None, lines))
