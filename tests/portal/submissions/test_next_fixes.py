from django.db.models import QuerySet

from judging.models import Benchmark, Vote
from leaderboard.access import OPERATOR
from leaderboard.scores.rescore import rescore
from leaderboard.workflow import publish as publishing
from tests.support.factories import (
    FACTS,
    book_stating,
    claims_with_a_point,
    client_for,
    drain,
    make_benchmark,
    make_claims,
    make_entry,
    make_published,
    make_recorded,
)
from tests.support.llm import book_quoting, make_llm_judge


def stating(*codes):
    return [book_stating(*codes) for _ in range(3)]


def advice_for(client, entry):
    card = client.get(f"/api/v1/submissions/{entry.pk}/scorecard/").json()
    return {each["kind"]: each["first"] for each in card["next_fixes"]}


def test_rivals_are_the_published_entries_of_other_teams(benchmark, owner, team):
    make_published(benchmark, stating("K-5"))
    for _ in range(2):
        make_entry(benchmark, stating("K-6"), keep_private=True)
    make_published(benchmark, stating("K-1", "K-4"), team=team)
    entry = make_entry(benchmark, [*stating("K-1", "K-2")[:2], book_stating("K-1")], team=team)
    drain()
    advice = advice_for(owner, entry)
    assert {kind: [(f["name"], f["finding"]) for f in advice[kind]] for kind in advice} == {
        "some_runs": [("K-2", "2 of 3 runs")],
        "rivals": [("K-5", "1 of 1 rival")],
        "strata": [("area: office", "")],
    }
    page = owner.get(f"/submissions/{entry.pk}/").text
    assert page.index("What to fix next") < page.index('id="change"') < page.index("Claim by claim")
    for words in ('href="#claim-K-5"', 'id="claim-K-5"', "At least 6 claims must differ"):
        assert words in page
    markdown = owner.get(f"/submissions/{entry.pk}/scorecard.md").text
    assert f"  - K-2 (+5.6, 2 of 3 runs) {FACTS['K-2']}" in markdown
    assert "At least 6 claims must differ" in markdown


def test_a_near_miss_names_its_missing_point(owner, team, provider):
    benchmark = make_benchmark(claims=claims_with_a_point())
    make_llm_judge(provider, official_for=benchmark, passes=1)
    Benchmark.objects.update(needs_approval=False)
    benchmark.refresh_from_db()
    provider.vote = lambda cell: {"K-3": "partial", "K-4": "contradicted"}.get(cell.code, "correct")
    entry = make_entry(benchmark, team=team)
    drain()
    advice = advice_for(owner, entry)
    assert [fix["text"] for fix in advice["near_misses"]] == [f"Missing: {FACTS['K-3']}"]
    assert [(fix["name"], fix["points"]) for fix in advice["contradictions"]] == [("K-4", 16.7)]


def test_a_sealed_benchmark_gets_only_the_strata_that_it_shows(owner, team, provider):
    more = {f"M-{n}": f"Shelf {n} is emptied on day {n + 7}." for n in range(6)}
    claims = make_claims(FACTS | more)
    for claim, area in zip(claims, ["known"] * 2 + ["kiln"] * 5 + ["shelf"] * 5, strict=True):
        claim.tags["area"] = area
    benchmark = make_benchmark(claims=claims, visibility="sealed", needs_approval=False)
    make_llm_judge(provider, official_for=benchmark, passes=1)
    entry = make_entry(benchmark, [book_quoting("K-1", *["K-2"] * n) for n in range(3)], team=team)
    drain()
    assert "What to fix next" not in owner.get(f"/submissions/{entry.pk}/").text
    publishing.publish(entry, OPERATOR)
    # "shelf" is hidden too, or subtracting it would give the score on the two "known" claims.
    advice = advice_for(owner, entry)
    assert {kind: [fix["name"] for fix in advice[kind]] for kind in advice} == {
        "strata": ["area: kiln"]
    }


def test_a_task_board_is_advised_in_its_own_words(owner, team):
    benchmark = make_benchmark(kind=Benchmark.Kind.TASKS)
    make_recorded(benchmark, ["cccccm"] * 3)
    entry = make_recorded(benchmark, ["cccmmm", "ccmmmm", "ccmmmm"])
    entry.team = team
    entry.save()
    page = owner.get(f"/submissions/{entry.pk}/").text
    advice = page[page.index('id="next-fixes"') :].partition("</section>")[0]
    assert "1 task, 11.1 points" in advice
    assert "on 4 tasks" in advice
    assert " claim" not in advice
    assert "At least 6 tasks must differ" in client_for(None).get("/b/pottery/compare/").text


def test_a_graded_task_is_worth_the_rest_of_its_score(owner, team):
    benchmark = make_benchmark(kind=Benchmark.Kind.TASKS, ranked_by="mean_score")
    entry = make_recorded(benchmark, ["ccccmm"] * 3)
    entry.team = team
    entry.save()
    for code, share in {"K-1": 0.96, "K-5": 0.7, "K-6": 0.1}.items():
        # A plain QuerySet can edit a vote, which the product never does.
        votes = QuerySet(Vote).filter(verdict__claim__code=code)
        votes.update(score=share, failure_reason="Timed out" * (share < 0.9))
    rescore(entry, entry.scores.first().board)
    advice = advice_for(owner, entry)
    assert list(advice) == ["near_misses", "strata"]
    assert advice["near_misses"] == [
        {"name": "K-5", "finding": "3 of 3 runs", "text": "Timed out", "points": 5.0}
    ]
    page = owner.get(f"/submissions/{entry.pk}/").text
    for words in ("Mean score", "Task by task", "70.0% of the maximum score. Timed out"):
        assert words in page
