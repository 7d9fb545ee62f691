import pytest

from judging.core.errors import Conflict, InputError, NotAllowed
from judging.judges import offline_judge
from judging.models import AuditEvent, Job
from leaderboard import boards
from leaderboard.access import OPERATOR, Viewer
from leaderboard.models import Flag
from leaderboard.workflow import publish as publishing
from leaderboard.workflow.status import status_of
from leaderboard.workflow.switch_judge import make_official
from tests.support.factories import (
    drain,
    make_benchmark,
    make_entry,
    make_published,
    make_team,
    make_user,
)
from tests.support.llm import make_llm_judge


def listed(benchmark):
    return [score.entry for score in boards.listed_scores(boards.first_board(benchmark))]


def test_an_upload_is_judged_and_then_published_by_a_maintainer(benchmark):
    entry = make_entry(benchmark)
    assert status_of(entry).name == "judging"
    with pytest.raises(Conflict, match="checks have not finished"):
        publishing.publish(entry, OPERATOR)
    drain()
    entry.refresh_from_db()
    status = status_of(entry)
    assert status.name == "judged"
    assert status.score.run_recalls == [4 / 6, 3 / 6, 2 / 6]
    assert (status.score.pass_all, status.score.pass_any) == (2 / 6, 4 / 6)
    assert listed(benchmark) == []

    publishing.publish(entry, Viewer(make_user(role="maintainer", benchmark=benchmark)))

    assert listed(benchmark) == [entry]
    assert entry.unsealed_at and entry.review_closed_at
    actions = AuditEvent.objects.filter(subject_id=entry.pk).values_list("action", flat=True)
    assert list(actions) == ["entry.published", "entry.judged"]


def test_only_this_benchmarks_maintainers_publish(benchmark):
    team, owner = make_team()
    entry = make_entry(benchmark, team=team)
    drain()
    reviewer = make_user(role="reviewer", benchmark=benchmark)
    elsewhere = make_user(role="maintainer", benchmark=make_benchmark("other"))
    for user in (None, owner, reviewer, elsewhere):
        with pytest.raises(NotAllowed):
            publishing.publish(entry, Viewer(user))


def test_automatic_publication_waits_for_the_team_to_ask(db):
    benchmark = make_benchmark(auto_publish=True)
    team, owner = make_team()
    public, private = make_entry(benchmark), make_entry(benchmark, team=team, keep_private=True)
    drain()
    assert listed(benchmark) == [public]
    publishing.request_publication(private, Viewer(owner))
    assert listed(benchmark) == [public, private]


@pytest.mark.parametrize("kind", Flag.Kind)
def test_only_canary_and_gold_wording_flags_hold_publication(benchmark, kind):
    entry = make_entry(benchmark)
    drain()
    entry.refresh_from_db()
    Flag.objects.create(entry=entry, kind=kind, detail="Found.")
    assert bool(publishing.obstacle(entry)) == (kind in ("canary", "gold_wording"))


def test_withdrawing_takes_an_entry_off_the_board_and_outdates_cached_pages(benchmark):
    team, owner = make_team()
    entry = make_published(benchmark, team=team)
    revision = benchmark.revision
    publishing.withdraw(entry, Viewer(owner))
    benchmark.refresh_from_db()
    assert listed(benchmark) == []
    assert boards.first_board(benchmark).entry_count == 0
    assert benchmark.revision != revision
    with pytest.raises(Conflict, match="already withdrawn"):
        publishing.publish(entry, OPERATOR)


def test_rejection_stops_the_judging(benchmark):
    entry = make_entry(benchmark)
    publishing.reject(entry, OPERATOR, "Not run on this benchmark.")
    drain()
    assert Job.objects.get().state == "cancelled"
    assert not entry.scores.exists()
    assert status_of(entry).reason == "Not run on this benchmark."


def test_unsealing_early_needs_a_reason(benchmark):
    entry = make_entry(benchmark)
    with pytest.raises(InputError, match="Give a reason"):
        publishing.unseal(entry, OPERATOR, " ")
    with pytest.raises(Conflict, match="every cell"):
        publishing.close_review(entry, OPERATOR)
    publishing.unseal(entry, OPERATOR, "The team reported a leaked key.")
    assert AuditEvent.objects.first().reason == "The team reported a leaked key."


def test_a_switch_of_judge_publishes_what_the_new_judge_has_already_scored(db, provider):
    benchmark = make_benchmark(auto_publish=True)
    make_llm_judge(provider, official_for=benchmark)
    entry = make_entry(benchmark)
    drain()
    assert status_of(entry).name == "waiting"
    make_official(benchmark, offline_judge(), OPERATOR, approved=True)
    entry.refresh_from_db()
    assert entry.is_published
    assert benchmark.events.filter(action="entry.judged").count() == 1
