from django.urls import include, path

from portal.accounts.admin import accounts_admin

urlpatterns = [
    path("api/v1/", include("leaderboard.api.urls")),
    path("api/v1/", include("portal.submissions.api.urls")),
    path("", include("leaderboard.urls")),
    path("", include("leaderboard.exporting.urls")),
    path("", include("portal.accounts.urls")),
    path("", include("portal.submissions.urls")),
    path("", include("portal.submissions.experiments.urls")),
    path("", include("portal.submissions.registrations.urls")),
    path("", include("portal.review.urls")),
    path("", include("portal.calibration.urls")),
    path("", include("portal.hosting.urls")),
    path("", include("portal.hosting.judges.urls")),
    path("", include("portal.hosting.boards.urls")),
    path("", include("portal.ops.urls")),
    path("admin/", accounts_admin.urls),
]
handler400 = "portal.ops.outages.bad_request"
handler403 = "portal.error_responses.forbidden"
handler404 = "portal.error_responses.not_found"
handler429 = "portal.error_responses.too_often"
handler500 = "portal.ops.outages.server_error"
