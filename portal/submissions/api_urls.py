from django.urls import path

from portal.submissions import api

_ONE = "submissions/<uuid:entry_id>/"

urlpatterns = [
    path("benchmarks/<slug:slug>/submissions/", api.submissions, name="api_submissions"),
    path("benchmarks/<slug:slug>/submissions/check/", api.check, name="api_submission_check"),
    path(_ONE, api.submission, name="api_submission"),
    path(f"{_ONE}scorecard/", api.scorecard, name="api_scorecard"),
    path(f"{_ONE}scorecard.md", api.scorecard_markdown, name="api_scorecard_markdown"),
    path(f"{_ONE}approve/", api.approve, name="api_approve"),
    path(f"{_ONE}publish/", api.publish, name="api_publish"),
    path(f"{_ONE}reject/", api.reject, name="api_reject"),
    path(f"{_ONE}withdraw/", api.withdraw, name="api_withdraw"),
    path(f"{_ONE}request-publication/", api.request_publication, name="api_request_publication"),
]
