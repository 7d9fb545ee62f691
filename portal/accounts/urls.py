from django.urls import include, path

from portal.accounts.views import account, entrance, own_account, team

_team = [
    path("", team.team, name="team"),
    path("rename/", team.rename, name="rename_team"),
    path("delete/", team.delete_team, name="delete_team"),
    path("invitations/", team.invite, name="invite"),
    path(
        "invitations/<int:invitation_id>/revoke/", team.revoke_invitation, name="revoke_invitation"
    ),
    path("members/<int:membership_id>/owner/", team.set_owner, name="set_owner"),
    path("members/<int:membership_id>/remove/", team.remove_member, name="remove_member"),
]

urlpatterns = [
    path("setup/<str:secret>/", entrance.setup, name="setup"),
    path("account/", account.account, name="account"),
    path("account/close/", own_account.close, name="close_account"),
    path("account/tokens/", account.new_token, name="new_token"),
    path("account/tokens/<int:token_id>/revoke/", account.revoke_token, name="revoke_token"),
    path("teams/", account.new_team, name="new_team"),
    path("teams/<int:team_id>/", include(_team)),
    path("invitations/<str:secret>/", team.invitation, name="invitation"),
    path("accounts/password/reset/", entrance.password_reset, name="account_reset_password"),
    path("accounts/email/", own_account.email, name="account_email"),
    path("accounts/resend/", entrance.resend_confirmation, name="resend_confirmation"),
    path("accounts/", include("allauth.urls")),
]
