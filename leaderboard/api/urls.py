from django.urls import include, path

from leaderboard.api import reference, views
from leaderboard.display.caching import public_page

_of_a_benchmark = [
    path("leaderboard/", public_page(views.LeaderboardView.as_view()), name="api_leaderboard"),
    path("entries/<str:entry>/", public_page(views.EntryView.as_view()), name="api_entry"),
    path("compare/", public_page(views.CompareView.as_view()), name="api_compare"),
]
urlpatterns = [
    path("benchmarks/<slug:slug>/", include(_of_a_benchmark)),
    path("schema/", reference.schema, name="api_schema"),
]
