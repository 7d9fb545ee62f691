from django.urls import path

from leaderboard.views.export import export

urlpatterns = [path("b/<slug:slug>/export.zip", export, name="export")]
