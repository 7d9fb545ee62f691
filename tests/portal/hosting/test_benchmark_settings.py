from datetime import UTC, datetime
from decimal import Decimal

import pytest
from django.urls import reverse

from judging.models import AuditEvent, Benchmark
from leaderboard import boards
from leaderboard.access import Viewer
from leaderboard.models import Role
from leaderboard.workflow.status import status_of
from portal.accounts.people import admit
from portal.hosting import urls
from tests.support.factories import (
    FACTS,
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_team,
    make_user,
)
from tests.support.hosting import Desk, fix_claim, words_of

pytestmark = pytest.mark.django_db
CANARY = "heron-4417-quartz-9082"


@pytest.fixture
def desk(benchmark):
    return Desk(benchmark)


def create(client, **fields):
    return client.post(reverse("new_benchmark"), {"visibility": "sealed"} | fields)


def test_a_new_benchmark_is_for_staff_only_until_released():
    response = create(client_for(make_user(role="maintainer")), name="Harbour Lore 2")
    assert response.url == "/b/harbour-lore-2/manage/claims/"
    assert Benchmark.objects.get().is_sealed
    assert not Viewer(make_user()).benchmarks().exists()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": "Pottery"}, "/b/pottery/ is taken. Choose another URL name."),
        ({"name": "Other", "slug": "POTTERY"}, "/b/pottery/ is taken. Choose another URL name."),
        ({"name": "陶器"}, "Enter a URL name in Latin letters"),
    ],
)
def test_an_address_must_be_free_and_usable(benchmark, fields, cause):
    response = create(client_for(make_user(role="maintainer")), **fields)
    assert response.status_code == 400
    assert cause in words_of(response)


def test_only_a_site_maintainer_adds_benchmarks(desk):
    assert create(desk.client, name="Mine").status_code == 403
    assert create(client_for(None), name="Mine").url.startswith("/accounts/login/")


def test_every_managing_route_refuses_all_but_this_benchmarks_maintainers(benchmark):
    draft = fix_claim(benchmark, "K-1", rubric="Stricter.")
    others = [
        make_team()[1],
        make_user(role="reviewer", benchmark=benchmark),
        make_user(role="maintainer", benchmark=make_benchmark("other")),
    ]
    clients = [(client_for(None), 302), *((client_for(user), 403) for user in others)]
    values = {"code": "K-1", "invitation_id": 1, "user_id": others[1].pk, "job_id": 1, "pack_id": 1}
    events = AuditEvent.objects.count()
    for route in urls.urlpatterns[-1].url_patterns:
        arguments = {name: values[name] for name in route.pattern.converters}
        url = reverse(route.name, kwargs={"slug": benchmark.slug, **arguments})
        for client, status in clients:
            assert client.get(url).status_code == status, url
            assert client.post(url, {"draft": draft.pk}).status_code == status, url
    assert AuditEvent.objects.count() == events


def test_settings_are_saved_logged_and_outdate_cached_pages(desk):
    revision = desk.benchmark.revision
    typed = {"run_count": 5, "opens_at": "2031-01-02T03:04", "job_cap_usd": "7.50"}
    response = desk.submit("manage", brief="Map it.\nAll.", needs_approval=False, **typed)
    benchmark = desk.benchmark
    assert response.status_code == 302
    assert (benchmark.run_count, benchmark.job_cap_usd) == (5, Decimal("7.5"))
    assert (benchmark.brief, benchmark.needs_approval) == ("Map it.\nAll.", False)
    assert benchmark.opens_at == datetime(2031, 1, 2, 3, 4, tzinfo=UTC)
    assert benchmark.revision != revision
    assert benchmark.events.first().detail["run_count"] == "5"


def test_saving_untouched_forms_changes_nothing(desk):
    links = [{"title": "Paper: part 2", "url": "https://example.org/a?b=http://c"}]
    Benchmark.objects.update(brief="One\ntwo", links=links)
    events = AuditEvent.objects.count()
    assert desk.submit("manage").status_code == desk.submit("manage_about").status_code == 302
    assert AuditEvent.objects.count() == events


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (
            {"opens_at": "2031-02-01T00:00", "closes_at": "2031-01-01T00:00"},
            "close after they open",
        ),
        ({"run_count": 0}, "greater than or equal to 1"),
        ({"month_cap_usd": "-1"}, "greater than or equal to 0"),
        ({"canary": "short"}, "at least 12 letters"),
        ({"canary": FACTS["K-2"][:30]}, "The canary appears in claim K-2"),
        ({"canary": CANARY, "licence": "", "brief": f"Kept {CANARY}"}, "appears in the brief"),
    ],
)
def test_a_refusal_saves_nothing_and_keeps_what_was_typed(desk, typed, cause):
    response = desk.submit("manage", **({"brief": "Kept"} | typed))
    assert response.status_code == 400
    assert cause in words_of(response)
    assert "Kept" in response.text
    assert desk.benchmark.brief == ""


def test_the_number_of_runs_is_fixed_while_there_are_entries(desk):
    make_entry(desk.benchmark)
    desk.submit("manage", run_count=5)
    assert desk.benchmark.run_count == 3


def test_a_made_up_canary_stays_out_of_the_audit_log(desk):
    desk.submit("manage", new_canary="on")
    assert len(desk.benchmark.canary) > 30
    assert desk.benchmark.events.get(action="benchmark.configured").detail == {"canary": "changed"}


def test_opening_up_needs_a_confirmation_and_brings_the_preview():
    desk = Desk(make_benchmark(visibility="sealed"))
    entry = make_entry(desk.benchmark)
    assert "Tick this box to go from sealed to public" in words_of(
        desk.submit("manage", visibility="public")
    )
    assert desk.benchmark.is_sealed

    desk.submit("manage", visibility="public", reveal="on")
    drain()
    entry.refresh_from_db()
    assert status_of(entry).name == "judged"
    assert boards.first_board(desk.benchmark).judge.is_offline


def test_turning_on_automatic_publication_publishes_what_is_ready(desk):
    ready, private = make_entry(desk.benchmark), make_entry(desk.benchmark, keep_private=True)
    drain()
    desk.submit("manage", auto_publish="on")
    states = dict(desk.benchmark.entries.values_list("pk", "state"))
    assert states == {ready.pk: "published", private.pk: "received"}


def test_a_benchmark_of_tasks_has_only_its_visibility_to_set():
    desk = Desk(make_benchmark(kind="tasks"))
    assert desk.submit("manage", visibility="private").status_code == 302
    assert desk.benchmark.visibility == "private"
    assert desk.get("manage_claims").status_code == 404
    assert desk.post("retire_claim", "K-1").status_code == 409


def test_links_are_read_as_people_type_them(desk):
    lines = "The paper: https://example.org/p\n[Code](https://example.org/c)\n\nhttp://example.org"
    desk.submit("manage_about", links=lines, licence="CC BY 4.0")
    assert desk.benchmark.licence == "CC BY 4.0"
    assert [(link["title"], link["url"]) for link in desk.benchmark.links] == [
        ("The paper", "https://example.org/p"),
        ("Code", "https://example.org/c"),
        ("http://example.org", "http://example.org"),
    ]


@pytest.mark.parametrize("line", ["Run javascript:alert(1)", "[x](javascript:alert(1))", "words"])
def test_a_link_must_be_a_web_address(desk, line):
    assert "does not end in an https://" in words_of(desk.submit("manage_about", links=line))
    assert desk.benchmark.links == []


def test_roles_are_given_changed_and_taken_away(desk):
    first, second = make_user("first@example.org"), make_user("second@example.org")
    desk.post("manage_people", emails='"A, B" <First@example.org>; second@example.org', level=2)
    assert Viewer(first).reviews(desk.benchmark) and Viewer(second).reviews(desk.benchmark)
    assert not Viewer(first).reviews(make_benchmark("other"))

    desk.post("manage_people", emails=first.email, level=3)
    desk.post("revoke_role", second.pk)
    assert Viewer(first).maintains(desk.benchmark)
    assert not Viewer(second).reviews(desk.benchmark)


def test_one_unknown_address_refuses_the_whole_list(desk):
    known = make_user()
    response = desk.post("manage_people", emails=f"{known.email} nobody@example.org", level=1)
    assert "No account has the email nobody@example.org" in words_of(response)
    assert not known.roles.exists()


def test_the_last_maintainer_stays(desk):
    assert desk.post("revoke_role", desk.user.pk).status_code == 409
    assert desk.post("manage_people", emails=desk.user.email, level=1).status_code == 400
    assert Role.objects.get().level == Role.Level.MAINTAINER


def test_a_site_maintainers_role_cannot_be_taken_from_one_benchmark(desk):
    chief = make_user(role="maintainer")
    desk.post("revoke_role", chief.pk)
    assert Viewer(chief).maintains_site


def test_nothing_about_people_ties_a_member_to_a_submission(desk, django_assert_max_num_queries):
    team, owner = make_team("Zephyr Labs")
    desk.post("manage_people", emails=owner.email, level=1)
    entry = make_entry(desk.benchmark, team=team)
    for _ in range(12):
        make_user(role="member", benchmark=desk.benchmark)
    with django_assert_max_num_queries(9):
        page = desk.get("manage_people").text
    assert owner.email in page
    assert "Zephyr" not in page and entry.reference not in page
    assert owner.email not in str(desk.benchmark.events.get(action="role.granted").detail)


def test_granting_a_role_warns_if_anyone_could_have_made_the_account(benchmark):
    keeper = client_for(make_user(role="maintainer"))
    make_user("claimed@example.org"), admit("vouched@example.org")
    given = {"emails": "Claimed@example.org, vouched@example.org", "level": 2}
    page = keeper.post(reverse("manage_people", args=["pottery"]), given, follow=True).text
    assert "Anyone could have signed up as claimed@example.org, because" in page
