from typing import Any

from django.urls import include, path
from django.views.decorators.cache import never_cache

from portal.submissions.experiments import api, compare_page, views

_ONE = "experiments/<uuid:experiment_id>/"
_API: list[tuple[str, Any, str]] = [
    ("benchmarks/<slug:slug>/experiments/", api.experiments, "api_experiments"),
    ("benchmarks/<slug:slug>/experiments/check/", api.check, "api_experiment_check"),
    ("benchmarks/<slug:slug>/compare/own/", api.compare, "api_compare_own"),
    (_ONE, api.experiment, "api_experiment"),
    (f"{_ONE}votes/", api.votes, "api_experiment_votes"),
    (f"{_ONE}scorecard/", api.scorecard, "api_experiment_scorecard"),
    (f"{_ONE}scorecard.md", api.scorecard_markdown, "api_experiment_scorecard_markdown"),
    ("baselines/<uuid:work_id>/", api.baseline, "api_baseline"),
]

urlpatterns = [
    path("api/v1/", include([path(at, never_cache(view), name=name) for at, view, name in _API])),
    path("b/<slug:slug>/experiment/", views.new_experiment, name="new_experiment"),
    path("b/<slug:slug>/compare/own/", compare_page.compare, name="compare_own"),
    path("experiments/delete-hidden/", views.delete_hidden, name="delete_hidden_experiments"),
    path(_ONE, views.experiment, name="experiment"),
    path(f"{_ONE}books/<int:number>/", views.book, name="experiment_book"),
    path(f"{_ONE}scorecard.json", views.scorecard_json, name="experiment_scorecard_json"),
    path(f"{_ONE}scorecard.md", views.scorecard_markdown, name="experiment_scorecard_markdown"),
    path(f"{_ONE}votes/", views.votes, name="experiment_votes"),
    path(f"{_ONE}delete/", views.delete, name="experiment_delete"),
    path("private-metadata/<uuid:work_id>/", views.edit, name="private_metadata"),
    path("baselines/<uuid:work_id>/", views.baseline, name="baseline"),
]
