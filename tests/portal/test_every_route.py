"""Every route, tried as every kind of person. A route that is missing from the table fails."""

from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from judging import claimsets, jobs, storage
from judging.core.claims import ClaimSpec, TaggedClaim
from judging.models import Verdict
from leaderboard import entries, labelling
from leaderboard.access import OPERATOR
from leaderboard.models import Attachment, Flag
from portal.accounts import teams
from portal.accounts.models import Invitation
from tests.support import factories, statement_checks
from tests.support.crawling import read
from tests.support.experiments import PLANTED, plant_experiment
from tests.support.factories import client_for, make_user
from tests.support.llm import make_llm_judge
from tests.support.registering import make_registration

# "owner" and "member" are of the team that submitted. "neighbour" maintains another benchmark.
TEAM = {"owner", "member"}
MAINTAINERS = {"maintainer", "site maintainer"}
STAFF = {"reviewer", *MAINTAINERS}
SIGNED_IN = {"other team", "neighbour", *TEAM, *STAFF}
ANYONE = {"stranger", *SIGNED_IN}
NOBODY = set()

# Who gets in, by which method, to which routes. Submission routes name an unpublished entry.
TABLE = [
    (ANYONE, "GET", "home board board_csv board_json plots claims claim compare compare_judges"),
    (ANYONE, "GET", "about versions judges judge export book entry badge prompt cells invitation"),
    (ANYONE, "GET", "api_judge_ranks"),
    (ANYONE, "GET", "api_leaderboard api_entry api_compare api_schema api_docs healthz readyz"),
    (ANYONE, "GET", "account_reset_password"),
    (ANYONE, "GET", "prompt_file board_markdown board_latex embed"),
    (ANYONE, "GET", "report ledger"),
    (SIGNED_IN, "GET", "documents"),
    (MAINTAINERS, "POST", "invite_to_benchmark revoke_benchmark_invitation"),
    ({"site maintainer"}, "GET", "new_in_house"),
    (ANYONE, "POST", "resend_confirmation"),
    (
        SIGNED_IN,
        "GET",
        "account account_email close_account submit submissions notices api_submissions",
    ),
    (SIGNED_IN, "POST", "new_team new_token notices_read api_submission_check"),
    (TEAM, "GET", "team appeal"),
    (TEAM, "POST", "submission_withdraw submission_request_publication"),
    (TEAM, "POST", "submission_keep_private"),
    (TEAM, "GET", "submission_correct"),  # and maintainers, once the submitter is revealed
    (TEAM | MAINTAINERS, "POST", "submission_reinstate api_reinstate"),
    ({"owner"}, "POST", "submission_delete"),
    (TEAM, "POST", "api_withdraw api_request_publication remove_member"),
    ({"owner"}, "POST", "invite revoke_invitation set_owner delete_team rename_team"),
    ({"member"}, "POST", "revoke_token"),
    (TEAM, "GET", "submission_progress scorecard_json scorecard_markdown"),
    (TEAM, "GET", "api_scorecard api_scorecard_markdown api_receipt receipt_json"),
    # No role gives any access to an experiment. `work_id` names one too.
    (SIGNED_IN, "GET", "new_experiment compare_own api_experiments api_compare_own"),
    (SIGNED_IN, "POST", "api_experiment_check delete_hidden_experiments"),
    (TEAM, "GET", "experiment experiment_book api_experiment private_metadata"),
    (TEAM, "GET", "experiment_scorecard_json experiment_scorecard_markdown"),
    (TEAM, "GET", "api_experiment_scorecard api_experiment_scorecard_markdown"),
    (TEAM, "POST", "experiment_votes experiment_delete baseline api_experiment_votes api_baseline"),
    (SIGNED_IN, "GET", "register api_registrations"),
    (TEAM, "GET", "registration api_registration"),
    (TEAM, "POST", "abandon_registration api_abandon_registration"),
    (NOBODY, "POST", "redact_registration"),  # maintainers, once the submitter is revealed
    (TEAM | STAFF, "GET", "submission api_submission"),
    (STAFF, "GET", "dashboard queue review_submissions audit review_submission review_cell"),
    (STAFF, "GET", "labelling label_cell own_ratings"),
    (STAFF, "GET", "statement_checks check_statements check_statement"),
    (STAFF, "GET", "review_statements review_statement"),
    (MAINTAINERS, "GET", "manage_precision source_pack"),
    (MAINTAINERS, "POST", "withdraw_ratings restore_ratings finish_round"),
    (MAINTAINERS, "GET", "draw_round"),
    (MAINTAINERS, "POST", "review_reopen review_reopen_flag stop_jobs"),
    (STAFF, "GET", "review_reasons"),
    (STAFF, "GET", "judge_study study_cells study_cell"),
    (MAINTAINERS, "GET", "study_judges"),
    (MAINTAINERS, "POST", "study_import study_remove study_hand_over"),
    (TEAM, "POST", "withdraw_appeal"),
    (MAINTAINERS, "POST", "api_approve api_publish api_reject approve_jobs resume_jobs"),
    (MAINTAINERS, "POST", "review_close review_unseal review_publish review_reject"),
    (MAINTAINERS, "POST", "review_clear_flag review_take_down draw_sample import_labels"),
    (MAINTAINERS, "GET", "manage manage_about manage_people manage_claims manage_release"),
    (MAINTAINERS, "GET", "manage_results"),
    (MAINTAINERS, "POST", "archive_benchmark delete_benchmark"),
    (MAINTAINERS, "GET", "new_models add_claim edit_claim download_claims"),
    (MAINTAINERS, "POST", "revoke_role retire_claim restore_claim choose_strata set_estate"),
    (MAINTAINERS, "POST", "check_draft judge_draft resume_draft discard_draft show_first"),
    (MAINTAINERS, "GET", "manage_boards judge_again second_opinion own_harness download_books"),
    (MAINTAINERS, "GET", "propose_takeover takeover api_books"),
    (MAINTAINERS, "POST", "stop_second_opinion remove_second_opinion"),
    (MAINTAINERS, "POST", "cancel_switch detach_record api_records"),
    ({"site maintainer"}, "GET", "new_benchmark site_judges new_judge site_judge manage_limits"),
    ({"site maintainer"}, "POST", "try_judge remove_judge"),
    (TEAM, "GET", "submission_original"),  # and staff, once the submitter is revealed
    (NOBODY, "GET", "sources"),  # until they are made public
    (NOBODY, "GET", "review_file"),  # until the submission is unsealed
    (NOBODY, "GET", "setup metrics admin:index admin:accounts_user_changelist"),
]
RULES = {name: (allowed, method) for allowed, method, names in TABLE for name in names.split()}
# Signing in is allauth's, and the admin checks `is_staff` in one place for all of its pages.
LIBRARY_ROUTES = ("allauth.", "django.contrib.admin.", "django.views.generic.")
# Reading may count as an attempt or note a token's use; nothing else may be written.
BOOKKEEPING = ("accounts_token", "claimboard_cache", "django_session")


def routes(patterns=None, parameters=()):
    """Each route's name, with the names of its parameters and the module of its view."""
    for pattern in patterns or get_resolver().url_patterns:
        names = (*parameters, *pattern.pattern.regex.groupindex)
        if not isinstance(pattern, URLResolver):
            view = getattr(pattern.callback, "view_class", pattern.callback)
            yield pattern.name, names, view.__module__
        elif pattern.namespace != "admin":
            yield from routes(pattern.url_patterns, names)


def test_the_table_names_every_route():
    ours = {name for name, _, module in routes() if not module.startswith(LIBRARY_ROUTES)}
    assert ours == {name for name in RULES if not name.startswith("admin:")}


def with_prompt(entry):
    with storage.atomic_with_files():
        entries.add_attachment(entry, Attachment.Kind.ORIGINAL, "a.html", b"<p>", entry.books[0])
        return entries.add_attachment(entry, Attachment.Kind.PROMPT, "prompt.md", b"Explore.")


@pytest.fixture
def world(benchmark, provider):
    team, owner = factories.make_team()
    people = {
        "stranger": None,
        "other team": factories.make_team()[1],
        "owner": owner,
        "member": make_user(team=team),
        "neighbour": make_user(role="maintainer", benchmark=factories.make_benchmark("weaving")),
        "reviewer": make_user(role="reviewer", benchmark=benchmark),
        "maintainer": make_user(role="maintainer", benchmark=benchmark),
        "site maintainer": make_user(role="maintainer"),
    }
    clients = {role: client_for(user) for role, user in people.items()}
    for role, client in clients.items():
        client.is_of_the_team = role in TEAM
    published = factories.make_published(benchmark, team=team)
    with_prompt(published)
    recorded = factories.make_recorded(benchmark, ["cccmmm"] * 3).scores.first().board.judge
    hidden = factories.make_entry(benchmark, team=team, keep_private=True)
    factories.drain()
    precision = statement_checks.turn_on(benchmark)
    experiment = plant_experiment(benchmark, owner)
    judge = make_llm_judge(provider)
    added = TaggedClaim(ClaimSpec("K-7", text="A new fact.", points=("A new fact.",)))
    draft = claimsets.draft(benchmark, [*factories.make_claims(), added], strata=["area"])
    values = {
        "slug": benchmark.slug,
        "entry": published.slug,
        "entry_slug": published.slug,
        "label": published.books[0].label,
        "number": 1,
        "code": "K-1",
        "name": "offline",
        "entry_id": hidden.pk,
        "experiment_id": experiment.pk,
        "work_id": experiment.pk,
        "registration_id": make_registration(benchmark, owner).pk,
        "verdict_id": Verdict.objects.filter(book=hidden.books[0]).first().pk,
        "attachment_id": with_prompt(hidden).pk,
        "flag_id": Flag.objects.create(entry=hidden, kind="duplicate", detail="Alike.").pk,
        "secret": teams.invite(team, owner),
        "invitation_id": Invitation.objects.get().pk,
        "team_id": team.pk,
        "membership_id": team.memberships.get(user=people["member"]).pk,
        "token_id": people["member"].tokens.get().pk,
        "user_id": people["reviewer"].pk,
        "judge_id": judge.pk,
        "job_id": jobs.open_job(draft, judge, published.books).pk,
        "sample_id": labelling.draw_sample(benchmark, OPERATOR, size=3, seed=1).pk,
        "position": 1,
        "pack_id": precision.pack_id,
        "statement_id": hidden.books[0].statements.first().pk,
        "takeover_id": benchmark.takeovers.create(judge=judge, imported=recorded).pk,
    }
    return SimpleNamespace(clients=clients, values=values, hidden=hidden)


def path_of(name, values):
    parameters = next((names for each, names, _ in routes() if each == name), ())
    path = reverse(name, kwargs={parameter: values[parameter] for parameter in parameters})
    pair = f"&a={values['entry']}&b={values['entry']}" if name == "api_compare" else ""
    return f"{path}?judge=offline{pair}"


def attempt(client, method, path):
    """Whether the request got in, and what it wrote. Its changes are then undone."""
    with transaction.atomic():
        with CaptureQueriesContext(connection) as queries:
            response = client.generic(method, path)
            shown = read(response).text.lower()
        transaction.set_rollback(True)
    assert response.status_code < 500 or path.startswith("/readyz"), path
    if not client.is_of_the_team:
        assert [secret for secret in PLANTED if secret in shown] == [], path
    is_sent_to_sign_in = "/login/" in response.get("Location", "")
    writes = [
        query["sql"]
        for query in queries
        if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))
        and not any(table in query["sql"] for table in BOOKKEEPING)
    ]
    return response.status_code not in (401, 403, 404, 405) and not is_sent_to_sign_in, writes


@pytest.mark.parametrize("role", sorted(ANYONE))
def test_each_person_gets_only_what_the_table_allows(world, role):
    surprises = []
    for name, (allowed, method) in RULES.items():
        path = path_of(name, world.values)
        # Whoever is kept out must be so by either method.
        for tried in [method] if role in allowed else ["GET", "POST"]:
            got_in, writes = attempt(world.clients[role], tried, path)
            if got_in != (role in allowed) or (writes and not got_in):
                surprises.append((name, tried, "let in" if got_in else "kept out", writes))
    assert not surprises, "\n".join(map(str, surprises))


def test_an_action_is_never_taken_by_following_a_link(world):
    for name, (allowed, method) in RULES.items():
        if method == "POST":
            client = world.clients[min(allowed or MAINTAINERS)]
            assert attempt(client, "GET", path_of(name, world.values)) == (False, []), name


@pytest.mark.parametrize("role", ["stranger", "other team", "neighbour"])
def test_public_routes_do_not_know_of_unpublished_work(world, role):
    slug, label = world.hidden.slug, world.hidden.books[0].label
    values = world.values | {"entry": slug, "entry_slug": slug, "label": label}
    for name in ("entry", "badge", "prompt", "cells", "book", "api_entry", "api_compare"):
        assert world.clients[role].get(path_of(name, values)).status_code == 404, name
