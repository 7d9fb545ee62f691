from io import StringIO

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from judging import benchmarks, storage
from judging.core.errors import InputError, Refusal
from judging.costs import spend
from judging.models import Benchmark, Book, Judge, MonthlySpend, Verdict
from leaderboard import entries
from leaderboard.access import OPERATOR
from leaderboard.importing import import_benchmark, loose_ends
from leaderboard.models import Attachment, Entry, LooseEnd
from portal.accounts import teams
from portal.hosting import deletion
from portal.hosting.benchmark_settings import configure, create_benchmark
from portal.ops import demo
from portal.submissions.quotas import why_closed
from tests.support import factories
from tests.support.hosting import Desk, words_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def desk(benchmark):
    return Desk(benchmark)


def test_old_links_follow_a_renamed_benchmark_unless_it_is_private(desk, benchmark):
    entry = factories.make_published(benchmark)
    routes = {"board": [], "api_leaderboard": [], "entry": [entry.slug], "badge": [entry.slug]}
    old_links = [reverse(name, args=["pottery", *more]) for name, more in routes.items()]
    desk.submit("manage_about", name="Ceramics", slug="Ceramics")
    desk.submit("manage_about", slug="clay")
    assert [Client().get(link).status_code for link in old_links] == [200] * 4
    assert "Ceramics" in Client().get("/b/ceramics/").text
    assert benchmarks.find("pottery").slug == "clay"
    told = entry.team.memberships.get().user.notices.order_by("-pk")[:2]
    assert [n.title for n in told] == [
        "Ceramics: it has a new URL",
        "Ceramics: this is its new name",
    ]
    with pytest.raises(InputError, match="/b/pottery/ is taken"):
        create_benchmark(OPERATOR, "Pottery")
    with pytest.raises(InputError, match="/b/pottery/ is taken"):
        configure(factories.make_benchmark("other"), OPERATOR, {"slug": "pottery"})

    configure(benchmark, OPERATOR, {"visibility": "private"})
    assert [Client().get(link).status_code for link in old_links] == [404] * 4
    desk.submit("manage_about", slug="pottery")
    assert benchmark.slug == "pottery"


def test_another_teams_submission_leaves_only_archiving(desk, benchmark):
    member = factories.make_entry(benchmark).team.memberships.get().user
    assert "can only be archived" in words_of(desk.get("manage"))
    assert desk.post("delete_benchmark", confirm="pottery").status_code == 409
    with pytest.raises(Refusal, match="can only be archived"):
        call_command("delete_benchmark", "pottery", "--yes")
    Entry.objects.update(by_maintainers=True)
    assert desk.post("delete_benchmark", confirm="pottery").status_code == 409
    assert deletion.obstacle(benchmark, OPERATOR) == ""
    desk.post("archive_benchmark", archived="yes")
    assert why_closed(benchmark) == "Pottery is archived and no longer accepts submissions."
    assert "archived" in words_of(Client().get("/b/pottery/"))
    desk.post("archive_benchmark", archived="no")
    assert why_closed(benchmark) == ""
    assert member.notices.latest("pk").title == "Pottery: it is no longer archived"


def test_deleting_removes_its_rows_and_files_but_not_what_it_spent(desk, benchmark):
    team = teams.create_team("Our own", desk.user)
    entry = factories.make_published(benchmark, team=team)
    with storage.atomic_with_files():
        prompt = entries.add_attachment(entry, Attachment.Kind.PROMPT, "prompt.md", b"Explore.")
    factories.make_entry(benchmark, team=team)
    names = [prompt.storage_name, *benchmark.books.values_list("storage_name", flat=True)]
    now = timezone.now()
    MonthlySpend.objects.create(benchmark=benchmark, month=now.date().replace(day=1), spent_usd=7)
    kept = factories.make_recorded(factories.make_benchmark("kept"), ["cccmmm"] * 3)
    assert Client().get("/b/pottery/").status_code == 200

    assert desk.post("delete_benchmark", confirm="potery").status_code == 400
    path = reverse("delete_benchmark", args=["pottery"])
    assert desk.client.post(path, {"confirm": " Pottery"}).url == "/"
    assert Client().get("/b/pottery/").status_code == 404
    assert list(Entry.objects.all()) == [kept]
    assert not any(map(default_storage.exists, names)) and not LooseEnd.objects.exists()
    assert spend.of_site(now).usd == 7
    with pytest.raises(Refusal, match="just been deleted"):
        configure(benchmark, OPERATOR, {"name": "Too late"})
    assert create_benchmark(OPERATOR, "Pottery").slug == "pottery"


def test_the_sweeper_finishes_a_deletion_that_was_killed(benchmark):
    factories.make_recorded(benchmark, ["cccmmm"] * 3)
    Entry.objects.update(is_imported=True)
    deletion._hide(benchmark, OPERATOR)
    assert not OPERATOR.benchmarks().exists()
    loose_ends.tidy_killed_import()
    assert not any(model.objects.exists() for model in (Benchmark, Book, Verdict, LooseEnd))


def test_the_command_needs_yes_and_frees_the_names_of_imported_judges(benchmark):
    factories.make_recorded(benchmark, ["cccmmm"] * 3)
    Entry.objects.update(is_imported=True)
    with pytest.raises(Refusal, match="would delete Pottery and its 1 submission for good"):
        call_command("delete_benchmark", "pottery")
    call_command("delete_benchmark", "pottery", "--yes", stdout=StringIO())
    assert not Benchmark.objects.exists() and not Judge.objects.filter(name="recorded").exists()


def test_the_demo_can_always_be_deleted_and_stays_gone():
    import_benchmark(demo.FOLDER, demo.SLUG, is_demo=True)
    benchmark = benchmarks.find("demo")
    factories.make_entry(benchmark)
    configure(benchmark, OPERATOR, {"slug": "tour"})
    import_benchmark(demo.FOLDER, demo.SLUG)
    demo.load_demo()
    assert Benchmark.objects.get().slug == "tour"
    deletion.delete_benchmark(benchmark, OPERATOR)
    demo.load_demo()
    assert not Benchmark.objects.exists()
