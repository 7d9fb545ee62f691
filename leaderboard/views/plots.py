from itertools import chain
from statistics import median

from django.http import HttpRequest, HttpResponse

from leaderboard.display.board_context import Scene, board_page
from leaderboard.display.names import pass_heading, words_for
from leaderboard.display.precision import has_figure, who_checked
from leaderboard.display.shortening import evenly, shown_strata
from leaderboard.models import Score
from leaderboard.plots import scatters, spreads
from leaderboard.views.choosing import choose, offer

_SUMMARISED = (
    *("board", "mean_recall", "ci_low", "ci_high", "run_recalls", "pass_recalls"),
    *("entry__total_cost", "entry__date", "entry__precision"),
)


@board_page
def plots(request: HttpRequest, scene: Scene) -> HttpResponse:
    scores = list(scene.scores.only(*_SUMMARISED))
    if not scores:
        return scene.render(request, "plots", "plots")
    offered = offer(scene, request.GET, request.GET.getlist("entry"))
    choice, words = choose(offered.scores, request.GET), words_for(scene.benchmark)
    series = choice.series
    repeated = [each for each in series if len(each.score.run_recalls) > 1]
    rejudged = [each for each in series if each.score.pass_recalls]
    all_costed, all_dated = scatters.by_cost(scores), scatters.by_date(scores)
    costed, dated = (_drawn(scene, each, choice.scores) for each in (all_costed, all_dated))
    all_checked = sorted(filter(has_figure, scores), key=lambda score: -score.mean_recall)
    checked = _drawn(scene, all_checked, choice.scores) if all_checked else []
    whole = scene.scores_of([score.pk for score in choice.scores])
    dimensions = shown_strata(scene.board.claim_set, whole, scene.viewer)
    return scene.render(
        request,
        "plots",
        "plots",
        choice=choice,
        offer=offered,
        series=series,
        typical=_typical_widths(scores),
        interval_figure=spreads.claim_intervals(series, words),
        repeated=repeated,
        run_pass=pass_heading(choice.scores),
        run_figure=repeated and spreads.run_variance(repeated, words),
        rejudged=rejudged,
        judge_figure=rejudged and spreads.judge_variance(rejudged),
        strata=[(each, spreads.by_stratum(each, series, words)) for each in dimensions],
        costed=costed,
        costed_count=len(all_costed),
        cost_figure=costed and scatters.against_cost(costed, series, words),
        checked=checked,
        checked_series=[each for each in series if each.score in checked],
        checked_count=len(all_checked),
        who_checked=who_checked(checked),
        precision_figure=checked and scatters.precision_against_recall(checked, series),
        records=scatters.records(dated),
        dated=dated,
        time_figure=scatters.over_time(dated, series, words),
    )


def _drawn(scene: Scene, scores: list[Score], chosen: list[Score]) -> list[Score]:
    """Of a long list, the scores that make the line, the chosen ones and a sample of the rest."""
    samples = (evenly(each, scatters.MOST_POINTS) for each in (scatters.records(scores), scores))
    kept = {score.pk for score in chain(chosen, *samples)}
    return scene.scores_of([score.pk for score in scores if score.pk in kept], light=True)


def _typical_widths(scores: list[Score]) -> dict[str, float | None]:
    """The median width of each kind of noise over the board; None where it is unmeasured."""
    widths: dict[str, list[float | None]] = {
        "interval": [score.ci_high - score.ci_low for score in scores],
        "runs": [score.run_spread for score in scores],
        "passes": [score.pass_spread for score in scores],
    }
    known = {kind: [w for w in found if w is not None] for kind, found in widths.items()}
    return {kind: median(found) if found else None for kind, found in known.items()}
