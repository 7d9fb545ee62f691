"""Someone else used the account before its owner did."""

import pytest
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.test import Client
from django.urls import reverse

from leaderboard.models import Entry, Team
from portal.accounts import people, setup, teams, tokens
from portal.accounts.models import User
from tests.support.accounts import (
    choose_password,
    create_user,
    is_signed_in,
    link_in,
    sign_in,
    sign_up,
)
from tests.support.factories import PASSWORD, client_for, make_team, make_user
from tests.support.uploading import upload

pytestmark = pytest.mark.django_db
BOSS, NEW_PASSWORD = "boss@example.org", "another-long-phrase"


def ways_in(browser):
    """Make each way into the account. Returns a function that names those that still work."""
    user = User.objects.get(email=BOSS)
    token = tokens.issue_token(user, "mine")
    link = teams.invite(teams.create_team("Squatters", user), user)
    SocialAccount.objects.create(user=user, provider="github", uid="7")
    EmailAddress.objects.create(user=user, email="stranger@example.org")

    def working():
        again = Client()
        sign_in(again, BOSS)
        ways = {
            "session": is_signed_in(browser),
            "password": is_signed_in(again),
            "token": tokens.user_for_token(token),
            "invitation": teams.find_invitation(link),
            "github": SocialAccount.objects.exists(),
            "address": EmailAddress.objects.filter(email="stranger@example.org").exists(),
            "founder": Team.objects.get(name="Squatters").founder,
        }
        return {name for name, works in ways.items() if works}

    assert len(working()) == 7
    return working


def by_command():
    create_user(BOSS, "--maintainer")


def by_setup_link():
    setup.set_up(setup.new_setup_secret(), email=BOSS, password=NEW_PASSWORD, team="Keepers")


def by_reset():
    choose_password(Client(), people.password_path(User.objects.get(email=BOSS)), NEW_PASSWORD)


@pytest.mark.parametrize("take_over", [by_command, by_setup_link, by_reset])
def test_whoever_signed_up_under_an_unverified_address_is_locked_out(client, take_over):
    sign_up(client, BOSS)
    working = ways_in(client)
    take_over()
    assert working() == set()


def test_the_command_says_what_it_dropped_and_who_else_is_in_the_teams(client):
    sign_up(client, BOSS)
    make_user("friend@example.org", team=teams.create_team("Squatters", User.objects.get()))
    output = create_user(BOSS)
    assert "Dropped: its password, sessions, API tokens" in output
    assert "'Squatters', which an unknown person founded" in output
    assert "'friend@example.org'" in output and "still works" not in output


def test_a_verified_account_loses_nothing_until_its_password_is_reset(client):
    choose_password(client, link_in(create_user(BOSS)), PASSWORD)
    sign_in(client, BOSS)
    working = ways_in(client)
    create_user(BOSS, "--maintainer")
    assert len(working()) == 7
    output = create_user(BOSS)  # signing in ended the earlier link
    choose_password(Client(), link_in(output), NEW_PASSWORD)
    assert working() == {"github", "founder"}
    assert tokens.user_for_token(output.splitlines()[-1]).email == BOSS


@pytest.mark.parametrize(
    ("choice", "lost"), [({}, set()), ({"revoke": "on"}, {"token", "invitation"})]
)
def test_changing_the_password_offers_to_revoke(client, choice, lost):
    sign_up(client, BOSS)
    working = ways_in(client)
    path = reverse("account_change_password")
    assert "Also revoke my API tokens" in client.get(path).text
    typed = {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}
    client.post(path, typed | choice)
    assert {"session", "token", "invitation"} - working() == lost


def test_another_account_loses_its_unverified_claim_to_the_address():
    EmailAddress.objects.create(user=make_user(), email=BOSS)
    create_user(BOSS)
    assert EmailAddress.objects.get(email=BOSS).user.email == BOSS


def test_joining_a_strangers_team_is_said_and_gives_it_no_mark(benchmark):
    _, stranger = make_team("Maintainers")
    output = create_user(BOSS, "--maintainer", "--team", "maintainers")
    assert f"'Maintainers', which '{stranger.email}' founded" in output
    upload(client_for(stranger))
    assert not Entry.objects.get().by_maintainers
    assert "founded" not in create_user("ada@example.org", "--team", "Kiln")


def test_the_setup_link_joins_no_strangers_team(client):
    team, _ = make_team("Maintainers")
    path = reverse("setup", args=[setup.new_setup_secret()])
    typed = {"email": BOSS, "password": PASSWORD, "team": "maintainers"}
    assert "A team already has this name" in client.post(path, typed).text
    assert team.memberships.count() == 1
    assert client.post(path, typed | {"team": "Keepers"}).status_code == 302
