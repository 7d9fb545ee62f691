from django.urls import path

from portal.calibration.views import judges, labelling

urlpatterns = [
    path("b/<slug:slug>/judges/", judges.judges, name="judges"),
    path("b/<slug:slug>/judges/<path:name>/", judges.judge, name="judge"),
    path("b/<slug:slug>/labelling/", labelling.overview, name="labelling"),
    path("b/<slug:slug>/labelling/samples/", labelling.draw_sample, name="draw_sample"),
    path("b/<slug:slug>/labelling/import/", labelling.import_labels, name="import_labels"),
    path(
        "b/<slug:slug>/labelling/samples/<int:sample_id>/<int:position>/",
        labelling.label_cell,
        name="label_cell",
    ),
]
