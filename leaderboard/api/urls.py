from django.urls import path

from leaderboard.api import reference, views
from leaderboard.display.caching import public_page

_BENCHMARK = "benchmarks/<slug:slug>"
urlpatterns = [
    path(
        f"{_BENCHMARK}/leaderboard/",
        public_page(views.LeaderboardView.as_view()),
        name="api_leaderboard",
    ),
    path(
        f"{_BENCHMARK}/entries/<str:entry>/",
        public_page(views.EntryView.as_view()),
        name="api_entry",
    ),
    path(f"{_BENCHMARK}/compare/", public_page(views.CompareView.as_view()), name="api_compare"),
    path("schema/", reference.schema, name="api_schema"),
]
