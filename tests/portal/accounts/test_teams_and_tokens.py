import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from leaderboard.models import Team
from portal.accounts import teams, tokens
from portal.accounts.models import Invitation, Token
from tests.support.factories import client_for, make_team, make_user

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
