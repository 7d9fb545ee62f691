from django.urls import include, path

from portal.calibration.study import cells, results
from portal.calibration.study import judges as studied
from portal.calibration.views import judges, labelling, rating, rounds
from portal.precision.views import blind_check

_ratings = [
    path("", labelling.overview, name="labelling"),
    path("samples/", labelling.draw_sample, name="draw_sample"),
    path("rounds/", rounds.draw_round, name="draw_round"),
    path("samples/<int:sample_id>/finish/", rounds.finish_round, name="finish_round"),
    path("import/", labelling.import_labels, name="import_labels"),
    path("withdraw/", labelling.withdraw_ratings, name="withdraw_ratings"),
    path("restore/", labelling.restore_ratings, name="restore_ratings"),
    path("samples/<int:sample_id>/", rating.own_ratings, name="own_ratings"),
    path("samples/<int:sample_id>/<int:position>/", rating.label_cell, name="label_cell"),
    path("statements/", blind_check.overview, name="statement_checks"),
    path("statements/next/", blind_check.next_statement, name="check_statements"),
    path("statements/<int:statement_id>/", blind_check.check, name="check_statement"),
]
_study = [
    path("", results.results, name="judge_study"),
    path("cells/", cells.cells, name="study_cells"),
    path("cells/<str:label>/<path:code>/", cells.cell, name="study_cell"),
    path("hand-over/", results.hand_over, name="study_hand_over"),
    path("judges/", studied.judges, name="study_judges"),
    path("import/", studied.import_votes, name="study_import"),
    path("remove/", studied.remove, name="study_remove"),
]
urlpatterns = [
    path("b/<slug:slug>/study/", include(_study)),
    path("b/<slug:slug>/judges/", judges.judges, name="judges"),
    path("b/<slug:slug>/judges/<path:name>/", judges.judge, name="judge"),
    path("b/<slug:slug>/labelling/", include(_ratings)),
]
