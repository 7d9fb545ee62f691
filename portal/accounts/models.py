from typing import ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.http import HttpRequest
from django.utils import timezone

from judging.models import Benchmark
from leaderboard.models import Membership, Role, Team

# A closed account has an address here in place of its own. No mail can reach it.
CLOSED_DOMAIN = "@closed.invalid"


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str, password: str | None = None, **fields: bool) -> "User":
        user = self.model(email=email.strip().lower(), **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None) -> "User":
        return self.create_user(email, password, is_staff=True, is_superuser=True)


class User(AbstractBaseUser, PermissionsMixin):
    email = models.EmailField(unique=True)
    is_active = models.BooleanField(default=True)
    # Opens Django's admin, which covers accounts only. Benchmarks have roles of their own.
    is_staff = models.BooleanField(default=False)
    date_joined = models.DateTimeField(default=timezone.now)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "email"
    EMAIL_FIELD = "email"

    def __str__(self) -> str:
        is_closed = not self.is_active and self.email.endswith(CLOSED_DOMAIN)
        return "a closed account" if is_closed else self.email


def signed_in(request: HttpRequest) -> User:
    """The request's user, in a view that requires one."""
    assert isinstance(request.user, User)
    return request.user


class Secret(models.Model):
    """Something shown once and stored only as its SHA-256."""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"


class Token(Secret):
    # The digest of the key of the form that made it, or of the password link printed with it.
    origin = models.CharField(max_length=64, blank=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    last_used_on = models.DateField(null=True, blank=True)


class Invitation(Secret):
    """To a team, or else to a role on a benchmark."""

    team = models.ForeignKey(
        Team, models.CASCADE, null=True, blank=True, related_name="invitations"
    )
    # None for a link from release 1.0.0, which did not record this.
    made_by = models.ForeignKey(
        Membership, models.CASCADE, null=True, blank=True, related_name="invitations"
    )
    benchmark = models.ForeignKey(
        Benchmark, models.CASCADE, null=True, blank=True, related_name="invitations"
    )
    level = models.PositiveSmallIntegerField(choices=Role.Level, null=True, blank=True)
    made_by_role = models.ForeignKey(
        Role, models.CASCADE, null=True, blank=True, related_name="invitations"
    )
    origin = models.CharField(max_length=64, blank=True)  # as in `Token`
    expires_at = models.DateTimeField()


class SetupLink(Secret):
    """Makes a site maintainer, once, while the site has none."""


class UnsentMail(models.Model):
    """An account email that the mail server did not take. Its body has a secret link."""

    class Purpose(models.TextChoices):
        CONFIRM = "confirm"
        RESET = "reset"

    address = models.EmailField()
    purpose = models.CharField(max_length=10, choices=Purpose)
    subject = models.TextField()
    body = models.TextField(blank=True)  # erased after the last attempt
    created_at = models.DateTimeField(default=timezone.now)
    mail_due_at = models.DateTimeField(null=True, blank=True)
    mail_attempts = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return f"account mail {self.pk}"
