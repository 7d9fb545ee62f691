"""Django's admin, for accounts only: it must show nothing that would reveal who submitted."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from portal.accounts.models import User


class AccountsAdmin(admin.AdminSite):
    site_header = site_title = "Claimboard accounts"

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Use the site's own sign-in, which is throttled."""
        if request.user.is_authenticated:
            raise PermissionDenied
        return redirect_to_login(reverse("admin:index"))


class UserAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    fields = ["email", "is_active", "is_staff", "is_superuser", "date_joined"]
    readonly_fields = ["email", "date_joined"]
    list_display = ["__str__", "is_active", "is_staff"]
    search_fields = ["email"]
    ordering = ["email"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """The audit log refers to accounts, so they are deactivated instead."""
        return False


accounts_admin = AccountsAdmin()
accounts_admin.register(User, UserAdmin)
