from django.urls import path

from portal.submissions import receipts
from portal.submissions.views import corrections, notices, originals, submission, submit

_ONE = "submissions/<uuid:entry_id>/"

urlpatterns = [
    path("b/<slug:slug>/submit/", submit.submit, name="submit"),
    path("submissions/", submission.submissions, name="submissions"),
    path(_ONE, submission.submission, name="submission"),
    path(f"{_ONE}progress/", submission.progress, name="submission_progress"),
    path(f"{_ONE}scorecard.json", submission.scorecard_json, name="scorecard_json"),
    path(f"{_ONE}scorecard.md", submission.scorecard_markdown, name="scorecard_markdown"),
    path(f"{_ONE}receipt.json", receipts.download, name="receipt_json"),
    path(f"{_ONE}originals/<int:number>/", originals.download, name="submission_original"),
    path(f"{_ONE}withdraw/", submission.withdraw, name="submission_withdraw"),
    path(
        f"{_ONE}request-publication/",
        submission.request_publication,
        name="submission_request_publication",
    ),
    path(f"{_ONE}keep-private/", submission.keep_private, name="submission_keep_private"),
    path(f"{_ONE}delete/", submission.delete, name="submission_delete"),
    path(f"{_ONE}correct/", corrections.correct_metadata, name="submission_correct"),
    path(f"{_ONE}reinstate/", corrections.reinstate, name="submission_reinstate"),
    path("notices/", notices.notices, name="notices"),
    path("notices/read/", notices.mark_all_read, name="notices_read"),
]
