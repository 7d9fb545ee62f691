from django.urls import path

from leaderboard.exporting.download import export

urlpatterns = [path("b/<slug:slug>/export.zip", export, name="export")]
