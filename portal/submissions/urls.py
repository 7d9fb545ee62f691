from django.urls import path

from portal.submissions.views import notices, submission, submit

_ONE = "submissions/<uuid:entry_id>/"

urlpatterns = [
    path("b/<slug:slug>/submit/", submit.submit, name="submit"),
    path("submissions/", submission.submissions, name="submissions"),
    path(_ONE, submission.submission, name="submission"),
    path(f"{_ONE}progress/", submission.progress, name="submission_progress"),
    path(f"{_ONE}scorecard.json", submission.scorecard_json, name="scorecard_json"),
    path(f"{_ONE}scorecard.md", submission.scorecard_markdown, name="scorecard_markdown"),
    path(f"{_ONE}withdraw/", submission.withdraw, name="submission_withdraw"),
    path(
        f"{_ONE}request-publication/",
        submission.request_publication,
        name="submission_request_publication",
    ),
    path("notices/", notices.notices, name="notices"),
    path("notices/read/", notices.mark_all_read, name="notices_read"),
]
