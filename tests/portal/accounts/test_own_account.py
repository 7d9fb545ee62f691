import re

import pytest
from allauth.account.models import EmailAddress
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from judging.core.errors import Conflict, InputError
from leaderboard.display.name_mask import mask_for
from leaderboard.models import Entry, Team
from portal.accounts import teams
from portal.accounts.models import User
from tests.support.accounts import is_signed_in, sign_in, sign_up
from tests.support.factories import (
    PASSWORD,
    client_for,
    make_entry,
    make_published,
    make_team,
    make_user,
)
from tests.support.hosting import words_of

pytestmark = pytest.mark.django_db


def change_email(client, email, password=PASSWORD):
    return client.post(reverse("account_email"), {"email": email, "password": password})


def test_without_mail_an_email_changes_at_once_after_the_password():
    ada, bo = Client(), Client()
    sign_up(ada, "ada@exmaple.org")
    sign_up(bo, "bo@example.org")
    assert "Incorrect password" in words_of(change_email(ada, "ada@example.org", "wrong"))
    assert "Another account has this email" in words_of(change_email(ada, "BO@example.org"))
    assert change_email(ada, "Ada@example.org").status_code == 302
    assert change_email(bo, "ada@exmaple.org").status_code == 302
    addresses = {"ada@example.org", "ada@exmaple.org"}
    assert set(User.objects.values_list("email", flat=True)) == addresses
    assert set(EmailAddress.objects.values_list("email", flat=True)) == addresses
    sign_in(again := Client(), "ada@example.org")
    assert is_signed_in(ada) and is_signed_in(again)


def test_an_account_whose_address_was_blanked_can_set_it_again():
    user = make_user()
    User.objects.update(email="")
    EmailAddress.objects.create(user=user, email="new@example.org")
    sign_in(client := Client(), "new@example.org")
    assert change_email(client, "new@example.org").status_code == 302
    assert User.objects.get().email == "new@example.org"


def test_closing_an_account_erases_it_and_leaves_its_published_entries(benchmark):
    team, user = make_team("Kiln Crew")
    published, waiting = make_published(benchmark, team=team), make_entry(benchmark, team=team)
    client, email = client_for(user), user.email
    User.objects.create_user(f"closed-account-{user.pk}@closed.invalid")
    assert "last member of Kiln Crew" in words_of(client.get(reverse("close_account")))
    assert client.post(reverse("close_account"), {"password": "wrong"}).status_code == 400
    assert client.post(reverse("close_account"), {"password": PASSWORD}).url == "/"
    assert not is_signed_in(client)
    assert client.get(reverse("api_submissions", args=[benchmark.slug])).status_code == 401
    assert "Kiln Crew" in Client().get(reverse("entry", args=["pottery", published.slug])).text
    waiting.refresh_from_db()
    assert waiting.state == "withdrawn"
    Entry.objects.filter(pk=waiting.pk).update(withdrawn_by=user)
    page = client_for(make_user(team=team)).get(reverse("submission", args=[waiting.pk])).text
    assert "a closed account withdrew it" in page and "closed.invalid" not in page
    sign_up(again := Client(), email)
    assert is_signed_in(again) and not User.objects.get(email=email).memberships.exists()


def test_the_only_maintainer_or_owner_hands_over_before_closing(benchmark):
    user = make_user(team="Kiln Crew", role="maintainer", benchmark=benchmark)
    mate = make_user(team=Team.objects.get())
    client = client_for(user)
    refused = words_of(client.post(reverse("close_account"), {"password": PASSWORD}))
    assert "only maintainer of Pottery" in refused and "only owner of Kiln Crew" in refused
    site_maintainer = make_user(role="maintainer")
    teams.set_owner(mate.memberships.get(), user, owner=True)
    assert client.post(reverse("close_account"), {"password": PASSWORD}).url == "/"
    assert mate.notices.get().title == "A member of your team Kiln Crew closed their account"
    page = client_for(site_maintainer).get(reverse("close_account"))
    assert "only maintainer of this site" in words_of(page)


def test_a_renamed_team_shows_its_new_name_and_its_old_one_stays_masked(benchmark):
    team, owner = make_team("Quokka Labs")
    mate = make_user(team=team)
    make_team("Taken")
    published, blind = make_published(benchmark, team=team), make_entry(benchmark, team=team)
    page, rename = reverse("entry", args=["pottery", published.slug]), f"/teams/{team.pk}/rename/"
    assert "Quokka Labs" in Client().get(page).text
    assert "already exists" in words_of(client_for(owner).post(rename, {"name": "taken"}))
    client_for(owner).post(rename, {"name": "Wombat Works"})
    assert "Wombat Works" in Client().get(page).text
    assert mate.notices.first().title == "Your team Quokka Labs is now called Wombat Works"
    blind.refresh_from_db()
    masked = mask_for(blind).apply("By Quokka Labs, now Wombat Works.")
    assert "Quokka" not in masked and "Wombat" not in masked


def test_deleting_a_team_gives_no_new_quota(benchmark, settings):
    settings.CLAIMBOARD_TEAMS_PER_PERSON = 1
    team, owner = make_team("Kiln Crew")
    mate = make_user(team=team)
    make_published(benchmark, team=team)
    with pytest.raises(Conflict, match="only by its last member"):
        teams.delete_team(team, owner)
    teams.remove(mate.memberships.get(), mate)
    teams.delete_team(team, owner)
    assert not teams.teams_of(owner).exists()
    with pytest.raises(Conflict, match="at most 1 teams"):
        teams.create_team("Fresh Start", owner)
    with pytest.raises(InputError, match="already exists"):
        teams.create_team("Kiln Crew", mate)
    assert teams.create_team("kiln crew", owner) == team


def test_a_team_is_locked_before_its_benchmarks_as_in_an_upload(benchmark):
    """In the other order, an upload at the same time deadlocks on PostgreSQL."""
    team, owner = make_team("Kiln Crew")
    make_entry(benchmark, team=team)
    locks = re.compile(r'SELECT .* FROM "\w+_(team|benchmark)" WHERE "\w+"."id" = ')
    for act in (teams.rename, lambda team, _, by: teams.delete_team(team, by)):
        with CaptureQueriesContext(connection) as queries:
            act(team, "Wheel Crew", owner)
        assert [found[1] for q in queries if (found := locks.match(q["sql"]))][:2] == [
            "team",
            "benchmark",
        ]
