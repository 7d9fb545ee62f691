import re
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from judging.core.errors import Conflict
from leaderboard.models import Team
from portal.accounts import teams, tokens
from portal.accounts.models import Invitation, Token
from tests.support.factories import client_for, make_entry, make_team, make_user

pytestmark = pytest.mark.django_db


def invitation_path(team, owner):
    page = client_for(owner).post(reverse("invite", args=[team.pk])).text
    return re.search(r"/invitations/[\w-]{20,}/", page).group()


def test_a_team_name_stays_text_and_is_unique_in_any_case():
    page = client_for(make_user()).post(reverse("new_team"), {"name": "<b>Kiln</b>"}, follow=True)
    assert "&lt;b&gt;Kiln" in page.text and "<b>Kiln" not in page.text
    refused = client_for(make_user()).post(reverse("new_team"), {"name": "<B>KILN</B>"})
    assert "exists. Choose another name" in refused.text
    assert Team.objects.count() == 1


def test_an_invitation_admits_one_person_on_request():
    team, owner = make_team()
    path, guest = invitation_path(team, owner), make_user()
    client_for(guest).get(path)
    assert not teams.teams_of(guest).exists()
    client_for(guest).post(path)
    assert teams.teams_of(guest).get() == team and not teams.is_owner(team, guest)
    assert client_for(make_user()).post(path).status_code == 404


def test_a_member_who_opens_an_invitation_does_not_use_it_up():
    team, owner = make_team()
    client_for(owner).post(invitation_path(team, owner))
    assert teams.open_invitations().count() == 1


def test_an_expired_or_revoked_invitation_admits_nobody():
    team, owner = make_team()
    expired = invitation_path(team, owner)
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    revoked = invitation_path(team, owner)
    revocation = reverse("revoke_invitation", args=[team.pk, teams.open_invitations().get().pk])
    client_for(owner).post(revocation)
    guest = client_for(make_user())
    assert [guest.post(path).status_code for path in (expired, revoked)] == [404, 404]


def test_only_owners_invite_promote_and_remove():
    team, owner = make_team()
    member, outsider = make_user(team=team), make_user()
    owners = team.memberships.get(user=owner)
    for path in (
        reverse("invite", args=[team.pk]),
        reverse("set_owner", args=[team.pk, owners.pk]),
        reverse("remove_member", args=[team.pk, owners.pk]),
    ):
        assert client_for(member).post(path).status_code == 403
        assert client_for(outsider).post(path).status_code == 404


def test_the_last_owner_hands_over_before_leaving():
    team, owner = make_team()
    member = make_user(team=team)
    client = client_for(owner)
    leave = reverse("remove_member", args=[team.pk, team.memberships.get(user=owner).pk])
    assert client.post(leave).status_code == 409
    promote = reverse("set_owner", args=[team.pk, team.memberships.get(user=member).pk])
    client.post(promote, {"owner": "yes"})
    assert client.post(leave).url == reverse("account")
    assert team.memberships.get().user == member


def test_a_token_is_shown_once_stored_hashed_and_revocable():
    user = make_user()
    client = client_for(user)
    shown = client.post(reverse("new_token"), {"purpose": "nightly"})
    secret = re.search(r"cb_[\w-]+", shown.text).group()
    token = user.tokens.get(name="nightly")
    assert "no-store" in shown["Cache-Control"]
    assert secret not in client.get(reverse("account")).text + str(list(Token.objects.values()))
    revocation = reverse("revoke_token", args=[token.pk])
    assert client_for(make_user()).post(revocation).status_code == 404
    assert tokens.user_for_token(secret) == user
    client.post(revocation)
    assert tokens.user_for_token(secret) is None


def test_a_deactivated_account_loses_its_tokens():
    user = make_user()
    secret = tokens.issue_token(user, "old")
    user.is_active = False
    user.save()
    assert tokens.user_for_token(secret) is None


@pytest.mark.parametrize("maker_known", [True, False])
@pytest.mark.parametrize("how", ["remove_member", "set_owner"])
def test_links_die_when_their_maker_is_no_longer_an_owner(how, maker_known):
    team, first = make_team()
    second = make_user(team=team)
    team.memberships.update(is_owner=True)
    path = invitation_path(team, second)
    assert client_for(first).get(reverse("team", args=[team.pk])).text.count(second.email) == 2
    if not maker_known:
        Invitation.objects.update(made_by=None)
    kept = invitation_path(team, first)
    client_for(first).post(reverse(how, args=[team.pk, team.memberships.get(user=second).pk]))
    assert [client_for(second).get(each).status_code for each in (path, kept)] == [404, 200]


def test_a_deactivated_owner_invites_nobody_and_is_not_the_other_owner():
    team, first = make_team()
    second = make_user(team=team)
    team.memberships.update(is_owner=True)
    link = teams.invite(team, second)
    second.is_active = False
    second.save()
    assert teams.find_invitation(link) is None
    with pytest.raises(Conflict, match="needs an owner"):
        teams.remove(team.memberships.get(user=first), first)


@pytest.mark.parametrize("model", [Token, Invitation])
def test_reloading_makes_no_second_secret(client, model):
    team, owner = make_team()
    client.force_login(owner)
    page, action = {
        Token: (reverse("account"), reverse("new_token")),
        Invitation: (reverse("team", args=[team.pk]), reverse("invite", args=[team.pk])),
    }[model]

    def form_on(response):
        key = re.search(r'name="form_key" value="([^"]+)', response.text)[1]
        return {"form_key": key, "purpose": "nightly"}

    form = form_on(client.get(page))
    made = client.post(action, form)
    assert "was already made" in client.post(action, form, follow=True).text
    assert model.objects.count() == 1
    client.post(action, form_on(made))
    assert model.objects.count() == 2


def test_tokens_and_invitations_are_limited(client, settings):
    settings.CLAIMBOARD_TOKENS_PER_PERSON = settings.CLAIMBOARD_INVITATIONS_PER_TEAM = 2
    team, owner = make_team()
    client.force_login(owner)
    for _ in range(3):
        token = client.post(reverse("new_token"), {"purpose": "nightly"})
        link = client.post(reverse("invite", args=[team.pk]))
    assert "at most 2 tokens" in token.text and "at most 2 open invitations" in link.text
    assert (Token.objects.count(), Invitation.objects.count()) == (2, 2)


def test_handing_over_or_joining_does_not_evade_the_limit_on_teams(settings):
    settings.CLAIMBOARD_TEAMS_PER_PERSON = 1
    team, founder = make_team()
    heir = make_user(team=team)
    teams.set_owner(team.memberships.get(user=heir), founder, owner=True)
    teams.remove(team.memberships.get(user=founder), founder)
    elsewhere = invitation_path(*make_team())
    for client in map(client_for, (founder, heir)):
        assert "at most 1 teams" in client.post(reverse("new_team"), {"name": "Fresh"}).text
        assert "at most 1 teams" in client.post(elsewhere).text
    client_for(founder).post(invitation_path(team, heir))
    assert (teams.teams_of(founder).get(), Team.objects.count()) == (team, 2)


def test_a_team_with_others_in_it_can_be_deleted_only_before_it_submits(benchmark, settings):
    settings.CLAIMBOARD_TEAMS_PER_PERSON = 1
    team, owner = make_team("Kiln")
    client = client_for(owner)
    client.post(reverse("delete_team", args=[team.pk]))
    again = teams.create_team("Kiln", owner)
    make_entry(benchmark, team=again)
    make_user(team=again)
    assert client.post(reverse("delete_team", args=[again.pk])).status_code == 409
    assert teams.teams_of(owner).get() == again


def test_the_upgrade_takes_no_later_member_for_the_founder():
    (kept, founder), (handed_over, _) = make_team("Kept"), make_team("Left")
    handed_over.memberships.update(created_at=handed_over.created_at + timedelta(minutes=1))
    make_user(team=kept)
    Team.objects.update(founder=None)
    import_module("leaderboard.migrations.0003_team_founder").from_first_membership(
        apps, connection.schema_editor()
    )
    assert [team.founder for team in Team.objects.all()] == [founder, None]
