from django.urls import include, path
from rest_framework.views import APIView

from leaderboard.api import judge_ranks, reference, views
from leaderboard.display.caching import View, public_page
from leaderboard.display.responses import readable_anywhere


def _public(view: type[APIView]) -> View:
    return readable_anywhere(public_page(view.as_view()))


_of_a_benchmark = [
    path("leaderboard/", _public(views.LeaderboardView), name="api_leaderboard"),
    path("entries/<str:entry>/", _public(views.EntryView), name="api_entry"),
    path("compare/", _public(views.CompareView), name="api_compare"),
    path("compare/judges/", _public(judge_ranks.JudgeRanksView), name="api_judge_ranks"),
]
urlpatterns = [
    path("benchmarks/<slug:slug>/", include(_of_a_benchmark)),
    path("schema/", reference.schema, name="api_schema"),
]
