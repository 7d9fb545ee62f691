from typing import Any

from django.urls import include, path
from django.views.decorators.cache import never_cache

from portal.submissions.registrations import api, views

_ONE = "registrations/<uuid:registration_id>/"
_API: list[tuple[str, Any, str]] = [
    ("benchmarks/<slug:slug>/registrations/", api.registrations, "api_registrations"),
    (_ONE, api.registration, "api_registration"),
    (f"{_ONE}abandon/", api.abandon, "api_abandon_registration"),
]

urlpatterns = [
    path("api/v1/", include([path(at, never_cache(view), name=name) for at, view, name in _API])),
    path("b/<slug:slug>/register/", views.register, name="register"),
    path(_ONE, views.registration, name="registration"),
    path(f"{_ONE}abandon/", views.abandon, name="abandon_registration"),
    path(
        "submissions/<uuid:entry_id>/redact-registration/", views.redact, name="redact_registration"
    ),
]
