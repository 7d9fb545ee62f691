"""Two entries under one judge, and the judges over the same entries."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse

from judging.core.agreement import cohens_kappa
from judging.core.verdicts import Outcome
from leaderboard.boards import board_or_404
from leaderboard.core.stats import scoring
from leaderboard.core.stats.concordance import competition_ranks, concordance
from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.judge_ranks import JudgeRanks, board_of_each_judge
from leaderboard.display.judged_twice import KINDS, JudgedTwice
from leaderboard.display.names import distinct_names, named, words_for
from leaderboard.display.parameters import spell_out
from leaderboard.display.resolution import gap_advice
from leaderboard.display.responses import page_of
from leaderboard.display.short_names import short_names
from leaderboard.display.shortening import evenly
from leaderboard.models import Entry, Score
from leaderboard.plots import scatters
from leaderboard.scores.comparing import gaps_between
from leaderboard.views.choosing import offer

_ROWS_A_PAGE = 100
_OPTION_WIDTH = 60
_COMPARED = ("id", "entry_id", "mean_recall", "letters")
_DIFFERING = [(one, two) for one, two in KINDS if one != two]
# The differences that change a score.
_COSTLY = [kind for kind in _DIFFERING if Outcome.CORRECT in kind]


@board_page
def compare(request: HttpRequest, scene: Scene) -> HttpResponse:
    """`?a=` and `?b=` default to the top entry and to the entry ranked next to `a`."""
    slugs = list(scene.scores.values_list("entry__slug", flat=True))
    asked = [slug for side in "ab" if (slug := request.GET.get(side))]
    if absent := [slug for slug in asked if slug not in slugs]:
        return _cannot_compare(request, scene, asked, absent)
    if len(slugs) < 2:
        return scene.render(request, "compare", "compare")
    a = scene.score_or_404(request.GET.get("a") or next(s for s in slugs if s not in asked))
    neighbour = slugs[abs(slugs.index(a.entry.slug) - 1)]
    b = scene.score_or_404(request.GET.get("b") or neighbour)
    spell_out(request, {"a": a.entry.slug, "b": b.entry.slug})
    offered = offer(scene, request.GET, [a.entry.slug, b.entry.slug])
    names = {score.entry.slug: name for score, name in named(offered.scores)}
    return scene.render(
        request,
        "compare",
        "compare",
        options=_options(offered.scores),
        offer=offered,
        a_name=names[a.entry.slug],
        b_name=names[b.entry.slug],
        **comparison(request, scene, a, b),
    )


def comparison(request: HttpRequest, scene: Scene, a: Score, b: Score) -> dict[str, Any]:
    """For leaderboard/parts/comparison.html, which also needs `a_name` and `b_name`."""
    gaps = {name: gap for name, gap in gaps_between(a, b).items() if gap}
    ranked_gap = gaps["mean_score" if a.by_score else "mean_recall"]
    return {
        "a": a,
        "b": b,
        "gaps": gaps,
        "ranked_gap": ranked_gap,
        "advice": gap_advice(ranked_gap, a, b, words_for(scene.benchmark)),
        "cluster_count": a.tally.units,
        # The drawing runs from this far below zero to this far above, in steps of ten points.
        "reach": (int(10 * max(abs(end) for gap in gaps.values() for end in gap.ci95)) + 1) / 10,
        "pair": [a.entry.slug, b.entry.slug],
        # pass^k and any-run can be compared only if both have the same number of runs.
        "runs": a.tally.runs if a.tally.runs == b.tally.runs else 1,
        **_separating(request, scene, a, b),
    }


def _options(scores: list[Score]) -> list[tuple[str, int, str]]:
    names = short_names(distinct_names([score.entry for score in scores]), _OPTION_WIDTH)
    return [(s.entry.slug, s.standing.rank, name) for s, name in zip(scores, names, strict=True)]


def _cannot_compare(
    request: HttpRequest, scene: Scene, asked: list[str], absent: list[str]
) -> HttpResponse:
    """Says which of the pair this board lacks, and which boards have both."""
    entries = [scene.entry_or_404(slug) for slug in dict.fromkeys(asked)]
    names = dict(zip(entries, distinct_names(entries), strict=True))
    having = [scene.boards_of(entry) for entry in entries]
    return scene.render(
        request,
        "compare",
        "compare",
        absent=[name for entry, name in names.items() if entry.slug in absent],
        elsewhere=[scene.on(b) for b in scene.boards if all(b in each for each in having)],
    )


def _separating(request: HttpRequest, scene: Scene, a: Score, b: Score) -> dict[str, Any]:
    """The claims on which each entry does better, the widest gap first. The lists share a page."""
    if not scene.sees_claims:
        return {}
    gaps = scoring.claim_gaps(a.tally, b.tally)
    widest_first = sorted(range(len(gaps)), key=lambda at: -abs(gaps[at]))
    sides = [[at for at in widest_first if sign * gaps[at] > 0] for sign in (1, -1)]
    page = page_of(request, range(max(map(len, sides))), _ROWS_A_PAGE)

    def listed(side: list[int]) -> dict[str, Any]:
        shown = [side[number] for number in page if number < len(side)]
        rows = [
            (claim, a.results_on(at), b.results_on(at))
            for at, claim in zip(shown, scene.claim_index.at(shown), strict=True)
        ]
        return {"count": len(side), "rows": rows}

    favour_a, favour_b = map(listed, sides)
    return {"favour_a": favour_a, "favour_b": favour_b, "level": gaps.count(0), "page": page}


@board_page
def compare_judges(request: HttpRequest, scene: Scene) -> HttpResponse:
    """`?a=` and `?b=` name judges. Their own verdicts are compared, so rulings are left out."""
    boards = board_of_each_judge(scene)
    if len(boards) < 2:
        return scene.render(request, "compare_judges", "compare")
    a = board_or_404(boards, request.GET.get("a") or scene.board.judge.name)
    other = next(board for board in boards if board != a)
    b = board_or_404(boards, request.GET.get("b") or other.judge.name)
    spell_out(request, {"a": a.judge.name, "b": b.judge.name})
    first, second = (replace(scene, board=board, basis=Score.Basis.JUDGE) for board in (a, b))
    ours, theirs = (
        {row.entry_id: row for row in side.scores.values_list(*_COMPARED, named=True)}
        for side in (first, second)
    )
    pairs = [(row, theirs[entry_id]) for entry_id, row in ours.items() if entry_id in theirs]
    means = [[pair[side].mean_recall for pair in pairs] for side in (0, 1)]
    ranks = list(zip(*map(competition_ranks, means), strict=True))

    def scores_at(positions: Iterable[int]) -> list[tuple[Score, Score]]:
        ids = [(pairs[at][0].id, pairs[at][1].id) for at in positions]
        scores = Score.objects.select_related("entry").defer("letters", "counts")
        found = scores.in_bulk([pk for both in ids for pk in both])
        return [(found[one], found[two]) for one, two in ids]

    page = page_of(request, range(len(pairs)), _ROWS_A_PAGE, parameter="entries_page")
    drawn = scores_at(evenly(range(len(pairs)), scatters.MOST_POINTS))
    listed = scores_at(page)
    names = distinct_names([one.entry for one, _ in listed])
    letters = [(one.letters, two.letters) for one, two in pairs]
    cells = JudgedTwice(letters, first.claim_index, second.claim_index)
    return scene.render(
        request,
        "compare_judges",
        "compare",
        judges=[board.judge for board in boards],
        first=scene.on(a),
        second=scene.on(b),
        entries_page=page,
        rows=[
            (one, name, two, two.mean_recall - one.mean_recall, *ranks[at])
            for at, (one, two), name in zip(page, listed, names, strict=True)
        ],
        order=concordance(*means),
        drawn=len(drawn),
        figure=scatters.judge_against_judge(drawn, a.judge.name, b.judge.name),
        **_under_every_judge(request, scene, JudgeRanks(a, boards)),
        **_agreement(cells),
        **_differences(request, first, cells, [one.entry_id for one, _ in pairs]),
    )


def _under_every_judge(request: HttpRequest, scene: Scene, ranks: JudgeRanks) -> dict[str, Any]:
    page = page_of(request, ranks.entry_ids, _ROWS_A_PAGE, parameter="ranks_page")
    rows = ranks.rows(page)
    scenes = [(scene.on(column.board), column.places) for column in ranks.columns]

    def url(entry: Entry) -> str:
        """Its page on the first board that has it."""
        return next(on for on, places in scenes if entry.pk in places).url("entry", entry.slug)

    names = distinct_names([entry for entry, _ in rows])
    ranked = [(name, url(entry), places) for name, (entry, places) in zip(names, rows, strict=True)]
    return {"ranks": ranks, "ranks_page": page, "ranked": ranked}


def _agreement(cells: JudgedTwice) -> dict[str, Any]:
    totals = cells.totals
    credits: Counter[tuple[bool, bool]] = Counter()
    for (one, two), count in totals.items():
        credits[one == Outcome.CORRECT, two == Outcome.CORRECT] += count
    total, costly = credits.total(), sum(totals[kind] for kind in _COSTLY)
    return {
        "cell_count": total,
        "agreement": 1 - costly / total if total else None,
        # It counts the pairs that it is given, so it can be given their counts.
        "kappa": cohens_kappa(credits),
        "outcomes": list(Outcome),
        "confusion": [(row, [totals[row, column] for column in Outcome]) for row in Outcome],
        "differing": sum(totals[kind] for kind in _DIFFERING),
        "costly": costly,
    }


def _differences(
    request: HttpRequest, first: Scene, cells: JudgedTwice, entry_ids: list[UUID]
) -> dict[str, Any]:
    if not first.sees_claims:
        return {}
    shows_all = request.GET.get("cells") == "all"
    kinds, totals = _DIFFERING if shows_all else _COSTLY, cells.totals
    page = page_of(request, range(sum(totals[kind] for kind in kinds)), _ROWS_A_PAGE)
    shown = cells.cells(kinds, list(page))
    entries = Entry.objects.in_bulk({entry_ids[cell.entry] for cell in shown})
    names = distinct_names(list(entries.values()))
    by_id = {e.pk: (e, name) for e, name in zip(entries.values(), names, strict=True)}
    codes = first.claim_index.codes
    return {
        "shows_all": shows_all,
        "page": page,
        "differences": [
            (*by_id[entry_ids[cell.entry]], codes[cell.claim], cell.run, *cell.outcomes)
            for cell in shown
        ],
    }
