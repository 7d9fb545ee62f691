from django.urls import include, path

from portal.calibration.views import judges, labelling

_ratings = [
    path("", labelling.overview, name="labelling"),
    path("samples/", labelling.draw_sample, name="draw_sample"),
    path("import/", labelling.import_labels, name="import_labels"),
    path("samples/<int:sample_id>/<int:position>/", labelling.label_cell, name="label_cell"),
]
urlpatterns = [
    path("b/<slug:slug>/judges/", judges.judges, name="judges"),
    path("b/<slug:slug>/judges/<path:name>/", judges.judge, name="judge"),
    path("b/<slug:slug>/labelling/", include(_ratings)),
]
