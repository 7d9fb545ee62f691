from django.urls import reverse

from judging import audit
from leaderboard.access import OPERATOR, Viewer
from leaderboard.workflow import publish as publishing
from portal.accounts.models import User
from tests.support.factories import client_for, make_benchmark, make_entry, make_user
from tests.support.llm import make_llm_judge
from tests.support.reviewing import cell_of, post_appeal, post_ruling


def log(client, benchmark, **query):
    lines = client.get(reverse("audit", args=[benchmark.slug]), query).context["lines"]
    return [(line.action, line.actor, line.reason) for line in lines]


def test_a_teams_actor_and_reason_wait_for_unsealing_and_a_maintainer(
    benchmark, entry, member, reviewer, maintainer
):
    wren = User.objects.get(email="wren@example.org")
    post_appeal(member, entry, cell := cell_of(entry, "K-6"))
    post_ruling(reviewer, cell, "missing", "Too vague.", appeal_seen="true")
    audit.record("entry.something_new", entry, benchmark=benchmark, actor=wren)
    publishing.withdraw(entry, Viewer(wren), "Our lab in Ghent found a bug.")
    blind = [
        ("entry.withdrawn", "withheld", "withheld"),
        ("entry.something_new", "withheld", ""),
        ("appeal.answered", "reviewer@example.org", "Too vague."),
        ("cell.ruled", "reviewer@example.org", "Too vague."),
        ("appeal.filed", "withheld", ""),
        ("entry.judged", "the portal", ""),
    ]
    assert log(maintainer, benchmark)[:6] == blind
    assert "Ghent" not in maintainer.get(reverse("review_submission", args=[entry.pk])).text

    publishing.unseal(entry, OPERATOR, "To thank them.")
    assert log(reviewer, benchmark)[1:7] == blind
    assert log(maintainer, benchmark)[1][1:] == (wren.email, "Our lab in Ghent found a bug.")


def test_the_log_filters_by_action_and_submission(benchmark, entry, reviewer):
    other = make_entry(benchmark)
    post_ruling(reviewer, cell_of(entry, "K-1"), "missing")
    publishing.reject(other, OPERATOR, "Empty.")
    assert log(reviewer, benchmark, submission=other.pk) == [
        ("entry.rejected", "the portal", "Empty.")
    ]
    own = [action for action, *_ in log(reviewer, benchmark, submission=entry.pk)]
    assert own == ["cell.ruled", "entry.judged", "job.finished"]
    assert len(log(reviewer, benchmark, action="cell.ruled")) == 1
    url = reverse("audit", args=[benchmark.slug])
    for unknown in ("nonsense", make_entry(make_benchmark("elsewhere")).pk):
        assert reviewer.get(url, {"submission": unknown}).status_code == 404


def test_only_the_sites_maintainers_see_what_happens_to_judges(benchmark, maintainer, provider):
    make_llm_judge(provider)
    assert log(maintainer, benchmark, action="judge.added") == []
    assert len(log(client_for(make_user(role="maintainer")), benchmark, action="judge.added")) == 1
