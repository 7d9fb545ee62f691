"""Plots, claims and comparisons."""

from judging.models import Verdict
from leaderboard import boards
from leaderboard.models import Score
from leaderboard.scores.rescore import rescore
from tests.support.factories import FACTS, make_published, make_recorded
from tests.support.reading import figures_of, read

PLOTS = "/b/pottery/plots/"


def hovers(figure):
    return [text for trace in figure["data"] for text in trace.get("hovertext", [])]


def test_run_variance_draws_the_runs_between_the_two_bounds(client, trio):
    _, runs, *_ = figures_of(client.get(PLOTS, {"entry": "birch"}))
    assert hovers(runs) == [
        "in every run 33.3",
        "in any run 66.7",
        "score 50.0",
        "run 1: 66.7",
        "run 2: 50.0",
        "run 3: 33.3",
    ]
    assert "Birch · Wren 33.3 66.7 · 50.0 · 33.3 66.7 33.3" in read(client, PLOTS)


def test_judge_variance_is_drawn_only_where_there_are_passes(client, trio):
    assert "judge variance cannot be measured" in read(client, PLOTS)
    Score.objects.filter(entry=trio["Birch"]).update(pass_recalls=[0.5, 0.6, 0.45])
    passes = figures_of(client.get(PLOTS, {"entry": "birch"}))[2]
    assert passes["data"][-1]["x"] == [0, 10, -5]
    assert "50.0 · 60.0 · 45.0 15.0" in read(client, PLOTS, entry="birch")


def test_strata_give_group_sizes_and_a_caution(client, trio):
    page = read(client, PLOTS)
    assert "office 4 claims † studio 2 claims † Alder · Heron 50.0 100.0" in page
    assert "A small group" in page


def test_cost_leaves_out_the_unreported_and_time_steps_at_each_record(client, trio):
    *_, cost, time = figures_of(client.get(PLOTS))
    assert cost["data"][0]["x"] == [6.5, 27, 27] and "Cedar" not in str(cost)
    assert time["data"][0]["x"] == ["2026-05-01", "2026-05-02", "2026-05-03"]
    assert time["data"][0]["y"] == [50, 66.7, 66.7]
    assert "2 of 3 entries report a cost" in read(client, PLOTS)


def test_a_long_board_shows_its_leaders_or_a_dozen_chosen(client, benchmark):
    slugs = [make_recorded(benchmark, ["cccmmm"] * 3, system_name="Twin").slug for _ in range(14)]

    def names(**query):
        figure = figures_of(client.get(PLOTS, query))[0]
        return [label["text"].removeprefix("Twin · ") for label in figure["layout"]["annotations"]]

    assert names() == slugs[:8]
    assert names(entry=slugs) == slugs[:12]
    assert "Only 12 entries fit" in read(client, PLOTS, entry=slugs)
    assert "does not have 1 of the chosen entries" in read(client, PLOTS, entry=[slugs[13], "gone"])


def test_claims_go_hardest_first(client, trio):
    page = client.get("/b/pottery/claims/")
    assert [each.claim.code for each, _ in page.context["rows"]] == [
        "K-5",
        "K-4",
        "K-6",
        "K-3",
        "K-1",
        "K-2",
    ]
    assert 'aria-label="missing, missing, contradicted"' in page.text
    assert "Solved by none: 1 K-5 Solved by all: 0" in read(client, "/b/pottery/claims/")
    chosen = read(client, "/b/pottery/claims/", entry=["alder", "birch"])
    assert "Solved by all: 2 K-1 K-2" in chosen


def test_a_claim_has_its_rubric_and_who_solved_it(client, trio):
    page = read(client, "/b/pottery/claims/K-4/")
    assert FACTS["K-4"] in page and "Correct if the point is stated." in page
    assert "1 of 9 runs" in page and page.index("Birch") < page.index("Alder")
    assert client.get("/b/pottery/claims/K-9/").status_code == 404


def test_two_entries_are_told_apart_or_not(client, trio, benchmark):
    page = read(client, "/b/pottery/compare/")
    assert "Alder · Heron cannot be told apart from Birch · Wren" in page
    assert "Alder · Heron does better on 2 Claim A B K-6" in page
    assert "Birch · Wren does better on 1 Claim A B K-4" in page
    page = read(client, "/b/pottery/compare/", a="cedar")
    assert "cannot be told apart from Birch" in page and "not resolved only 4 claims differ" in page
    whole = make_recorded(benchmark, ["cccccc"] * 3, system_name="Whole")
    page = read(client, "/b/pottery/compare/", a="cedar", b=whole.slug)
    assert "Cedar · Wren is clearly behind Whole" in page
    assert client.get("/b/pottery/compare/", {"a": "alder", "b": "gone"}).status_code == 404


def test_two_judges_are_compared_on_the_entries_that_both_judged(client, trio, benchmark):
    board = boards.first_board(benchmark)
    # The offline judge finds ccccmm, cccmmm and ccmmmm in each entry's books.
    for runs in (["ccccmm", "cccmmm", "ccmmmp"], ["ccccmm", "cccmmm", "cccmmm"]):
        entry = make_published(benchmark)
        values = {"c": "correct", "m": "missing", "p": "partial"}
        for book, run in zip(entry.books, runs, strict=True):
            for claim, letter in zip(board.claim_set.claims, run, strict=True):
                Verdict.objects.create(
                    book=book, claim=claim, judge=board.judge, value=values[letter]
                )
        rescore(entry, board)
    page = read(client, "/b/pottery/compare/judges/", a="recorded", b="offline")
    assert "on the 2 entries that both judged" in page and "0 of 1; 0 reversed, 1 tied" in page
    assert "Cohen’s kappa 0.94" in page
    assert "too early to say" in page and "The offline preview is not counted here." in page
    assert "97.2 % of 36 cells" in page and "1 that change a score All 2" in page
    assert "K-3 3 correct missing" in page and "K-6 3" not in page
    assert "K-6 3 partial missing" in read(client, "/b/pottery/compare/judges/", cells="all")
