from django.urls import include, path

from portal.precision.views import rulings
from portal.review.views import (
    appeal,
    audit,
    cell,
    dashboard,
    decisions,
    jobs,
    queue,
    reasons,
    submission,
)
from portal.review.views.answering_models import new_models

_of_a_benchmark = [
    path("", dashboard.dashboard, name="dashboard"),
    path("queue/", queue.queue, name="queue"),
    path("submissions/", dashboard.review_submissions, name="review_submissions"),
    path("log/", audit.audit, name="audit"),
    path("approve/", jobs.approve_jobs, name="approve_jobs"),
    path("stop/", jobs.stop_jobs, name="stop_jobs"),
    path("resume/", jobs.resume_jobs, name="resume_jobs"),
    path("models/", new_models, name="new_models"),
]
_of_a_submission = [
    path("", submission.review_submission, name="review_submission"),
    path("statements/", rulings.statements, name="review_statements"),
    path("close/", decisions.close, name="review_close"),
    path("reopen/", decisions.reopen, name="review_reopen"),
    path("reasons/", reasons.review_reasons, name="review_reasons"),
    path("unseal/", decisions.unseal, name="review_unseal"),
    path("publish/", decisions.publish, name="review_publish"),
    path("reject/", decisions.reject, name="review_reject"),
    path("flags/<int:flag_id>/clear/", decisions.clear_flag, name="review_clear_flag"),
    path("flags/<int:flag_id>/reopen/", decisions.reopen_flag, name="review_reopen_flag"),
    path("take-down/", decisions.take_down, name="review_take_down"),
    path("files/<int:attachment_id>/", decisions.download, name="review_file"),
]
urlpatterns = [
    path("b/<slug:slug>/review/", include(_of_a_benchmark)),
    path("review/submissions/<uuid:entry_id>/", include(_of_a_submission)),
    path("review/cells/<int:verdict_id>/", cell.review_cell, name="review_cell"),
    path("review/statements/<int:statement_id>/", rulings.statement, name="review_statement"),
    path("submissions/<uuid:entry_id>/appeal/", appeal.appeal, name="appeal"),
    path(
        "submissions/<uuid:entry_id>/appeal/withdraw/",
        appeal.withdraw_appeal,
        name="withdraw_appeal",
    ),
]
