from django.urls import path

from portal.submissions import receipts
from portal.submissions.api import views

_ONE = "submissions/<uuid:entry_id>/"

urlpatterns = [
    path("benchmarks/<slug:slug>/submissions/", views.submissions, name="api_submissions"),
    path("benchmarks/<slug:slug>/submissions/check/", views.check, name="api_submission_check"),
    path(_ONE, views.submission, name="api_submission"),
    path(f"{_ONE}scorecard/", views.scorecard, name="api_scorecard"),
    path(f"{_ONE}scorecard.md", views.scorecard_markdown, name="api_scorecard_markdown"),
    path(f"{_ONE}receipt/", receipts.api_receipt, name="api_receipt"),
    path(f"{_ONE}approve/", views.approve, name="api_approve"),
    path(f"{_ONE}publish/", views.publish, name="api_publish"),
    path(f"{_ONE}reject/", views.reject, name="api_reject"),
    path(f"{_ONE}withdraw/", views.withdraw, name="api_withdraw"),
    path(f"{_ONE}reinstate/", views.reinstate, name="api_reinstate"),
    path(f"{_ONE}request-publication/", views.request_publication, name="api_request_publication"),
]
