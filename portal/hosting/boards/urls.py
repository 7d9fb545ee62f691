from django.urls import include, path

from portal.hosting.boards import api, second_opinion_views, takeover_views, views

_routes = [
    path("", views.overview, name="manage_boards"),
    path("again/", views.judge_again, name="judge_again"),
    path("again/cancel/", views.cancel_switch, name="cancel_switch"),
    path("continue/", takeover_views.propose, name="propose_takeover"),
    path("continue/<int:takeover_id>/", takeover_views.takeover, name="takeover"),
    path("second/", second_opinion_views.start, name="second_opinion"),
    path("second/stop/", second_opinion_views.stop, name="stop_second_opinion"),
    path("second/remove/", second_opinion_views.remove, name="remove_second_opinion"),
    path("first/", views.show_first, name="show_first"),
    path("harness/<uuid:entry_id>/", views.own_harness, name="own_harness"),
    path("harness/<uuid:entry_id>/books.zip", views.download_books, name="download_books"),
    path("harness/<uuid:entry_id>/detach/", views.detach_record, name="detach_record"),
]

urlpatterns = [
    path("b/<slug:slug>/manage/boards/", include(_routes)),
    path("api/v1/submissions/<uuid:entry_id>/books/", api.BooksView.as_view(), name="api_books"),
    path("api/v1/submissions/<uuid:entry_id>/records/", api.records, name="api_records"),
]
