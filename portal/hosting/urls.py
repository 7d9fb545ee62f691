from django.urls import include, path

from portal.hosting.in_house import start
from portal.hosting.in_house import views as documents
from portal.hosting.task_boards import views as task_boards
from portal.hosting.views import claims, ending, release, settings, versions
from portal.precision.views import manage as precision

_manage = [
    path("", settings.settings, name="manage"),
    path("limits/", settings.limits, name="manage_limits"),
    path("archive/", ending.archive, name="archive_benchmark"),
    path("delete/", ending.delete, name="delete_benchmark"),
    path("about/", settings.about, name="manage_about"),
    path("people/", settings.people, name="manage_people"),
    path("people/<int:user_id>/revoke/", settings.revoke, name="revoke_role"),
    path("invitations/", settings.invite, name="invite_to_benchmark"),
    path(
        "invitations/<int:invitation_id>/revoke/",
        settings.revoke_invitation,
        name="revoke_benchmark_invitation",
    ),
    path("precision/", precision.page, name="manage_precision"),
    path("precision/sources/<int:pack_id>/", precision.contents, name="source_pack"),
    path("results/", task_boards.results, name="manage_results"),
    path("claims/", claims.claims, name="manage_claims"),
    path("claims/new/", claims.claim, name="add_claim"),
    path("claims/download/", claims.download, name="download_claims"),
    path("claims/<str:code>/edit/", claims.claim, name="edit_claim"),
    path("claims/<str:code>/retire/", claims.retire, name="retire_claim"),
    path("claims/<str:code>/restore/", claims.restore, name="restore_claim"),
    path("strata/", claims.choose_strata, name="choose_strata"),
    path("estate/", claims.estate, name="set_estate"),
    path("draft/", release.release, name="manage_release"),
    path("draft/check/", release.check, name="check_draft"),
    path("draft/judge/", release.judge, name="judge_draft"),
    path("draft/jobs/<int:job_id>/resume/", release.resume, name="resume_draft"),
    path("draft/discard/", claims.discard, name="discard_draft"),
]
urlpatterns = [
    path("benchmarks/new/", settings.new_benchmark, name="new_benchmark"),
    path("benchmarks/new/in-house/", start.start, name="new_in_house"),
    path("b/<slug:slug>/documents/", documents.page, name="documents"),
    path("b/<slug:slug>/versions/", versions.versions, name="versions"),
    path("b/<slug:slug>/manage/", include(_manage)),
]
