from django.urls import path

from portal.hosting.judges import views

urlpatterns = [
    path("judges/", views.site_judges, name="site_judges"),
    path("judges/new/", views.new_judge, name="new_judge"),
    path("judges/<int:judge_id>/", views.site_judge, name="site_judge"),
    path("judges/<int:judge_id>/try/", views.try_judge, name="try_judge"),
    path("judges/<int:judge_id>/remove/", views.remove_judge, name="remove_judge"),
]
