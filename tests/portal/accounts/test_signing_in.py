import pytest
from django.test import Client
from django.urls import reverse

from judging.core.errors import InputError
from leaderboard.access import Viewer
from portal.accounts import setup, teams, tokens
from portal.accounts.models import SetupLink, User
from tests.support.accounts import (
    choose_password,
    create_user,
    is_signed_in,
    link_in,
    sign_in,
    sign_up,
)
from tests.support.factories import PASSWORD, make_team, make_user

pytestmark = pytest.mark.django_db


@pytest.fixture
def with_mail(settings):
    settings.CLAIMBOARD_SENDS_MAIL = True
    settings.ACCOUNT_EMAIL_VERIFICATION = "mandatory"


def test_without_mail_signing_up_signs_in(client):
    sign_up(client)
    assert is_signed_in(client)


def test_with_mail_the_address_is_verified_first(client, with_mail, mailoutbox):
    sign_up(client)
    assert not is_signed_in(client)
    client.post(link_in(mailoutbox[0].body))
    assert is_signed_in(client)


def test_a_password_is_reset_by_mail(client, with_mail, mailoutbox):
    create_user("lost@example.org")
    client.post(reverse("account_reset_password"), {"email": "lost@example.org"})
    choose_password(client, link_in(mailoutbox[0].body), "another-long-phrase")
    sign_in(client, "lost@example.org", "another-long-phrase")
    assert is_signed_in(client)


def test_without_mail_the_reset_page_says_whom_to_ask(client):
    assert b"This site sends no mail" in client.get(reverse("account_reset_password")).content


def test_repeated_wrong_passwords_lock_the_right_one_out(client):
    user = make_user()
    for _ in range(5):
        sign_in(client, user.email, "guess")
    assert b"Too many failed login attempts" in sign_in(client, user.email).content
    assert not is_signed_in(client)


def test_closed_sign_up_admits_only_the_invited(client, settings):
    settings.CLAIMBOARD_SIGNUP_OPEN = False
    assert b"Sign-up is closed" in sign_up(client).content
    assert not is_signed_in(client)
    client.get(reverse("invitation", args=[teams.invite(*make_team())]))
    sign_up(client)
    assert is_signed_in(client)


def test_github_is_offered_only_when_configured(client, settings):
    assert b"GitHub" not in client.get(reverse("account_login")).content
    settings.SOCIALACCOUNT_PROVIDERS = {"github": {"APP": {"client_id": "id", "secret": "dummy"}}}
    assert b"GitHub" in client.get(reverse("account_login")).content
    target = client.post(reverse("github_login")).url
    assert target.startswith("https://github.com/login/oauth/authorize?client_id=id")


def test_github_routes_are_absent_until_configured(client):
    assert client.post(reverse("github_login")).status_code == 404


def test_create_user_ends_with_a_token_and_gives_a_link_for_a_password(client):
    output = create_user("Ada@Example.org", "--team", "Kiln", "--maintainer")
    user = tokens.user_for_token(output.splitlines()[-1])
    assert (user.email, teams.teams_of(user).get().name) == ("ada@example.org", "Kiln")
    assert Viewer(user).maintains_site
    choose_password(client, link_in(output), PASSWORD)
    sign_in(client, "ada@example.org")
    assert is_signed_in(client)


def test_create_user_can_be_repeated_and_joins_an_existing_team():
    team, _ = make_team("Kiln")
    create_user("ada@example.org")
    assert "already had an account" in create_user("ada@example.org", "--team", "kiln")
    user = User.objects.get(email="ada@example.org")
    assert (teams.teams_of(user).get(), user.tokens.count()) == (team, 2)
    assert not Viewer(user).maintains_site


@pytest.mark.parametrize("arguments", [["ada"], ["ada@example.org", "--team", "x" * 101]])
def test_create_user_stores_nothing_from_bad_input(arguments):
    with pytest.raises(InputError):
        create_user(*arguments)
    assert not User.objects.exists()


class TestSetupLink:
    FORM = {"email": "first@example.org", "password": PASSWORD, "team": "Keepers"}

    def test_it_makes_a_maintainer_with_a_team_once(self, client):
        path = reverse("setup", args=[setup.new_setup_secret()])
        client.post(path, self.FORM)
        user = User.objects.get()
        assert is_signed_in(client) and Viewer(user).maintains_site
        assert teams.teams_of(user).get().name == "Keepers"
        assert Client().post(path, self.FORM | {"email": "b@example.org"}).status_code == 404
        assert setup.new_setup_secret() == ""

    def test_a_refused_form_keeps_the_link(self, client):
        path = reverse("setup", args=[setup.new_setup_secret()])
        response = client.post(path, self.FORM | {"password": "short"})
        assert b"too short" in response.content and b"first@example.org" in response.content
        assert SetupLink.objects.exists() and not User.objects.exists()

    def test_a_restart_replaces_it(self, client):
        old, new = setup.new_setup_secret(), setup.new_setup_secret()
        assert client.get(reverse("setup", args=[old])).status_code == 404
        assert client.get(reverse("setup", args=[new])).status_code == 200

    def test_it_lapses_when_a_maintainer_is_made_by_command(self, client):
        path = reverse("setup", args=[setup.new_setup_secret()])
        create_user("ada@example.org", "--maintainer")
        assert client.get(path).status_code == 404

    def test_it_locks_out_whoever_signed_up_under_the_address(self, client):
        earlier = Client()
        sign_up(earlier, self.FORM["email"])
        token = tokens.issue_token(User.objects.get(), "earlier")
        client.post(reverse("setup", args=[setup.new_setup_secret()]), self.FORM)
        assert not is_signed_in(earlier) and tokens.user_for_token(token) is None


@pytest.mark.parametrize("forwarded", ["192.0.2.{}", "192.0.2.{}, 10.0.0.1"])
def test_behind_two_proxies_each_visitor_has_their_own_throttle(settings, forwarded):
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = 2
    guesser, visitor = (Client(headers={"X-Forwarded-For": forwarded.format(n)}) for n in (1, 2))
    for number in range(10):
        sign_in(guesser, f"guess{number}@example.org")
    user = make_user()
    for client in (guesser, visitor):
        sign_in(client, user.email)
    assert (is_signed_in(guesser), is_signed_in(visitor)) == (False, True)
