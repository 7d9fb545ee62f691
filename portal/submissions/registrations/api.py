"""The registration routes of the API. Only its team can use a registration's own routes."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django import forms
from django.urls import reverse
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, DateTimeField, FloatField

from judging.core.errors import InputError, Problem
from leaderboard.access import Viewer
from leaderboard.ledger import opening
from leaderboard.models import Registration
from leaderboard.workflow import abandon as abandoning
from portal.accounts.models import signed_in
from portal.submissions.api.views import schema
from portal.submissions.registrations import actions
from portal.submissions.registrations.forms import RegistrationForm

_REGISTERS = "Register a run. Repeating the request within an hour returns the same open one."


class RegisteringSerializer(serializers.Serializer[Any]):
    team = CharField(required=False, help_text="Which of your teams; or a name for your first.")
    system_name = CharField()
    expectation = CharField()
    falsifier = CharField(help_text="What would prove the expectation wrong.")
    above = FloatField(required=False, allow_null=True, help_text="A percentage to exceed.")
    better_than = CharField(required=False, allow_blank=True, help_text="A published entry's slug.")


class RegistrationSerializer(RegisteringSerializer):
    id = serializers.UUIDField(help_text="The submission that fills it gets this id too.")
    benchmark = CharField()
    url = serializers.SerializerMethodField()
    status = CharField(help_text="open, filled, abandoned or expired.")
    labels = serializers.ListField(child=CharField(), help_text="Of its books, in run order.")
    measure = CharField(help_text="What the figures are of: mean_recall or mean_score.")
    salt = CharField(allow_blank=True)
    digest = CharField(help_text="Of the salt and the texts, as in the ledger.")
    created_at = DateTimeField()
    deadline = DateTimeField()
    abandoned_at = DateTimeField(allow_null=True)

    def get_url(self, registration: Registration) -> str:
        path = reverse("registration", args=[registration.pk])
        return str(self.context["request"].build_absolute_uri(path))


class RegistrationWithReceiptSerializer(RegistrationSerializer):
    receipt = serializers.SerializerMethodField()

    def get_receipt(self, registration: Registration) -> dict[str, Any]:
        return opening.receipt(registration.benchmark, registration.pk)


class OwnRegistrationsSerializer(serializers.Serializer[Any]):
    is_required = serializers.BooleanField(help_text="Whether each upload must fill one.")
    closed = CharField(allow_blank=True, help_text="Why nobody can register now; blank if open.")
    registrations = RegistrationSerializer(many=True)


@schema(
    "list_registrations",
    OwnRegistrationsSerializer,
    methods=["GET"],
    description="Your teams' registrations, newest first.",
)
@schema(
    "register",
    RegistrationWithReceiptSerializer,
    status=201,
    methods=["POST"],
    request=RegisteringSerializer,
    description=_REGISTERS,
)
@api_view(["GET", "POST"])
def registrations(request: Request, slug: str) -> Response:
    user = signed_in(request)
    viewer = Viewer(user)
    benchmark = viewer.benchmark_or_404(slug)
    if request.method != "POST":
        own = {
            "is_required": benchmark.requires_registration,
            "closed": actions.why_closed(benchmark),
            "registrations": viewer.registrations().filter(benchmark=benchmark),
        }
        return Response(OwnRegistrationsSerializer(own, context={"request": request}).data)
    team = forms.CharField(required=False)
    form = RegistrationForm(_fields(request), benchmark=benchmark, team=team)
    if not form.is_valid():
        errors = form.errors.items()
        raise InputError(Problem(str(each), place=key) for key, causes in errors for each in causes)
    made = actions.register(benchmark, user, form.cleaned_data)
    response = _answer(request, made, status=201)
    response["Location"] = reverse("api_registration", args=[made.pk])
    return response


def _fields(request: Request) -> dict[str, Any]:
    """A registration cannot be corrected, so a mistyped key must not be ignored."""
    if not isinstance(request.data, Mapping):
        raise InputError("Send a JSON object with system_name, expectation and falsifier.")
    given, known = dict(request.data.items()), RegisteringSerializer().fields
    for key, value in given.items():
        if key not in known:
            cause = f"The key {key[:80]!r} is not known. The keys are {', '.join(known)}."
            raise InputError(cause)
        if not isinstance(value, str | int | float | None) or isinstance(value, bool):
            raise InputError("Send a number." if key == "above" else "Send text.", place=key)
    return given


def _answer(request: Request, registration: Registration, status: int = 200) -> Response:
    described = RegistrationWithReceiptSerializer(registration, context={"request": request})
    return Response(described.data, status=status)


@schema("get_registration", RegistrationWithReceiptSerializer)
@api_view(["GET"])
def registration(request: Request, registration_id: UUID) -> Response:
    """One of your team's registrations, with a fresh receipt."""
    return _answer(request, Viewer(request.user).registration_or_404(registration_id))


@schema("abandon_registration", RegistrationWithReceiptSerializer)
@api_view(["POST"])
def abandon(request: Request, registration_id: UUID) -> Response:
    """Give up an open registration for good. The team's later entries count it."""
    own = Viewer(request.user).registration_or_404(registration_id)
    abandoning.abandon(own)
    return _answer(request, own)
