from django.urls import reverse

from leaderboard.workflow.status import status_of
from tests.support.factories import drain, make_benchmark, make_entry
from tests.support.llm import make_llm_judge


def listed(client):
    return [row.status for row in client.get(reverse("submissions")).context["rows"]]


def test_the_list_says_paused_while_an_official_cell_is_unanswered(owner, team, provider):
    benchmark = make_benchmark(needs_approval=False, run_count=1)
    provider.vote = lambda cell: "refusal" if cell.code == "K-3" else "correct"
    make_llm_judge(provider, official_for=benchmark, passes=1)
    entry = make_entry(benchmark, team=team)
    drain()
    assert entry.scores.filter(board__judge__name="offline").exists()
    assert listed(owner) == [status_of(entry).name] == ["paused"]


def test_a_longer_list_takes_no_more_queries(benchmark, owner, team, django_assert_max_num_queries):
    make_entry(benchmark, team=team)
    drain()
    listed(owner)
    with django_assert_max_num_queries(50) as few:
        listed(owner)
    limit = len(few)
    for _ in range(5):
        make_entry(benchmark, team=team)
    drain()
    with django_assert_max_num_queries(limit):
        assert listed(owner) == ["judged"] * 6
