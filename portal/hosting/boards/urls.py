from django.urls import include, path

from portal.hosting.boards import views

_routes = [
    path("", views.overview, name="manage_boards"),
    path("again/", views.judge_again, name="judge_again"),
    path("first/", views.show_first, name="show_first"),
    path("harness/<uuid:entry_id>/", views.own_harness, name="own_harness"),
    path("harness/<uuid:entry_id>/books.zip", views.download_books, name="download_books"),
]

urlpatterns = [path("b/<slug:slug>/manage/boards/", include(_routes))]
